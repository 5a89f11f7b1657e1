description: >-
  A half-precision one-shot all-reduce of the kind that inference servers use. With no exit barrier the next layer
  overwrites an input that a peer has yet to read.
topology: mi300x
ranks: 2
params: {RANKS: 2, EXIT_BARRIER: false, PUBLISH: true}
buffers:
  input: {at: each, type: f16, count: 4, init: rank + 0.5*i}
  marks: {at: each, kind: uncached, count: 4}
  out: {at: each, type: f16, count: 4, want: 1 + i}
kernels:
  - at: each
    file: half-allreduce.hip
    entry: one_shot
    threads: 2
    args: [["input[0]", "input[1]"], ["marks[0]", "marks[1]"], "out[rank]", rank, 2]
  - {at: each, file: half-allreduce.hip, entry: refill, threads: 2, args: ["input[rank]", f32(99.5)]}
expect: wrong-data
cases:
  - {name: exit barrier, set: {params.EXIT_BARRIER: true}}
  - {name: exit barrier on gfx950, set: {params.EXIT_BARRIER: true, topology: mi355x}}
  - {name: exit barrier on gfx1250, set: {params.EXIT_BARRIER: true, topology: mi455x}}
