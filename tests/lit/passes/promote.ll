; Constant offsets are in bytes, the form that the builder gives them.
; RUN: %weir --passes=promote %s | FileCheck %s
; RUN: %weir --passes=promote,simplify %s | FileCheck %s --check-prefix=VALUE

target datalayout = "e-i64:64-n8:16:32:64"

declare void @use(ptr)

; CHECK-LABEL: @counter(
; CHECK-NOT: {{alloca|load|store}}
; CHECK: phi i32
; CHECK-NOT: {{load|store}}
define i32 @counter(i32 %n) {
  %i = alloca i32
  store i32 0, ptr %i
  br label %loop
loop:
  %old = load i32, ptr %i
  %new = add i32 %old, 1
  store i32 %new, ptr %i
  %more = icmp ult i32 %new, %n
  br i1 %more, label %loop, label %done
done:
  %r = load i32, ptr %i
  ret i32 %r
}

; CHECK-LABEL: @copied_struct(
; CHECK-NOT: {{alloca|memcpy}}
; VALUE-LABEL: @copied_struct(
; VALUE-NEXT: ret i64 2
define i64 @copied_struct() {
  %a = alloca { i32, i64 }
  %b = alloca { i32, i64 }
  store i32 1, ptr %a
  %a.second = getelementptr i8, ptr %a, i64 8
  store i64 2, ptr %a.second
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 16, i1 false)
  %b.second = getelementptr i8, ptr %b, i64 8
  %r = load i64, ptr %b.second
  ret i64 %r
}

; CHECK-LABEL: @filled(
; CHECK-NOT: {{alloca|memset}}
; VALUE-LABEL: @filled(
; VALUE-NEXT: ret i16 257
define i16 @filled() {
  %a = alloca [8 x i16]
  call void @llvm.memset.p0.i64(ptr %a, i8 1, i64 16, i1 false)
  %third = getelementptr i8, ptr %a, i64 4
  %r = load i16, ptr %third
  ret i16 %r
}

; The second byte of 1.0f, 0x3F800000, from the top.
; CHECK-LABEL: @punned(
; CHECK-NOT: alloca
; VALUE-LABEL: @punned(
; VALUE-NEXT: ret i8 -128
define i8 @punned() {
  %a = alloca float
  store float 1.0, ptr %a
  %byte = getelementptr i8, ptr %a, i64 2
  %r = load i8, ptr %byte
  ret i8 %r
}

; CHECK-LABEL: @escapes(
; CHECK-NEXT: alloca
; CHECK: call void @use(
; CHECK-NEXT: load i32
define i32 @escapes() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @use(ptr %a)
  %r = load i32, ptr %a
  ret i32 %r
}

; CHECK-LABEL: @volatile(
; CHECK-NEXT: alloca
; CHECK: store volatile
define void @volatile() {
  %a = alloca i32
  store volatile i32 1, ptr %a
  ret void
}

; CHECK-LABEL: @indexed(
; CHECK-NEXT: alloca
define i32 @indexed(i64 %i, i64 %j) {
  %a = alloca [1000 x i32]
  call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 4000, i1 false)
  %to = getelementptr i32, ptr %a, i64 %i
  store i32 1, ptr %to
  %from = getelementptr i32, ptr %a, i64 %j
  %r = load i32, ptr %from
  ret i32 %r
}
