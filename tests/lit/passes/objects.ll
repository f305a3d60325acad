; The calls take the effects of an allocation when `simplify` copies them.
; RUN: %weir --passes=library,simplify,objects %s | FileCheck %s

target triple = "x86_64-pc-linux-gnu"

declare ptr @malloc(i64)
declare void @free(ptr)
declare void @use(ptr)

; CHECK-LABEL: @unread(
; CHECK-NOT: {{@malloc|@free}}
; CHECK: ret void
define void @unread(i64 %n) {
  %p = call ptr @malloc(i64 %n)
  store i8 1, ptr %p
  call void @free(ptr %p)
  ret void
}

; CHECK-LABEL: @private(
; CHECK-NOT: {{@malloc|@free}}
; CHECK: ret i8
define i8 @private(i64 %i) {
  %p = call ptr @malloc(i64 8)
  store i64 72623859790382856, ptr %p
  %at = getelementptr i8, ptr %p, i64 %i
  %r = load i8, ptr %at
  call void @free(ptr %p)
  ret i8 %r
}

; CHECK-LABEL: @passed_on(
; CHECK: @malloc(
define void @passed_on() {
  %p = call ptr @malloc(i64 8)
  call void @use(ptr %p)
  ret void
}

; CHECK-LABEL: @too_large_for_the_stack(
; CHECK: @malloc(
define i8 @too_large_for_the_stack(i64 %i, i64 %j) {
  %p = call ptr @malloc(i64 100000000)
  %to = getelementptr i8, ptr %p, i64 %i
  store i8 1, ptr %to
  %from = getelementptr i8, ptr %p, i64 %j
  %r = load i8, ptr %from
  call void @free(ptr %p)
  ret i8 %r
}
