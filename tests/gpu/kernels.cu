// Runs the example kernels on a GPU, and holds them against arithmetic on the CPU. The pipeline needs sm_90a:
//   nvcc -gencode arch=compute_90a,code=sm_90a -I catalog/generated/cuda -I examples/kernels tests/gpu/kernels.cu -o kernels
//   ./kernels
// The test suite only compiles this file.
#include <cuda.h>
#include <cuda_fp16.h>

#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

#include "ampere_gemm.cu"
#include "hopper_pipeline.cu"
#include "signalled_sum.cu"

constexpr int M = 128, N = 192, K = 320;

static void require(int status, const char *what) {
  if (status == 0) return;
  printf("%s failed with status %d\n", what, status);
  exit(2);
}

template <class T> T *to_device(const std::vector<T> &values) {
  T *copy;
  require(cudaMalloc(&copy, values.size() * sizeof(T)), "cudaMalloc");
  require(cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice), "cudaMemcpy");
  return copy;
}

template <class T> int count_wrong(const char *name, const T *results, const std::vector<T> &expected) {
  require(cudaGetLastError(), name);
  std::vector<T> got(expected.size());
  require(cudaMemcpy(got.data(), results, got.size() * sizeof(T), cudaMemcpyDeviceToHost), name);
  int wrong = 0;
  for (size_t i = 0; i < got.size(); i++) wrong += got[i] != expected[i];
  printf("%-16s %5zu values, %d wrong\n", name, got.size(), wrong);
  return wrong;
}

// Small integers, whose products and sums are exact in any order.
static std::vector<__half> random_matrix(int rows, std::mt19937 &random) {
  std::vector<__half> matrix(rows * K);
  for (__half &element : matrix) element = __float2half((int)(random() % 9) - 4);
  return matrix;
}

static std::vector<float> product(const std::vector<__half> &a, const std::vector<__half> &b) {
  std::vector<float> c(M * N);
  for (int row = 0; row < M; row++)
    for (int column = 0; column < N; column++)
      for (int i = 0; i < K; i++) c[row * N + column] += __half2float(a[row * K + i]) * __half2float(b[column * K + i]);
  return c;
}

static const void *tensor_map(void *matrix, cuuint64_t rows) {
  decltype(&cuTensorMapEncodeTiled) encode;
  require(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", (void **)&encode, 12000, cudaEnableDefault),
          "finding cuTensorMapEncodeTiled");
  cuuint64_t sizes[] = {K, rows}, pitch[] = {K * sizeof(__half)};
  cuuint32_t box[] = {BOX, BOX}, strides[] = {1, 1};
  std::vector<CUtensorMap> map(1);
  require(encode(map.data(), CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, matrix, sizes, pitch, box, strides,
                 CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                 CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
          "cuTensorMapEncodeTiled");
  return to_device(map);
}

int main() {
  std::mt19937 random(1);
  std::vector<__half> a = random_matrix(M, random), b = random_matrix(N, random);
  std::vector<float> expected = product(a, b);
  __half *device_a = to_device(a), *device_b = to_device(b);
  dim3 tiles(N / 64, M / 64);

  float *c = to_device(std::vector<float>(M * N));
  ampere_gemm<<<tiles, 128>>>((uint16_t *)device_a, (uint16_t *)device_b, c, N, K);
  int wrong = count_wrong("ampere_gemm", c, expected);

  c = to_device(std::vector<float>(M * N));
  hopper_pipeline<<<tiles, 160>>>(tensor_map(device_a, M), tensor_map(device_b, N), c, N, K);
  wrong += count_wrong("hopper_pipeline", c, expected);

  constexpr int BLOCKS = 300;
  std::vector<uint32_t> words(1000003), zero(1);
  for (uint32_t &word : words) word = random();
  uint32_t *parts = to_device(std::vector<uint32_t>(BLOCKS)), *total = to_device(zero);
  signalled_sum<<<BLOCKS, 256>>>(to_device(words), words.size(), parts, to_device(zero), total);
  wrong += count_wrong("signalled_sum", total, {std::accumulate(words.begin(), words.end(), 0u)});
  return wrong != 0;
}
