// Uses a name of each family in the headers.
#include <cstdint>
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

extern "C" __global__ void __launch_bounds__(256) names(std::uint32_t *u, float *f, half2 *h, hip_bfloat16 *b, uint4 *v, uint64_t *l) {
  __shared__ float tile[256];
  size_t t = blockIdx.x * blockDim.x + threadIdx.x;
  assert(t < gridDim.x * 256);
  tile[threadIdx.x] = __shfl_xor(f[t], 1) + __shfl_down(f[t], 2, 8) + fmaxf(f[0], sqrtf(f[1]));
  __syncthreads();
  atomicAdd(f, tile[warpSize]);
  atomicCAS_system(u, 0, min(u[1], 7) + __popcll(__ballot(t & 1)) + __clz(u[2]) + __ffs(u[3]));
  atomicSub(l, __shfl(l[1], 0));
  __threadfence_system();
  half x = 1.5f;
  x += __float2half(f[2]);
  h[t] = __hfma2(h[t], __half2half2(x), __floats2half2_rn(__half2float(h[0].x), (float)x));
  b[t] = __float2bfloat16(__bfloat162float(b[t] + b[0]) * VALUE);
  v[t] = v[t] + make_uint4(1, 2, 3, __any(t) + __all(t)) * 2u;
  struct derived : float3 {} d{{f[0], f[1], f[2]}};
  d /= {1, 2, 3};
  f[t] = (1 - d + d * d).z + (make_float2(f[3], 1) / 2).x;
}
