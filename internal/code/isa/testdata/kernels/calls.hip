// Calls of every kind. Each kernel has two threads, and must leave the number that calls_test.go expects in *out.
#include <hip/hip_runtime.h>

#define KERNEL(name) extern "C" __global__ void name(int *flag, int *out, int n)
#define CALLED __device__ __attribute__((noinline))
#define POLL(p) __hip_atomic_load(p, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM)
constexpr int MANY = 1000000;

CALLED int twice(int x) { return 2 * x; }
CALLED int next(int x) { return x + 1; }
CALLED int tail(int x) { return twice(x + 3); }
CALLED int fib(int x) { return x < 2 ? x : fib(x - 1) ^ (fib(x - 2) + x); }
__device__ int (*table[])(int) = {twice, next, tail};
__device__ int (*const fixed[])(int) = {next, tail, twice};
CALLED int through(int x) { return table[x % 3](x); }
__device__ int numbers[] = {5, 6, 7};
__device__ int *second = &numbers[1];
__device__ __attribute__((weak, visibility("default"))) int exported = 9;
CALLED __attribute__((weak, visibility("default"))) int replaceable(int x) { return x + exported; }
__shared__ int fixed_lds[4];
extern __shared__ int dynamic_lds[];
CALLED int from_lds(int i) { return fixed_lds[i] + dynamic_lds[i]; }
CALLED int deep(int x) {
  volatile int room[64];
  room[x % 64] = x;
  return x == 0 ? 0 : deep(x - 1) + room[x % 64];
}
CALLED int choose(int x) {
  switch (x) {
  case 0: return twice(x); case 1: return 17; case 2: return next(x); case 3: return 5; case 4: return tail(x); case 5: return 11;
  case 6: return next(7); case 7: return 23; case 8: return twice(9); case 9: return 1; case 10: return tail(10); case 11: return 2;
  }
  return 0;
}

KERNEL(direct) { *out = twice(n) + tail(n); }
KERNEL(recursive) { *out = fib(n); }
KERNEL(by_lane) { atomicAdd(out, table[threadIdx.x](n) + fixed[threadIdx.x](n)); }
KERNEL(tail_indirect) { *out = through(n); }
KERNEL(pointers) { *out = *second + replaceable(n); }
KERNEL(lds) { fixed_lds[1] = n, dynamic_lds[1] = 3, *out = from_lds(n - 9); }
KERNEL(other_lds) {
  __shared__ volatile int own[32];
  own[n] = 1, fixed_lds[1] = n, dynamic_lds[1] = 3, *out = from_lds(n - 9) + own[n];
}
KERNEL(stack) { *out = deep(n); }
KERNEL(cases) { *out = choose(n); }

extern "C" __device__ __attribute__((noreturn)) void __assert_fail(const char *, const char *, unsigned, const char *);
extern "C" __device__ unsigned long __ockl_printf_begin(unsigned long);
namespace far { __device__ int away(int); }
CALLED void insist(int x) { if (x != 10) __assert_fail("x == 10", "", 0, ""); } // asserts
KERNEL(asserts) { insist(n), *out = 1; } // calls
KERNEL(prints) { *out = n + __ockl_printf_begin(0); }
KERNEL(undefined) { *out = n == 10 ? 1 : far::away(n); }

// Spins on a flag that never comes. They give up at their limit.
CALLED bool await(int *flag) {
  for (int turns = 0; !POLL(flag);)
    if (++turns == MANY) return false;
  return true;
}
CALLED int peek(int *flag) { return POLL(flag); }
CALLED bool late(int turns) { return turns >= MANY; }
CALLED bool step(int &turns, int *abort) {
  if (++turns < MANY) return false;
  turns = 0;
  return !POLL(abort);
}
struct Waiter {
  int *flag, *abort, turns;
  bool gave_up;
  CALLED bool check() {
    if (++turns == MANY) turns = 0, gave_up = !POLL(abort);
    return gave_up;
  }
  CALLED void wait() { while (!POLL(flag) && !check()) {} }
};
CALLED void with_struct(int *flag) {
  Waiter w{flag, flag + 1, 0, false};
  w.wait();
}
CALLED void awaits(int *flag) { await(flag); }
__device__ void (*waits[])(int *) = {with_struct, awaits};

KERNEL(in_callee) { *out = await(flag) ? 1 : 2; }
KERNEL(poll_in_callee) { for (int turns = 0; !peek(flag) && ++turns < MANY;) {} *out = 2; }
KERNEL(by_value) { for (int turns = 0; !POLL(flag) && !late(++turns);) {} *out = 2; }
KERNEL(by_reference) { for (int turns = 0; !POLL(flag) && !step(turns, flag + 1);) {} *out = 2; }
KERNEL(in_struct) { with_struct(flag), *out = 2; }
KERNEL(struct_by_table) { waits[n & 1](flag), *out = 2; }
KERNEL(spin_by_table) { waits[~n & 1](flag), *out = table[n & 1](1); }
KERNEL(in_scratch) {
  int turns[2] = {0, 0};
  asm volatile("" ::"v"((__attribute__((address_space(5))) int *)turns));
  while (!POLL(flag) && ++turns[0] < MANY) asm volatile("" ::: "memory");
  *out = 2;
}
KERNEL(asked_later) {
  int turns = 0;
  while (!POLL(flag) && !late(++turns)) {}
  *out = late(turns) ? 2 : 1;
}

// Counts that are real, though their loops poll.
CALLED int count(int *flag, int n) {
  int i = 0;
  while (!POLL(flag) && i < n) i++;
  return i;
}
CALLED void put(int *out, int x) { *out = x; }
CALLED void bump(int &x) { x++; }
__device__ int (*counts[])(int *, int) = {count};
__device__ void (*puts_[])(int *, int) = {put};
CALLED void put_from(int *out, int *x) { *out = *x; }
__device__ void (*puts_from[])(int *, int *) = {put_from};

KERNEL(returned) { *out = count(flag, n); }
KERNEL(returned_by_table) { *out = counts[0](flag, n); }
KERNEL(passed) { int i = 0; while (!POLL(flag) && i < n) i++; put(out, i); }
KERNEL(works_in_callee) { for (int i = 0; !POLL(flag) && i < n; i++) put(out, i + 1); }
KERNEL(bumped) { int i = 0; while (!POLL(flag) && i < n) bump(i); *out = i; }
KERNEL(sums_on_stack) { int sum = 0; for (int i = 0; !POLL(flag) && i < n; i++) bump(sum); puts_from[0](out, &sum); }
// These cannot be followed. They must be right or refused.
KERNEL(passed_by_table) { int i = 0; while (!POLL(flag) && i < n) i++; puts_[0](out, i); }
KERNEL(pointed_to) { int i = 0; while (!POLL(flag) && i < n) bump(i); puts_from[0](out, &i); }
