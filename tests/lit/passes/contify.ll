; RUN: %weir --passes=contify %s | FileCheck %s

declare void @keep(ptr)

; CHECK-NOT: define {{.*}} @odd(
; CHECK-LABEL: define i1 @even(
; CHECK-NOT: call
; CHECK: {{^}}}
define internal i1 @odd(i32 %n) {
  %zero = icmp eq i32 %n, 0
  br i1 %zero, label %done, label %more
more:
  %less = sub i32 %n, 1
  %result = call i1 @even(i32 %less)
  ret i1 %result
done:
  ret i1 false
}

define i1 @even(i32 %n) {
  %zero = icmp eq i32 %n, 0
  br i1 %zero, label %done, label %more
more:
  %less = sub i32 %n, 1
  %result = call i1 @odd(i32 %less)
  ret i1 %result
done:
  ret i1 true
}

; Each activation's slot may still be in use.
; CHECK-LABEL: @escaping(
; CHECK: call void @escaping(
define void @escaping() {
  %slot = alloca i32
  call void @keep(ptr %slot)
  call void @escaping()
  ret void
}

; CHECK-LABEL: @other_result(
; CHECK: call i32 @other_result(
define i32 @other_result(i32 %n) {
  call i32 @other_result(i32 0)
  ret i32 %n
}
