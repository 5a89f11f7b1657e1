#include <hip/hip_runtime.h>

// Each thread writes where it thinks it is, at its number in the grid.
extern "C" __global__ void places(unsigned *out, unsigned char small, unsigned large) {
  unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out += 4 * (block * blockDim.x * blockDim.y * blockDim.z + thread);
  out[0] = threadIdx.x | threadIdx.y << 8 | threadIdx.z << 16;
  out[1] = blockIdx.x | blockIdx.y << 8 | blockIdx.z << 16;
  out[2] = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
  out[3] = small + large + __builtin_amdgcn_grid_size_y();
}

// The compiler takes the coordinates that a kernel does not read to be zero.
extern "C" __global__ void rows(unsigned *out, unsigned char, unsigned) {
  atomicAdd(out + threadIdx.x, 1 + blockIdx.y);
}

// Counts the launch's workgroups in the state of a cooperative launch, whose address is a hidden argument.
extern "C" __global__ void cooperative(unsigned *out, unsigned char, unsigned) {
  unsigned *state = ((unsigned *const *)__builtin_amdgcn_implicitarg_ptr())[11];
  if (threadIdx.x + threadIdx.y + threadIdx.z == 0 && atomicAdd(state + 8, 1) == state[10] - 1) *out = state[10];
}
