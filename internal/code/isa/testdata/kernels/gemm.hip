#include <hip/hip_runtime.h>

template <class T, int N> using vec = T __attribute__((ext_vector_type(N)));

struct Problem {
  float d[16][16];
  _Float16 a[16][64], b[64][16];
};

#if defined(__gfx1250__)
constexpr int lanes = 32, each = 16;
#define MULTIPLY(a, b, c) __builtin_amdgcn_wmma_f32_16x16x32_f16(false, a, false, b, 0, c, false, false)
#elif defined(__GFX12__)
constexpr int lanes = 32, each = 8;
#define MULTIPLY __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12
#else
constexpr int lanes = 64, each = 4;
#define MULTIPLY(a, b, c) __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)
#endif

// One wave multiplies. On gfx950 it takes B's columns from LDS by a transposing load.
extern "C" __global__ void gemm(Problem *p) {
  constexpr int rows = 256 / lanes;
  int line = threadIdx.x % 16, group = threadIdx.x / 16;
#if defined(__gfx950__)
  __shared__ _Float16 tile[64][16];
  for (int i = 0; i < 16; i++) tile[threadIdx.x][i] = p->b[threadIdx.x][i];
  __syncthreads();
#endif
  vec<float, rows> sum = 0;
  for (int k = group * each; k < 64; k += each * lanes / 16) {
    vec<_Float16, each> a, b;
    for (int i = 0; i < each; i++) a[i] = p->a[line][k + i], b[i] = p->b[k + i][line];
#if defined(__gfx950__)
    using Shared = __attribute__((address_space(3))) vec<short, 4>;
    b = __builtin_bit_cast(decltype(b), __builtin_amdgcn_ds_read_tr16_b64_v4i16((Shared *)&tile[k + line / 4][line % 4 * 4]));
#endif
    sum = MULTIPLY(a, b, sum);
  }
  for (int i = 0; i < rows; i++) p->d[group * rows + i][line] = sum[i];
}
