// Runs some of the header's functions on a GPU (sm_90 or later), and holds them against arithmetic on the CPU:
//   nvcc -arch=native -I catalog/generated/cuda tests/gpu/execute.cu -o execute && ./execute
// The test suite only compiles this file.
#include <cstdio>
#include <cstdlib>
#include <random>

#include "ptx_intrinsics.h"

constexpr int N = 1 << 16;
constexpr uint32_t ALL = 0xffffffff;
static int failures = 0;

template <class Expected> void check(const char *name, const uint32_t *got, int count, Expected expected) {
  if (cudaError_t error = cudaDeviceSynchronize(); error || (error = cudaGetLastError())) {
    printf("%s: %s\n", name, cudaGetErrorString(error));
    exit(2);
  }
  static uint32_t host[N];
  cudaMemcpy(host, got, count * sizeof *host, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < count; i++) wrong += host[i] != (uint32_t)expected(i);
  printf("%-28s %5d values, %d wrong\n", name, count, wrong);
  failures += wrong;
}

static int32_t lane(uint32_t word, int index, int bits, bool is_signed) {
  uint32_t top = word << (32 - bits * (index + 1));
  return is_signed ? (int32_t)top >> (32 - bits) : (int32_t)(top >> (32 - bits));
}

// Name, the width of a's elements, b's first byte, and whether each input is signed.
#define DOTS(X)                                                                                                    \
  X(dp4a_s32, 8, 0, 1, 1) X(dp4a_s32_u32, 8, 0, 1, 0) X(dp4a_u32_s32, 8, 0, 0, 1) X(dp4a_u32, 8, 0, 0, 0)          \
  X(dp2a_lo_s32, 16, 0, 1, 1) X(dp2a_lo_s32_u32, 16, 0, 1, 0) X(dp2a_lo_u32_s32, 16, 0, 0, 1)                      \
  X(dp2a_lo_u32, 16, 0, 0, 0) X(dp2a_hi_s32, 16, 2, 1, 1) X(dp2a_hi_s32_u32, 16, 2, 1, 0)                          \
  X(dp2a_hi_u32_s32, 16, 2, 0, 1) X(dp2a_hi_u32, 16, 2, 0, 0)

#define KERNEL(id, ...)                                   \
  __global__ void id(const uint32_t *in, uint32_t *out) { \
    uint32_t i = ptx_ctaid_x() * ptx_ntid_x() + ptx_tid_x(); \
    out[i] = ptx_##id(in[i], in[N + i], in[2 * N + i]);   \
  }
DOTS(KERNEL)

// A predicate as an argument.
__global__ void ballot(const uint32_t *in, uint32_t *out) {
  out[ptx_tid_x()] = ptx_vote_sync_ballot(ALL, in[ptx_tid_x()] & 1);
}

// Two results, one a predicate.
__global__ void shift_up(const uint32_t *in, uint32_t *out) {
  uint32_t value;
  bool valid;
  ptx_shfl_sync_up_u32_pred(&value, &valid, ALL, in[ptx_tid_x()], 3, 0);
  out[ptx_tid_x()] = valid ? value : 7;
}

// Pointers to two state spaces, an immediate, and a barrier in shared memory.
__global__ void reverse(const uint32_t *in, uint32_t *out) {
  __shared__ uint32_t tile[256];
  __shared__ uint64_t barrier;
  uint32_t i = ptx_tid_x();
  if (i == 0) ptx_mbarrier_init_shared(&barrier, 256);
  __syncthreads();
  ptx_cp_async_ca_4(&tile[i], &in[i]);
  ptx_cp_async_commit_group();
  ptx_cp_async_wait_group(0);
  uint64_t state = ptx_mbarrier_arrive_shared(&barrier);
  while (!ptx_mbarrier_try_wait_shared(&barrier, state)) {}
  out[i] = tile[255 - i];
}

// A pointer as a result: each block of a cluster reads the other's shared memory.
__global__ void __cluster_dims__(2) exchange(const uint32_t *in, uint32_t *out) {
  __shared__ uint32_t own;
  uint32_t rank = ptx_cluster_ctarank();
  own = in[rank];
  ptx_barrier_cluster_arrive();
  ptx_barrier_cluster_wait();
  out[rank] = *(const uint32_t *)ptx_mapa_shared_cluster(&own, rank ^ 1);
  ptx_barrier_cluster_arrive();
  ptx_barrier_cluster_wait();
}

// Arrays: D = A x B + 1, for small integers, which half precision holds exactly.
__global__ void multiply(const uint32_t *in, uint32_t *out) {
  uint32_t row = ptx_laneid() / 4, pair = ptx_laneid() % 4 * 2;
  auto two = [&](int at, int step) { return ptx_cvt_rn_f16x2_f32(in[at + step] % 8, in[at] % 8); };
  uint32_t a[4], b[2];
  for (int n = 0; n < 4; n++) a[n] = two((row + n % 2 * 8) * 16 + pair + n / 2 * 8, 1);
  for (int n = 0; n < 2; n++) b[n] = two(N + (pair + n * 8) * 8 + row, 8);
  float d[4] = {1, 1, 1, 1};
  ptx_mma_m16n8k16_f32_f16_f16_f32(d, a, b, d);
  for (int n = 0; n < 4; n++) out[(row + n / 2 * 8) * 8 + pair + n % 2] = d[n];
}

int main() {
  static uint32_t in[3 * N];
  std::mt19937 random(1);
  const uint32_t edges[] = {0, ALL, 0x80808080, 0x7f7f7f7f, 0x80008000, 0x7fffffff};
  for (uint32_t &word : in) word = random() % 4 ? random() : edges[random() % 6];
  uint32_t *input, *out;
  cudaMalloc(&input, sizeof in);
  cudaMalloc(&out, N * sizeof *out);
  cudaMemcpy(input, in, sizeof in, cudaMemcpyHostToDevice);

#define RUN(id, bits, first, a_signed, b_signed)                                         \
  id<<<N / 256, 256>>>(input, out);                                                      \
  check(#id, out, N, [](int i) {                                                         \
    uint32_t sum = in[2 * N + i];                                                        \
    for (int n = 0; n < 32 / bits; n++)                                                  \
      sum += lane(in[i], n, bits, a_signed) * lane(in[N + i], first + n, 8, b_signed);   \
    return sum;                                                                          \
  });
  DOTS(RUN)

  ballot<<<1, 32>>>(input, out);
  check("vote", out, 32, [](int) {
    uint32_t mask = 0;
    for (int n = 0; n < 32; n++) mask |= (in[n] & 1) << n;
    return mask;
  });
  shift_up<<<1, 32>>>(input, out);
  check("shfl with a predicate", out, 32, [](int i) { return i >= 3 ? in[i - 3] : 7; });
  reverse<<<1, 256>>>(input, out);
  check("cp.async and mbarrier", out, 256, [](int i) { return in[255 - i]; });
  exchange<<<2, 1>>>(input, out);
  check("mapa", out, 2, [](int i) { return in[i ^ 1]; });
  multiply<<<1, 32>>>(input, out);
  check("mma", out, 128, [](int i) {
    uint32_t sum = 1;
    for (int k = 0; k < 16; k++) sum += in[i / 8 * 16 + k] % 8 * (in[N + k * 8 + i % 8] % 8);
    return sum;
  });
  return failures > 0;
}
