#pragma once
#include <hip/short_math.h>

struct __hip_bfloat16_raw { unsigned short x; };
struct alignas(4) __hip_bfloat162_raw { unsigned short x, y; };
#define __hip_bfloat16_storage union { __bf16 __value; unsigned short data; } // hip_bfloat16's bits are public
__SHORT_FLOAT(__hip_bfloat16, __hip_bfloat162, __bf16, false)
__SHORT_CONVERSIONS(__hip_bfloat16, __hip_bfloat162, bfloat16)
__SHORT_MATH(__hip_bfloat16, __hip_bfloat162, bfloat16)

__ANY __hip_bfloat16 __double2bfloat16(double __a) { return __a; }

__DEV __hip_bfloat162 unsafeAtomicAdd(__hip_bfloat162 *__p, __hip_bfloat162 __v) {
  typedef short __bits __attribute__((ext_vector_type(2)));
  return __builtin_bit_cast(__hip_bfloat162, __builtin_amdgcn_flat_atomic_fadd_v2bf16((__bits *)__p, __builtin_bit_cast(__bits, __v)));
}
