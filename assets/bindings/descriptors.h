/* Builders for the descriptors that wgmma and tcgen05 take. docs/reference/descriptors.md, in intrinsic-ledger, explains
   the layouts. Each argument is cut to the width of its field. */

#if defined(__CUDACC__) || defined(__CUDACC_RTC__) || defined(__CUDA__)
#define PTX_CONSTEXPR __host__ __device__ constexpr
#elif defined(__cplusplus)
#define PTX_CONSTEXPR constexpr
#else
#define PTX_CONSTEXPR PTX_FUNCTION
#endif

/* Each is bits 61 to 63 of a matrix descriptor. */
typedef enum PtxSwizzle {
  PTX_SWIZZLE_NONE = 0,
  PTX_SWIZZLE_32B = 6,
  PTX_SWIZZLE_64B = 4,
  PTX_SWIZZLE_128B = 2,
  PTX_SWIZZLE_128B_ATOM_32B = 1 /* For tcgen05 only. */
} PtxSwizzle;

/* The type of A or B. The instruction's kind says which group is meant. */
typedef enum PtxInput {
  PTX_INPUT_F16 = 0, PTX_INPUT_BF16 = 1,
  PTX_INPUT_TF32 = 2,
  PTX_INPUT_U8 = 0, PTX_INPUT_S8 = 1,
  PTX_INPUT_E4M3 = 0, PTX_INPUT_E5M2 = 1, PTX_INPUT_E2M3 = 3, PTX_INPUT_E3M2 = 4, PTX_INPUT_E2M1 = 5,
  PTX_INPUT_MXF4_E2M1 = 1 /* For the kinds mxf4 and mxf4nvf4. */
} PtxInput;

typedef enum PtxAccumulator { PTX_ACCUMULATOR_F16 = 0, PTX_ACCUMULATOR_F32 = 1, PTX_ACCUMULATOR_S32 = 2 } PtxAccumulator;

typedef enum PtxScale { PTX_SCALE_UE4M3 = 0, PTX_SCALE_UE8M0 = 1 } PtxScale;

/* An instruction descriptor's options, to be joined with |. */
#define PTX_MMA_SPARSE (1u << 2)
#define PTX_MMA_NEGATE_A (1u << 13)
#define PTX_MMA_NEGATE_B (1u << 14)
#define PTX_MMA_TRANSPOSE_A (1u << 15)
#define PTX_MMA_TRANSPOSE_B (1u << 16)
/* Only without block scaling. */
#define PTX_MMA_SATURATE (1u << 3)
#define PTX_MMA_MAX_SHIFT_8 (1u << 30)
#define PTX_MMA_MAX_SHIFT_16 (2u << 30)
#define PTX_MMA_MAX_SHIFT_32 (3u << 30)
/* Only with block scaling. */
#define PTX_MMA_K96 (1u << 31)

/* A matrix in shared memory, for wgmma. The address and both offsets are multiples of 16 bytes. */
PTX_FUNCTION uint64_t ptx_wgmma_descriptor(const void *start, uint32_t leading_bytes, uint32_t stride_bytes,
                                           PtxSwizzle swizzle) {
  return ((uint32_t)PTX_TO_SHARED(start) >> 4 & 0x3fff) | (uint64_t)(leading_bytes >> 4 & 0x3fff) << 16 |
         (uint64_t)(stride_bytes >> 4 & 0x3fff) << 32 | (uint64_t)swizzle << 61;
}

/* The same for tcgen05.mma and tcgen05.cp, whose descriptors also have a version. */
PTX_FUNCTION uint64_t ptx_tcgen05_descriptor(const void *start, uint32_t leading_bytes, uint32_t stride_bytes,
                                             PtxSwizzle swizzle) {
  return ptx_wgmma_descriptor(start, leading_bytes, stride_bytes, swizzle) | (uint64_t)1 << 46;
}

/* The types and the shape of a tcgen05.mma without block scaling. */
PTX_CONSTEXPR uint32_t ptx_tcgen05_instruction_descriptor(PtxAccumulator d, PtxInput a, PtxInput b, uint32_t m, uint32_t n,
                                                          uint32_t options) {
  return (uint32_t)d << 4 | (uint32_t)a << 7 | (uint32_t)b << 10 | (n >> 3 & 0x3f) << 17 | (m >> 4 & 0x1f) << 24 | options;
}

/* The same with block scaling. An ID is the byte, in a word of tensor memory, at which that matrix's factors start. */
PTX_CONSTEXPR uint32_t ptx_tcgen05_scaled_instruction_descriptor(PtxScale scale, PtxInput a, PtxInput b, uint32_t m,
                                                                 uint32_t n, uint32_t a_scale_id, uint32_t b_scale_id,
                                                                 uint32_t options) {
  return (b_scale_id & 3) << 4 | (uint32_t)a << 7 | (uint32_t)b << 10 | (n >> 3 & 0x3f) << 17 | (uint32_t)scale << 23 |
         (m >> 4 & 0x1f) << 24 | (a_scale_id & 3) << 29 | options;
}

/* The columns of B that tcgen05.mma.ws reads as zero: runs of `zeroed` columns, between runs of `used` ones. */
PTX_CONSTEXPR uint64_t ptx_tcgen05_zero_mask_descriptor(uint32_t zeroed, uint32_t used, uint32_t zeroed_first,
                                                        uint32_t start_counts, uint32_t shift) {
  return start_counts | (uint64_t)(zeroed_first & 0xf) << 32 |
         (zeroed ? (uint64_t)1 << 39 | (uint64_t)((zeroed - 1) & 0xff) << 40 : 0) | (uint64_t)((used - 1) & 0xff) << 48 |
         (uint64_t)(shift & 0x3f) << 56;
}
