// examples/kernels/signalled_sum.cu in raw inline assembly, which its machine code is measured against.
#include <stdint.h>

constexpr uint32_t EVERY_LANE = 0xffffffff, WARPS = 8;

__device__ inline uint32_t warp_sum(uint32_t value) {
  asm volatile("redux.sync.add.s32 %0, %0, %1;" : "+r"(value) : "n"(EVERY_LANE));
  return value;
}

extern "C" __global__ void signalled_sum(const uint32_t *words, uint32_t count, uint32_t *parts, uint32_t *done,
                                         uint32_t *total) {
  __shared__ uint32_t warp_sums[WARPS];
  uint32_t sum = 0;
  for (uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) sum += words[i];
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) return;

  sum = warp_sum(threadIdx.x < WARPS ? warp_sums[threadIdx.x] : 0);
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = sum;
    asm volatile("red.release.gpu.global.add.u32 [%0], 1;" :: "l"(done) : "memory");
  }
  if (blockIdx.x != gridDim.x - 1) return;
  uint32_t seen;
  do {
    asm volatile("ld.acquire.gpu.global.b32 %0, [%1];" : "=r"(seen) : "l"(done) : "memory");
  } while (seen < gridDim.x);
  sum = 0;
  for (uint32_t i = threadIdx.x; i < gridDim.x; i += 32) sum += parts[i];
  sum = warp_sum(sum);
  if (threadIdx.x == 0) *total = sum;
}
