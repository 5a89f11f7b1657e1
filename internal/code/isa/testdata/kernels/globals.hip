#include "common.h"

__constant__ u32 primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
KERNEL(constant_table, u32, u32) {
  static const i16 steps[5] = {-300, 1, 0, 77, 4000};
  put(out, primes[A[GID] & 7], steps[B[GID] % 5], "collective"[A[GID] % 10], primes[blockIdx.x]);
}

__device__ u32 arrived;
__device__ u32 base = 1000;
KERNEL(device_variable, u32, u32) {
  if (atomicAdd(&arrived, 1u) == N - 1) out[0] = base + N;
}

KERNEL(large_private_array, u32, u32) {
  u32 copy[80];
  for (u32 k = 0; k < 80; k++) copy[k] = k * A[GID];
  copy[A[GID] % 80] = 5;
  put(out, copy[B[GID] % 80]);
}
