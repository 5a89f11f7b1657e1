// Each workgroup reads what the next one wrote, and then overwrites its own.
#include <hip/hip_cooperative_groups.h>

extern "C" __global__ void rotate(int *data, int *out) {
  cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  unsigned t = grid.thread_rank();
  data[t] = t + 1;
  if (SKIP != 1) grid.sync();
  out[t] = data[(t + blockDim.x) % grid.size()];
  if (SKIP != 2) grid.sync();
  data[t] = 0;
}
