// The receiver counts its turns, and looks at an abort flag after every million of them.
#include <hip/hip_runtime.h>

__global__ void send(int *data, int *flag) {
  *data = 42;
  if (POSTED) __hip_atomic_store(flag, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_SYSTEM);
}

__global__ void receive(const int *data, int *flag, int *stop, int *out) {
  for (int turns = 0; !__hip_atomic_load(flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_SYSTEM);) {
    if (++turns < 1000000) continue;
    turns = 0;
    if (__hip_atomic_load(stop, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM)) return;
  }
  *out = *data;
}
