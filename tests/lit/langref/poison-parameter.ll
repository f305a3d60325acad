; RUN: %weir --passes=arguments %s | FileCheck %s
; Outside its range the first parameter is poison, where the second is not.

; CHECK-LABEL: define internal i32 @second(
; CHECK-SAME: , i32 [[PLAIN:%[a-z0-9]+]])
; CHECK: ret i32 [[PLAIN]]
define internal i32 @second(i32 range(i32 0, 10) %small, i32 %plain) {
  ret i32 %plain
}

define i32 @caller(i32 %x) {
  %result = call i32 @second(i32 %x, i32 %x)
  ret i32 %result
}
