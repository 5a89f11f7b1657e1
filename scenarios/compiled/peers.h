// A barrier between the same workgroup of every rank.
#pragma once
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

struct Signals {
  uint32_t *marks[RANKS]; // [phase][sender]
};

// Waits for this wave's vector memory operations. clang 22.1.8 may drop a fence's own wait on gfx9.
__device__ __forceinline__ void drain() {
#ifdef __GFX9__
  asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
#else
  asm volatile("s_wait_loadcnt 0x0\n\ts_wait_storecnt 0x0" ::: "memory");
#endif
}

// With publish, what was written before the barrier can be read by the peers after it.
__device__ __forceinline__ void meet(const Signals &s, int rank, int phase, bool publish) {
  __syncthreads();
  int peer = threadIdx.x;
  if (peer < RANKS && peer != rank) {
    if (publish) __threadfence_system();
    drain();
    __hip_atomic_store(s.marks[peer] + phase * RANKS + rank, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);
    while (!__hip_atomic_load(s.marks[rank] + phase * RANKS + peer, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_SYSTEM)) {}
  }
  __syncthreads();
}
