// C = A × Bᵀ on sm_80 or later. A is M × K and B is N × K, both row-major in half precision; C is M × N in single.
// M and N are multiples of 64, and K of 32. Launch it with N / 64 × M / 64 blocks of 128 threads.
#include "ptx_intrinsics.h"

constexpr int TILE = 64, DEPTH = 32;
// The padding puts the eight rows that one ldmatrix reads into different banks.
constexpr int PITCH = DEPTH + 8;

__device__ inline void start_copy(uint16_t (*tile)[PITCH], const uint16_t *matrix, int k) {
  for (int half = 0; half < 2; half++) {
    int row = 32 * half + threadIdx.x / 4, column = 8 * (threadIdx.x % 4);
    ptx_cp_async_cg_16(&tile[row][column], matrix + row * k + column);
  }
}

extern "C" __global__ void ampere_gemm(const uint16_t *a, const uint16_t *b, float *c, int n, int k) {
  __shared__ __align__(16) uint16_t a_tiles[2][TILE][PITCH], b_tiles[2][TILE][PITCH];
  int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  a += blockIdx.y * TILE * k;
  b += blockIdx.x * TILE * k;
  // Each warp makes 16 rows, as eight fragments of eight columns.
  float sums[8][4] = {};

  start_copy(a_tiles[0], a, k);
  start_copy(b_tiles[0], b, k);
  ptx_cp_async_commit_group();
  for (int at = 0, stage = 0; at < k; at += DEPTH, stage ^= 1) {
    ptx_cp_async_wait_group(0);
    ptx_bar_sync(0);
    if (at + DEPTH < k) {
      start_copy(a_tiles[stage ^ 1], a + at + DEPTH, k);
      start_copy(b_tiles[stage ^ 1], b + at + DEPTH, k);
      ptx_cp_async_commit_group();
    }
#pragma unroll
    for (int step = 0; step < DEPTH; step += 16) {
      uint32_t x[4], y[4];
      ptx_ldmatrix_m8n8_x4_shared_b16(x, &a_tiles[stage][16 * warp + lane % 16][step + lane / 16 * 8]);
#pragma unroll
      for (int j = 0; j < 8; j += 2) {
        ptx_ldmatrix_m8n8_x4_shared_b16(y, &b_tiles[stage][8 * j + lane / 16 * 8 + lane % 8][step + (lane & 8)]);
        ptx_mma_m16n8k16_f32_f16_f16_f32(sums[j], x, y, sums[j]);
        ptx_mma_m16n8k16_f32_f16_f16_f32(sums[j + 1], x, y + 2, sums[j + 1]);
      }
    }
  }

  c += (blockIdx.y * TILE + 16 * warp + lane / 4) * n + blockIdx.x * TILE + 2 * (lane % 4);
#pragma unroll
  for (int i = 0; i < 32; i++) c[i / 2 % 2 * 8 * n + i / 4 * 8 + i % 2] = sums[i / 4][i % 4];
}
