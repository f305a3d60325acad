; RUN: %weir --passes=inline %s | FileCheck %s

declare void @use(ptr)
declare void @may_throw()
declare i32 @personality(...)

define i32 @increment(i32 %x) {
  %r = add i32 %x, 1
  ret i32 %r
}

define i32 @add_two(i32 %x) {
  %a = call i32 @increment(i32 %x)
  %b = call i32 @increment(i32 %a)
  ret i32 %b
}

; CHECK-LABEL: define i32 @bottom_up(
; CHECK-NEXT: ret i32 42
define i32 @bottom_up() {
  %r = call i32 @add_two(i32 40)
  ret i32 %r
}

define void @thrower() {
  call void @may_throw()
  ret void
}

; CHECK-LABEL: define i32 @calls_become_invokes(
; CHECK-NEXT: invoke void @may_throw()
; CHECK: catch ptr null
define i32 @calls_become_invokes() personality ptr @personality {
  invoke void @thrower() to label %done unwind label %pad
done:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 1
}

define void @by_value(ptr byval(i64) %copy) {
  call void @use(ptr %copy)
  ret void
}

; CHECK-LABEL: define void @byval_is_copied(
; CHECK: [[COPY:%.+]] = alloca
; CHECK: call void @use(ptr [[COPY]])
define void @byval_is_copied(ptr %p) {
  call void @by_value(ptr byval(i64) %p)
  ret void
}

define i32 @forbidden() noinline {
  ret i32 1
}

define weak i32 @replaceable() {
  ret i32 2
}

define i32 @needs_avx() "target-features"="+avx2" {
  ret i32 3
}

declare i32 @setjmp(ptr) returns_twice

define i32 @jumps(ptr %buffer) {
  %r = call i32 @setjmp(ptr %buffer) returns_twice
  ret i32 %r
}

; CHECK-LABEL: define void @refused(
; CHECK-NEXT: call i32 @forbidden()
; CHECK-NEXT: call i32 @replaceable()
; CHECK-NEXT: call i32 @needs_avx()
; CHECK-NEXT: call i32 @jumps(
; CHECK-NEXT: call i32 @increment(
define void @refused(ptr %buffer) {
  call i32 @forbidden()
  call i32 @replaceable()
  call i32 @needs_avx()
  call i32 @jumps(ptr %buffer)
  call i32 @increment(i32 0) noinline
  ret void
}

; CHECK-LABEL: define void @recursive(
; CHECK: call void @recursive(
define void @recursive(ptr %p) {
  call void @use(ptr %p)
  call void @recursive(ptr %p)
  ret void
}
