// The atomics of hip_runtime.h.
#pragma once
#include <hip/host_defines.h>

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

// Safe and unsafe differ in the instruction that ROCm picks, not in order or scope (amd_hip_unsafe_atomics.h).
__ATOMIC(unsafeAtomicMin, __hip_atomic_fetch_min, __HIP_MEMORY_SCOPE_AGENT)
__ATOMIC(unsafeAtomicMax, __hip_atomic_fetch_max, __HIP_MEMORY_SCOPE_AGENT)
__ATOMIC(safeAtomicAdd, __hip_atomic_fetch_add, __HIP_MEMORY_SCOPE_AGENT)
__ATOMIC(safeAtomicMin, __hip_atomic_fetch_min, __HIP_MEMORY_SCOPE_AGENT)
__ATOMIC(safeAtomicMax, __hip_atomic_fetch_max, __HIP_MEMORY_SCOPE_AGENT)
