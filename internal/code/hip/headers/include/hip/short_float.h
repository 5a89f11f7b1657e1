// What half and bfloat16 share: a 16-bit type S around the native type N, and its pair P.
#pragma once
#include <hip/hip_runtime.h>

#define __SHORT_OP(S, P, op, name)                                                        \
  __ANY S operator op(S __a, S __b) { return S(__a.__value op __b.__value); }             \
  __ANY S &operator op##=(S &__a, S __b) { return __a = __a op __b; }                     \
  __ANY P operator op(P __a, P __b) { return P(__a.__both() op __b.__both()); }           \
  __ANY P &operator op##=(P &__a, P __b) { return __a = __a op __b; }                     \
  __ANY S name(S __a, S __b) { return __a op __b; }                                       \
  __ANY P name##2(P __a, P __b) { return __a op __b; }
#define __SHORT_TEST(S, op, name)                                                         \
  __ANY bool operator op(S __a, S __b) { return __a.__value op __b.__value; }             \
  __ANY bool name(S __a, S __b) { return __a op __b; }

// With NEGATED, as for ROCm's half, <= is "not >", and so true of a NaN; >= likewise.
#define __SHORT_FLOAT(S, P, N, NEGATED)                                                   \
  struct S {                                                                              \
    S##_storage;                                                                          \
    S() = default;                                                                        \
    template <class __T, class = decltype(N(__T())), bool __plain = !__is_class(__T), class = char[__plain ? 1 : -1]> \
    __ANY constexpr S(__T __v) : __value(__v) {}                                          \
    __ANY constexpr operator float() const { return __value; }                            \
    __ANY S(S##_raw __r) : __value(__builtin_bit_cast(N, __r)) {}                         \
    __ANY operator S##_raw() const { return __builtin_bit_cast(S##_raw, __value); }       \
  };                                                                                      \
  struct alignas(4) P {                                                                   \
    typedef N __pair __attribute__((ext_vector_type(2)));                                 \
    S x, y;                                                                               \
    P() = default;                                                                        \
    __ANY constexpr P(S __x, S __y) : x(__x), y(__y) {}                                   \
    __ANY explicit P(__pair __v) : x(N(__v[0])), y(N(__v[1])) {}                          \
    __ANY __pair __both() const { return __pair{x.__value, y.__value}; }                  \
    __ANY P(P##_raw __r) : P(__builtin_bit_cast(__pair, __r)) {}                          \
    __ANY operator P##_raw() const { return __builtin_bit_cast(P##_raw, __both()); }      \
  };                                                                                      \
  __SHORT_OP(S, P, +, __hadd) __SHORT_OP(S, P, -, __hsub)                                 \
  __SHORT_OP(S, P, *, __hmul) __SHORT_OP(S, P, /, __hdiv)                                 \
  __SHORT_TEST(S, ==, __heq) __SHORT_TEST(S, !=, __hneu) __SHORT_TEST(S, <, __hlt)        \
  __SHORT_TEST(S, >, __hgt)                                                               \
  __ANY bool __hne(S __a, S __b) { return __a != __b; }                                   \
  __ANY bool __hle(S __a, S __b) { return __a.__value <= __b.__value; }                   \
  __ANY bool __hge(S __a, S __b) { return __a.__value >= __b.__value; }                   \
  __ANY bool operator<=(S __a, S __b) { return NEGATED ? !(__a > __b) : __hle(__a, __b); } \
  __ANY bool operator>=(S __a, S __b) { return NEGATED ? !(__a < __b) : __hge(__a, __b); } \
  __ANY P __h2div(P __a, P __b) { return __a / __b; }                                     \
  __ANY S operator-(S __a) { return S(-__a.__value); }                                    \
  __ANY S __hneg(S __a) { return -__a; }                                                  \
  __ANY S __habs(S __a) { return S(__builtin_elementwise_abs(__a.__value)); }                  \
  __ANY bool __hisnan(S __a) { return __a != __a; }                                       \
  __ANY S __hmax(S __a, S __b) { return S(__builtin_fmaxf(__a, __b)); }                   \
  __ANY S __hmin(S __a, S __b) { return S(__builtin_fminf(__a, __b)); }                   \
  __ANY P __hmax2(P __a, P __b) { return P(__hmax(__a.x, __b.x), __hmax(__a.y, __b.y)); } \
  __ANY P __hmin2(P __a, P __b) { return P(__hmin(__a.x, __b.x), __hmin(__a.y, __b.y)); } \
  __ANY S __hfma(S __a, S __b, S __c) { return S(__builtin_elementwise_fma(__a.__value, __b.__value, __c.__value)); } \
  __ANY P __hfma2(P __a, P __b, P __c) { return P(__builtin_elementwise_fma(__a.__both(), __b.__both(), __c.__both())); } \
  __ANY float __low2float(P __a) { return __a.x; }                                        \
  __ANY float __high2float(P __a) { return __a.y; }

// The conversions, whose names hold the type's: half or bfloat16.
#define __SHORT_CONVERSIONS(S, P, name)                                                   \
  __ANY S __float2##name(float __a) { return S(__a); }                                    \
  __ANY S __float2##name##_rn(float __a) { return S(__a); }                               \
  __ANY S __int2##name##_rn(int __a) { return S(__a); }                                   \
  __ANY float __##name##2float(S __a) { return __a; }                                     \
  __ANY P make_##name##2(S __a, S __b) { return P(__a, __b); }                            \
  __ANY P __halves2##name##2(S __a, S __b) { return P(__a, __b); }                        \
  __ANY P __##name##2##name##2(S __a) { return P(__a, __a); }                             \
  __ANY P __float2##name##2_rn(float __a) { return P(__a, __a); }                         \
  __ANY P __floats2##name##2_rn(float __a, float __b) { return P(__a, __b); }             \
  __ANY P __float22##name##2_rn(float2 __a) { return P(__a.x, __a.y); }                   \
  __ANY float2 __##name##22float2(P __a) { return {__a.x, __a.y}; }                       \
  __ANY S __low2##name(P __a) { return __a.x; }                                           \
  __ANY S __high2##name(P __a) { return __a.y; }                                          \
  __ANY unsigned short __##name##_as_ushort(S __a) { return __builtin_bit_cast(unsigned short, __a); } \
  __ANY short __##name##_as_short(S __a) { return __builtin_bit_cast(short, __a); }       \
  __ANY S __ushort_as_##name(unsigned short __a) { return __builtin_bit_cast(S, __a); }   \
  __ANY S __short_as_##name(short __a) { return __builtin_bit_cast(S, __a); }
