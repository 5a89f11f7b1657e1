description: A reduction that the last block finishes, in two workgroups of 128 threads. Each case removes or weakens
  one safeguard.
topology: mi300x
ranks: 2
explore: {races: fail}
params: {RANKS: 1, M: none}
buffers:
  src: {at: gpu0, count: 256, init: i + 1}
  partial: {at: gpu0, count: 2}
  counter: {at: gpu0, count: 1}
  out: {at: gpu0, count: 1, want: 32896}
kernels:
- at: gpu0
  file: lastblock.hip
  workgroups: 2
  threads: 128
  args: [src, partial, counter, out]
cases:
  - {name: lds_no_first_sync, set: {params.M: lds_no_first_sync}, expect: fail}
  - {name: lds_no_flag_sync, set: {params.M: lds_no_flag_sync}, expect: fail}
  - {name: no_release, set: {params.M: no_release}, expect: fail}
  - {name: release_workgroup, set: {params.M: release_workgroup}, expect: fail}
  - {name: no_acquire, set: {params.M: no_acquire}, expect: fail}
  - {name: acquire_workgroup, set: {params.M: acquire_workgroup}, expect: fail}
  - {name: count_plain, set: {params.M: count_plain}, expect: fail}
