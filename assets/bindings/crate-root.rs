//! GPU intrinsics for `nvptx64-nvidia-cuda`, by name in a module per family and by ABI ID.
//!
//! Each function calls the LLVM IR library that is generated beside this crate. Under cargo, the build
//! script links it. Name the GPU with `-C target-cpu`. For a GPU that rustc has no feature for, add
//! `--cfg 'ptx_target="sm_110a"'`.
#![no_std]
#![cfg_attr(target_arch = "nvptx64", feature(asm_experimental_arch))]
#![cfg_attr(ptx_links, feature(link_arg_attribute))]
#![allow(unexpected_cfgs, unused_features, unused_macros)]
#![allow(clippy::too_many_arguments, clippy::type_complexity)]
#![allow(clippy::module_name_repetitions, clippy::manual_range_patterns)]

// The build script's list of the IR library's files.
#[cfg(ptx_links)]
include!(concat!(env!("OUT_DIR"), "/links.rs"));

macro_rules! target {
    ($($name:literal = $code:literal,)*) => {
        $(if cfg!(ptx_target = $name) { $code } else)*
        $(if cfg!(target_feature = $name) { $code } else)*
        { 0 }
    };
}

/// The target as a number: sm_90 is 900, sm_100f is 1001 and sm_100a is 1002. It is 0 when unknown.
pub const TARGET: u32 = target! {
@TARGETS@
};

/// The GPU being compiled for. A function's bound on it names the targets that the function needs.
///
/// The lifetime defers that bound to the callers; without it, the crate itself would not compile.
pub struct Target<'t>(core::marker::PhantomData<&'t ()>);

#[doc(hidden)]
pub struct Holds<'t, const CONDITION: bool>(Target<'t>);

macro_rules! gate {
    ($name:ident, $message:literal, $($codes:pat_param)|*) => {
        #[doc = $message]
        #[diagnostic::on_unimplemented(message = $message, label = "not on this target")]
        #[diagnostic::on_unimplemented(note = "set -C target-cpu, or --cfg 'ptx_target=\"sm_NN\"'")]
        pub trait $name {}
        impl $name for crate::Holds<'_, true> {}
        #[diagnostic::do_not_recommend]
        impl<'t> $name for Target<'t> where
            crate::Holds<'t, { matches!(crate::TARGET, $($codes)|*) }>: $name {}
    };
}

macro_rules! require {
    ($name:ident in $($allowed:pat_param)|*, $message:literal) => {
        const { assert!(matches!($name, $($allowed)|*), $message) }
    };
}

/// How a value is handed to the IR library: an array by pointer, all else as it is.
#[doc(hidden)]
pub trait Pass {
    type As;
    fn pass(&self) -> Self::As;
}

macro_rules! pass {
    ($($([$generic:ident])? ($type:ty))*) => {$(
        impl $(<$generic>)? Pass for $type {
            type As = Self;
            #[inline(always)]
            fn pass(&self) -> Self { *self }
        }
    )*};
}

pass! { (bool) (u8) (i8) (u16) (i16) (u32) (i32) (u64) (i64) (u128) (f32) (f64) [T](*const T) [T](*mut T) }

impl<T, const N: usize> Pass for [T; N] {
    type As = *const T;
    #[inline(always)]
    fn pass(&self) -> *const T {
        self.as_ptr()
    }
}

macro_rules! call {
    ($symbol:ident($($arg:ident: $type:ty),*) $(-> $result:ty)?) => {{
        unsafe extern "C" {
            fn $symbol($(_: <$type as crate::Pass>::As),*) $(-> $result)?;
        }
        unsafe { $symbol($(crate::Pass::pass(&$arg)),*) }
    }};
    ($symbol:ident($($arg:ident: $type:ty),*) => $($out:ident: $result:ty),*) => {{
        unsafe extern "C" {
            fn $symbol($(_: *mut $result,)* $(_: <$type as crate::Pass>::As),*);
        }
        $(let mut $out = core::mem::MaybeUninit::<$result>::uninit();)*
        unsafe {
            $symbol($($out.as_mut_ptr(),)* $(crate::Pass::pass(&$arg)),*);
            ($($out.assume_init()),*)
        }
    }};
}

// rustc's jump threading copies a call that stands between two identical conditions onto both paths,
// which breaks an operation that threads must reach together. It never copies inline assembly.
macro_rules! collective {
    ($($call:tt)*) => {{
        #[cfg(target_arch = "nvptx64")]
        unsafe { core::arch::asm!("", options(nomem, nostack, preserves_flags)) };
        call!($($call)*)
    }};
}

macro_rules! abi {
    ($($id:ident = $name:ident,)*) => {
        pub(crate) mod abi {
            $(pub use super::$name as $id;)*
        }
    };
}

mod ptx_prelude;
pub use ptx_prelude::*;
