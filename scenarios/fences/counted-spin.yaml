description: >-
  A spin gives up after a million turns. That hides no hang: a flag that never comes is reported, with the limit. And
  a reader that goes on after giving up reads too early.
topology: mi300x
params: {POSTED: false}
explore: {mode: exhaustive}
buffers:
  data: {at: gpu1, kind: uncached}
  flag: {at: gpu1, kind: uncached}
kernels:
  - at: gpu0
    code: |
      store(data, 42)
      if POSTED { store(flag, 1, release, system) }
  - at: gpu1
    code: |
      for range 1000000 {
        if load(flag, acquire, system) == 1 { break }
      }
      assert(load(data) == 42)
expect: hang
cases:
  - {name: posted, set: {params.POSTED: true}}
  - {name: posted with a limit that expires, set: {params.POSTED: true, assume.timeouts: expire}, expect: wrong-data}
