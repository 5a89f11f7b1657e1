// The device's overloads of the C library.
#pragma once
#include <hip/host_defines.h>

__DEV void abort() { __builtin_trap(); }
__DEV void *memcpy(void *__to, const void *__from, size_t __n) { return __builtin_memcpy(__to, __from, __n); }
__DEV void *memset(void *__to, int __byte, size_t __n) { return __builtin_memset(__to, __byte, __n); }
// Nothing is printed, but the arguments are evaluated.
template <class... __A> __DEV int printf(const char *, __A...) { return 0; }

extern "C" {
// It stays a call that uses the expression, so that a report can quote that.
__device__ __attribute__((noreturn, noinline)) inline void __assert_fail(const char *__text, const char *, unsigned, const char *) {
  asm volatile("" ::"v"(__text));
  __builtin_trap();
}
// There is no heap: a wave that calls these ends the run.
__device__ void *malloc(size_t);
__device__ void free(void *);
}
