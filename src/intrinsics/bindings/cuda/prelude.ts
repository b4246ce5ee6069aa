import { TARGETS } from "../../ptx/targets.js";
import { SPREAD_LENGTHS } from "./assembly.js";

const specific = TARGETS.filter(({ variant }) => variant === "a").map(
  ({ number }) => `defined(__CUDA_ARCH_FEAT_SM${number}_ALL)`,
);

const integerTypes = ["int", "uint"].flatMap((sign) =>
  [8, 16, 32, 64].map((bits) => `typedef __${sign.toUpperCase()}${bits}_TYPE__ ${sign}${bits}_t;`),
);

const spreads = SPREAD_LENGTHS.map((length) => {
  const half = length / 2;
  const items = half === 1 ? "c((p)[0]), c((p)[1])" : `PTX_${half}(c, p), PTX_${half}(c, p + ${half})`;
  return `#define PTX_${length}(c, p) ${items}`;
});

/** The compilers' own conversions, which their optimisers can see through: name, clang's number, nvcc's name. */
const NATIVE_SPACES = [
  ["GLOBAL", 1, "global"],
  ["SHARED", 3, "shared"],
  ["CONST", 4, "constant"],
  ["LOCAL", 5, "local"],
] as const;

const clangConversions = NATIVE_SPACES.map(
  ([name, number]) => `#define PTX_TO_${name}(p) ((uint64_t)(__attribute__((address_space(${number}))) const char *)(p))
#define PTX_FROM_${name}(a) ((char *)(__attribute__((address_space(${number}))) char *)(a))`,
);

const nvccConversions = NATIVE_SPACES.map(
  ([name, , word]) => `#define PTX_TO_${name}(p) ((uint64_t)__cvta_generic_to_${word}(p))
#define PTX_FROM_${name}(a) __cvta_${word}_to_generic(a)`,
);

const assembledConversions = ["shared::cluster", "param"].map((space) => {
  const name = space.replace("::", "_").toUpperCase();
  return `PTX_FUNCTION uint64_t PTX_TO_${name}(const void *p) {
  uint64_t a;
  __asm__("cvta.to.${space}.u64 %0, %1;" : "=l"(a) : "l"(p));
  return a;
}
PTX_FUNCTION void *PTX_FROM_${name}(uint64_t a) {
  void *p;
  __asm__("cvta.${space}.u64 %0, %1;" : "=l"(p) : "l"(a));
  return p;
}`;
});

/** What every family's header builds on. */
export const PRELUDE = `#pragma once

#include <stdbool.h>
#if defined(__NVPTX__) && !defined(__CUDA__)
/* Outside CUDA, <stdint.h> would be the host's C library's. */
${integerTypes.join("\n")}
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
#elif defined(__CUDA_ARCH_SPECIFIC__) || \\
    ${specific.join(" || \\\n    ")}
#define PTX_TARGET (__CUDA_ARCH__ + 2)
#elif defined(__CUDA_ARCH_FAMILY_SPECIFIC__)
#define PTX_TARGET (__CUDA_ARCH__ + 1)
#else
#define PTX_TARGET __CUDA_ARCH__
#endif
#define PTX_NEEDS(targets) PTX_FUNCTION __attribute__((unavailable("needs " targets)))

/* nvcc wants a template argument for an "n" operand; in C, clang has the constant once it has inlined the call. */
#define PTX_WITHIN(n, first, last, step) \\
  ((long long)(n) >= (first) && (long long)(n) <= (last) && ((long long)(n) - (first)) % (step) == 0)
#ifdef __cplusplus
template <long long> struct PtxConstant {};
#define PTX_TEMPLATE(...) template <__VA_ARGS__>
#define PTX_CONSTANT(n) PtxConstant<n>
#define PTX_IMMEDIATE(n, allowed, message) \\
  ((void)[&] { static_assert(allowed, message); }, PtxConstant<(long long)(n)>())
#else
#define PTX_TEMPLATE(...)
#define PTX_CONSTANT(n) long long n
#define PTX_IMMEDIATE(n, allowed, message) ((void)sizeof(struct { _Static_assert(allowed, message); int unused; }), (n))
#endif

/* The elements of an array, each as an operand with the constraint c. */
${spreads.join("\n")}

/* Between a generic pointer and an address in a state space. */
#ifdef __NVCC__
${nvccConversions.join("\n")}
#else
${clangConversions.join("\n")}
#endif
${assembledConversions.join("\n")}
`;
