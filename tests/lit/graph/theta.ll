; RUN: %graph %s 2>&1 | FileCheck %s

; The counter is carried and the result leaves by a port. The invariant bound has neither.
; CHECK-LABEL: lambda @count
; CHECK-SAME: ([[N:%[0-9]+]]: i32)
; CHECK-NEXT: theta [[LOOP:\^[0-9]+]]([[I:%[0-9]+]]: i32 = 0)
; CHECK-NEXT: [[NEXT:%[0-9]+]] = add i32 [[I]], 1
; CHECK-NEXT: icmp ult i1 [[NEXT]], [[N]]
; CHECK: repeat [[LOOP]]([[NEXT]])
; CHECK: exit [[OUT:\^[0-9]+]]([[NEXT]])
; CHECK: } join [[OUT]]([[R:%[0-9]+]]: i32)
; CHECK-NEXT: return [[R]]
define i32 @count(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}

declare i1 @test(i32)

; A loop with two entries is one theta, whose first port selects the entry.
; CHECK-LABEL: lambda @irreducible
; CHECK: theta ^{{[0-9]+}}([[ENTRY:%[0-9]+]]: i32 =
; CHECK-NEXT: gamma switch [[ENTRY]]
; CHECK-NOT: theta
define void @irreducible(i1 %c) {
  br i1 %c, label %a, label %b
a:
  call i1 @test(i32 1)
  br label %b
b:
  %more = call i1 @test(i32 2)
  br i1 %more, label %a, label %done
done:
  ret void
}
