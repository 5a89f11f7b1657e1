// Converts each input in every way. SUFFIX and AS name one FP8 type.
#include <hip/hip_fp8.h>
#define PASTE(a, b) a##b
#define TYPE(a, b) PASTE(a, b)

extern "C" __global__ void convert(const unsigned *bits, unsigned char *plain, unsigned char *clamped, float *back) {
  int t = threadIdx.x;
  float f = __uint_as_float(bits[t]);
  plain[t] = __hip_cvt_float_to_fp8(f, __HIP_NOSAT, AS);
  TYPE(__hip_fp8_, SUFFIX) one(f), wide((double)f);
  TYPE(__hip_fp8x2_, SUFFIX) two(make_float2(0, f));
  TYPE(__hip_fp8x4_, SUFFIX) four(make_float4(0, 0, f, 0));
  clamped[t] = one.__x;
  back[t] = float4(four).z;
  assert(wide.__x == one.__x && two.__x == one.__x << 8 && four.__x == one.__x << 16);
  assert(__hip_cvt_halfraw_to_fp8(__half(__hip_cvt_fp8_to_halfraw(one.__x, AS)), __HIP_NOSAT, AS) == one.__x);
  assert(float(one) == back[t] && float(__half2(two).y) == back[t] && float(__hip_bfloat16(one)) == back[t] && float(__half(one)) == back[t]);
}
