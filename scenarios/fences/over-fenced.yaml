version: 1
description: Message passing with seq_cst everywhere. It is correct, and `collsim optimize` shows how little of it is needed.
topology: mi300x
buffers:
  data: {at: gpu1, kind: uncached}
  flag: {at: gpu1, kind: uncached}
kernels:
  - at: gpu0
    code: |
      store(data, 42, seq_cst, system)
      fence(seq_cst, system)
      store(flag, 1, seq_cst, system)
  - at: gpu1
    code: |
      for load(flag, seq_cst, system) != 1 {}
      fence(seq_cst, system)
      assert(load(data, seq_cst, system) == 42)
expect: pass
cases:
  - name: with no ordering in the sender
    set: {kernels.0.code: "store(data, 42); store(flag, 1, system)"}
    expect: wrong-data
