; RUN: %roundtrips-exactly

define void @f(ptr %p, ptr %q) {
  %first = load volatile i32, ptr %p, align 4
  %second = load volatile i32, ptr %p, align 1
  store volatile i32 %first, ptr %p, align 4
  store volatile i32 %first, ptr %p, align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 true)
  ret void
}
