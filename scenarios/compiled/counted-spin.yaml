description: >-
  A compiled spin that counts its turns is searched as one that does not. If the flag is never posted it hangs, and the
  report names the limit.
topology: mi300x
params: {POSTED: false}
explore: {mode: exhaustive}
buffers:
  data: {at: gpu1, kind: uncached}
  flag: {at: gpu1, kind: uncached}
  stop: {at: gpu1, kind: uncached}
  out: {at: gpu1, want: 42}
kernels:
  - {at: gpu0, file: counted-spin.hip, entry: send, threads: 1, args: [data, flag]}
  - {at: gpu1, file: counted-spin.hip, entry: receive, threads: 1, args: [data, flag, stop, out]}
expect: hang
cases:
  - {name: posted, set: {params.POSTED: true}}
  - {name: posted on gfx1250, set: {params.POSTED: true, topology: mi455x}}
  - {name: posted with a limit that expires, set: {params.POSTED: true, assume.timeouts: expire}}
