// Polls of several lines at once. Each of the first LANES lanes has two lines of a word of data and a flag.
#include <hip/hip_runtime.h>

typedef unsigned line __attribute__((ext_vector_type(2)));
#define AT(n) (lines + 16 * (2 * threadIdx.x + n))
#define LOAD(n) __builtin_bit_cast(line, __hip_atomic_load((unsigned long *)AT(n), __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM))
#define RELOAD a = LOAD(0); b = LOAD(1)
#define RECEIVE(name, ...) extern "C" __global__ void name(line *lines, unsigned *out) { line a, b; __VA_ARGS__; out[threadIdx.x] = a.x + b.x; }

extern "C" __global__ void send(line *lines, unsigned *) {
  __builtin_nontemporal_store(line{3, 1}, AT(0));
  __builtin_nontemporal_store(line{4, 1}, AT(1));
}

RECEIVE(both, do { RELOAD; } while (__any(a.y != 1 || b.y != 1)))
RECEIVE(all_equal, do { RELOAD; } while (!__all((a.y == 1) & (b.y == 1))))
RECEIVE(two_tests, for (;;) { RELOAD; asm volatile("" : "+v"(a), "+v"(b)); if (__any(a.y != 1)) continue; if (!__any(b.y != 1)) break; })
RECEIVE(peeled, RELOAD; while (__any(a.y != 1 || b.y != 1)) { __builtin_amdgcn_s_sleep(1); RELOAD; })
RECEIVE(counted, for (int n = 0;; n++) { RELOAD; if (!__any(a.y != 1 || b.y != 1) || n == 100000) break; })

RECEIVE(first_only, do { RELOAD; } while (__any(a.y != 1)))
RECEIVE(second_only, do { RELOAD; } while (__any(b.y != 1)))
RECEIVE(one_lane, do { RELOAD; } while (__any(threadIdx.x == 0 && (a.y != 1 || b.y != 1))))
RECEIVE(either, do { RELOAD; } while (__any(a.y != 1 && b.y != 1)))
RECEIVE(any_lane, do { RELOAD; } while (!__any(a.y == 1 && b.y == 1)))
RECEIVE(alike, do { RELOAD; } while (__any(a.y != b.y)))
RECEIVE(gives_up, for (int n = 0; n < 3; n++) { RELOAD; if (!__any(a.y != 1 || b.y != 1)) break; })
RECEIVE(keeps_first, RELOAD; line first = a; while (__any(a.y != 1 || b.y != 1)) { RELOAD; } a = first)
RECEIVE(notes_failure, unsigned late = 0; for (;;) { RELOAD; if (!__any(a.y != 1 || b.y != 1)) break; late = 1; } a.x += late)
RECEIVE(stores_failure, for (;;) { RELOAD; if (!__any(a.y != 1 || b.y != 1)) break; out[8] = 1; })

RECEIVE(wrong_flag, do { RELOAD; } while (__any(a.y != 1 || b.y != 2)))
RECEIVE(too_late, do { RELOAD; } while (__any(a.y != 0 || b.y != 1)); a.x = 3)
