// Fragments of the kind that libraries hold: hashes, packing, saturation, searches and mixed precision.
#include "common.h"

DEVICE u64 mix(u64 x) { x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9; return x ^ x >> 27; }
DEVICE u32 crc(u32 x) { for (int k = 0; k < 8; k++) x = x >> 1 ^ (x & 1 ? 0xedb88320 : 0); return x; }
DEVICE u32 gcd(u32 a, u32 b) { while (b) { u32 r = a % b; a = b, b = r; } return a; }
MAP(hashes, u64, u64, mix(a) + mix(b), crc(a))
UNIFORM(scalar_hashes, u64, u64, mix(a) + mix(b), crc(a))
MAP(euclid, u32, u32, gcd(a & 0xfff, b & 0xff))
MAP(saturate_u32, u32, u32, __builtin_elementwise_add_sat(a, b), __builtin_elementwise_sub_sat(a, b), hi(a, b) - lo(a, b))
MAP(saturate_i32, i32, i32, __builtin_elementwise_add_sat(a, b), __builtin_elementwise_sub_sat(a, b), hi(hi(a, b), a ^ b), lo(lo(a, b), 9))
MAP(carries, u64, u64, ((unsigned __int128)a * 3 + b) >> 64, a + b < a, (i64)a >> 40, (i64)a / 1000)

typedef vec<u8, 4> bytes;
typedef vec<i16, 2> shorts;
#define AS(T, expr) ({ T x = as<T>(a), y = as<T>(b); as<u32>(expr); })
MAP(packed_bytes, u32, u32, AS(bytes, x + y), AS(bytes, __builtin_elementwise_max(x, y)), AS(bytes, x * y.wzyx))
MAP(packed_shorts, u32, u32, AS(shorts, x - y), AS(shorts, __builtin_elementwise_min(x, y)), AS(shorts, x * y.yx), AS(shorts, x >> 3))
MAP(byte_dot, u32, u32, (a & 255) * (b & 255) + (a >> 8 & 255) * (b >> 8 & 255) + (a >> 16 & 255) * (b >> 16 & 255) + (a >> 24) * (b >> 24))
MAP(nibbles, u32, float, (i32)(a >> 4 & 15) - 8, (a >> 28) * 0.25f + (b & 15), (i8)(a >> 16))
MAP(clamps, float, float, __builtin_fminf(__builtin_fmaxf(a, 0), 1), __builtin_fmaxf(__builtin_fmaxf(a, b), 2), __builtin_ldexpf(a, 3), a - __builtin_floorf(a), a > 0 ? a : b * 0.125f)
MAP(half_to_int, f16, i32, (i16)a, (u16)__builtin_fabsf16(b), a < b, as<u16>((f16)(i16)a), as<u16>(__builtin_fmaxf16(a, -b)))
MAP(bf16_by_hand, float, u32, (as<u32>(a) + 0x7fff + (as<u32>(a) >> 16 & 1)) >> 16 | (as<u32>(b) & 0xffff0000))
MAP(long_to_f64, i64, double, a, (u64)a, (i32)b, (u32)b)

KERNEL(bf16_pairs, __hip_bfloat162, __hip_bfloat162) { put(out, __hadd2(A[GID], B[GID]), __hmul2(A[GID], B[GID])); }

KERNEL(mixed_dot, f16, float) {
  float sum = 0;
  for (int k = 0; k < 4; k++) sum = __builtin_fmaf(A[4 * GID + k], B[4 * GID + k], sum);
  put(out, sum);
}

KERNEL(byte_copy, u8, u8) { __builtin_memcpy(out + 15 * GID, A + 15 * GID + 1, 15); }

KERNEL(first_above, u32, u32) {
  u32 k = 0;
  while (k < 12 && B[k] <= A[GID]) k++;
  put(out, k);
}

KERNEL(lds_vectors, u32, u32) {
  __shared__ vec<u32, 4> s[THREADS];
  __shared__ i8 tags[THREADS];
  s[TID] = ((const vec<u32, 4> *)A)[GID], tags[TID] = B[GID];
  __syncthreads();
  put(out, s[99 - TID].x + s[99 - TID].w, s[99 - TID].y ^ s[99 - TID].z, tags[99 - TID]);
}

KERNEL(byte_atomics, u32, u8) { __scoped_atomic_fetch_add(out + GID, (u8)A[GID], __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE); }

KERNEL(exchanges, u64, u64) {
  __shared__ u64 cells[THREADS];
  cells[TID] = 1;
  u64 first = atomicExch(cells + TID, A[GID]), second = atomicCAS(cells + TID, A[GID], B[GID]);
  atomicExch(out + GID, first + second);
  atomicCAS(out + N + GID, 0ull, cells[TID]);
}

KERNEL(wide_float_atomics, u32, double) { atomicAdd(out + GID % 50, (double)(A[GID] % 1000)); }

KERNEL(last_block, u32, u32) {
  out[2 + GID] = A[GID];
  __threadfence();
  __syncthreads();
  if (TID == 0 && __builtin_amdgcn_atomic_inc32(out, 1, __ATOMIC_SEQ_CST, "agent") == 1) out[1] = out[2] + out[N + 1];
}

KERNEL(buffer_access, u32, u32) {
  auto from = __builtin_amdgcn_make_buffer_rsrc((void *)A, 0, 4 * N, RAW_BUFFER);
  auto to = __builtin_amdgcn_make_buffer_rsrc(out, 0, 4 * N, RAW_BUFFER);
  __builtin_amdgcn_raw_buffer_store_b32(__builtin_amdgcn_raw_buffer_load_b32(from, 4 * GID, 0, 0) + 1, to, 4 * GID, 0, 0);
}
