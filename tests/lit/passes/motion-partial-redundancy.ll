; RUN: %weir --passes=motion %s | FileCheck %s

declare void @use(i32)

; CHECK-LABEL: @partial(
; CHECK-DAG: mul i32 %a, %b
; CHECK-DAG: mul i32 %a, 7
; CHECK: [[PRODUCT:%.*]] = phi i32
; CHECK-NEXT: ret i32 [[PRODUCT]]
define i32 @partial(i1 %c, i32 %a, i32 %b) {
  br i1 %c, label %then, label %merge
then:
  %x = mul i32 %a, %b
  call void @use(i32 %x)
  br label %merge
merge:
  %factor = phi i32 [ %b, %then ], [ 7, %0 ]
  %y = mul i32 %a, %factor
  ret i32 %y
}

; The call may not return, so the division must not run before it.
; CHECK-LABEL: @guarded(
; CHECK: call void @use(i32 0)
; CHECK-NEXT: udiv
define i32 @guarded(i1 %c, i32 %a, i32 %b) {
  br i1 %c, label %then, label %merge
then:
  %x = udiv i32 %a, %b
  call void @use(i32 %x)
  br label %merge
merge:
  call void @use(i32 0)
  %y = udiv i32 %a, %b
  ret i32 %y
}
