; RUN: %roundtrips-exactly

define void @f(ptr %p, ptr %callee, i32 %x) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 16), "nonnull"(ptr %p) ]
  call void %callee(i32 %x) [ "kcfi"(i32 1234) ]
  call void %callee(i32 %x) [ "deopt"(i32 %x, ptr %p), "empty"() ]
  call void %callee(i32 %x)
  ret void
}
