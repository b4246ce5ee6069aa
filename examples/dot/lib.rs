// "The crate", in docs/reference/bindings.md, says how to build this kernel.
#![no_std]
#![feature(abi_ptx)]

use ptx_intrinsics::{dotprod, sreg};

#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn dot(a: *const i32, b: *const i32, sum: *mut i32) {
    let i = sreg::tid_x() as usize;
    unsafe { *sum.add(i) = dotprod::dp4a_s32(*a.add(i), *b.add(i), *sum.add(i)) }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
