description: >-
  A grid barrier in a kernel with more blocks than fit at once: the resident ones spin and the rest never start. The fix
  caps the grid by occupancy. Seen on NVIDIA in https://github.com/vllm-project/vllm/pull/41189; raised for AMD in
  https://github.com/ROCm/rocm-systems/pull/7105. MI300X has 304 CUs.
topology: mi300x
explore: {mode: sample, schedules: 2}
params: {BLOCKS: 305}
buffers:
  arrived: {at: gpu0}
  done: {at: gpu0, want: 1}
kernels:
  - {at: gpu0, file: grid-not-resident.hip, workgroups: BLOCKS, threads: 1, shared: 65536, args: [arrived, done]}
expect: hang
cases:
  - {name: fix, set: {params.BLOCKS: 304}}
