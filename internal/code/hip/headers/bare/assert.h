#include <hip/libc_functions.h>

// The host's overload, for the host's code.
extern "C" __attribute__((noreturn)) void __assert_fail(const char *, const char *, unsigned, const char *) noexcept;

#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif
