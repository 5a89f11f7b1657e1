description: >-
  A half-precision two-shot all-reduce: a reduce-scatter, a barrier and an all-gather. If the barrier has no system
  fence, the partial sums stay in their writer's L2.
topology: mi300x
ranks: 2
params: {RANKS: 2, EXIT_BARRIER: false, PUBLISH: false}
buffers:
  input: {at: each, type: f16, count: 4, init: rank + 0.5*i}
  partial: {at: each, type: f16, count: 2}
  marks: {at: each, kind: uncached, count: 4}
  out: {at: each, type: f16, count: 4, want: 1 + i}
kernels:
  - at: each
    file: half-allreduce.hip
    entry: two_shot
    threads: 2
    args: [["input[0]", "input[1]"], ["partial[0]", "partial[1]"], ["marks[0]", "marks[1]"], "out[rank]", rank, 1]
expect: wrong-data
cases:
  - {name: fenced barrier, set: {params.PUBLISH: true}}
  - {name: fenced barrier on gfx950, set: {params.PUBLISH: true, topology: mi355x}}
  - {name: fenced barrier on gfx1250, set: {params.PUBLISH: true, topology: mi455x}}
