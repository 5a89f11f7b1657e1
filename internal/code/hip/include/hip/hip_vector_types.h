#pragma once
#include <hip/host_defines.h>

#define __VECTOR_OP(V, T, N, op)                                                          \
  __ANY V &operator op##=(V &__a, const V &__b) {                                         \
    __a.x op## = __b.x;                                                                   \
    __EACH_##N(op##=) return __a;                                                         \
  }                                                                                       \
  __ANY V operator op(V __a, const V &__b) { return __a op## = __b; }                     \
  __ANY V &operator op##=(V &__a, T __b) { return __a op## = V{__SPLAT_##N}; }            \
  __ANY V operator op(V __a, T __b) { return __a op## = __b; }                            \
  __ANY V operator op(T __b, const V &__a) { return V{__SPLAT_##N} op __a; }
#define __EACH_1(op)
#define __EACH_2(op) __a.y op __b.y;
#define __EACH_3(op) __EACH_2(op) __a.z op __b.z;
#define __EACH_4(op) __EACH_3(op) __a.w op __b.w;
#define __SPLAT_1 __b
#define __SPLAT_2 __b, __b
#define __SPLAT_3 __b, __b, __b
#define __SPLAT_4 __b, __b, __b, __b
#define __VECTOR_OPS(V, T, N) __VECTOR_OP(V, T, N, +) __VECTOR_OP(V, T, N, -) __VECTOR_OP(V, T, N, *) __VECTOR_OP(V, T, N, /)

#define __VECTORS(V, T)                                                                   \
  struct V##1 { T x; };                                                                   \
  struct alignas(2 * sizeof(T)) V##2 { T x, y; };                                         \
  struct V##3 { T x, y, z; };                                                             \
  struct alignas(4 * sizeof(T)) V##4 { T x, y, z, w; };                                   \
  __ANY V##1 make_##V##1(T __x) { return {__x}; }                                         \
  __ANY V##2 make_##V##2(T __x, T __y) { return {__x, __y}; }                             \
  __ANY V##3 make_##V##3(T __x, T __y, T __z) { return {__x, __y, __z}; }                 \
  __ANY V##4 make_##V##4(T __x, T __y, T __z, T __w) { return {__x, __y, __z, __w}; }     \
  __VECTOR_OPS(V##2, T, 2) __VECTOR_OPS(V##3, T, 3) __VECTOR_OPS(V##4, T, 4)

__VECTORS(char, signed char)
__VECTORS(uchar, unsigned char)
__VECTORS(short, short)
__VECTORS(ushort, unsigned short)
__VECTORS(int, int)
__VECTORS(uint, unsigned)
__VECTORS(long, long)
__VECTORS(ulong, unsigned long)
__VECTORS(longlong, long long)
__VECTORS(ulonglong, unsigned long long)
__VECTORS(float, float)
__VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;
  __ANY constexpr dim3(unsigned __x = 1, unsigned __y = 1, unsigned __z = 1) : x(__x), y(__y), z(__z) {}
};
