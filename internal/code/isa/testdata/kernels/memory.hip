#include "common.h"

KERNEL(non_temporal, i32, i32) {
  typedef vec<i32, 4> v4;
  __builtin_nontemporal_store(__builtin_nontemporal_load((const v4 *)A + GID) ^ ((const v4 *)B)[GID].wzyx, (v4 *)out + GID);
}

struct Triple { u32 x, y, z; };
KERNEL(triples, Triple, Triple) { Triple t = A[GID]; out[GID] = {t.z, t.x, t.y}; }

#define ADD(p, v, scope) __scoped_atomic_fetch_add(p, v, __ATOMIC_RELAXED, __MEMORY_SCOPE_##scope)
#define RMW(op, p, v) __scoped_atomic_fetch_##op(p, v, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)

template <class U, class S> DEVICE void all_atomics(U *p, U a) {
  RMW(add, p, (U)1), RMW(add, p + 1, a), RMW(sub, p + 2, a), RMW(or, p + 3, a & 0x1111), RMW(xor, p + 4, a);
  RMW(max, p + 5, a), RMW(min, (S *)p + 6, (S)a), RMW(max, (S *)p + 7, (S)a), RMW(add, p + 8 + a % 8, a);
}
KERNEL(atomics32, u32, u32) { all_atomics<u32, i32>(out, A[GID]); }
KERNEL(atomics64, u64, u64) { all_atomics<u64, i64>(out, A[GID]); }

template <class U, class S> DEVICE void lds_atomics(U *out, U a) {
  __shared__ U cells[16];
  if (TID < 16) cells[TID] = 0;
  __syncthreads();
  all_atomics<U, S>(cells, a);
  __syncthreads();
  if (TID < 16) out[blockIdx.x * 16 + TID] = cells[TID];
}
KERNEL(lds_atomics32, u32, u32) { lds_atomics<u32, i32>(out, A[GID]); }
KERNEL(lds_atomics64, u64, u64) { lds_atomics<u64, i64>(out, A[GID]); }

// Small whole numbers, so that the order of the sum does not matter.
KERNEL(float_atomics, u32, float) {
  __shared__ float sum;
  if (TID == 0) sum = 0;
  __syncthreads();
  float x = A[GID] % 16;
  atomicAdd(&sum, x);
  atomicAdd(out + 1 + GID % 23, x);
  __syncthreads();
  if (TID == 0) atomicAdd(out, sum);
}

KERNEL(tickets, u32, u32) { out[1 + atomicAdd(out, 1u)] = 7; }

KERNEL(compare_swap, u32, u32) {
  u32 *cell = out + GID % 37, seen = 0, was;
  while ((was = atomicCAS(cell, seen, seen + A[GID] % 100 + 1)) != seen) seen = was;
}

KERNEL(transpose, u16, u16) {
  __shared__ u16 tile[10][11];
  tile[TID / 10][TID % 10] = A[GID];
  __syncthreads();
  put(out, tile[TID % 10][TID / 10]);
}

KERNEL(block_scan, u64, u64) {
  __shared__ u64 s[THREADS];
  s[TID] = A[GID];
  for (u32 step = 1; step < THREADS; step *= 2) {
    __syncthreads();
    u64 left = TID >= step ? s[TID - step] : 0;
    __syncthreads();
    s[TID] += left;
  }
  put(out, s[TID]);
}

KERNEL(dynamic_shared, u32, u32) {
  extern __shared__ u32 rest[];
  __shared__ u32 fixed[THREADS];
  fixed[TID] = A[GID], rest[TID] = B[GID], rest[TID + THREADS] = TID;
  __syncthreads();
  put(out, fixed[99 - TID], rest[99 - TID] + rest[199 - TID]);
}

struct Table { const u32 *from[2]; u8 shift; i16 bias; u32 scale[3]; };
KERNEL(by_value, u32, u32, Table t) { put(out, (t.from[A[GID] & 1][GID] >> t.shift) * t.scale[GID % 3] + t.bias, t.from[blockIdx.x][3]); }

KERNEL(generic_pointer, u32, u32) {
  __shared__ u32 s[THREADS];
  s[TID] = B[GID];
  __syncthreads();
  const volatile u32 *p = A[GID] & 1 ? s + 99 - TID : A + GID;
  *(volatile u32 *)(out + GID) = *p;
}

KERNEL(private_array, u32, u32) {
  u32 bins[8] = {};
  for (int k = 0; k < 4; k++) bins[A[GID] >> 3 * k & 7] += k + 1;
  put(out, bins[B[GID] & 7], bins[B[0] & 7]);
}
