// Every vector load on a line that ends in "polls" must poll, and no load on any other line.
#include <hip/hip_runtime.h>
typedef unsigned u32;
typedef unsigned long u64;
#define PEEK(p) __hip_atomic_load(p, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM)
#define AGAIN asm volatile("" ::: "memory")
#define KERNEL(name) extern "C" __global__ void name(u32 *flag, u32 *data, u32 *out, u32 n)
#define T threadIdx.x

KERNEL(uniform) {
  while (PEEK(flag) != n) {} // polls
  out[T] = data[T];
}
KERNEL(lanes) {
  while (PEEK(flag + T) != n) __builtin_amdgcn_s_sleep(1); // polls
  out[T] = data[T];
}
KERNEL(steps) {
  for (u32 s = 0; s < n; s++) {
    u64 word;
    do { AGAIN; word = __builtin_nontemporal_load((u64 *)flag + s * 64 + T); } while (word >> 32 != s); // polls
    out[s] = word + data[T];
  }
}
KERNEL(uniform_steps) {
  for (u32 s = 0; s < n; s++) {
    while (PEEK(flag + s) == 0) {} // polls
    if (data[0] > 3) out[T] = data[1];
  }
}
KERNEL(first_turn_apart) {
  u32 seen = PEEK(flag + T); // polls
  while (seen < n) {
    __builtin_amdgcn_s_sleep(1);
    seen = PEEK(flag + T); // polls
  }
  out[T] = seen;
}
KERNEL(guarded) {
  if (data[T])
    while (!PEEK(flag)) {} // polls
  out[T] = 1;
}
KERNEL(all_of) {
  for (bool all = false; !all;) {
    all = true;
    for (u32 i = 0; i < n; i++) all &= PEEK(flag + i) != 0; // polls
  }
  out[T] = data[T];
}
KERNEL(all_of_with_break) {
  for (u32 i = 0; i != n;)
    for (i = 0; i < n; i++)
      if (!PEEK(flag + i + T)) break; // polls
  out[T] = data[T];
}
KERNEL(ballot) {
  u32 v;
  do { AGAIN; v = T % 4 == 3 ? flag[T] : 1; } while (__any(v != 1)); // polls
  out[T] = data[T];
}
KERNEL(either) {
  while (PEEK(flag + T) == 0) // polls
    if (PEEK(data)) return; // polls
  out[T] = 1;
}
KERNEL(lock) {
  while (atomicCAS(flag, 0, 1)) {} // polls
  *out += *data;
  atomicExch(flag, 0);
}
KERNEL(relayed) {
  __shared__ u32 seen;
  for (bool done = false; !done;) {
    if (T == 0) seen = PEEK(flag); // polls
    __syncthreads();
    done = seen; // polls
    __syncthreads();
  }
  out[T] = data[T];
}
KERNEL(in_lds) {
  __shared__ u32 arrived;
  atomicAdd(&arrived, 1);
  while (*(volatile u32 *)&arrived < n) {} // polls
  out[T] = data[T];
}
KERNEL(through_pointer) {
  for (;;) {
    AGAIN;
    u32 *p = ((u32 **)data)[T];
    if (PEEK(p)) break; // polls
  }
}
KERNEL(payload_in_spin) {
  u32 v;
  do {
    AGAIN;
    v = data[T];
  } while (!PEEK(flag + T)); // polls
  out[T] = v;
}
KERNEL(chase) {
  u32 i = T;
  while (data[i] != 0) i = data[i];
  out[T] = i;
}
KERNEL(search) {
  u32 low = 0, high = n;
  while (low < high) {
    u32 middle = (low + high) / 2;
    if (data[middle] < T) low = middle + 1; else high = middle;
  }
  out[T] = low;
}
KERNEL(scan) {
  for (u32 i = T; i < n; i += 64) {
    if (data[i] == 7) break;
    out[i] = flag[0];
  }
}
KERNEL(bound_in_memory) {
  for (u32 i = 0; i < data[0]; i++) out[i] = i;
  for (u32 i = T; i < data[1]; i += n) out[i] += i;
}
KERNEL(condition_in_body) {
  for (u32 i = T; i < n; i += 64) {
    if (flag[T] > 2) out[i] = 1; else if (flag[1]) data[i] = 2;
  }
}
KERNEL(probe) {
  u32 i = T;
  while (data[i] != 5) i = i + 1 == n ? 0 : i + 1;
  out[T] = i;
}
KERNEL(other_guard) {
  if (PEEK(data + T) == 0)
    while (!PEEK(flag + T)) {} // polls
  out[T] = 1;
}
KERNEL(row_scans) {
  for (u32 row = 0; row < n; row++) {
    u32 i = 0;
    while (data[i] != row) i++;
    out[row] = i;
  }
}
KERNEL(work_list) {
  __shared__ u32 todo[64], scale[64];
  todo[T] = T < n;
  __syncthreads();
  for (u32 i = 0; ((volatile u32 *)todo)[i]; i++) {
    AGAIN;
    scale[T] = data[T];
    __syncthreads();
    out[64 * i + T] = scale[T ^ 1];
    __syncthreads();
  }
}
