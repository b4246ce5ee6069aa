; "The IR library", in docs/reference/bindings.md, says how to build this kernel.
target triple = "nvptx64-nvidia-cuda"

declare i32 @ptx_tid_x()
declare i32 @ptx_dp4a_s32(i32, i32, i32)

define ptx_kernel void @dot(ptr %a, i32 %b) {
  %i = call i32 @ptx_tid_x()
  %at = getelementptr i32, ptr %a, i32 %i
  %bytes = load i32, ptr %at
  %sum = call i32 @ptx_dp4a_s32(i32 %bytes, i32 %b, i32 0)
  store i32 %sum, ptr %at
  ret void
}
