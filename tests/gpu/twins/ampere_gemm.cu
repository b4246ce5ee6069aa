// examples/kernels/ampere_gemm.cu in raw inline assembly, which its machine code is measured against.
#include <stdint.h>

#define SHARED(p) ((uint32_t)__cvta_generic_to_shared(p))

constexpr int TILE = 64, DEPTH = 32;
constexpr int PITCH = DEPTH + 8;

__device__ inline void start_copy(uint16_t (*tile)[PITCH], const uint16_t *matrix, int k) {
  for (int half = 0; half < 2; half++) {
    int row = 32 * half + threadIdx.x / 4, column = 8 * (threadIdx.x % 4);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                 :: "r"(SHARED(&tile[row][column])), "l"(matrix + row * k + column) : "memory");
  }
}

__device__ inline void multiply(float *d, const uint32_t *a, const uint32_t *b) {
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
               " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

extern "C" __global__ void ampere_gemm(const uint16_t *a, const uint16_t *b, float *c, int n, int k) {
  __shared__ __align__(16) uint16_t a_tiles[2][TILE][PITCH], b_tiles[2][TILE][PITCH];
  int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  a += blockIdx.y * TILE * k;
  b += blockIdx.x * TILE * k;
  float sums[8][4] = {};

  start_copy(a_tiles[0], a, k);
  start_copy(b_tiles[0], b, k);
  asm volatile("cp.async.commit_group;" ::: "memory");
  for (int at = 0, stage = 0; at < k; at += DEPTH, stage ^= 1) {
    asm volatile("cp.async.wait_group 0;" ::: "memory");
    __syncthreads();
    if (at + DEPTH < k) {
      start_copy(a_tiles[stage ^ 1], a + at + DEPTH, k);
      start_copy(b_tiles[stage ^ 1], b + at + DEPTH, k);
      asm volatile("cp.async.commit_group;" ::: "memory");
    }
#pragma unroll
    for (int step = 0; step < DEPTH; step += 16) {
      uint32_t x[4], y[4];
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
                   : "r"(SHARED(&a_tiles[stage][16 * warp + lane % 16][step + lane / 16 * 8])));
#pragma unroll
      for (int j = 0; j < 8; j += 2) {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(y[0]), "=r"(y[1]), "=r"(y[2]), "=r"(y[3])
                     : "r"(SHARED(&b_tiles[stage][8 * j + lane / 16 * 8 + lane % 8][step + (lane & 8)])));
        multiply(sums[j], x, y);
        multiply(sums[j + 1], x, y + 2);
      }
    }
  }

  c += (blockIdx.y * TILE + 16 * warp + lane / 4) * n + blockIdx.x * TILE + 2 * (lane % 4);
#pragma unroll
  for (int i = 0; i < 32; i++) c[i / 2 % 2 * 8 * n + i / 4 * 8 + i % 2] = sums[i / 4][i % 4];
}
