// FP8, with the names and meanings of ROCm's amd_hip_fp8.h.
#pragma once
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

#define HIP_FP8_TYPE_FNUZ 1
#ifdef __gfx942__
#define HIP_FP8_TYPE_OCP 0
#else
#define HIP_FP8_TYPE_OCP 1
#endif

enum __hip_fp8_interpretation_t { __HIP_E4M3, __HIP_E5M2, __HIP_E4M3_FNUZ, __HIP_E5M2_FNUZ };
enum __hip_saturation_t { __HIP_NOSAT, __HIP_SATFINITE };
typedef unsigned char __hip_fp8_storage_t;
typedef unsigned short __hip_fp8x2_storage_t;
typedef unsigned __hip_fp8x4_storage_t;

// Instructions convert FNUZ on gfx942, where ROCm asserts that OCP is not asked for. Elsewhere they convert OCP.
__DEV bool __fp8_has_instruction(__hip_fp8_interpretation_t __as) {
  bool __fnuz = __as >= __HIP_E4M3_FNUZ;
  assert((__fnuz || HIP_FP8_TYPE_OCP) && "gfx942 has only the FNUZ types of FP8");
  return __fnuz != HIP_FP8_TYPE_OCP;
}
__DEV bool __fp8_is_e5m2(__hip_fp8_interpretation_t __as) { return __as & 1; }
__DEV float __fp8_to_float(unsigned char __a, __hip_fp8_interpretation_t __as) {
  if (__fp8_has_instruction(__as)) return __fp8_is_e5m2(__as) ? __builtin_amdgcn_cvt_f32_bf8(__a, 0) : __builtin_amdgcn_cvt_f32_fp8(__a, 0);
  int __m = __fp8_is_e5m2(__as) ? 2 : 3, __e = (__a & 127) >> __m, __digits = (__a & ((1 << __m) - 1)) | (__e > 0) << __m;
  return __a == 128 ? NAN : __builtin_ldexpf(__a & 128 ? -__digits : __digits, max(__e, 1) - (128 >> (__m + 1)) - __m);
}
__DEV float __fp8_largest(__hip_fp8_interpretation_t __as) { return __as == __HIP_E4M3 ? 448 : __as == __HIP_E4M3_FNUZ ? 240 : 57344; }

#define __HOW __hip_saturation_t __sat, __hip_fp8_interpretation_t __as
__DEV float __fp8_clamp(float __a, __HOW) {
  return __sat == __HIP_SATFINITE && isfinite(__a) ? __builtin_amdgcn_fmed3f(__a, __fp8_largest(__as), -__fp8_largest(__as)) : __a;
}
__DEV unsigned __fnuz_from_float(float __a, __HOW) {
  float __size = __sat == __HIP_SATFINITE && isinf(__a) ? __fp8_largest(__as) : fabsf(__fp8_clamp(__a, __sat, __as));
  if (!(__size <= __fp8_largest(__as))) return 128;
  int __m = __fp8_is_e5m2(__as) ? 2 : 3, __least = 1 - (128 >> (__m + 1)), __e = max((__float_as_int(__size) >> 23) - 127, __least);
  unsigned __code = ((__e - __least) << __m) + int(rintf(__builtin_ldexpf(__size, __m - __e)));
  return __code && __a < 0 ? __code | 128 : __code;
}
__DEV __hip_fp8x2_storage_t __hip_cvt_float2_to_fp8x2(float2 __a, __HOW) {
  if (!__fp8_has_instruction(__as)) return __fnuz_from_float(__a.x, __sat, __as) | __fnuz_from_float(__a.y, __sat, __as) << 8;
  float __x = __fp8_clamp(__a.x, __sat, __as), __y = __fp8_clamp(__a.y, __sat, __as);
  return __fp8_is_e5m2(__as) ? __builtin_amdgcn_cvt_pk_bf8_f32(__x, __y, 0, false) : __builtin_amdgcn_cvt_pk_fp8_f32(__x, __y, 0, false);
}
__DEV __hip_fp8_storage_t __hip_cvt_float_to_fp8(float __a, __HOW) { return __hip_cvt_float2_to_fp8x2({__a, __a}, __sat, __as); }
// For a double, ROCm counts all beyond the largest value as overflow, and saturates infinity too.
__DEV __hip_fp8_storage_t __hip_cvt_double_to_fp8(double __a, __HOW) {
  float __f = __a;
  if (fabs(__a) > __fp8_largest(__as)) __f = copysignf(__sat == __HIP_SATFINITE ? __fp8_largest(__as) : INFINITY, __f);
  // Rounding to odd keeps the second rounding from seeing a tie.
  else if (__f < __a || __f > __a) __f = __uint_as_float((__float_as_uint(__f) - (fabsf(__f) > fabs(__a))) | 1);
  return __hip_cvt_float_to_fp8(__f, __HIP_NOSAT, __as);
}
__DEV __hip_fp8x2_storage_t __hip_cvt_double2_to_fp8x2(double2 __a, __HOW) {
  return __hip_cvt_double_to_fp8(__a.x, __sat, __as) | __hip_cvt_double_to_fp8(__a.y, __sat, __as) << 8;
}
__DEV __hip_fp8_storage_t __hip_cvt_halfraw_to_fp8(__half_raw __a, __HOW) { return __hip_cvt_float_to_fp8(__half(__a), __sat, __as); }
__DEV __hip_fp8x2_storage_t __hip_cvt_halfraw2_to_fp8x2(__half2_raw __a, __HOW) {
  return __hip_cvt_float2_to_fp8x2(__half22float2(__a), __sat, __as);
}
__DEV __hip_fp8_storage_t __hip_cvt_bfloat16raw_to_fp8(__hip_bfloat16_raw __a, __HOW) {
  return __hip_cvt_float_to_fp8(__hip_bfloat16(__a), __sat, __as);
}
__DEV __hip_fp8x2_storage_t __hip_cvt_bfloat16raw2_to_fp8x2(__hip_bfloat162_raw __a, __HOW) {
  return __hip_cvt_float2_to_fp8x2(__bfloat1622float2(__a), __sat, __as);
}
#undef __HOW
__DEV __half_raw __hip_cvt_fp8_to_halfraw(__hip_fp8_storage_t __a, __hip_fp8_interpretation_t __as) { return __half(__fp8_to_float(__a, __as)); }
__DEV __half2_raw __hip_cvt_fp8x2_to_halfraw2(__hip_fp8x2_storage_t __a, __hip_fp8_interpretation_t __as) {
  return __half2(__fp8_to_float(__a, __as), __fp8_to_float(__a >> 8, __as));
}

#define __FP8_BODY(name, storage, as)                                                                           \
  storage __x;                                                                                                  \
  static constexpr __hip_saturation_t __default_saturation = __HIP_SATFINITE;                                   \
  static constexpr __hip_fp8_interpretation_t __default_interpret = as;                                         \
  name() = default;                                                                                             \
  __DEV float __at(int __i) const { return __fp8_to_float(__x >> 8 * __i, as); }

// They are structs with ROCm's names, not templates, as those names are part of a kernel's symbol.
#define __FP8_TYPES(One, Two, Four, as)                                                                         \
  struct One {                                                                                                  \
    __FP8_BODY(One, __hip_fp8_storage_t, as)                                                                    \
    __DEV One(float __a) : __x(__hip_cvt_float_to_fp8(__a, __HIP_SATFINITE, as)) {}                             \
    __DEV One(double __a) : __x(__hip_cvt_double_to_fp8(__a, __HIP_SATFINITE, as)) {}                           \
    __DEV One(__half __a) : One(float(__a)) {}                                                                  \
    __DEV One(__hip_bfloat16 __a) : One(float(__a)) {}                                                          \
    template <class __T, class = __FOR_NUMBERS(void, __is_integral(__T))> __DEV One(__T __a) : One(float(__a)) {} \
    __DEV operator float() const { return __at(0); }                                                            \
    __DEV operator __half() const { return __at(0); }                                                           \
    __DEV operator __hip_bfloat16() const { return __at(0); }                                                   \
  };                                                                                                            \
  struct Two {                                                                                                  \
    __FP8_BODY(Two, __hip_fp8x2_storage_t, as)                                                                  \
    __DEV Two(float2 __a) : __x(__hip_cvt_float2_to_fp8x2(__a, __HIP_SATFINITE, as)) {}                         \
    __DEV Two(double2 __a) : __x(__hip_cvt_double2_to_fp8x2(__a, __HIP_SATFINITE, as)) {}                       \
    __DEV Two(__half2 __a) : Two(__half22float2(__a)) {}                                                        \
    __DEV Two(__hip_bfloat162 __a) : Two(__bfloat1622float2(__a)) {}                                            \
    __DEV operator float2() const { return {__at(0), __at(1)}; }                                                \
    __DEV operator __half2() const { return __half2(__at(0), __at(1)); }                                        \
  };                                                                                                            \
  struct Four {                                                                                                 \
    __FP8_BODY(Four, __hip_fp8x4_storage_t, as)                                                                 \
    static __DEV unsigned __join(Two __low, Two __high) { return __low.__x | unsigned(__high.__x) << 16; }      \
    __DEV Four(float4 __a) : __x(__join(float2{__a.x, __a.y}, float2{__a.z, __a.w})) {}                         \
    __DEV Four(double4 __a) : __x(__join(double2{__a.x, __a.y}, double2{__a.z, __a.w})) {}                      \
    __DEV Four(__half2 __low, __half2 __high) : __x(__join(__low, __high)) {}                                   \
    __DEV Four(__hip_bfloat162 __low, __hip_bfloat162 __high) : __x(__join(__low, __high)) {}                   \
    __DEV operator float4() const { return {__at(0), __at(1), __at(2), __at(3)}; }                              \
  };
__FP8_TYPES(__hip_fp8_e4m3, __hip_fp8x2_e4m3, __hip_fp8x4_e4m3, __HIP_E4M3)
__FP8_TYPES(__hip_fp8_e5m2, __hip_fp8x2_e5m2, __hip_fp8x4_e5m2, __HIP_E5M2)
__FP8_TYPES(__hip_fp8_e4m3_fnuz, __hip_fp8x2_e4m3_fnuz, __hip_fp8x4_e4m3_fnuz, __HIP_E4M3_FNUZ)
__FP8_TYPES(__hip_fp8_e5m2_fnuz, __hip_fp8x2_e5m2_fnuz, __hip_fp8x4_e5m2_fnuz, __HIP_E5M2_FNUZ)
