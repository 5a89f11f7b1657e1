#pragma once
#include <hip/short_math.h>

struct __half_raw {
  union { _Float16 data; unsigned short x; };
};
struct __half2_raw {
  union { struct { __half_raw x, y; }; _Float16 data __attribute__((ext_vector_type(2))); };
};
#define __half_storage _Float16 __value
__SHORT_FLOAT(__half, __half2, _Float16, true)
__SHORT_CONVERSIONS(__half, __half2, half)
__SHORT_MATH(__half, __half2, half)
typedef __half half;
typedef __half2 half2;

__ANY __half __uint2half_rn(unsigned __a) { return __a; }
__ANY __half __short2half_rn(short __a) { return __a; }
__ANY __half __ushort2half_rn(unsigned short __a) { return __a; }
__ANY int __half2int_rz(__half __a) { return __a.__value; }
// ROCm's drops the fraction, whatever its name says (amd_hip_fp16.h).
__ANY int __half2int_rn(__half __a) { return __a.__value; }

__ANY __half __within_0_1(__half __a) { return __a.__value < 0 ? __half(0) : __a.__value > 1 ? __half(1) : __a; }
__ANY __half2 __within_0_1(__half2 __a) { return __half2(__within_0_1(__a.x), __within_0_1(__a.y)); }
#define __SATURATING(T, name) __ANY T name##_sat(T __a, T __b) { return __within_0_1(name(__a, __b)); }
__SATURATING(__half, __hadd) __SATURATING(__half, __hsub) __SATURATING(__half, __hmul)
__SATURATING(__half2, __hadd2) __SATURATING(__half2, __hsub2) __SATURATING(__half2, __hmul2)
__ANY __half __hfma_sat(__half __a, __half __b, __half __c) { return __within_0_1(__hfma(__a, __b, __c)); }
__ANY __half2 __hfma2_sat(__half2 __a, __half2 __b, __half2 __c) { return __within_0_1(__hfma2(__a, __b, __c)); }

__DEV __half2 unsafeAtomicAdd(__half2 *__p, __half2 __v) {
  return __half2(__builtin_amdgcn_flat_atomic_fadd_v2f16((__half2::__pair *)__p, __v.__both()));
}
