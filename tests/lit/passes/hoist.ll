; Each loop starts with its counter's phi: what comes before it has left the loop.
; RUN: %weir --passes=hoist %s | FileCheck %s

@global = global i32 0
@other = global i32 0
declare void @may_exit() memory(none)

; CHECK-LABEL: @invariant(
; CHECK-DAG: load i32
; CHECK-DAG: udiv
; CHECK-DAG: mul
; CHECK: phi
define i32 @invariant(ptr %p, i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = load i32, ptr %p
  %b = udiv i32 %a, %x
  %c = mul i32 %b, %x
  %next = add i32 %i, %c
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}

; A global can be read anywhere, but the claim held only behind the test. The rest may trap.
; CHECK-LABEL: @conditional(
; CHECK: load i32, ptr @global, align 4{{$}}
; CHECK: phi
; CHECK: load i32, ptr %
; CHECK: udiv
define void @conditional(ptr noalias %p, i32 %x, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %rare = icmp eq i32 %i, %n
  br i1 %rare, label %then, label %latch
then:
  %a = load i32, ptr @global, !noundef !{}
  %b = load i32, ptr %p
  %c = udiv i32 7, %x
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  store i32 %abc, ptr @other
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @may_be_written(
; CHECK: phi
; CHECK: load i32
define void @may_be_written(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = load i32, ptr %p
  store i32 %i, ptr %q
  %next = add i32 %i, %a
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @after_possible_exit(
; CHECK: call void @may_exit()
; CHECK: udiv
define void @after_possible_exit(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @may_exit()
  %step = udiv i32 7, %x
  %next = add i32 %i, %step
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}
