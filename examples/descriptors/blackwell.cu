// An FP8 multiply with tcgen05. docs/reference/descriptors.md explains it, and says how to build it.
#include "stage.h"

// C is 128 × 16, and holds the bits of floats. A has 128 rows, and B has 16.
extern "C" __global__ void multiply(const uint8_t *a, const uint8_t *b, uint32_t *c) {
  __shared__ __align__(1024) uint8_t a_tile[128 * 128], b_tile[16 * 128];
  __shared__ uint64_t done;
  __shared__ uint32_t d;
  uint32_t thread = ptx_tid_x(), warp = thread / 32;
  if (warp == 0) ptx_tcgen05_alloc_cta_group_1_shared_cta(&d, 32);
  if (thread == 0) ptx_mbarrier_init_shared(&done, 1);
  stage(a_tile, a, 128);
  stage(b_tile, b, 16);
  ptx_fence_proxy_async();
  ptx_tcgen05_fence_before_thread_sync();
  ptx_bar_sync(0);
  ptx_tcgen05_fence_after_thread_sync();

  if (thread == 0) {
    constexpr uint32_t idesc =
        ptx_tcgen05_instruction_descriptor(PTX_ACCUMULATOR_F32, PTX_INPUT_E4M3, PTX_INPUT_E4M3, 128, 16, 0);
    for (int k = 0; k < 128; k += 32) {
      uint64_t a_desc = ptx_tcgen05_descriptor(a_tile + k, 16, 1024, PTX_SWIZZLE_128B);
      uint64_t b_desc = ptx_tcgen05_descriptor(b_tile + k, 16, 1024, PTX_SWIZZLE_128B);
      ptx_tcgen05_mma_cta_group_1_kind_f8f6f4(d, a_desc, b_desc, idesc, k > 0);
    }
    ptx_tcgen05_commit_cta_group_1_shared_cluster(&done);
  }
  while (!ptx_mbarrier_try_wait_parity_shared(&done, 0)) {}
  ptx_bar_warp_sync(0xffffffff);
  ptx_tcgen05_fence_after_thread_sync();

  // Each row of C is a lane of tensor memory, and each warp reads its own 32 lanes.
  uint32_t row[16];
  ptx_tcgen05_ld_32x32b_x16(row, d + (32 * warp << 16));
  ptx_tcgen05_wait_ld();
  for (int i = 0; i < 16; i++) c[16 * thread + i] = row[i];
  ptx_tcgen05_fence_before_thread_sync();
  ptx_bar_sync(0);
  if (warp == 0) ptx_tcgen05_dealloc_cta_group_1(d, 32);
}
