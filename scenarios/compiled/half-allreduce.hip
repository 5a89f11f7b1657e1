// Half-precision all-reduces that read the peers' memory directly and add in float.
#include "peers.h"

struct Pointers {
  half2 *of[RANKS];
};

__device__ __forceinline__ half2 reduce(const Pointers &input, int i) {
  float2 sum = make_float2(0, 0);
  for (int r = 0; r < RANKS; r++) sum += __half22float2(input.of[r][i]);
  return __float22half2_rn(sum);
}

// Every rank adds up everything.
__global__ void one_shot(Pointers input, Signals s, half2 *out, int rank, int pairs) {
  meet(s, rank, 0, true);
  for (int i = threadIdx.x; i < pairs; i += blockDim.x) out[i] = reduce(input, i);
  if (EXIT_BARRIER) meet(s, rank, 1, false);
}

// Every rank adds up its own part, then gathers the others'.
__global__ void two_shot(Pointers input, Pointers partial, Signals s, half2 *out, int rank, int part) {
  meet(s, rank, 0, true);
  for (int i = threadIdx.x; i < part; i += blockDim.x) partial.of[rank][i] = reduce(input, rank * part + i);
  meet(s, rank, 1, PUBLISH);
  for (int i = threadIdx.x; i < part; i += blockDim.x)
    for (int r = 0; r < RANKS; r++) out[r * part + i] = partial.of[r][i];
}

// The next layer, which reuses the input.
__global__ void refill(half2 *input, float value) { input[threadIdx.x] = __float2half2_rn(value); }
