// Library code: one kernel serves both ends of a link, and picks its function from a table.
#include <hip/hip_runtime.h>

#define CALLED __device__ __attribute__((noinline))

struct Link {
  int *slot, *tail, *abort;
  int turns;

  // Every millionth turn of a wait looks whether the host has given up.
  CALLED bool aborted() {
    if (++turns < 1000000) return false;
    turns = 0;
    return __hip_atomic_load(abort, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);
  }
  CALLED bool await() {
    while (!__hip_atomic_load(tail, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM))
      if (aborted()) return false;
    return true;
  }
};

CALLED void send(Link link, int *data) {
  link.slot[threadIdx.x] = data[threadIdx.x];
  if (!POST_EARLY) __syncthreads();
  if (threadIdx.x == 0) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "");
    asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
    __hip_atomic_store(link.tail, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);
  }
}

CALLED void receive(Link link, int *data) {
  if (threadIdx.x == 0) {
    bool arrived = link.await();
    assert(arrived);
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "");
  }
  __syncthreads();
  data[threadIdx.x] = link.slot[threadIdx.x];
}

__device__ void (*roles[])(Link, int *) = {send, receive};

__global__ void transfer(int *slot, int *tail, int *abort, int *data, int role) { roles[role]({slot, tail, abort, 0}, data); }
