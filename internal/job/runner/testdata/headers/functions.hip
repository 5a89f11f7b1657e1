// Each thread sets a bit of wrong for each check that fails. in[i] is i, which the compiler cannot know.
#include <hip/hip_bf16.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
namespace cg = cooperative_groups;
#define CHECK(ok) bad |= unsigned(!(ok)) << __COUNTER__

extern "C" __global__ void functions(const int *in, unsigned *wrong, half2 *h, __hip_bfloat162 *b, float *most) {
  cg::thread_block block = cg::this_thread_block();
  int t = in[block.thread_rank()], lane = t % warpSize, same;
  unsigned bad = 0;
  half2 p = __floats2half2_rn(in[4], -in[2]);
  CHECK(h2rcp(p) == half2(0.25, -0.5));
  CHECK(h2sqrt(__low2half2(p)) == half2(2, 2));
  CHECK(__hlt2(p, __lowhigh2highlow(p)) == half2(0, 1));
  CHECK(__hadd2_sat(p, p) == half2(1, 0));
  CHECK(__half_raw(p.x).x == 0x4400);
  __hip_bfloat162 q = __floats2bfloat162_rn(in[8], -in[1]);
  CHECK(__habs2(h2rcp(q)) == __hip_bfloat162(0.125, 1));
  CHECK(__match_any(t / 4) == 15ull << (lane & ~3));
  CHECK(__match_all(t, &same) == 0 && !same);

  cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
  CHECK(tile.thread_rank() == t % 8 && tile.meta_group_rank() == t / 8 && tile.meta_group_size() == 16);
  CHECK(tile.shfl(t, 3) == t / 8 * 8 + 3);
  CHECK(tile.shfl_down(t, 2) == (t % 8 < 6 ? t + 2 : t));
  CHECK(tile.ballot(t & 1) == 0xaa);
  CHECK(tile.any(t == 70) == (t / 8 == 8));
  CHECK(tile.match_all(t / 8, same) == 0xff && same);
  if (t % 4 == 1) {
    cg::coalesced_group some = cg::coalesced_threads();
    CHECK(some.size() == warpSize / 4 && some.thread_rank() == lane / 4);
    CHECK(some.shfl_up(t, 1) == (lane < 4 ? t : t - 4));
    CHECK(some.ballot(lane == 9) == 4);
  }
  wrong[t] = bad;
  unsafeAtomicAdd(h, half2(1, 1));
  unsafeAtomicAdd(b, __hip_bfloat162(1, 1));
  if (t == 5) unsafeAtomicAdd(&h[1].x, half(128)), unsafeAtomicAdd(&h[1].y, half(128));
  unsafeAtomicMax(most, t);
}
