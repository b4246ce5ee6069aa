// The sum of `count` words, modulo 2³², in one launch on sm_80 or later. `parts` has a word for each block, and `*done`
// starts at 0. Launch it with blocks of 256 threads.
#include "ptx_intrinsics.h"

constexpr uint32_t EVERY_LANE = 0xffffffff, WARPS = 8;

extern "C" __global__ void signalled_sum(const uint32_t *words, uint32_t count, uint32_t *parts, uint32_t *done,
                                         uint32_t *total) {
  __shared__ uint32_t warp_sums[WARPS];
  uint32_t sum = 0;
  for (uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) sum += words[i];
  sum = ptx_redux_sync_add_s32(sum, EVERY_LANE);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
  ptx_bar_sync(0);
  if (threadIdx.x >= 32) return;

  sum = ptx_redux_sync_add_s32(threadIdx.x < WARPS ? warp_sums[threadIdx.x] : 0, EVERY_LANE);
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = sum;
    // Whoever acquires this count also sees the part.
    ptx_red_release_gpu_global_add_u32(done, 1);
  }
  // One block alone waits, so the others can always run.
  if (blockIdx.x != gridDim.x - 1) return;
  while (ptx_ld_acquire_gpu_global_b32(done) < gridDim.x) {}
  sum = 0;
  for (uint32_t i = threadIdx.x; i < gridDim.x; i += 32) sum += parts[i];
  sum = ptx_redux_sync_add_s32(sum, EVERY_LANE);
  if (threadIdx.x == 0) *total = sum;
}
