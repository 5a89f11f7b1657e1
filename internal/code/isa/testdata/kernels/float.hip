#include "common.h"

MAP(f32_arith, float, float, a + b, a - b, a * b, __builtin_fmaf(a, b, a), -a * __builtin_fabsf(b), __builtin_fminf(a, b),
    __builtin_fmaxf(a, b), __builtin_copysignf(a, b))
MAP(f32_divide, float, float, a / b, 1 / a, __builtin_sqrtf(__builtin_fabsf(a)))
MAP(f32_round, float, float, __builtin_floorf(a), __builtin_ceilf(a), __builtin_truncf(a), __builtin_rintf(a), __builtin_roundf(a))
MAP(f32_compare, float, u32, a < b, a >= b, a == b, !(a > b), a != a, __builtin_isinf(a) != 0, __builtin_isunordered(a, b))
MAP(f32_to_int, float, i64, (i32)a, (u32)__builtin_fabsf(a), (i64)(a * 1e9f), (i16)b)
MAP(int_to_f32, i64, float, a, (u64)a, (i32)a, (u32)a, (u8)(b >> 8), (i16)b)
MAP(f64_arith, double, double, a + b, a * b, __builtin_fma(a, b, a), __builtin_fmax(a, b), __builtin_floor(a), a < b ? a : -b)
MAP(f64_divide, double, double, a / b, __builtin_sqrt(__builtin_fabs(a)))
MAP(f64_convert, double, double, (float)a, (i32)a, (i64)(a * 1e9), (u32)__builtin_fabs(b))
MAP(f16_arith, f16, f16, a + b, a - b, a * b, a / b, __builtin_fmaf16(a, b, a), a > b ? a : b, (float)a * 3 + (float)b)
MAP(bf16_arith, __bf16, __bf16, a + b, a * b, a < b ? a : b, (float)a * 3 + (float)b)
UNIFORM(scalar_f32, float, float, a + b, a * b, __builtin_fmaf(a, b, a), (float)(i32)a, a < b ? a : b, (f16)a)

KERNEL(half2_arith, __half2, __half2) {
  __half2 a = A[GID], b = B[GID];
  put(out, __hadd2(a, b), __hmul2(a, b), __hfma2(a, b, a));
}

KERNEL(float4_axpy, float4, float4) {
  float4 a = A[GID], b = B[GID];
  out[GID] = make_float4(a.x * 2 + b.x, a.y * 2 + b.y, a.z * 2 + b.z, a.w * 2 + b.w);
}

KERNEL(fp8_round_trip, float, float) {
  int e4 = __builtin_amdgcn_cvt_pk_fp8_f32(A[GID], B[GID], 0, false);
  int both = __builtin_amdgcn_cvt_pk_bf8_f32(A[GID], B[GID], e4, true);
  vec<float, 2> x = __builtin_amdgcn_cvt_pk_f32_fp8(both, false), y = __builtin_amdgcn_cvt_pk_f32_bf8(both, true);
  put(out, x[0], x[1], y[0], y[1], __builtin_amdgcn_cvt_f32_fp8(both, 1), __builtin_amdgcn_cvt_f32_bf8(both, 2), both & 0xff);
}
