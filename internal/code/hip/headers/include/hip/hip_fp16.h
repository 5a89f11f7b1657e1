#pragma once
#include <hip/short_float.h>

__SHORT_FLOAT(__half, __half2, _Float16, true)
__SHORT_CONVERSIONS(__half, __half2, half)
typedef __half half;
typedef __half2 half2;
