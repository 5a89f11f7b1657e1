version: 1
description: >-
  A variable must not hide a failure by giving a launch that RCCL would not make
  (https://github.com/ROCm/rocm-systems/blob/develop/projects/rccl/src/rccl_wrap.cc).
topology: mi300x
ranks: 2
collective: {op: allreduce, protocol: simple}
policy: {post_send_fence: one-wave}
env: {NCCL_NTHREADS: 64}
expect: wrong-data
cases:
  - {name: one wave needs no more, set: {collective.waves: 1}, expect: pass}
  - name: NCCL_PROTO does not reach sends
    set: {topology: mi355x, collective: {op: sendrecv, size: 4MiB}, policy.post_send_fence: cheap, env: {NCCL_PROTO: LL}}
    expect: wrong-data
  - name: the sender flushes HDP on gfx1201
    set: {topology: r9700, policy: null, env: null, assume.hdp_order: any}
    expect: pass
  - name: and fails without that
    set: {topology: r9700, policy: {hdp_flush: false}, env: null, assume.hdp_order: any}
    expect: wrong-data
