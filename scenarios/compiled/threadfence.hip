// Message passing as it is usually written: data, a fence, then a volatile flag.
#include <hip/hip_runtime.h>

__global__ void send(int *data, volatile int *flag) {
  data[threadIdx.x] = 42 + threadIdx.x;
  if (FENCE) __threadfence_system();
  __syncthreads();
  if (threadIdx.x == 0) *flag = 1;
}

__global__ void receive(const int *data, volatile int *flag, int *out) {
  while (*flag == 0) {}
  __threadfence_system();
  out[threadIdx.x] = data[threadIdx.x];
}
