; RUN: %weir --passes=library,simplify,words %s | FileCheck %s

target datalayout = "e-i64:64-n8:16:32:64"
target triple = "x86_64-unknown-linux-gnu"

declare ptr @malloc(i64)

; CHECK-LABEL: @parts(
; CHECK: store i16
; CHECK-NOT: store
define void @parts(ptr %p, i32 %v) {
  %low = trunc i32 %v to i8
  store i8 %low, ptr %p
  %shifted = lshr i32 %v, 8
  %high = trunc i32 %shifted to i8
  %q = getelementptr i8, ptr %p, i64 1
  store i8 %high, ptr %q
  ret void
}

; CHECK-LABEL: @zeros(
; CHECK-NEXT: @llvm.memset.p0.i64(ptr align 8 %p, i8 0, i64 16,
; CHECK-NEXT: ret
define void @zeros(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 8
  store ptr null, ptr %q
  store double 0.0, ptr %p
  ret void
}

; CHECK-LABEL: @read_between(
; CHECK-NOT: memset
define i64 @read_between(ptr %p, ptr %other) {
  store i64 0, ptr %p
  %seen = load i64, ptr %other
  %q = getelementptr i8, ptr %p, i64 8
  store i64 0, ptr %q
  ret i64 %seen
}

; CHECK-LABEL: @cleared(
; CHECK-NEXT: @calloc(i64 1, i64 %n)
; CHECK-NEXT: ret
define ptr @cleared(i64 %n) {
  %p = call ptr @malloc(i64 %n)
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
  ret ptr %p
}
