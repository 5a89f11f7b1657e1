// Two ranks swap words. Each travels with its flag in one 8-byte store, so no fence is needed.
#include <hip/hip_runtime.h>

__global__ void exchange(const uint32_t *in, uint64_t *theirs, uint64_t *mine, uint32_t *out, uint32_t flag) {
  unsigned t = threadIdx.x;
  __hip_atomic_store(theirs + t, (uint64_t)flag << 32 | in[t], __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);
  uint64_t line;
  do line = __hip_atomic_load(mine + t, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);
  while (line >> 32 != flag);
  out[t] += (uint32_t)line;
}
