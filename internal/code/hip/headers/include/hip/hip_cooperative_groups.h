// Cooperative groups, with the fences of ROCm's hip_cooperative_groups_helper.h.
#pragma once
#include <hip/hip_runtime.h>

namespace cooperative_groups {

// clr's MGSyncInfo, to which the hidden argument at byte 88 points.
struct __grid_state {
  char __of_many_grids[32];
  unsigned __arrivals, __unused, __workgroups;
};
__DEV __grid_state *__this_grid_state() {
  typedef __attribute__((address_space(1))) __grid_state *__pointer;
  return (__grid_state *)((const __attribute__((address_space(4))) __pointer *)__builtin_amdgcn_implicitarg_ptr())[11];
}
__DEV unsigned __block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__DEV unsigned __rank_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

// The fences and scopes are those of __ockl_grid_sync in ROCm/llvm-project's amd/device-libs/ockl/src/cg.cl.
// The counter's low half counts workgroups, and its high half the barriers that they have passed.
__DEV void __sync_grid() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  if (__rank_in_block() == 0) {
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
    unsigned *__counter = &__this_grid_state()->__arrivals, __all = __this_grid_state()->__workgroups;
    unsigned __ticket = atomicAdd(__counter, 1);
    if ((__ticket & 0xffff) + 1 == __all) atomicAdd(__counter, 0x10000 - __all);
    while (__hip_atomic_load(__counter, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT) >> 16 == __ticket >> 16) __builtin_amdgcn_s_sleep(1);
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  }
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

class thread_group {
 public:
  enum __kind { __grid, __block, __lanes };
  __DEV thread_group(__kind __k, unsigned __n, unsigned __r) : __of(__k), __size(__n), __rank(__r) {}
  __DEV unsigned size() const { return __size; }
  __DEV unsigned num_threads() const { return __size; }
  __DEV unsigned thread_rank() const { return __rank; }
  __DEV bool is_valid() const { return true; }
  __DEV void sync() const {
    if (__of == __grid) __sync_grid();
    else if (__of == __block) __syncthreads();
    else __sync_lanes();
  }

 protected:
  static __DEV void __sync_lanes() { __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "agent"); }
  __kind __of;
  unsigned __size, __rank;
};

struct grid_group : thread_group {
  __DEV grid_group()
      : thread_group(__grid, gridDim.x * gridDim.y * gridDim.z * __block_size(),
                     ((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x) * __block_size() + __rank_in_block()) {}
  __DEV dim3 group_dim() const { return gridDim; }
  __DEV void sync() const { __sync_grid(); }
};

struct thread_block : thread_group {
  __DEV thread_block() : thread_group(__block, __block_size(), __rank_in_block()) {}
  static __DEV dim3 group_index() { return blockIdx; }
  static __DEV dim3 thread_index() { return threadIdx; }
  static __DEV dim3 group_dim() { return blockDim; }
  static __DEV unsigned size() { return __block_size(); }
  static __DEV unsigned thread_rank() { return __rank_in_block(); }
  static __DEV void sync() { __syncthreads(); }
};

// Some lanes of one wave, ranked in order. Votes have a bit for each rank.
class __lane_group : public thread_group {
 public:
  __DEV __lane_group(unsigned long long __m, unsigned __index, unsigned __count)
      : thread_group(__lanes, __popcll(__m), __popcll(__m & __lanemask_lt())), __mask(__m), __meta_rank(__index), __meta_size(__count) {}
  __DEV unsigned meta_group_rank() const { return __meta_rank; }
  __DEV unsigned meta_group_size() const { return __meta_size; }
  __DEV void sync() const { __sync_lanes(); }
  __DEV int any(int __p) const { return __any_sync(__mask, __p); }
  __DEV int all(int __p) const { return __all_sync(__mask, __p); }
  __DEV unsigned long long ballot(int __p) const { return __by_rank(__ballot_sync(__mask, __p)); }
  template <class __T> __DEV unsigned long long match_any(__T __v) const { return __by_rank(__match_any_sync(__mask, __v)); }
  template <class __T> __DEV unsigned long long match_all(__T __v, int &__p) const { return __by_rank(__match_all_sync(__mask, __v, &__p)); }
  unsigned long long __mask;

 private:
  __DEV unsigned long long __by_rank(unsigned long long __votes) const {
    unsigned long long __packed = 0, __bit = 1;
    for (unsigned long long __left = __mask; __left; __left &= __left - 1, __bit <<= 1)
      if (__votes & __left & -__left) __packed |= __bit;
    return __packed;
  }
  unsigned __meta_rank, __meta_size;
};

struct coalesced_group : __lane_group {
  __DEV explicit coalesced_group(unsigned long long __m) : __lane_group(__m, 0, 1) {}
  template <class __T> __DEV __T shfl(__T __v, int __from) const {
    unsigned long long __left = __mask;
    for (unsigned __skip = __from % __size; __skip; __skip--) __left &= __left - 1;
    return __from_lane(__v, __builtin_ctzll(__left));
  }
  template <class __T> __DEV __T shfl_up(__T __v, unsigned __by) const { return shfl(__v, __by <= __rank ? __rank - __by : __rank); }
  template <class __T> __DEV __T shfl_down(__T __v, unsigned __by) const { return shfl(__v, __by < __size - __rank ? __rank + __by : __rank); }
};

struct tiled_group : __lane_group {
  __DEV tiled_group(const thread_group &__parent, unsigned __n)
      : __lane_group(~0ull >> (64 - __n) << (__lane_id() & -__n), __parent.thread_rank() / __n, (__parent.size() + __n - 1) / __n) {
    assert(__n && __n <= warpSize && (__n & (__n - 1)) == 0);
    __size = __n, __rank = __lane_id() & (__n - 1);
  }
};

template <unsigned __n, class __Parent = void> struct thread_block_tile : tiled_group {
  static_assert(__n && __n <= warpSize && (__n & (__n - 1)) == 0, "a tile is a power of two, and at most a wave");
  __DEV explicit thread_block_tile(const thread_group &__parent) : tiled_group(__parent, __n) {}
  template <class __Other> __DEV thread_block_tile(const thread_block_tile<__n, __Other> &__tile) : tiled_group(__tile) {}
  static __DEV constexpr unsigned size() { return __n; }
  template <class __T> __DEV __T shfl(__T __v, int __from) const { return __shfl(__v, __from, __n); }
  template <class __T> __DEV __T shfl_up(__T __v, unsigned __by) const { return __shfl_up(__v, __by, __n); }
  template <class __T> __DEV __T shfl_down(__T __v, unsigned __by) const { return __shfl_down(__v, __by, __n); }
  template <class __T> __DEV __T shfl_xor(__T __v, unsigned __bits) const { return __shfl_xor(__v, __bits, __n); }
};

__DEV grid_group this_grid() { return {}; }
__DEV thread_block this_thread_block() { return {}; }
__DEV coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
__DEV tiled_group tiled_partition(const thread_block &__parent, unsigned __n) { return {__parent, __n}; }
__DEV tiled_group tiled_partition(const tiled_group &__parent, unsigned __n) { return {__parent, __n}; }
template <unsigned __n, class __Parent> __DEV thread_block_tile<__n, __Parent> tiled_partition(const __Parent &__parent) {
  static_assert(!__is_same(__Parent, coalesced_group), "tiles are cut from a block or a tile");
  return thread_block_tile<__n, __Parent>(__parent);
}
template <class __G> __DEV void sync(const __G &__g) { __g.sync(); }
template <class __G> __DEV unsigned group_size(const __G &__g) { return __g.size(); }
template <class __G> __DEV unsigned thread_rank(const __G &__g) { return __g.thread_rank(); }

}  // namespace cooperative_groups
