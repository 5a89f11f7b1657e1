// Spins on a flag that stays 0. One that gives up writes 2.
#include <hip/hip_runtime.h>
typedef unsigned u32;
typedef unsigned long u64;
#define SET(p) __hip_atomic_load(p, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM)
#define KERNEL(name) extern "C" __global__ void name(u32 *flag, u32 *out, u32 n)
#define T threadIdx.x
#define GIVE_UP { *out = 2; return; }

KERNEL(up) { for (int i = 0; !SET(flag);) if (++i > 1000000) GIVE_UP }
KERNEL(up_in_lanes) { for (int i = 0; !SET(flag + T);) if (i++ == 1000000) GIVE_UP }
KERNEL(own_start) { for (u32 i = T; !SET(flag + T);) if (++i >= 1000000) GIVE_UP }
KERNEL(wide) { for (u64 i = 0; !SET(flag);) if (++i > 10000000000) GIVE_UP }
KERNEL(wide_in_lanes) { for (u64 i = T; !SET(flag + T);) if (++i > 10000000000) GIVE_UP }
KERNEL(down) { for (int i = 1000000; !SET(flag);) if (--i == 0) GIVE_UP }
KERNEL(down_after) { for (u32 i = n; !SET(flag);) if (!i--) GIVE_UP }
KERNEL(down_in_lanes) { for (u32 i = n + T; !SET(flag + T);) if (!i--) GIVE_UP }
KERNEL(wide_down) { for (long i = n; !SET(flag);) if (--i < 0) GIVE_UP }
KERNEL(wide_down_after) { for (u64 i = n; !SET(flag + T);) if (!i--) GIVE_UP }
KERNEL(argument) {
  for (u32 i = 0; i < n; i++) if (SET(flag)) return;
  GIVE_UP
}
KERNEL(asked_later) {
  u32 i = 0;
  while (!SET(flag + T) && i < n) i++;
  __syncthreads();
  if (i >= n) GIVE_UP
}
KERNEL(periodic) {
  for (int i = 0; !SET(flag + T);)
    if (++i == 1000000) {
      i = 0;
      if (!SET(flag + 8)) GIVE_UP
    }
}
KERNEL(shared_by_two) {
  int i = 0;
  for (int part = 0; part < 2; part++)
    while (SET(flag + part) != part)
      if (++i == 10000) {
        i = 0;
        if (SET(flag + 8) != 7) GIVE_UP
      }
}
KERNEL(backs_off) {
  for (u32 i = 0; !SET(flag); i++) {
    if (i > 4) __builtin_amdgcn_s_sleep(8);
    if (i > 1000000) GIVE_UP
  }
}
KERNEL(all_of) {
  for (u32 i = 0, all = 0; !all;) {
    all = 1;
    for (u32 k = 0; k < blockDim.x; k++) all &= SET(flag + k);
    if (++i > 1000000) GIVE_UP
  }
}
KERNEL(cycles) { for (long start = clock64(); !SET(flag);) if (clock64() - start > n) GIVE_UP }
KERNEL(deadline) {
  long end = wall_clock64() + n;
  while (!SET(flag + T) && wall_clock64() < end) {}
  if (wall_clock64() >= end) GIVE_UP
}
KERNEL(short_clock) { for (u32 start = clock(); !SET(flag + T);) if ((u32)clock() - start >= n) GIVE_UP }
KERNEL(milliseconds) { for (u64 start = wall_clock64(); !SET(flag);) if ((wall_clock64() - start) / 100000 > 5) GIVE_UP }
KERNEL(pauses) {
  for (int i = 0; !SET(flag);) {
    for (long start = clock64(); clock64() - start < 200000;) {}
    if (++i > 1000000) GIVE_UP
  }
}
KERNEL(timed) {
  long start = clock64(), now;
  do now = clock64(); while (!SET(flag));
  *out = now - start;
}

// These counts are real.
KERNEL(stored_or_not) {
  u32 i = 0;
  while (!SET(flag) && i < n) i++;
  if (T > n) i = SET(flag + T);
  *out = i;
}
KERNEL(stored) {
  u32 i = 0;
  while (!SET(flag) && i < n) i++;
  *out = i;
}
KERNEL(works) { for (u32 i = 0; i < n && !SET(flag); i++) if (T == 0) atomicAdd(out, 1); }
KERNEL(computes) {
  u32 x = 0;
  for (u32 i = 0; i < n && !SET(flag); i++) x += 1 + SET(flag + 1);
  *out = x;
}
KERNEL(compared_later) {
  u32 i = 0;
  while (!SET(flag) && i < n) i++;
  __syncthreads();
  if (i > 100) *out = n;
}
KERNEL(delay) {
  long start = clock64();
  while (clock64() - start < 100000000) {}
  long a = clock64(), b = wall_clock64();
  if (a - start >= 100000000 && b > a) *out = n;
}
