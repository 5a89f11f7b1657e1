description: >-
  A compiled LL exchange over two slots, launched three times. Unless the flag changes with the launch, the third
  takes the first one's line for its own.
topology: mi300x
ranks: 2
launches: 3
params: {FRESH_FLAG: false}
buffers:
  in: {at: each, count: 3, init: 10*rank + i + 1}
  lines: {at: each, kind: uncached, type: u64, count: 2}
  out: {at: each, want: 30*(1 - rank) + 6}
kernels:
  - at: each
    file: ll-exchange.hip
    threads: 1
    args:
      - in[rank][launch]
      - lines[1 - rank][launch % 2]
      - lines[rank][launch % 2]
      - out[rank]
      - 1 + FRESH_FLAG*launch
expect: wrong-data
cases:
  - {name: a flag for each launch, set: {params.FRESH_FLAG: true}}
  - {name: a flag for each launch on gfx1250, set: {params.FRESH_FLAG: true, topology: mi455x}}
