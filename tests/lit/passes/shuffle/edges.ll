; Whatever the seed, the order respects states and guards.
; RUN: %weir --passes=shuffle --seed=1 %s | FileCheck %s
; RUN: %weir --passes=shuffle --seed=2 %s | FileCheck %s
; RUN: %weir --passes=shuffle --seed=3 %s | FileCheck %s
; RUN: %weir --passes=shuffle --seed=4 %s | FileCheck %s
; RUN: %weir --passes=shuffle --seed=5 %s | FileCheck %s
; RUN: %weir --passes=shuffle --seed=18446744073709551615 %s | FileCheck %s

declare void @may_exit() memory(none)
declare void @use(...)

; CHECK-LABEL: @readers_before_successor(
; CHECK: load i8
; CHECK: store i16
; CHECK: load i32
; CHECK: store i64
define void @readers_before_successor(ptr %p, ptr %q) {
  %a = load i8, ptr %p
  store i16 0, ptr %q
  %b = load i32, ptr %p
  store i64 0, ptr %q
  call void (...) @use(i8 %a, i32 %b)
  ret void
}

; CHECK-LABEL: @behind_guard(
; CHECK: call void @may_exit()
; CHECK: udiv
define i32 @behind_guard(i32 %x, i32 %y) {
  call void @may_exit()
  %r = udiv i32 %x, %y
  ret i32 %r
}

; CHECK-LABEL: @gamma_reads_what_it_captures(
; CHECK: load i32
; CHECK: store i32
define i32 @gamma_reads_what_it_captures(i1 %c, ptr %p) {
entry:
  br i1 %c, label %then, label %done
then:
  %a = load i32, ptr %p
  br label %done
done:
  %r = phi i32 [ %a, %then ], [ 0, %entry ]
  store i32 0, ptr %p
  ret i32 %r
}
