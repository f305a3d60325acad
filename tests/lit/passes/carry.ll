; RUN: %weir --passes=carry %s | FileCheck %s

@total = global i32 0
declare void @opaque()

; CHECK-LABEL: @accumulator(
; CHECK: load i32, ptr @total
; CHECK: phi
; CHECK-NOT: @total
; CHECK: br i1
; CHECK: store i32 %{{.+}}, ptr @total
define void @accumulator(i32 %n) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = load i32, ptr @total
  %new = add i32 %old, %i
  store i32 %new, ptr @total
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @observed(
; CHECK: phi
; CHECK: store i32 %{{.+}}, ptr @total
; CHECK: call void @opaque()
define void @observed(i32 %n) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = load i32, ptr @total
  %new = add i32 %old, %i
  store i32 %new, ptr @total
  call void @opaque()
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
