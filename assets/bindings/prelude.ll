; What belongs to no family: pins for an accumulator, and builders for the descriptors that wgmma and tcgen05 take.
; docs/reference/descriptors.md, in intrinsic-ledger, explains the layouts and lists the codes.

@HEAD@
; Keeps every use of %count values on its own side of this point, as around an asynchronous write. It emits nothing.
; %count must be a constant: only once the loop is unrolled can the values stay in registers.
define linkonce_odr void @ptx_pin_f32(ptr %values, i32 %count) #0 {
start:
  br label %test
test:
  %i = phi i32 [0, %start], [%next, %pin]
  %more = icmp ult i32 %i, %count
  br i1 %more, label %pin, label %done
pin:
  %at = getelementptr float, ptr %values, i32 %i
  %before = load float, ptr %at
  %after = call float asm sideeffect "", "=f,0,~{memory}"(float %before)
  store float %after, ptr %at
  %next = add i32 %i, 1
  br label %test, !llvm.loop !0
done:
  ret void
}

; The same for 32-bit integers, and for pairs of halves.
define linkonce_odr void @ptx_pin_b32(ptr %values, i32 %count) #0 {
start:
  br label %test
test:
  %i = phi i32 [0, %start], [%next, %pin]
  %more = icmp ult i32 %i, %count
  br i1 %more, label %pin, label %done
pin:
  %at = getelementptr i32, ptr %values, i32 %i
  %before = load i32, ptr %at
  %after = call i32 asm sideeffect "", "=r,0,~{memory}"(i32 %before)
  store i32 %after, ptr %at
  %next = add i32 %i, 1
  br label %test, !llvm.loop !1
done:
  ret void
}

; An address in the block's shared memory, as a generic pointer.
define linkonce_odr ptr @ptx_from_shared(i32 %address) #0 {
  %shared = inttoptr i32 %address to ptr addrspace(3)
  %generic = addrspacecast ptr addrspace(3) %shared to ptr
  ret ptr %generic
}

; %bits, with a field added at bit %at: %value without its lowest %dropped bits, cut to %mask.
define linkonce_odr i64 @ptx.with.field(i64 %bits, i64 %at, i32 %value, i32 %dropped, i32 %mask) #0 {
  %units = lshr i32 %value, %dropped
  %cut = and i32 %units, %mask
  %wide = zext i32 %cut to i64
  %placed = shl i64 %wide, %at
  %all = or i64 %bits, %placed
  ret i64 %all
}

; A matrix in shared memory, for wgmma. The address and both offsets are multiples of 16 bytes.
define linkonce_odr i64 @ptx_wgmma_descriptor(ptr %start, i32 %leading_bytes, i32 %stride_bytes, i32 %swizzle) #0 {
  %shared = addrspacecast ptr %start to ptr addrspace(3)
  %address = ptrtoint ptr addrspace(3) %shared to i32
  %1 = call i64 @ptx.with.field(i64 0, i64 0, i32 %address, i32 4, i32 u0x3fff)
  %2 = call i64 @ptx.with.field(i64 %1, i64 16, i32 %leading_bytes, i32 4, i32 u0x3fff)
  %3 = call i64 @ptx.with.field(i64 %2, i64 32, i32 %stride_bytes, i32 4, i32 u0x3fff)
  %4 = call i64 @ptx.with.field(i64 %3, i64 61, i32 %swizzle, i32 0, i32 7)
  ret i64 %4
}

; The same for tcgen05.mma and tcgen05.cp, whose descriptors also have a version.
define linkonce_odr i64 @ptx_tcgen05_descriptor(ptr %start, i32 %leading_bytes, i32 %stride_bytes, i32 %swizzle) #0 {
  %1 = call i64 @ptx_wgmma_descriptor(ptr %start, i32 %leading_bytes, i32 %stride_bytes, i32 %swizzle)
  %2 = call i64 @ptx.with.field(i64 %1, i64 46, i32 1, i32 0, i32 7)
  ret i64 %2
}

; The types and the shape of a tcgen05.mma without block scaling.
define linkonce_odr i32 @ptx_tcgen05_instruction_descriptor(i32 %d, i32 %a, i32 %b, i32 %m, i32 %n, i32 %options) #0 {
  %1 = zext i32 %options to i64
  %2 = call i64 @ptx.with.field(i64 %1, i64 4, i32 %d, i32 0, i32 3)
  %3 = call i64 @ptx.with.field(i64 %2, i64 7, i32 %a, i32 0, i32 7)
  %4 = call i64 @ptx.with.field(i64 %3, i64 10, i32 %b, i32 0, i32 7)
  %5 = call i64 @ptx.with.field(i64 %4, i64 17, i32 %n, i32 3, i32 u0x3f)
  %6 = call i64 @ptx.with.field(i64 %5, i64 24, i32 %m, i32 4, i32 u0x1f)
  %7 = trunc i64 %6 to i32
  ret i32 %7
}

; The same with block scaling. An ID is the byte, in a word of tensor memory, at which that matrix's factors start.
define linkonce_odr i32 @ptx_tcgen05_scaled_instruction_descriptor(i32 %scale, i32 %a, i32 %b, i32 %m, i32 %n, i32 %a_scale_id, i32 %b_scale_id, i32 %options) #0 {
  ; B's ID stands where the other descriptor has the type of D.
  %1 = call i32 @ptx_tcgen05_instruction_descriptor(i32 %b_scale_id, i32 %a, i32 %b, i32 %m, i32 %n, i32 %options)
  %2 = zext i32 %1 to i64
  %3 = call i64 @ptx.with.field(i64 %2, i64 23, i32 %scale, i32 0, i32 1)
  %4 = call i64 @ptx.with.field(i64 %3, i64 29, i32 %a_scale_id, i32 0, i32 3)
  %5 = trunc i64 %4 to i32
  ret i32 %5
}

; The columns of B that tcgen05.mma.ws reads as zero: runs of %zeroed columns, between runs of %used ones.
define linkonce_odr i64 @ptx_tcgen05_zero_mask_descriptor(i32 %zeroed, i32 %used, i32 %zeroed_first, i32 %start_counts, i32 %shift) #0 {
  %masks = call i32 @llvm.umin.i32(i32 %zeroed, i32 1)
  %zeroed_span = sub i32 %zeroed, %masks
  %used_span = sub i32 %used, 1
  %1 = zext i32 %start_counts to i64
  %2 = call i64 @ptx.with.field(i64 %1, i64 32, i32 %zeroed_first, i32 0, i32 u0xf)
  %3 = call i64 @ptx.with.field(i64 %2, i64 39, i32 %masks, i32 0, i32 1)
  %4 = call i64 @ptx.with.field(i64 %3, i64 40, i32 %zeroed_span, i32 0, i32 u0xff)
  %5 = call i64 @ptx.with.field(i64 %4, i64 48, i32 %used_span, i32 0, i32 u0xff)
  %6 = call i64 @ptx.with.field(i64 %5, i64 56, i32 %shift, i32 0, i32 u0x3f)
  ret i64 %6
}

attributes #0 = { alwaysinline nounwind }

!0 = distinct !{!0, !2}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.unroll.full"}
