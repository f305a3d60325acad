; RUN: %weir --passes=simplify %s | FileCheck %s

declare void @act(i32)

; CHECK-LABEL: @constant_selector(
; CHECK-NEXT: ret i32 20
define i32 @constant_selector() {
  switch i32 2, label %other [ i32 2, label %two ]
two:
  ret i32 20
other:
  call void @act(i32 0)
  ret i32 0
}

; CHECK-LABEL: @decided_by_outer_test(
; CHECK-NOT: call void @act
; CHECK: {{^}}}
define void @decided_by_outer_test(i32 %x) {
  %small = icmp ult i32 %x, 5
  br i1 %small, label %inner, label %done
inner:
  %large = icmp ugt i32 %x, 10
  br i1 %large, label %never, label %done
never:
  call void @act(i32 0)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @threaded(
; CHECK: br i1
; CHECK-NOT: br i1
; CHECK: call void @act(i32 1)
; CHECK-NOT: br i1
; CHECK: {{^}}}
define void @threaded(i1 %c) {
entry:
  br i1 %c, label %set, label %test
set:
  call void @act(i32 1)
  br label %test
test:
  %flag = phi i1 [ true, %set ], [ false, %entry ]
  br i1 %flag, label %again, label %done
again:
  call void @act(i32 2)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @dead_nodes(
; CHECK-NEXT: ret void
define void @dead_nodes(ptr %p, i32 %x) {
  %slot = alloca i32
  %a = load i32, ptr %p
  %b = udiv i32 %a, %x
  ret void
}

; CHECK-LABEL: @division_stays_behind_its_test(
; CHECK: br i1
; CHECK: udiv
define i32 @division_stays_behind_its_test(i32 %x, i32 %y) {
entry:
  %zero = icmp eq i32 %y, 0
  br i1 %zero, label %done, label %divide
divide:
  %quotient = udiv i32 %x, %y
  br label %done
done:
  %r = phi i32 [ 0, %entry ], [ %quotient, %divide ]
  ret i32 %r
}

; Without mustprogress, never ending is an effect.
; CHECK-LABEL: @may_not_end(
; CHECK: br i1
define void @may_not_end(i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}
