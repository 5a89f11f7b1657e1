// Every kernel here is launched as 2 workgroups of 100 threads, so each workgroup ends in a partial wave.
#pragma once
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include <hip/hip_bf16.h>
#pragma clang fp contract(off)

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long i64;
typedef unsigned long long u64;
typedef _Float16 f16;
template <class T, int n> using vec = T __attribute__((ext_vector_type(n)));

enum { THREADS = 100, N = 200 };

// The last word of a buffer resource.
#ifdef __gfx1201__
#define RAW_BUFFER 0x31027000
#else
#define RAW_BUFFER 0x20000
#endif

#define DEVICE static __device__ inline __attribute__((always_inline))
#define KERNEL(name, In, Out, ...) \
  extern "C" __global__ void name(const In *A, const In *B, Out *out __VA_OPT__(, ) __VA_ARGS__)
#define TID ((u32)threadIdx.x)
#define GID ((u32)blockIdx.x * THREADS + TID)

// Writes this thread's results, each to a row of its own.
template <class Out, class... T> DEVICE void put(Out *out, T... results) {
  u32 row = 0;
  ((out[row++ * N + GID] = (Out)results), ...);
}

// A kernel whose results are expressions of one element of each input, a and b.
#define MAP(name, In, Out, ...) \
  KERNEL(name, In, Out) {       \
    In a = A[GID], b = B[GID];  \
    put(out, __VA_ARGS__);      \
  }

// The same on scalar registers: a and b are one element for each workgroup.
#define UNIFORM(name, In, Out, ...)          \
  KERNEL(name, In, Out) {                    \
    In a = A[blockIdx.x], b = B[blockIdx.x]; \
    put(out, __VA_ARGS__);                   \
  }

template <class T> DEVICE T lo(T a, T b) { return a < b ? a : b; }
template <class T> DEVICE T hi(T a, T b) { return a > b ? a : b; }
template <class To, class From> DEVICE To as(From x) { return __builtin_bit_cast(To, x); }
