// The votes and shuffles of hip_runtime.h, which includes this after warpSize and __syncwarp.
#pragma once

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

__DEV unsigned long long __lanemask_eq() { return 1ull << __lane_id(); }
__DEV unsigned long long __lanemask_lt() { return __lanemask_eq() - 1; }
__DEV unsigned long long __lanemask_gt() { return ~0ull >> (64 - warpSize) & ~1ull << __lane_id(); }

// Every lane takes every turn, so that no shuffle reads a lane that is off.
template <class __T> __DEV unsigned long long __match_any(__T __v) {
  unsigned long long __mine = __lanemask_eq();
  for (unsigned long long __left = __activemask(); __left;) {
    int __first = __builtin_ctzll(__left);
    bool __equal = __from_lane(__v, __first) == __v;
    unsigned long long __peers = __ballot(__equal);
    if (__equal) __mine = __peers;
    __left &= ~(__peers | 1ull << __first);
  }
  return __mine;
}
template <class __T> __DEV unsigned long long __match_any_sync(unsigned long long __mask, __T __v) {
  return __check_mask(__mask), __match_any(__v) & __mask;
}
template <class __T> __DEV unsigned long long __match_all_sync(unsigned long long __mask, __T __v, int *__same_in_all) {
  *__same_in_all = __all_sync(__mask, __from_lane(__v, __builtin_ctzll(__mask)) == __v);
  return *__same_in_all ? __mask & ~0ull >> (64 - warpSize) : 0;
}
template <class __T> __DEV unsigned long long __match_all(__T __v, int *__same_in_all) {
  return __match_all_sync(__activemask(), __v, __same_in_all);
}
