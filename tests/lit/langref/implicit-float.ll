; RUN: %weir --passes=promote %s | FileCheck %s

; CHECK: load i64
; CHECK: store i64
define void @copies(ptr %to, ptr %from) noimplicitfloat {
  %slot = alloca { double }
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %from, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %slot, i64 8, i1 false)
  ret void
}
