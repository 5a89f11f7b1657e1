// Each assertion is what HIP's own headers give. The values pass through a register, so that the compiler folds none.
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

template <class T> __device__ __forceinline__ T hidden(T x) {
  asm volatile("" : "+v"(x));
  return x;
}

extern "C" __global__ void overloads() {
  float nan = hidden(NAN), part = hidden(-0.5f);
  double wide_nan = hidden<double>(NAN), big = hidden(-1e300);
  assert(abs(part) == 0.5f && abs(big) == 1e300);
  assert(abs(hidden(-(1L << 40))) == 1L << 40 && abs(hidden(-(1LL << 40))) == 1LL << 40);
  assert(min(wide_nan, big) == big && min(big, wide_nan) == big && max(wide_nan, big) == big && max(big, wide_nan) == big);
  assert(max(nan, big) == big && min(nan, 1) == 1 && fmax(nan, 2.0) == 2);
  assert(min(hidden(-1), 1u) == -1 && max(hidden(-1), size_t(1)) == 1 && min(hidden(SIZE_MAX), 5) == 5);
  assert(!isinf(big) && isfinite(big) && isinf(big * big) && isnan(wide_nan) && !isnan(hidden(3)) && signbit(hidden(-0.0)));
  static_assert(sizeof(fma(part, part, part)) == 4 && sizeof(fma(part, part, 1)) == 8 && sizeof(sqrt(4)) == 8);
  assert(rsqrtf(hidden(0x1p-140f)) == 0x1p70f && rsqrtf(hidden(4.0f)) == 0.5f);
  assert(__ffs(hidden(0)) - 1 < 0 && __ffsll(hidden(0ULL)) - 1 < 0);

  __half h = nan, h1 = 1;
  __hip_bfloat16 b = nan, b1 = 1;
  assert(__hne(h, h1) && __hne(b, b1) && h <= h1 && h >= h1 && !__hle(h, h1) && !__hge(h, h1) && !(b <= b1) && !(b >= b1));
  assert(min(h, h1) == h1 && max(h, h1) == h1);
  assert(__half_as_ushort(__habs(__ushort_as_half(hidden(0xfc01)))) == 0x7c01);
  assert(__bfloat16_as_ushort(__habs(__ushort_as_bfloat16(hidden(0xff81)))) == 0x7f81);
}

extern "C" __global__ void mask_of_the_lanes() { assert(__shfl_sync(0xffULL, threadIdx.x, 3) == 3 && __all_sync(0xffULL, 1)); }
extern "C" __global__ void mask_of_too_many() { assert(__shfl_sync(~0ULL, threadIdx.x, 3) == 3); }
extern "C" __global__ void mask_of_too_few() { __syncwarp(0x0fULL); }
