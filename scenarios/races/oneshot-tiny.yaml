description: A one-shot all-reduce, on two GPUs with 128 threads each. Each case removes or weakens one safeguard.
topology: mi300x
ranks: 2
explore: {races: fail}
params: {RANKS: 2, M: none}
launches: 2
buffers:
  src: {at: each, count: 256, init: 100000*rank + i + 1}
  stage: {at: each, count: 128}
  marks: {at: each, count: 4, kind: uncached}
  out: {at: each, count: 256, want: 100000 + 2*(i + 1)}
kernels:
- at: each
  file: oneshot.hip
  workgroups: 1
  threads: 128
  args:
  - ['stage[0]', 'stage[1]']
  - ['marks[0]', 'marks[1]']
  - src[rank]
  - out[rank]
  - rank
  - launch
cases:
  - {name: no_sync_before, set: {params.M: no_sync_before}, expect: fail}
  - {name: no_sync_after, set: {params.M: no_sync_after}, expect: fail}
  - {name: no_release, set: {params.M: no_release}, expect: fail}
  - {name: release_agent, set: {params.M: release_agent}, expect: fail}
  - {name: release_workgroup, set: {params.M: release_workgroup}, expect: fail}
  - {name: no_acquire, set: {params.M: no_acquire}, expect: fail}
  - {name: acquire_agent, set: {params.M: acquire_agent}, expect: fail}
  - {name: acquire_early, set: {params.M: acquire_early}, expect: fail}
  - {name: poll_workgroup, set: {params.M: poll_workgroup}, expect: fail}
  - {name: stale_epoch, set: {params.M: stale_epoch}, expect: fail}
  - {name: no_exit_barrier, set: {params.M: no_exit_barrier}, expect: fail}
  - {name: exit_no_sync, set: {params.M: exit_no_sync}, expect: fail}
