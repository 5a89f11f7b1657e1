#include "common.h"

typedef vec<u32, 16> sixteen;
KERNEL(indexed_registers, u32, u32) {
  sixteen v = ((const sixteen *)A)[GID / 4], same = *(const sixteen *)A;
  v[B[0] & 15] = 5;
  put(out, v[B[1] & 15], v[B[GID] & 15], same[B[2] & 15]);
}

#define SWIZZLE(pattern) __builtin_amdgcn_ds_swizzle(a, pattern)
KERNEL(swizzles, i32, i32) {
  int a = A[GID], quad = SWIZZLE(0x801b), reverse = SWIZZLE(0x1c1f), third = SWIZZLE(0x78), bits = SWIZZLE(0x0907);
  if (TID < 96) put(out, quad, reverse, third, bits);
}

// A resource of 150 words: the rest read 0, and write nothing.
KERNEL(buffer_range, u32, u32) {
  auto from = __builtin_amdgcn_make_buffer_rsrc((void *)A, 0, 600, RAW_BUFFER), to = __builtin_amdgcn_make_buffer_rsrc(out + N, 0, 600, RAW_BUFFER);
  put(out, __builtin_amdgcn_raw_buffer_load_b32(from, 4 * GID, 0, 0));
  __builtin_amdgcn_raw_buffer_store_b32(B[GID], to, 4 * GID, 0, 0);
}

#ifdef __GFX9__
#define SIGNED_DOT __builtin_amdgcn_sdot4(a, b, 3, false)
#else
#define SIGNED_DOT __builtin_amdgcn_sudot4(true, a, true, b, 3, false)
#endif
MAP(dots, u32, u32, SIGNED_DOT, __builtin_amdgcn_sad_u8(a, b, 1))
MAP(truncated_halves, float, u32, as<u32>(__builtin_amdgcn_cvt_pkrtz(a, b)))

// One access whose lanes reach scratch, LDS and global memory.
KERNEL(three_memories, u32, u32) {
  __shared__ u32 shared[THREADS];
  u32 own[2] = {1, 2};
  shared[TID] = 3;
  volatile u32 *p = A[GID] % 3 == 0 ? own + B[GID] % 2 : A[GID] % 3 == 1 ? shared + TID : out + 2 * N + GID;
  *p = *p + 10;
  put(out, own[0] + own[1], shared[TID]);
}

// Inline constants and literals, in either half of a packed instruction.
#define PAIRS(name, T)                                                                          \
  KERNEL(name, T, T) {                                                                          \
    typedef vec<T, 2> pair;                                                                     \
    pair a = ((const pair *)A)[GID];                                                            \
    put((pair *)out, a * pair{4, 4}, a + pair{1, 0.5}, a + pair{0, 2}, -a * pair{3, 3}, a.yx - a); \
  }
PAIRS(constants_f16, f16) PAIRS(constants_bf16, __bf16) PAIRS(constants_f32, float)
