; RUN: %weir --passes=simplify %s | FileCheck %s

declare void @use(i32, i32)
declare i32 @opaque()

; The merged node keeps only the flags that both had.
; CHECK-LABEL: @commuted(
; CHECK-NEXT: [[A:%.+]] = add nsw i32
; CHECK-NEXT: call void @use(i32 [[A]], i32 [[A]])
define void @commuted(i32 %x, i32 %y) {
  %a = add nuw nsw i32 %x, %y
  %b = add nsw i32 %y, %x
  call void @use(i32 %a, i32 %b)
  ret void
}

; A guard is no part of a value's number.
; CHECK-LABEL: @outer_region(
; CHECK-NEXT: [[A:%.+]] = udiv
; CHECK-NOT: udiv
; CHECK: call void @use(i32 [[A]], i32 1)
define void @outer_region(i1 %c, i32 %x, i32 %y) {
  %a = udiv i32 %x, %y
  call void @use(i32 %a, i32 0)
  br i1 %c, label %then, label %done
then:
  %b = udiv i32 %x, %y
  call void @use(i32 %b, i32 1)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @not_commutative(
; CHECK-COUNT-2: = sub i32
define void @not_commutative(i32 %x, i32 %y) {
  %a = sub i32 %x, %y
  %b = sub i32 %y, %x
  call void @use(i32 %a, i32 %b)
  ret void
}

; CHECK-LABEL: @distinct_through_state(
; CHECK-COUNT-2: call i32 @opaque()
define void @distinct_through_state() {
  %a = call i32 @opaque()
  %b = call i32 @opaque()
  call void @use(i32 %a, i32 %b)
  ret void
}
