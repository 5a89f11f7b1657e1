#pragma once
#include <hip/short_float.h>

__SHORT_FLOAT(__hip_bfloat16, __hip_bfloat162, __bf16, false)
__SHORT_CONVERSIONS(__hip_bfloat16, __hip_bfloat162, bfloat16)
