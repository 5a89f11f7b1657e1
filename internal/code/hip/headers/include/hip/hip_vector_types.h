#pragma once
#include <hip/host_defines.h>

// The operators are templates, as clang takes 0.15 s over a plain overload for each type.
#define __OF_VECTOR template <class __V, class __S = typename __V::__itself> __ANY
#define __VECTOR_OP(op)                                                                                   \
  __OF_VECTOR __S &operator op##=(__V &__a, const typename __V::__itself &__b) {                          \
    __a.x op## = __b.x, __a.y op## = __b.y;                                                               \
    if constexpr (sizeof(__S) > 2 * sizeof(__b.x)) __a.z op## = __b.z;                                    \
    if constexpr (sizeof(__S) > 3 * sizeof(__b.x)) __a.w op## = __b.w;                                    \
    return __a;                                                                                           \
  }                                                                                                       \
  __OF_VECTOR __S &operator op##=(__V &__a, typename __V::__element __b) { return __a op## = __splat<__S>(__b); } \
  __OF_VECTOR __S operator op(__V __a, const typename __V::__itself &__b) { return __a op## = __b; }      \
  __OF_VECTOR __S operator op(__V __a, typename __V::__element __b) { return __a op## = __b; }            \
  __OF_VECTOR __S operator op(typename __V::__element __b, const __V &__a) { return __splat<__S>(__b) op __a; }

__OF_VECTOR __S __splat(typename __V::__element __b) {
  if constexpr (sizeof(__S) == 2 * sizeof(__b)) return {__b, __b};
  else if constexpr (sizeof(__S) == 3 * sizeof(__b)) return {__b, __b, __b};
  else return {__b, __b, __b, __b};
}
__VECTOR_OP(+) __VECTOR_OP(-) __VECTOR_OP(*) __VECTOR_OP(/)

#define __WITH_OPS(V, T) typedef V __itself; typedef T __element;
#define __VECTORS(V, T)                                                                   \
  struct V##1 { T x; };                                                                   \
  struct alignas(2 * sizeof(T)) V##2 { __WITH_OPS(V##2, T) T x, y; };                     \
  struct V##3 { __WITH_OPS(V##3, T) T x, y, z; };                                         \
  struct alignas(4 * sizeof(T)) V##4 { __WITH_OPS(V##4, T) T x, y, z, w; };               \
  __ANY V##1 make_##V##1(T __x) { return {__x}; }                                         \
  __ANY V##2 make_##V##2(T __x, T __y) { return {__x, __y}; }                             \
  __ANY V##3 make_##V##3(T __x, T __y, T __z) { return {__x, __y, __z}; }                 \
  __ANY V##4 make_##V##4(T __x, T __y, T __z, T __w) { return {__x, __y, __z, __w}; }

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
