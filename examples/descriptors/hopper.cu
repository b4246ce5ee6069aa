// An FP8 multiply with wgmma. docs/reference/descriptors.md explains it, and says how to build it.
#include "stage.h"

// C is 64 × 8. A has 64 rows, and B has 8.
extern "C" __global__ void multiply(const uint8_t *a, const uint8_t *b, float *c) {
  __shared__ __align__(1024) uint8_t a_tile[64 * 128], b_tile[8 * 128];
  stage(a_tile, a, 64);
  stage(b_tile, b, 8);
  ptx_fence_proxy_async();
  ptx_bar_sync(0);

  float d[4] = {};
  for (int i = 0; i < 4; i++) PTX_PIN_F32(d[i]);
  ptx_wgmma_fence();
#pragma unroll
  for (int k = 0; k < 128; k += 32) {
    uint64_t a_desc = ptx_wgmma_descriptor(a_tile + k, 16, 1024, PTX_SWIZZLE_128B);
    uint64_t b_desc = ptx_wgmma_descriptor(b_tile + k, 16, 1024, PTX_SWIZZLE_128B);
    ptx_wgmma_mma_async_m64n8k32_f32_e4m3_e4m3_ss(d, a_desc, b_desc, true, 1, 1);
  }
  ptx_wgmma_commit_group();
  ptx_wgmma_wait_group(0);
  for (int i = 0; i < 4; i++) PTX_PIN_F32(d[i]);

  int warp = ptx_tid_x() / 32, lane = ptx_tid_x() % 32;
  for (int i = 0; i < 4; i++) c[(16 * warp + lane / 4 + i / 2 * 8) * 8 + lane % 4 * 2 + i % 2] = d[i];
}
