// C = A × Bᵀ on sm_90a. A is M × K and B is N × K, both row-major in half precision; C is M × N in single.
// M, N and K are multiples of 64. Each tensor map has boxes of 64 × 64 and the 128-byte swizzle.
// Launch it with N / 64 × M / 64 blocks of 160 threads: a warpgroup that multiplies, and a warp that starts the copies.
//   nvcc -c -gencode arch=compute_90a,code=sm_90a -I catalog/generated/cuda examples/kernels/hopper_pipeline.cu
#include "ptx_intrinsics.h"

constexpr int BOX = 64, STAGES = 2, WARPGROUP = 128;

// A K-major tile with the 128-byte swizzle. Each group of eight rows takes 1,024 bytes, and the leading offset is unused.
__device__ inline uint64_t descriptor(const void *tile) {
  return ptx_wgmma_descriptor(tile, 16, 1024, PTX_SWIZZLE_128B);
}

__device__ inline void wait(uint64_t *barrier, int round) {
  while (!ptx_mbarrier_try_wait_parity_shared(barrier, round & 1)) {}
}

extern "C" __global__ void hopper_pipeline(const void *a_map, const void *b_map, float *c, int n, int k) {
  __shared__ __align__(1024) uint16_t a_tiles[STAGES][BOX * BOX], b_tiles[STAGES][BOX * BOX];
  __shared__ uint64_t full[STAGES], empty[STAGES];
  if (threadIdx.x < STAGES) {
    ptx_mbarrier_init_shared(&full[threadIdx.x], 1);
    ptx_mbarrier_init_shared(&empty[threadIdx.x], WARPGROUP);
    ptx_fence_proxy_async();
  }
  ptx_bar_sync(0);

  unsigned steps = k / BOX;
  if (threadIdx.x == WARPGROUP) {
    for (unsigned step = 0; step < steps; step++) {
      unsigned stage = step % STAGES;
      if (step >= STAGES) wait(&empty[stage], step / STAGES - 1);
      ptx_mbarrier_arrive_expect_tx_shared(&full[stage], sizeof a_tiles[0] + sizeof b_tiles[0]);
      int32_t a_at[2] = {(int)step * BOX, (int)blockIdx.y * BOX}, b_at[2] = {(int)step * BOX, (int)blockIdx.x * BOX};
      ptx_cp_async_bulk_tensor_2d_shared_cluster_global_tile(a_tiles[stage], &full[stage], a_map, a_at);
      ptx_cp_async_bulk_tensor_2d_shared_cluster_global_tile(b_tiles[stage], &full[stage], b_map, b_at);
    }
  }
  if (threadIdx.x >= WARPGROUP) return;

  float sums[32] = {};
#pragma unroll
  for (int i = 0; i < 32; i++) PTX_PIN_F32(sums[i]);
  for (unsigned step = 0; step < steps; step++) {
    unsigned stage = step % STAGES;
    wait(&full[stage], step / STAGES);
    uint64_t a = descriptor(a_tiles[stage]), b = descriptor(b_tiles[stage]);
    ptx_wgmma_fence();
    // Sixteen elements along K are 32 bytes, which a descriptor counts as 2.
#pragma unroll
    for (int at = 0; at < 8; at += 2) {
      ptx_wgmma_mma_async_m64n64k16_f32_f16_f16_ss(sums, a + at, b + at, true, 1, 1, 0, 0);
    }
    ptx_wgmma_commit_group();
    // This batch stays in flight, and the one before it gives its stage back.
    ptx_wgmma_wait_group(1);
    if (step > 0) ptx_mbarrier_arrive_shared(&empty[(step - 1) % STAGES]);
  }
  ptx_wgmma_wait_group(0);
#pragma unroll
  for (int i = 0; i < 32; i++) PTX_PIN_F32(sums[i]);

  int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  c += (blockIdx.y * BOX + 16 * warp + lane / 4) * n + blockIdx.x * BOX + 2 * (lane % 4);
#pragma unroll
  for (int i = 0; i < 32; i++) c[i / 2 % 2 * 8 * n + i / 4 * 8 + i % 2] = sums[i];
}
