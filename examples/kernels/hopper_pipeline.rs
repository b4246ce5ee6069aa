//! hopper_pipeline.cu in Rust, with the same arguments and the same launch.
//! "The crate", in docs/reference/bindings.md, says how to build it.
#![no_std]
#![feature(abi_ptx, asm_experimental_arch)]

use ptx_intrinsics::{Swizzle, pin, shared, unroll, wgmma_descriptor};
use ptx_intrinsics::{barrier, fence, mbarrier, sreg, tensor_copy, wgmma, wgmma_mma};

const BOX: u32 = 64;
const STAGES: u32 = 2;
const WARPGROUP: u32 = 128;

#[repr(C, align(1024))]
struct Tile([u16; (BOX * BOX) as usize]);

shared!(a_tiles: [Tile; STAGES as usize]);
shared!(b_tiles: [Tile; STAGES as usize]);
shared!(full: [u64; STAGES as usize]);
shared!(empty: [u64; STAGES as usize]);

/// The element that a step uses.
fn stage<T>(all: *mut [T; STAGES as usize], step: u32) -> *mut T {
    all.cast::<T>().wrapping_add((step % STAGES) as usize)
}

/// A K-major tile with the 128-byte swizzle. Each group of eight rows takes 1,024 bytes, and the leading offset is unused.
fn descriptor(tile: *const Tile) -> u64 {
    wgmma_descriptor(tile, 16, 1024, Swizzle::B128)
}

unsafe fn wait(barrier: *mut u64, round: u32) {
    while !unsafe { mbarrier::mbarrier_try_wait_parity_shared(barrier, round & 1) } {}
}

unsafe fn copy(tile: *mut Tile, barrier: *mut u64, map: *const u8, step: u32, block: u32) {
    let at = [(step * BOX) as i32, (block * BOX) as i32];
    unsafe { tensor_copy::cp_async_bulk_tensor_2d_shared_cluster_global_tile(tile.cast(), barrier, map, at) }
}

#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn hopper_pipeline(a_map: *const u8, b_map: *const u8, c: *mut f32, n: u32, k: u32) {
    let (thread, steps) = (sreg::tid_x(), k / BOX);
    unsafe {
        if thread < STAGES {
            mbarrier::mbarrier_init_shared(stage(full(), thread), 1);
            mbarrier::mbarrier_init_shared(stage(empty(), thread), WARPGROUP);
            fence::fence_proxy_async();
        }
        barrier::bar_sync(0);

        if thread == WARPGROUP {
            for step in 0..steps {
                if step >= STAGES {
                    wait(stage(empty(), step), step / STAGES - 1);
                }
                let landed = stage(full(), step);
                mbarrier::mbarrier_arrive_expect_tx_shared(landed, 2 * size_of::<Tile>() as u32);
                copy(stage(a_tiles(), step), landed, a_map, step, sreg::ctaid_y());
                copy(stage(b_tiles(), step), landed, b_map, step, sreg::ctaid_x());
            }
        }
        if thread >= WARPGROUP {
            return;
        }

        let mut sums = [0.0; 32];
        pin(&mut sums);
        for step in 0..steps {
            wait(stage(full(), step), step / STAGES);
            let (a, b) = (descriptor(stage(a_tiles(), step)), descriptor(stage(b_tiles(), step)));
            wgmma::wgmma_fence();
            // Sixteen elements along K are 32 bytes, which a descriptor counts as 2.
            unroll::<4>(|i| {
                let at = 2 * i as u64;
                wgmma_mma::wgmma_mma_async_m64n64k16_f32_f16_f16_ss::<1, 1, 0, 0>(&mut sums, a + at, b + at, true);
            });
            wgmma::wgmma_commit_group();
            // This batch stays in flight, and the one before it gives its stage back.
            wgmma::wgmma_wait_group::<1>();
            if step > 0 {
                mbarrier::mbarrier_arrive_shared(stage(empty(), step - 1));
            }
        }
        wgmma::wgmma_wait_group::<0>();
        pin(&mut sums);

        let (warp, lane) = (thread / 32, thread % 32);
        let (row, column) = (sreg::ctaid_y() * BOX + 16 * warp + lane / 4, sreg::ctaid_x() * BOX + 2 * (lane % 4));
        let c = c.add((row * n + column) as usize);
        unroll::<32>(|i| *c.add(i / 2 % 2 * 8 * n as usize + i / 4 * 8 + i % 2) = sums[i]);
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
