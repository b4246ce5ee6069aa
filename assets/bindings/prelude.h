#pragma once

#include <stdbool.h>
#if defined(__NVPTX__) && !defined(__CUDA__)
/* Outside CUDA, <stdint.h> would be the host's C library's. */
typedef __INT8_TYPE__ int8_t;
typedef __INT16_TYPE__ int16_t;
typedef __INT32_TYPE__ int32_t;
typedef __INT64_TYPE__ int64_t;
typedef __UINT8_TYPE__ uint8_t;
typedef __UINT16_TYPE__ uint16_t;
typedef __UINT32_TYPE__ uint32_t;
typedef __UINT64_TYPE__ uint64_t;
#else
#include <stdint.h>
#endif

/* clang with -nocudainc has none of CUDA's keywords. */
#if defined(__clang__) && defined(__CUDA__) && !defined(__device__)
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __align__(n) __attribute__((aligned(n)))
#endif

#if defined(__NVCC__) || defined(__CUDA__)
#define PTX_FUNCTION __device__ inline __attribute__((always_inline))
#define PTX_EXTERN extern "C" __device__ inline
#elif defined(__cplusplus)
#define PTX_FUNCTION inline __attribute__((always_inline))
#define PTX_EXTERN extern "C" inline
#else
#define PTX_FUNCTION static inline __attribute__((always_inline))
#define PTX_EXTERN __attribute__((weak, always_inline))
#endif

#ifdef __has_builtin
#define PTX_HAS_BUILTIN(name) __has_builtin(name)
#else
#define PTX_HAS_BUILTIN(name) 0
#endif

/* The target as a number: sm_90 is 900, sm_100f is 1001 and sm_100a is 1002. It is 0 in the pass for the host. */
#if !defined(__CUDA_ARCH__)
#define PTX_TARGET 0
#elif defined(__CUDA_ARCH_SPECIFIC__) || \
    @SPECIFIC_TARGETS@
#define PTX_TARGET (__CUDA_ARCH__ + 2)
#elif defined(__CUDA_ARCH_FAMILY_SPECIFIC__)
#define PTX_TARGET (__CUDA_ARCH__ + 1)
#else
#define PTX_TARGET __CUDA_ARCH__
#endif
#define PTX_NEEDS(targets) PTX_FUNCTION __attribute__((unavailable("needs " targets)))

/* nvcc wants a template argument for an "n" operand; in C, clang has the constant once it has inlined the call. */
#define PTX_WITHIN(n, first, last, step) \
  ((long long)(n) >= (first) && (long long)(n) <= (last) && ((long long)(n) - (first)) % (step) == 0)
#ifdef __cplusplus
template <long long> struct PtxConstant {};
#define PTX_TEMPLATE(...) template <__VA_ARGS__>
#define PTX_CONSTANT(n) PtxConstant<n>
#define PTX_IMMEDIATE(n, allowed, message) \
  ((void)[&] { static_assert(allowed, message); }, PtxConstant<(long long)(n)>())
#else
#define PTX_TEMPLATE(...)
#define PTX_CONSTANT(n) long long n
#define PTX_IMMEDIATE(n, allowed, message) ((void)sizeof(struct { _Static_assert(allowed, message); int unused; }), (n))
#endif

/* The elements of an array, each as an operand with the constraint c. */
@SPREADS@

/* Between a generic pointer and an address in a state space. */
#ifdef __NVCC__
#define PTX_TO_GLOBAL(p) ((uint64_t)__cvta_generic_to_global(p))
#define PTX_FROM_GLOBAL(a) __cvta_global_to_generic(a)
#define PTX_TO_SHARED(p) ((uint64_t)__cvta_generic_to_shared(p))
#define PTX_FROM_SHARED(a) __cvta_shared_to_generic(a)
#define PTX_TO_CONST(p) ((uint64_t)__cvta_generic_to_constant(p))
#define PTX_FROM_CONST(a) __cvta_constant_to_generic(a)
#define PTX_TO_LOCAL(p) ((uint64_t)__cvta_generic_to_local(p))
#define PTX_FROM_LOCAL(a) __cvta_local_to_generic(a)
#else
#define PTX_TO_GLOBAL(p) ((uint64_t)(__attribute__((address_space(1))) const char *)(p))
#define PTX_FROM_GLOBAL(a) ((char *)(__attribute__((address_space(1))) char *)(a))
#define PTX_TO_SHARED(p) ((uint64_t)(__attribute__((address_space(3))) const char *)(p))
#define PTX_FROM_SHARED(a) ((char *)(__attribute__((address_space(3))) char *)(a))
#define PTX_TO_CONST(p) ((uint64_t)(__attribute__((address_space(4))) const char *)(p))
#define PTX_FROM_CONST(a) ((char *)(__attribute__((address_space(4))) char *)(a))
#define PTX_TO_LOCAL(p) ((uint64_t)(__attribute__((address_space(5))) const char *)(p))
#define PTX_FROM_LOCAL(a) ((char *)(__attribute__((address_space(5))) char *)(a))
#endif
PTX_FUNCTION uint64_t PTX_TO_SHARED_CLUSTER(const void *p) {
  uint64_t a;
  __asm__("cvta.to.shared::cluster.u64 %0, %1;" : "=l"(a) : "l"(p));
  return a;
}
PTX_FUNCTION void *PTX_FROM_SHARED_CLUSTER(uint64_t a) {
  void *p;
  __asm__("cvta.shared::cluster.u64 %0, %1;" : "=l"(p) : "l"(a));
  return p;
}
PTX_FUNCTION uint64_t PTX_TO_PARAM(const void *p) {
  uint64_t a;
  __asm__("cvta.to.param.u64 %0, %1;" : "=l"(a) : "l"(p));
  return a;
}
PTX_FUNCTION void *PTX_FROM_PARAM(uint64_t a) {
  void *p;
  __asm__("cvta.param.u64 %0, %1;" : "=l"(p) : "l"(a));
  return p;
}
