; RUN: %weir --passes=simplify %s | FileCheck %s

declare void @act()

; A value passes the branches that do not need it, and stops before the first that does.
; CHECK-LABEL: @passes(
; CHECK-NOT: mul
; CHECK: call void @act
; CHECK: mul i32
; CHECK-NEXT: br i1 %d
define i32 @passes(i1 %c, i1 %d, i32 %a, ptr %p) {
  %square = mul i32 %a, %a
  br i1 %c, label %first, label %middle
first:
  call void @act()
  br label %middle
middle:
  br i1 %d, label %second, label %end
second:
  store i32 %square, ptr %p
  br label %end
end:
  ret i32 %square
}
