; Also `arguments` and `results`, which leave it the parameters and results to drop.
; RUN: %weir --passes=arguments,results,simplify,signatures %s | FileCheck %s

declare void @use(i32)
@pointer = global ptr @taken

; CHECK: define internal void @agreed(i32 %{{[^,]*}})
; CHECK-NEXT: call void @use(i32 5)
; CHECK-NEXT: call void @use(i32 0)
define internal i32 @agreed(i32 %same, i32 %a, i32 %b) {
  call void @use(i32 %same)
  %difference = sub i32 %a, %b
  call void @use(i32 %difference)
  call void @use(i32 %a)
  ret i32 9
}

; Its own call passes another value.
; CHECK: define internal void @counts(i32 %n)
; CHECK-NEXT: call void @use(i32 %n)
define internal void @counts(i32 %n) {
  call void @use(i32 %n)
  %next = add i32 %n, 1
  call void @counts(i32 %next)
  ret void
}

; CHECK: define internal i32 @taken(i32 %x, i32 %unused)
; CHECK-NEXT: ret i32 %x
define internal i32 @taken(i32 %x, i32 %unused) {
  ret i32 %x
}

define weak i32 @replaceable() {
  ret i32 1
}

; CHECK-LABEL: @caller(
; CHECK: [[WEAK:%.*]] = call i32 @replaceable()
; CHECK-NEXT: add i32 [[WEAK]], 9
define i32 @caller(i32 %x, i32 %y) {
  %first = call i32 @agreed(i32 5, i32 %x, i32 %x)
  call i32 @agreed(i32 5, i32 %y, i32 %y)
  call void @counts(i32 0)
  call i32 @taken(i32 1, i32 2)
  %weak = call i32 @replaceable()
  %sum = add i32 %first, %weak
  ret i32 %sum
}
