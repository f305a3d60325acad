; RUN: %weir --passes=dead-stores %s | FileCheck %s

declare void @use(ptr)
declare void @may_exit() memory(none)

; CHECK-LABEL: @overwritten(
; CHECK-NEXT: store i32 2
; CHECK-NEXT: ret void
define void @overwritten(ptr %p) {
  store i32 1, ptr %p
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @frame_ends(
; CHECK: call void @use(
; CHECK-NEXT: ret void
define void @frame_ends() {
  %slot = alloca i32
  call void @use(ptr %slot)
  store i32 1, ptr %slot
  ret void
}

; CHECK-LABEL: @may_be_read(
; CHECK-NEXT: store i32 1
define i32 @may_be_read(ptr %p, ptr %q) {
  store i32 1, ptr %p
  %r = load i32, ptr %q
  store i32 2, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @partly_overwritten(
; CHECK-NEXT: store i32 -1
define void @partly_overwritten(ptr %p) {
  store i32 -1, ptr %p
  store i8 2, ptr %p
  ret void
}

; CHECK-LABEL: @seen_by_unwinding(
; CHECK-NEXT: store i32 1
define void @seen_by_unwinding(ptr %p) {
  store i32 1, ptr %p
  call void @may_exit()
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @volatile(
; CHECK-NEXT: store volatile i32 1
define void @volatile(ptr %p) {
  store volatile i32 1, ptr %p
  store i32 2, ptr %p
  ret void
}
