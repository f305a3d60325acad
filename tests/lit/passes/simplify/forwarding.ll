; RUN: %weir --passes=simplify %s | FileCheck %s

declare void @opaque()

; CHECK-LABEL: @past_another_field(
; CHECK-NOT: load
; CHECK: ret i32 1
define i32 @past_another_field(ptr %p) {
  store i32 1, ptr %p
  %next = getelementptr i32, ptr %p, i64 1
  store i32 2, ptr %next
  %a = load i32, ptr %p
  ret i32 %a
}

; CHECK-LABEL: @reload(
; CHECK: ret i32 0
define i32 @reload(ptr %p) {
  %a = load i32, ptr %p
  %b = load i32, ptr %p
  %difference = sub i32 %a, %b
  ret i32 %difference
}

; CHECK-LABEL: @may_alias(
; CHECK: [[A:%.+]] = load i32
; CHECK: ret i32 [[A]]
define i32 @may_alias(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %a = load i32, ptr %p
  ret i32 %a
}

; CHECK-LABEL: @overlapped(
; CHECK-NOT: ret i32 1{{$}}
define i32 @overlapped(ptr %p) {
  store i32 1, ptr %p
  %byte = getelementptr i8, ptr %p, i64 3
  store i8 2, ptr %byte
  %a = load i32, ptr %p
  ret i32 %a
}

; CHECK-LABEL: @past_call(
; CHECK: call void @opaque()
; CHECK-NEXT: load i32
define i32 @past_call(ptr %p) {
  store i32 1, ptr %p
  call void @opaque()
  %a = load i32, ptr %p
  ret i32 %a
}

; CHECK-LABEL: @volatile(
; CHECK: [[A:%.+]] = load volatile i32
; CHECK: ret i32 [[A]]
define i32 @volatile(ptr %p) {
  store i32 1, ptr %p
  %a = load volatile i32, ptr %p
  ret i32 %a
}
