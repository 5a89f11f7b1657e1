// A message and its flag, written as a library would: templates, inlined helpers, calls, tables and variables.
// It includes nothing, so that it builds quickly and for the host too.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

__device__ int scale(int x);

#ifndef ONLY_SCALE
namespace post {
__device__ int bias[2] = {1, 2};
static __device__ int sent[4];

static __device__ __attribute__((noinline)) int same(int x) { return x; }
static __device__ __attribute__((noinline)) int letter(int x) { return "*+"[x & 1]; }
__device__ int (*steps[2])(int) = {same, letter};

static __device__ inline void put(int *p, int v) { *p = v; }

template <class T, bool Fence> __global__ void send(T *data, volatile int *flag, int step) {
  int i = __builtin_amdgcn_workitem_id_x();
  sent[i + step - 1] = 1;
  put(data + i, scale(steps[step](i)) + bias[1] * sent[i]);
  if (Fence) __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
  if (i == 0) *flag = 1;
}
template __global__ void send<int, true>(int *, volatile int *, int);
template __global__ void send<int, false>(int *, volatile int *, int);
} // namespace post

extern "C" __global__ void receive(const int *data, volatile int *flag, int *out) {
  while (*flag == 0) {}
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
  int i = __builtin_amdgcn_workitem_id_x();
  out[i] = data[i];
}
#endif

#ifndef NO_SCALE
__device__ __attribute__((noinline)) int scale(int x) { return 2 * x; }
#endif
