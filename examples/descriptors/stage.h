// What hopper.cu and blackwell.cu share: a tile with the 128-byte swizzle.
#include "ptx_intrinsics.h"

// Copies rows of 128 bytes to a tile in shared memory. Launch either kernel with one block of 128 threads.
__device__ inline void stage(uint8_t *tile, const uint8_t *matrix, int rows) {
  for (int at = ptx_tid_x(); at < rows * 128; at += 128) tile[at ^ ((at >> 7) % 8 << 4)] = matrix[at];
}
