//! What belongs to no family: shared memory, a pin for an accumulator, and builders for descriptors.

/// Declares a variable in each block's shared memory, and a function of that name that points to it.
///
/// After `shared!(sums: [f32; 32]);`, `sums()` is a `*mut [f32; 32]`. The variable starts uninitialised,
/// and has its type's alignment. Its name must be unique in the program, and the crate that declares it
/// needs `#![feature(asm_experimental_arch)]`.
#[macro_export]
macro_rules! shared {
    ($visibility:vis $name:ident: $type:ty) => {
        core::arch::global_asm!(
            concat!(".shared .align {} .b8 shared_", stringify!($name), "[{}];"),
            const core::mem::align_of::<$type>(),
            const core::mem::size_of::<$type>(),
        );
        #[inline(always)]
        $visibility fn $name() -> *mut $type {
            let address: u32;
            unsafe {
                core::arch::asm!(
                    concat!("mov.u32 {}, shared_", stringify!($name), ";"),
                    out(reg32) address,
                    options(pure, nomem, nostack),
                );
            }
            $crate::from_shared(address)
        }
    };
}

/// An address in the block's shared memory, as a generic pointer.
#[inline(always)]
pub fn from_shared<T>(address: u32) -> *mut T {
    let pointer = call! { ptx_from_shared(address: u32) -> *mut u8 };
    pointer.cast()
}

/// What an accumulator's registers hold: `f32`, `i32`, or a `u32` that is a pair of halves.
pub trait Register: Sized {
    #[doc(hidden)]
    fn pin<const N: usize>(values: &mut [Self; N]);
}

macro_rules! register {
    ($($type:ty => $symbol:ident),*) => {$(
        impl Register for $type {
            #[inline(always)]
            fn pin<const N: usize>(values: &mut [Self; N]) {
                let (values, count) = (values.as_mut_ptr().cast(), N as u32);
                call! { $symbol(values: *mut u8, count: u32) }
            }
        }
    )*};
}

register! { f32 => ptx_pin_f32, i32 => ptx_pin_b32, u32 => ptx_pin_b32 }

/// Keeps every use of these values on its own side of this point. It emits nothing.
///
/// A compiler does not know that an asynchronous multiply writes its accumulator later, so pin the
/// accumulator after the wait.
#[inline(always)]
pub fn pin<T: Register, const N: usize>(values: &mut [T; N]) {
    T::pin(values);
}

/// Calls `body` with each of `0..N`, and makes no loop. `N` is at most 128.
///
/// Rust has no `#pragma unroll`, and an array that a loop indexes cannot stay in registers.
#[inline(always)]
pub fn unroll<const N: usize>(mut body: impl FnMut(usize)) {
    const { assert!(N <= 128, "N must be at most 128") }
    // `each!(0; 2 1)` is the calls for 0, 1, 2 and 3.
    macro_rules! each {
        ($i:expr;) => {
            if const { N > $i } {
                body($i)
            }
        };
        ($i:expr; $half:literal $($rest:literal)*) => {
            each!($i; $($rest)*);
            each!($i + $half; $($rest)*);
        };
    }
    each!(0; 64 32 16 8 4 2 1);
}

/// How a matrix's 16-byte chunks are permuted in shared memory. Each is bits 61 to 63 of a descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Swizzle {
    None = 0,
    B32 = 6,
    B64 = 4,
    B128 = 2,
    /// For `tcgen05` only.
    B128Atom32 = 1,
}

/// The type of A or B in a `tcgen05.mma`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    F16,
    BF16,
    TF32,
    U8,
    S8,
    E4M3,
    E5M2,
    E2M3,
    E3M2,
    /// For the kinds `f8f6f4` and `mxf8f6f4`.
    E2M1,
    /// For the kinds `mxf4` and `mxf4nvf4`.
    MxF4E2M1,
}

impl Input {
    const fn code(self) -> u32 {
        match self {
            Self::F16 | Self::U8 | Self::E4M3 => 0,
            Self::BF16 | Self::S8 | Self::E5M2 | Self::MxF4E2M1 => 1,
            Self::TF32 => 2,
            Self::E2M3 => 3,
            Self::E3M2 => 4,
            Self::E2M1 => 5,
        }
    }
}

/// The type of D in a `tcgen05.mma`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accumulator {
    F16 = 0,
    F32 = 1,
    S32 = 2,
}

/// The type of the factors in a `tcgen05.mma` with block scaling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    UE4M3 = 0,
    UE8M0 = 1,
}

/// A is sparse. This and the other options of an instruction descriptor are joined with `|`.
pub const MMA_SPARSE: u32 = 1 << 2;
/// A is negated.
pub const MMA_NEGATE_A: u32 = 1 << 13;
/// B is negated.
pub const MMA_NEGATE_B: u32 = 1 << 14;
/// A is M-major.
pub const MMA_TRANSPOSE_A: u32 = 1 << 15;
/// B is N-major.
pub const MMA_TRANSPOSE_B: u32 = 1 << 16;
/// An integer result is clamped.
pub const MMA_SATURATE: u32 = 1 << 3;
/// `tcgen05.mma.ws` shifts B by at most 8 columns.
pub const MMA_MAX_SHIFT_8: u32 = 1 << 30;
/// `tcgen05.mma.ws` shifts B by at most 16 columns.
pub const MMA_MAX_SHIFT_16: u32 = 2 << 30;
/// `tcgen05.mma.ws` shifts B by at most 32 columns.
pub const MMA_MAX_SHIFT_32: u32 = 3 << 30;
/// K is 96, in a dense multiply of kind `mxf4` or `mxf4nvf4`.
pub const MMA_K96: u32 = 1 << 31;

/// A matrix in shared memory, for `wgmma`. The address and both offsets are multiples of 16 bytes.
///
/// `docs/reference/descriptors.md`, in intrinsic-ledger, explains the layouts.
#[inline(always)]
pub fn wgmma_descriptor<T>(
    start: *const T,
    leading_bytes: u32,
    stride_bytes: u32,
    swizzle: Swizzle,
) -> u64 {
    let (start, swizzle) = (start.cast(), swizzle as u32);
    call! { ptx_wgmma_descriptor(start: *const u8, leading_bytes: u32, stride_bytes: u32, swizzle: u32) -> u64 }
}

/// As [`wgmma_descriptor`], for `tcgen05.mma` and `tcgen05.cp`.
#[inline(always)]
pub fn tcgen05_descriptor<T>(
    start: *const T,
    leading_bytes: u32,
    stride_bytes: u32,
    swizzle: Swizzle,
) -> u64 {
    wgmma_descriptor(start, leading_bytes, stride_bytes, swizzle) | 1 << 46
}

/// The fields that both kinds of instruction descriptor have.
const fn operands(a: Input, b: Input, m: u32, n: u32) -> u32 {
    a.code() << 7 | b.code() << 10 | (n >> 3 & 0x3f) << 17 | (m >> 4 & 0x1f) << 24
}

/// The types and the shape of a `tcgen05.mma` without block scaling.
#[inline(always)]
pub const fn tcgen05_instruction_descriptor(
    d: Accumulator,
    a: Input,
    b: Input,
    m: u32,
    n: u32,
    options: u32,
) -> u32 {
    (d as u32) << 4 | operands(a, b, m, n) | options
}

/// The types and the shape of a `tcgen05.mma` with block scaling.
///
/// An ID is the byte, in a word of tensor memory, at which that matrix's factors start.
#[inline(always)]
pub const fn tcgen05_scaled_instruction_descriptor(
    scale: Scale,
    a: Input,
    b: Input,
    m: u32,
    n: u32,
    a_scale_id: u32,
    b_scale_id: u32,
    options: u32,
) -> u32 {
    let scaling = (b_scale_id & 3) << 4 | (scale as u32) << 23 | (a_scale_id & 3) << 29;
    scaling | operands(a, b, m, n) | options
}

/// The columns of B that `tcgen05.mma.ws` reads as zero: runs of `zeroed` columns, between runs of `used` ones.
#[inline(always)]
pub const fn tcgen05_zero_mask_descriptor(
    zeroed: u32,
    used: u32,
    zeroed_first: u32,
    start_counts: u32,
    shift: u32,
) -> u64 {
    let high = (zeroed_first & 0xf)
        | ((zeroed != 0) as u32) << 7
        | (zeroed.saturating_sub(1) & 0xff) << 8
        | (used.wrapping_sub(1) & 0xff) << 16
        | (shift & 0x3f) << 24;
    (high as u64) << 32 | start_counts as u64
}
