#include "common.h"

// Lanes 96 to 99 have no full group, so their results are left out.
KERNEL(shuffles, i32, i32) {
  int a = A[GID];
  int x = __shfl_xor(a, 5, 32), d = __shfl_down(a, 3, 16), u = __shfl_up(a, 2, 8), s = __shfl(a, B[GID] & 31, 32);
  if (TID < 96) put(out, x, d, u, s);
}

KERNEL(butterfly, u64, u64) {
  u64 sum = A[GID];
  for (int step = 16; step; step /= 2) sum += __shfl_xor(sum, step, 32);
  if (TID < 96) put(out, sum);
}

KERNEL(ballots, u32, u64) {
  u32 a = A[GID];
  u64 odd = __ballot(a & 1);
  put(out, odd, __popcll(odd & ((1ull << TID % warpSize) - 1)), __any(a % 61 == 0) != 0, __all(a % 61 != 1) != 0,
      (u32)__builtin_amdgcn_readfirstlane(a), (u32)__builtin_amdgcn_readlane(a, 2));
}

KERNEL(dpp, i32, i32) {
  int a = A[GID], b = B[GID];
  int quad = __builtin_amdgcn_update_dpp(b, a, 0xb1, 0xf, 0xf, false);
  int right = __builtin_amdgcn_update_dpp(b, a, 0x112, 0xf, 0xf, false);
  int left = b + __builtin_amdgcn_update_dpp(0, a, 0x101, 0xf, 0xf, true);
  int mirror = __builtin_amdgcn_update_dpp(b, a, 0x140, 0xf, 0x5, false);
  int swizzle = __builtin_amdgcn_ds_swizzle(a, 0x101f);
  if (TID < 96) put(out, quad, right, left, mirror, swizzle);
}

KERNEL(collatz, u32, u32) {
  u32 n = A[GID] % 40 + 1, steps = 0;
  for (; n != 1; steps++) n = n & 1 ? 3 * n + 1 : n / 2;
  put(out, steps);
}

KERNEL(branches, u32, u32) {
  u32 a = A[GID], r = 0;
  for (u32 k = 0; k < a % 5; k++) {
    switch ((a >> 4 * k) % 7) {
    case 0: r += B[k]; break;
    case 1: r ^= a; continue;
    case 2: r *= 3;
    case 3: r -= 9; break;
    case 5: put(out, r + 1); return;
    default: r = r >> 1 | 64;
    }
    r++;
  }
  put(out, r);
}

KERNEL(geometry, u32, u32) { put(out, gridDim.x, blockDim.x, blockIdx.x, threadIdx.x, gridDim.y, blockDim.z, threadIdx.y, blockIdx.z, warpSize); }

KERNEL(grid_stride, u32, u32) {
  for (u64 i = blockIdx.x * blockDim.x + threadIdx.x; i < 700; i += gridDim.x * blockDim.x) out[i] = A[i] + B[699 - i];
}

KERNEL(clocks, u32, u32) {
  u64 start = __builtin_readcyclecounter(), wall = __builtin_readsteadycounter();
  __builtin_amdgcn_s_sleep(2);
  put(out, A[GID], __builtin_readcyclecounter() >= start, __builtin_readsteadycounter() >= wall);
}
