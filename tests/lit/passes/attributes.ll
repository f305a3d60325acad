; LLVM prints a function's attributes in a comment above it.
; RUN: %weir --passes=attributes %s | FileCheck %s

@global = global ptr null
declare void @opaque()

; CHECK: Function Attrs: {{.*}}nofree norecurse nosync nounwind willreturn memory(none)
; CHECK-NEXT: @pure(
define i32 @pure(i32 %x) {
  ret i32 %x
}

; CHECK: Function Attrs: {{.*}}nounwind willreturn memory(argmem: read)
; CHECK-NEXT: @reads(ptr {{.*}}readonly captures(none)
define i32 @reads(ptr %p) {
  %a = load i32, ptr %p
  %b = call i32 @pure(i32 %a)
  ret i32 %b
}

; CHECK-LABEL: @keeps(
; CHECK-NOT: captures(none)
; CHECK: store
define void @keeps(ptr %p) {
  store ptr %p, ptr @global
  ret void
}

; CHECK: define void @calls_unknown() {
define void @calls_unknown() {
  call void @opaque()
  ret void
}

; CHECK: define linkonce_odr void @not_exact() {
define linkonce_odr void @not_exact() {
  ret void
}

; CHECK-NOT: willreturn
; CHECK: Function Attrs: {{.*}}noreturn
; CHECK-NOT: willreturn
; CHECK: @endless(
define void @endless() {
  br label %loop
loop:
  br label %loop
}

; CHECK-NOT: {{norecurse|willreturn}}
; CHECK: nounwind memory(none)
; CHECK-NEXT: @ping(
define void @ping() {
  call void @pong()
  ret void
}

define void @pong() {
  call void @ping()
  ret void
}
