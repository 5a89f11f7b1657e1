description: >-
  Functions that stay calls, as in a library. The receiver's spin keeps its count of turns in a struct on the stack.
  A sender that posts the tail before its barrier does not wait for the second wave's data.
topology: mi300x
explore: {mode: exhaustive, races: fail}
params: {POST_EARLY: false}
buffers:
  slot: {at: gpu1, kind: uncached, count: 66}
  tail: {at: gpu1, kind: uncached}
  abort: {at: host}
  data: {at: each, count: 66, init: (1 - rank) * (i + 1), want: i + 1}
kernels:
  - {at: each, file: library-calls.hip, threads: 66, args: [slot, tail, abort, "data[rank]", rank]}
cases:
  - {name: the tail is posted before the barrier, set: {params.POST_EARLY: true}, expect: wrong-data}
