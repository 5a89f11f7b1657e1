#include "common.h"

#define ARITH(T) \
  (u64)a + (u64)b, (u64)a - (u64)b, (u64)a * (u64)b, lo(a, b), hi(a, b), a >> (b & (8 * sizeof(T) - 1)), \
  (u64)a << (b & (8 * sizeof(T) - 1)), (a & ~b) ^ (a | 5), (a < b) + 2 * (a >= 7) + 4 * (a != b), a < 0 ? -(u64)a : a
#define DIVIDE(T) a / (T)(b >> 2 << 2 | 2), a % (T)(b >> 2 << 2 | 2), a / 7, a % 10
#define BOTH(T) MAP(arith_##T, T, T, ARITH(T)) MAP(divide_##T, T, T, DIVIDE(T))
BOTH(i8) BOTH(u8) BOTH(i16) BOTH(u16) BOTH(i32) BOTH(u32) BOTH(i64) BOTH(u64)
UNIFORM(scalar_arith_i32, i32, i32, ARITH(i32))
UNIFORM(scalar_arith_i64, i64, i64, ARITH(i64))
UNIFORM(scalar_divide_u32, u32, u32, DIVIDE(u32))
UNIFORM(scalar_divide_i64, i64, i64, DIVIDE(i64))

#define BITS32 \
  __builtin_popcount(a), a ? __builtin_clz(a) : 32, a ? __builtin_ctz(a) : 32, __builtin_bitreverse32(a), \
  __builtin_bswap32(a), __builtin_rotateleft32(a, b), a >> 5 & 0x7ff, (i32)(a << 7) >> 20, (a & 0xff00ff) | (b & ~0xff00ff), \
  (u64)a * b >> 32, (i64)(i32)a * (i32)b >> 32, (a & 0xffffff) * (b & 0xffffff)
MAP(bits32, u32, u32, BITS32)
UNIFORM(scalar_bits32, u32, u32, BITS32)
MAP(bits64, u64, u64, __builtin_popcountll(a), a ? __builtin_clzll(a) : 64, a ? __builtin_ctzll(a) : 64,
    __builtin_bitreverse64(a), __builtin_bswap64(a), __builtin_rotateleft64(a, b), (unsigned __int128)a * b >> 64)
MAP(widen, i16, i64, a, (u16)a, (i8)a, (u8)b, (i64)a * b, hi<i32>(-100, lo<i32>(a, 100)))
