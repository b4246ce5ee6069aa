// examples/kernels/hopper_pipeline.cu in raw inline assembly, which its machine code is measured against.
#include <stdint.h>

#define SHARED(p) ((uint32_t)__cvta_generic_to_shared(p))

constexpr int BOX = 64, STAGES = 2, WARPGROUP = 128;

__device__ inline uint64_t descriptor(const void *tile) {
  return SHARED(tile) >> 4 & 0x3fff | 1ull << 16 | 1024ull >> 4 << 32 | 1ull << 62;
}

__device__ inline void wait(uint64_t *barrier, int round) {
  uint32_t ready;
  do {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                 : "=r"(ready) : "r"(SHARED(barrier)), "r"(round & 1) : "memory");
  } while (!ready);
}

__device__ inline void copy(void *tile, uint64_t *barrier, const void *map, const int32_t *at) {
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%3, %4}], [%2];"
               :: "r"(SHARED(tile)), "l"(map), "r"(SHARED(barrier)), "r"(at[0]), "r"(at[1]) : "memory");
}

#define FOUR(d, i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])

__device__ inline void multiply(float *d, uint64_t a, uint64_t b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16"
               " {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15,"
               " %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31},"
               " %32, %33, 1, 1, 1, 0, 0;"
               : FOUR(d, 0), FOUR(d, 4), FOUR(d, 8), FOUR(d, 12), FOUR(d, 16), FOUR(d, 20), FOUR(d, 24), FOUR(d, 28)
               : "l"(a), "l"(b));
}

extern "C" __global__ void hopper_pipeline(const void *a_map, const void *b_map, float *c, int n, int k) {
  __shared__ __align__(1024) uint16_t a_tiles[STAGES][BOX * BOX], b_tiles[STAGES][BOX * BOX];
  __shared__ uint64_t full[STAGES], empty[STAGES];
  if (threadIdx.x < STAGES) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" :: "r"(SHARED(&full[threadIdx.x])), "r"(1) : "memory");
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" :: "r"(SHARED(&empty[threadIdx.x])), "r"(WARPGROUP) : "memory");
    asm volatile("fence.proxy.async;" ::: "memory");
  }
  __syncthreads();

  unsigned steps = k / BOX;
  if (threadIdx.x == WARPGROUP) {
    for (unsigned step = 0; step < steps; step++) {
      unsigned stage = step % STAGES;
      if (step >= STAGES) wait(&empty[stage], step / STAGES - 1);
      asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
                   :: "r"(SHARED(&full[stage])), "r"((uint32_t)(sizeof a_tiles[0] + sizeof b_tiles[0])) : "memory");
      int32_t a_at[2] = {(int)step * BOX, (int)blockIdx.y * BOX}, b_at[2] = {(int)step * BOX, (int)blockIdx.x * BOX};
      copy(a_tiles[stage], &full[stage], a_map, a_at);
      copy(b_tiles[stage], &full[stage], b_map, b_at);
    }
  }
  if (threadIdx.x >= WARPGROUP) return;

  float sums[32] = {};
#pragma unroll
  for (int i = 0; i < 32; i++) asm volatile("" : "+f"(sums[i]) :: "memory");
  for (unsigned step = 0; step < steps; step++) {
    unsigned stage = step % STAGES;
    wait(&full[stage], step / STAGES);
    uint64_t a = descriptor(a_tiles[stage]), b = descriptor(b_tiles[stage]);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int at = 0; at < 8; at += 2) {
      multiply(sums, a + at, b + at);
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
    if (step > 0) {
      asm volatile("mbarrier.arrive.shared.b64 _, [%0];" :: "r"(SHARED(&empty[(step - 1) % STAGES])) : "memory");
    }
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
#pragma unroll
  for (int i = 0; i < 32; i++) asm volatile("" : "+f"(sums[i]) :: "memory");

  int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  c += (blockIdx.y * BOX + 16 * warp + lane / 4) * n + blockIdx.x * BOX + 2 * (lane % 4);
#pragma unroll
  for (int i = 0; i < 32; i++) c[i / 2 % 2 * 8 * n + i / 4 * 8 + i % 2] = sums[i];
}
