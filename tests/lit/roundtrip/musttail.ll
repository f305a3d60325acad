; Nothing may come between the call and its return, not even the end of the frame.
; RUN: %weir --passes=none %s | FileCheck %s
; RUN: %weir --passes=shuffle %s | FileCheck %s
; RUN: %weir -O2 %s | FileCheck %s

declare i32 @next(i32)
declare void @use(ptr)
declare void @sink(ptr, ...)

; CHECK-LABEL: @with_frame(
; CHECK: [[R:%.+]] = musttail call i32 @next(
; CHECK-NEXT: ret i32 [[R]]
define i32 @with_frame(i32 %x) {
  %slot = alloca i32
  call void @use(ptr %slot)
  %done = icmp eq i32 %x, 0
  br i1 %done, label %stop, label %go
stop:
  ret i32 0
go:
  %r = musttail call i32 @next(i32 %x)
  ret i32 %r
}

; CHECK-LABEL: @thunk(
; CHECK: musttail call void (ptr, ...) @sink(ptr {{.*}}, ...)
; CHECK-NEXT: ret void
define void @thunk(ptr %this, ...) {
  musttail call void (ptr, ...) @sink(ptr %this, ...)
  ret void
}
