#pragma once

#ifndef __cplusplus
#include <stdbool.h>
#endif
#if defined(__CUDACC_RTC__) && !defined(__clang__)
/* NVRTC has no C library. These are the types that <cuda/std/cstdint> gives it, so both can be included. */
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long long uint64_t;
#ifndef __asm__
#define __asm__ asm
#endif
#elif defined(__NVPTX__) && !defined(__CUDA__)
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

#if defined(__CUDACC_RTC__) && !defined(__CUDACC_RTC_INT128__)
#define PTX_HAS_INT128 0
#else
#define PTX_HAS_INT128 1
#endif

/* Whether the compiler is one of NVIDIA's. */
#if defined(__NVCC__) || (defined(__CUDACC_RTC__) && !defined(__clang__))
#define PTX_NVVM 1
#else
#define PTX_NVVM 0
#endif

#if defined(__NVCC__)
/* What __device__ stands for. Spelt out, it spares the preprocessor several macros for each of thousands of functions. */
#define PTX_FUNCTION __attribute__((device, always_inline)) inline
#define PTX_EXTERN extern "C" __device__ inline
#elif PTX_NVVM || defined(__CUDA__)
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

/* A function that the target lacks. In C++ it is a template, which a discarded `if constexpr` does not instantiate. */
#ifdef __cplusplus
template <class> struct PtxOnThisTarget { static constexpr bool available = false; };
#define PTX_UNAVAILABLE template <class PtxCall = void> PTX_FUNCTION
#define PTX_NEEDS(targets) \
  { static_assert(PtxOnThisTarget<PtxCall>::available, "this intrinsic needs " targets); __builtin_unreachable(); }
#else
#define PTX_UNAVAILABLE PTX_FUNCTION
#define PTX_NEEDS(targets) __attribute__((unavailable("needs " targets)));
#endif

/* What to add to that message in the pass for a plain target, where the target with a suffix has the function. */
#ifdef __NVCC__
#define PTX_PLAIN_PASS(sm) \
  ", but this pass is for compute_" #sm ". nvcc adds it to an -arch that ends in a or f, so use -gencode in place of " \
  "-arch, as in: -gencode arch=compute_" #sm "a,code=sm_" #sm "a"
#else
#define PTX_PLAIN_PASS(sm)
#endif

/* Such a function uses none of its parameters. */
#ifdef __clang__
#define PTX_BEGIN _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wunused-parameter\"")
#define PTX_END _Pragma("clang diagnostic pop")
#else
#define PTX_BEGIN
#define PTX_END
#endif

/* nvcc wants a template argument for an "n" operand; in C, clang has the constant once it has inlined the call. */
#define PTX_WITHIN(n, first, last, step) \
  ((long long)(n) >= (first) && (long long)(n) <= (last) && ((long long)(n) - (first)) % (step) == 0)
#ifdef __cplusplus
template <long long> struct PtxConstant {};
#define PTX_TEMPLATE(...) template <__VA_ARGS__, class PtxCall = void> PTX_FUNCTION
#define PTX_CONSTANT(n) PtxConstant<n>
#define PTX_IMMEDIATE(n, allowed, message) \
  ((void)[&] { static_assert(allowed, message); }, PtxConstant<(long long)(n)>())
#else
#define PTX_TEMPLATE(...) PTX_FUNCTION
#define PTX_CONSTANT(n) long long n
#define PTX_IMMEDIATE(n, allowed, message) ((void)sizeof(struct { _Static_assert(allowed, message); int unused; }), (n))
#endif

/* A parameter `float d[4]` is only a pointer, and takes an array of any length. So a call's arguments also go, in code
   that never runs, to parameters that know: PTX_FIT((PTX_ARRAY(float, 4), int), d, 1) does not compile if d is shorter. */
#ifdef __cplusplus
template <class> struct PtxLength { static constexpr int known = -1; };
template <class T, decltype(sizeof 0) n> struct PtxLength<T[n]> { static constexpr long long known = n; };
template <int needed> struct PtxArray {
  template <class Given> PTX_FUNCTION PtxArray(const Given &) {
    static_assert(PtxLength<Given>::known < 0 || PtxLength<Given>::known >= needed,
                  "this array is too short for the intrinsic");
  }
};
template <class> struct PtxParameters;
template <class... Types> struct PtxParameters<void(Types...)> { static PTX_FUNCTION void take(Types...) {} };
template <class T> using PtxResult = T;
#define PTX_ARRAY(type, n) PtxArray<n>
#define PTX_FIT(types, ...) (false ? PtxParameters<void types>::take(__VA_ARGS__) : void())
/* It starts with a name, so that the call may be written with `::` in front. */
#define PTX_AFTER(check, result, call) PtxResult<result>((check, call))
#else
#define PTX_ARRAY(type, n) const type[static n]
#define PTX_FIT(types, ...) PTX_FIT_NUMBERED(__COUNTER__, types, __VA_ARGS__)
#define PTX_FIT_NUMBERED(n, ...) PTX_FIT_DECLARED(n, __VA_ARGS__)
#define PTX_FIT_DECLARED(n, types, ...) __extension__({ \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic error \"-Warray-bounds\"") \
  void PtxTake##n types; \
  if (0) PtxTake##n(__VA_ARGS__); \
  _Pragma("clang diagnostic pop") })
#define PTX_AFTER(check, result, call) (check, call)
#endif
#define PTX_CHECKED(result, name, types, ...) PTX_AFTER(PTX_FIT(types, __VA_ARGS__), result, name(__VA_ARGS__))

/* The elements of an array, each as an operand with the constraint c. */
@SPREADS@

/* Keeps every use of a variable on its own side of this point, as around an asynchronous write. It emits nothing. */
#define PTX_PIN_F32(x) __asm__ volatile("" : "+f"(x) : : "memory")
#define PTX_PIN_B32(x) __asm__ volatile("" : "+r"(x) : : "memory")

/* Between a generic pointer and an address in a state space. */
#if PTX_NVVM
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
/* A cluster's shared memory lies in the same window as the block's own, whose conversions the optimiser sees through. */
#define PTX_TO_SHARED_CLUSTER(p) PTX_TO_SHARED(p)
/* PTX_FROM_SHARED alone would turn a store through the pointer into st.shared, which cannot reach another block.
   Each way here keeps such a store generic, and still lets PTX_TO_SHARED cancel it out. */
PTX_FUNCTION void *PTX_FROM_SHARED_CLUSTER(uint64_t a) {
#if PTX_NVVM
  /* Only ptxas can make this choice, and then it costs nothing. */
  void *p = PTX_FROM_SHARED(a);
  uint32_t zero;
  __asm__("mov.u32 %0, 0;" : "=r"(zero));
  return zero ? (void *)16 : p;
#else
  void *p;
  __asm__("cvta.shared::cluster.u64 %0, %1;" : "=l"(p) : "l"(a));
  __builtin_assume(PTX_TO_SHARED(p) == a);
  return p;
#endif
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

@DESCRIPTORS@