; A clean-up ladder: each rung is a handler that is reached by its tag and exits to a later one.
; RUN: %graph %s 2>&1 | FileCheck %s

declare i1 @acquire(i32)
declare void @release(i32)

; CHECK: @acquire(1)
; CHECK: exit [[LAST:\^[0-9]+]] [
; CHECK: @acquire(2)
; CHECK: exit [[RUNG:\^[0-9]+]] [
; CHECK: @acquire(3)
; CHECK: exit [[RUNG]] [
; CHECK: {{handler|join}} [[RUNG]]
; CHECK-NEXT: @release(1)
; CHECK-NEXT: exit [[LAST]] [
; CHECK: handler [[LAST]]:
; CHECK-NEXT: @release(0)
; CHECK-NEXT: exit [[DONE:\^[0-9]+]](-1)
; CHECK-NEXT: } join [[DONE]](
define i32 @f() {
  %first.fails = call i1 @acquire(i32 1)
  br i1 %first.fails, label %undo0, label %second
second:
  %second.fails = call i1 @acquire(i32 2)
  br i1 %second.fails, label %undo1, label %third
third:
  %third.fails = call i1 @acquire(i32 3)
  br i1 %third.fails, label %undo1, label %done
undo1:
  call void @release(i32 1)
  br label %undo0
undo0:
  call void @release(i32 0)
  br label %done
done:
  %status = phi i32 [ 0, %third ], [ -1, %undo0 ]
  ret i32 %status
}
