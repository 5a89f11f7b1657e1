// collsim's stand-in for the device side of the HIP runtime header.
#pragma once
#include <assert.h>
#include <limits.h>
#include <hip/clock_functions.h>
#include <hip/hip_runtime_api.h>
#include <hip/hip_vector_types.h>
#include <hip/libc_functions.h>
#include <hip/math_functions.h>

#define __COORDINATES(name, X, Y, Z)                                  \
  struct __##name##_t {                                               \
    static __DEV unsigned __x() { return X; }                         \
    static __DEV unsigned __y() { return Y; }                         \
    static __DEV unsigned __z() { return Z; }                         \
    __declspec(property(get = __x)) unsigned x;                       \
    __declspec(property(get = __y)) unsigned y;                       \
    __declspec(property(get = __z)) unsigned z;                       \
    __DEV operator dim3() const { return dim3(__x(), __y(), __z()); } \
  };                                                                  \
  static constexpr __##name##_t name{};
// The hidden arguments begin with the three block counts.
#define __BLOCKS(i) ((const __attribute__((address_space(4))) unsigned *)__builtin_amdgcn_implicitarg_ptr())[i]
__COORDINATES(threadIdx, __builtin_amdgcn_workitem_id_x(), __builtin_amdgcn_workitem_id_y(), __builtin_amdgcn_workitem_id_z())
__COORDINATES(blockIdx, __builtin_amdgcn_workgroup_id_x(), __builtin_amdgcn_workgroup_id_y(), __builtin_amdgcn_workgroup_id_z())
__COORDINATES(blockDim, __builtin_amdgcn_workgroup_size_x(), __builtin_amdgcn_workgroup_size_y(), __builtin_amdgcn_workgroup_size_z())
__COORDINATES(gridDim, __BLOCKS(0), __BLOCKS(1), __BLOCKS(2))
#define hipThreadIdx_x threadIdx.x
#define hipBlockIdx_x blockIdx.x
#define hipBlockDim_x blockDim.x
#define hipGridDim_x gridDim.x

#ifdef __GFX9__
static constexpr int warpSize = 64;
#else
static constexpr int warpSize = 32;
#endif

__DEV void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
__DEV void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
__DEV void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }
__DEV void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
__DEV void __syncwarp() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
__DEV void __trap() { __builtin_trap(); }
template <class __T> __DEV __T __ldg(const __T *__p) { return *__p; }

// Atomics are relaxed. The pointer alone decides the type.
template <class __T> struct __same { typedef __T __type; };
#define __ATOMIC(name, builtin, scope)                                                 \
  template <class __T> __DEV __T name(__T *__p, typename __same<__T>::__type __v) {    \
    return builtin(__p, __v, __ATOMIC_RELAXED, scope);                                 \
  }
#define __ATOMICS(suffix, scope)                                                       \
  __ATOMIC(atomicAdd##suffix, __hip_atomic_fetch_add, scope)                           \
  __ATOMIC(atomicAnd##suffix, __hip_atomic_fetch_and, scope)                           \
  __ATOMIC(atomicOr##suffix, __hip_atomic_fetch_or, scope)                             \
  __ATOMIC(atomicXor##suffix, __hip_atomic_fetch_xor, scope)                           \
  __ATOMIC(atomicMin##suffix, __hip_atomic_fetch_min, scope)                           \
  __ATOMIC(atomicMax##suffix, __hip_atomic_fetch_max, scope)                           \
  __ATOMIC(atomicExch##suffix, __hip_atomic_exchange, scope)                           \
  template <class __T> __DEV __T atomicSub##suffix(__T *__p, typename __same<__T>::__type __v) { \
    return atomicAdd##suffix(__p, -__v);                                               \
  }                                                                                    \
  template <class __T>                                                                 \
  __DEV __T atomicCAS##suffix(__T *__p, typename __same<__T>::__type __old, typename __same<__T>::__type __v) { \
    __hip_atomic_compare_exchange_strong(__p, &__old, __v, __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope); \
    return __old;                                                                      \
  }
__ATOMICS(, __HIP_MEMORY_SCOPE_AGENT)
__ATOMICS(_system, __HIP_MEMORY_SCOPE_SYSTEM)
__ATOMICS(_block, __HIP_MEMORY_SCOPE_WORKGROUP)
__ATOMIC(unsafeAtomicAdd, __hip_atomic_fetch_add, __HIP_MEMORY_SCOPE_AGENT)
__DEV unsigned atomicInc(unsigned *__p, unsigned __v) { return __builtin_amdgcn_atomic_inc32(__p, __v, __ATOMIC_RELAXED, "agent"); }
__DEV unsigned atomicDec(unsigned *__p, unsigned __v) { return __builtin_amdgcn_atomic_dec32(__p, __v, __ATOMIC_RELAXED, "agent"); }

#ifdef __GFX9__
__DEV unsigned __lane_id() { return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)); }
__DEV unsigned long long __ballot(int __p) { return __builtin_amdgcn_ballot_w64(__p); }
#else
__DEV unsigned __lane_id() { return __builtin_amdgcn_mbcnt_lo(~0u, 0); }
__DEV unsigned long long __ballot(int __p) { return __builtin_amdgcn_ballot_w32(__p); }
#endif
__DEV unsigned long long __activemask() { return __ballot(1); }
__DEV int __any(int __p) { return __ballot(__p) != 0; }
__DEV int __all(int __p) { return __ballot(!__p) == 0; }

// ROCm asserts that a mask names the lanes that are on and pass it (amd_warp_sync_functions.h).
__DEV void __check_mask(unsigned long long __mask) {
  if (warpSize == 32) __mask = (unsigned)__mask;
  assert(__mask >> __lane_id() & 1 && (__mask & ~__activemask()) == 0);
}
__DEV void __syncwarp(unsigned long long __mask) { __check_mask(__mask), __syncwarp(); }
__DEV unsigned long long __ballot_sync(unsigned long long __mask, int __p) { return __check_mask(__mask), __ballot(__p) & __mask; }
__DEV int __any_sync(unsigned long long __mask, int __p) { return __ballot_sync(__mask, __p) != 0; }
__DEV int __all_sync(unsigned long long __mask, int __p) { return __ballot_sync(__mask, !__p) == 0; }

template <class __T> __DEV __T __from_lane(__T __v, int __lane) {
  int __words[(sizeof(__T) + 3) / 4] = {};
  __builtin_memcpy(__words, &__v, sizeof(__T));
#pragma unroll
  for (int &__w : __words) __w = __builtin_amdgcn_ds_bpermute(__lane << 2, __w);
  __builtin_memcpy(&__v, __words, sizeof(__T));
  return __v;
}
template <class __T> __DEV __T __shfl(__T __v, int __lane, int __width = warpSize) {
  return __from_lane(__v, (__lane_id() & -__width) + (__lane & (__width - 1)));
}
template <class __T> __DEV __T __shfl_up(__T __v, unsigned __by, int __width = warpSize) {
  unsigned __me = __lane_id();
  return __from_lane(__v, (__me & (__width - 1)) < __by ? __me : __me - __by);
}
template <class __T> __DEV __T __shfl_down(__T __v, unsigned __by, int __width = warpSize) {
  unsigned __me = __lane_id();
  return __from_lane(__v, (__me & (__width - 1)) + __by >= (unsigned)__width ? __me : __me + __by);
}
template <class __T> __DEV __T __shfl_xor(__T __v, int __bits, int __width = warpSize) {
  int __me = __lane_id(), __other = __me ^ __bits;
  return __from_lane(__v, __other >= ((__me + __width) & -__width) ? __me : __other);
}
#define __SYNC(name)                                                                                       \
  template <class __T> __DEV __T name##_sync(unsigned long long __mask, __T __v, int __n, int __width = warpSize) { \
    return __check_mask(__mask), name(__v, __n, __width);                                                  \
  }
__SYNC(__shfl) __SYNC(__shfl_up) __SYNC(__shfl_down) __SYNC(__shfl_xor)
