topology: mi300x
buffers:
  data: {at: gpu0, count: 2}
  flag: {at: gpu1, kind: uncached}
  out: {at: gpu1, count: 2, want: 86 + 2 * i}
kernels:
  - {at: gpu0, file: kernel, entry: "send<int, true>", threads: 2, args: [data, flag, 1]}
  - {at: gpu1, file: kernel, entry: receive, threads: 2, args: [data, flag, out]}
cases:
  - {name: no fence, set: {kernels.0.entry: "post::send<int, false>"}, expect: wrong-data}
