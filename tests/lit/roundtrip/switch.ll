; RUN: %weir --passes=none %s | FileCheck %s

declare void @act(i32)

; CHECK-LABEL: @shared_and_falling_through(
; CHECK: switch i32 %{{.+}}, label %[[DONE:.+]] [
; CHECK-NEXT: i32 1, label %[[FIRST:.+]]
; CHECK-NEXT: i32 -7, label %[[FIRST]]
; CHECK-NEXT: i32 9, label %[[SECOND:.+]]
; CHECK-NEXT: ]
; CHECK: {{^}}[[FIRST]]:
; CHECK-NEXT: call void @act(i32 1)
; CHECK-NEXT: br label %[[SECOND]]
; CHECK: {{^}}[[SECOND]]:
; CHECK-NEXT: call void @act(i32 2)
; CHECK-NEXT: br label %[[DONE]]
define void @shared_and_falling_through(i32 %x) {
  switch i32 %x, label %done [ i32 1, label %first
                               i32 -7, label %first
                               i32 9, label %second ]
first:
  call void @act(i32 1)
  br label %second
second:
  call void @act(i32 2)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @wide(
; CHECK: switch i128
; CHECK-NEXT: i128 18446744073709551616, label
; CHECK: unreachable
define i32 @wide(i128 %x) {
entry:
  switch i128 %x, label %never [ i128 18446744073709551616, label %done
                                 i128 0, label %done ]
never:
  unreachable
done:
  %result = phi i32 [ 5, %entry ], [ 5, %entry ]
  ret i32 %result
}
