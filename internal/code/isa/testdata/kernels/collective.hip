// The two workgroups play two ranks. Flags and lines lie in out, behind the results.
#include "common.h"

#define LOAD(p, order) __scoped_atomic_load_n(p, __ATOMIC_##order, __MEMORY_SCOPE_SYSTEM)
#define STORE(p, v, order) __scoped_atomic_store_n(p, v, __ATOMIC_##order, __MEMORY_SCOPE_SYSTEM)
#define PEER ((GID + THREADS) % N)

KERNEL(ll_exchange, u32, u64) {
  u64 *lines = out + N, flag = 9ull << 32, x, y;
  STORE(lines + 2 * PEER, flag | A[GID], RELAXED);
  STORE(lines + 2 * PEER + 1, flag | B[GID], RELAXED);
  do x = LOAD(lines + 2 * GID, RELAXED), y = LOAD(lines + 2 * GID + 1, RELAXED);
  while (x >> 32 != 9 || y >> 32 != 9);
  put(out, (u32)x | y << 32);
}

// Eight lanes make a line of 128 bytes, and the last one carries the flag.
KERNEL(ll128_exchange, u64, u64) {
  typedef vec<u64, 2> v2;
  if (TID >= 96) return;
  volatile v2 *lines = (v2 *)(out + 256);
  bool carries = TID % 8 == 7;
  lines[(1 - blockIdx.x) * 96 + TID] = v2{A[GID], carries ? 9 : B[GID]};
  v2 got;
  do got = lines[blockIdx.x * 96 + TID];
  while (__any(carries && got.y != 9));
  put(out, got.x + got.y);
}

DEVICE void meet(u32 *flags) {
  __syncthreads();
  if (TID < 2) {
    STORE(flags + 2 * TID + blockIdx.x, 1, RELEASE);
    while (LOAD(flags + 2 * blockIdx.x + TID, ACQUIRE) != 1) __builtin_amdgcn_s_sleep(1);
  }
  __syncthreads();
}

template <class T> struct alignas(16) Pack { T v[8]; };
template <class T> DEVICE void one_shot(const T *A, const T *B, T *out) {
  meet((u32 *)(out + 8 * N));
  Pack<T> a = ((const Pack<T> *)A)[GID], b = ((const Pack<T> *)B)[GID], r;
#pragma unroll
  for (int k = 0; k < 8; k++) r.v[k] = T(float(a.v[k]) + float(b.v[k]));
  ((Pack<T> *)out)[GID] = r;
}
KERNEL(one_shot_f16, __half, __half) { one_shot(A, B, out); }
KERNEL(one_shot_bf16, __hip_bfloat16, __hip_bfloat16) { one_shot(A, B, out); }

// Groups of four lanes share a scale, and each sends one signed byte.
KERNEL(quantised, float, float) {
  float a = A[GID], top = __builtin_fabsf(a);
  for (int step = 1; step < 4; step *= 2) top = __builtin_fmaxf(top, __shfl_xor(top, step, 4));
  float scale = top / 127;
  i8 q = __builtin_fminf(__builtin_fmaxf(__builtin_rintf(a / scale), -127), 127);
  put(out, q * scale + B[GID]);
}
