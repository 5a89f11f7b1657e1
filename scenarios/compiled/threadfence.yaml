description: >-
  Message passing with __threadfence_system and a volatile flag. __syncthreads alone leaves the data in the sender's L2.
topology: mi300x
params: {FENCE: false}
buffers:
  data: {at: gpu0, count: 2}
  flag: {at: gpu1, kind: uncached}
  out: {at: gpu1, count: 2, want: 42 + i}
kernels:
  - {at: gpu0, file: threadfence.hip, entry: send, threads: 2, args: [data, flag]}
  - {at: gpu1, file: threadfence.hip, entry: receive, threads: 2, args: [data, flag, out]}
expect: wrong-data
cases:
  - {name: fenced, set: {params.FENCE: true}}
  - {name: fenced on gfx1250, set: {params.FENCE: true, topology: mi455x}}
