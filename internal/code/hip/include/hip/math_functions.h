#pragma once
#include <hip/host_defines.h>

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")

template <class __A, class __B> __ANY constexpr auto min(__A __a, __B __b) -> decltype(true ? __A() : __B()) { return __b < __a ? __b : __a; }
template <class __A, class __B> __ANY constexpr auto max(__A __a, __B __b) -> decltype(true ? __A() : __B()) { return __a < __b ? __b : __a; }
__DEV float min(float __a, float __b) { return __builtin_fminf(__a, __b); }
__DEV float max(float __a, float __b) { return __builtin_fmaxf(__a, __b); }
__DEV int abs(int __a) { return __a < 0 ? -__a : __a; }
__DEV long long llabs(long long __a) { return __a < 0 ? -__a : __a; }

#define __MATH1(name)                                                \
  __DEV float name##f(float __a) { return __builtin_##name##f(__a); } \
  __DEV float name(float __a) { return __builtin_##name##f(__a); }    \
  __DEV double name(double __a) { return __builtin_##name(__a); }
#define __MATH2(name)                                                                \
  __DEV float name##f(float __a, float __b) { return __builtin_##name##f(__a, __b); } \
  __DEV float name(float __a, float __b) { return __builtin_##name##f(__a, __b); }    \
  __DEV double name(double __a, double __b) { return __builtin_##name(__a, __b); }
__MATH1(fabs) __MATH1(floor) __MATH1(ceil) __MATH1(trunc) __MATH1(rint) __MATH1(round) __MATH1(sqrt)
__MATH2(fmin) __MATH2(fmax) __MATH2(copysign)
__DEV float fmaf(float __a, float __b, float __c) { return __builtin_fmaf(__a, __b, __c); }
__DEV double fma(double __a, double __b, double __c) { return __builtin_fma(__a, __b, __c); }
__DEV float rsqrtf(float __a) { return __builtin_amdgcn_rsqf(__a); }
__DEV float expf(float __a) { return __builtin_expf(__a); }
__DEV float exp2f(float __a) { return __builtin_exp2f(__a); }
__DEV float logf(float __a) { return __builtin_logf(__a); }
__DEV float log2f(float __a) { return __builtin_log2f(__a); }
__DEV float __expf(float __a) { return __builtin_amdgcn_exp2f(__a * 0x1.715476p+0f); }
__DEV float __fdividef(float __a, float __b) { return __a / __b; }
__DEV bool isnan(float __a) { return __builtin_isnan(__a); }
__DEV bool isinf(float __a) { return __builtin_isinf(__a); }
__DEV bool isfinite(float __a) { return __builtin_isfinite(__a); }

__DEV unsigned __popc(unsigned __a) { return __builtin_popcount(__a); }
__DEV unsigned __popcll(unsigned long long __a) { return __builtin_popcountll(__a); }
__DEV int __clz(int __a) { return __a ? __builtin_clz(__a) : 32; }
__DEV int __clzll(long long __a) { return __a ? __builtin_clzll(__a) : 64; }
__DEV unsigned __ffs(unsigned __a) { return __a ? __builtin_ctz(__a) + 1 : 0; }
__DEV unsigned __ffsll(unsigned long long __a) { return __a ? __builtin_ctzll(__a) + 1 : 0; }
__DEV unsigned __brev(unsigned __a) { return __builtin_bitreverse32(__a); }
__DEV unsigned __umulhi(unsigned __a, unsigned __b) { return (uint64_t)__a * __b >> 32; }
__DEV int __mulhi(int __a, int __b) { return (int64_t)__a * __b >> 32; }

__DEV int __float_as_int(float __a) { return __builtin_bit_cast(int, __a); }
__DEV unsigned __float_as_uint(float __a) { return __builtin_bit_cast(unsigned, __a); }
__DEV float __int_as_float(int __a) { return __builtin_bit_cast(float, __a); }
__DEV float __uint_as_float(unsigned __a) { return __builtin_bit_cast(float, __a); }
__DEV long long __double_as_longlong(double __a) { return __builtin_bit_cast(long long, __a); }
__DEV double __longlong_as_double(long long __a) { return __builtin_bit_cast(double, __a); }
