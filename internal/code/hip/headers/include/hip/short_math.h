// The functions of half and bfloat16 beyond plain arithmetic, as in amd_hip_fp16.h and amd_hip_bf16.h.
#pragma once
#include <hip/short_float.h>

#define __SHORT_UNARY(S, P, name, value)                                                                               \
  __DEV S h##name(S __s) { float __a = __s; return S(value); }                                                         \
  __DEV P h2##name(P __a) { return P(h##name(__a.x), h##name(__a.y)); }

#define __PAIR_TEST(P, name) __ANY P __h##name##2(P __a, P __b) { return P(__h##name(__a.x, __b.x), __h##name(__a.y, __b.y)); }

#define __BOTH_TEST(P, name)                                                                                           \
  __PAIR_TEST(P, name)                                                                                                 \
  __ANY bool __hb##name##2(P __a, P __b) { return __h##name(__a.x, __b.x) && __h##name(__a.y, __b.y); }

#define __SHORT_MATH(S, P, name)                                                                                       \
  __SHORT_UNARY(S, P, rcp, 1 / __a) __SHORT_UNARY(S, P, sqrt, sqrtf(__a)) __SHORT_UNARY(S, P, rsqrt, rsqrtf(__a))      \
  __SHORT_UNARY(S, P, exp, expf(__a)) __SHORT_UNARY(S, P, exp2, exp2f(__a))                                            \
  __SHORT_UNARY(S, P, log, logf(__a)) __SHORT_UNARY(S, P, log2, log2f(__a))                                            \
  __SHORT_UNARY(S, P, floor, floorf(__a)) __SHORT_UNARY(S, P, ceil, ceilf(__a))                                        \
  __SHORT_UNARY(S, P, trunc, truncf(__a)) __SHORT_UNARY(S, P, rint, rintf(__a))                                        \
  __ANY bool __hequ(S __a, S __b) { return !(__a < __b) && !(__a > __b); }                                             \
  __ANY bool __hleu(S __a, S __b) { return !(__a > __b); }                                                             \
  __ANY bool __hgeu(S __a, S __b) { return !(__a < __b); }                                                             \
  __ANY bool __hltu(S __a, S __b) { return !__hge(__a, __b); }                                                         \
  __ANY bool __hgtu(S __a, S __b) { return !__hle(__a, __b); }                                                         \
  __BOTH_TEST(P, eq) __BOTH_TEST(P, ne) __BOTH_TEST(P, lt) __BOTH_TEST(P, le) __BOTH_TEST(P, gt) __BOTH_TEST(P, ge)    \
  __ANY bool operator==(P __a, P __b) { return __hbeq2(__a, __b); }                                                    \
  __ANY bool __hisinf(S __a) { return __builtin_isinf(float(__a)); }                                                   \
  __ANY P __hisnan2(P __a) { return P(__hisnan(__a.x), __hisnan(__a.y)); }                                             \
  __ANY S __hmax_nan(S __a, S __b) { return __hisnan(__a) ? __a : __hisnan(__b) ? __b : __hmax(__a, __b); }            \
  __ANY S __hmin_nan(S __a, S __b) { return __hisnan(__a) ? __a : __hisnan(__b) ? __b : __hmin(__a, __b); }            \
  __ANY P operator-(P __a) { return P(-__a.x, -__a.y); }                                                               \
  __ANY P __hneg2(P __a) { return -__a; }                                                                              \
  __ANY P __habs2(P __a) { return P(__habs(__a.x), __habs(__a.y)); }                                                   \
  __ANY P __lowhigh2highlow(P __a) { return P(__a.y, __a.x); }                                                         \
  __ANY P __low2##name##2(P __a) { return P(__a.x, __a.x); }                                                           \
  __ANY P __high2##name##2(P __a) { return P(__a.y, __a.y); }                                                          \
  __ANY P __lows2##name##2(P __a, P __b) { return P(__a.x, __b.x); }                                                   \
  __ANY P __highs2##name##2(P __a, P __b) { return P(__a.y, __b.y); }                                                  \
  __DEV S unsafeAtomicAdd(S *__p, S __v) { return S(unsafeAtomicAdd(&__p->__value, __v.__value)); }
