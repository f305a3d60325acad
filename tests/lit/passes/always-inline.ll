; RUN: %weir --passes=always-inline %s | FileCheck %s
; RUN: %weir -O0 %s | FileCheck %s

declare void @act(i32)

define void @required() alwaysinline {
  call void @act(i32 1)
  ret void
}

define void @optional() {
  call void @act(i32 2)
  ret void
}

; CHECK-LABEL: define i32 @plain(
; CHECK-NEXT: call void @act(i32 1)
; CHECK-NEXT: call void @optional()
; CHECK-NEXT: call void @act(i32 2)
; CHECK-NEXT: add i32 1, 2
define i32 @plain() {
  call void @required()
  call void @optional()
  call void @optional() alwaysinline
  %unfolded = add i32 1, 2
  ret i32 %unfolded
}

; CHECK-LABEL: define i32 @unoptimized(
; CHECK-NEXT: call void @act(i32 1)
; CHECK-NEXT: add i32 1, 2
define i32 @unoptimized() noinline optnone {
  call void @required()
  %unfolded = add i32 1, 2
  ret i32 %unfolded
}

; CHECK-LABEL: define void @endless(
; CHECK: call void @endless()
define void @endless() alwaysinline {
  call void @endless()
  ret void
}
