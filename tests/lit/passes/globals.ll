; RUN: %weir --passes=globals,simplify %s | FileCheck %s

; CHECK: @unwritten = internal constant
; CHECK: @escaped = internal global
; CHECK: @external = global
@unwritten = internal global i32 7
@escaped = internal global i32 7
@external = global i32 7
@unread = internal global i32 0
@rows = internal global [4 x { i32, i32 }] [{ i32, i32 } { i32 1, i32 0 }, { i32, i32 } { i32 2, i32 0 }, { i32, i32 } { i32 3, i32 0 }, { i32, i32 } { i32 4, i32 0 }]
declare void @keep(ptr)

; CHECK-LABEL: @reads(
; CHECK-NOT: @unwritten
; CHECK: load i32, ptr @escaped
; CHECK: load i32, ptr @external
; CHECK-NOT: store
; CHECK: ret
define i32 @reads() {
  call void @keep(ptr @escaped)
  %a = load i32, ptr @unwritten
  %b = load i32, ptr @escaped
  %c = load i32, ptr @external
  store i32 %b, ptr @unread
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  ret i32 %abc
}

; CHECK-LABEL: @columns(
; CHECK: [[HITS:%.*]] = load i32
; CHECK-NEXT: add i32 [[HITS]], 3
define i32 @columns(i64 %i) {
  %hits = getelementptr inbounds [4 x { i32, i32 }], ptr @rows, i64 0, i64 %i, i32 1
  store i32 1, ptr %hits
  %quota = load i32, ptr getelementptr (i8, ptr @rows, i64 16)
  %other = load i32, ptr getelementptr (i8, ptr @rows, i64 20)
  %sum = add i32 %quota, %other
  ret i32 %sum
}
