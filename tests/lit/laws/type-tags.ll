; RUN: %weir --passes=carry %s | FileCheck %s
; A store of another type may be to the same place, and the last of the two must win.

; CHECK-LABEL: @other_type_last(
; CHECK: store i32
; CHECK-NEXT: store float
define void @other_type_last(ptr %count, ptr %out, i64 %n) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr float, ptr %out, i64 %i
  %old = load i32, ptr %count, !tbaa !2
  %new = add i32 %old, 1
  store i32 %new, ptr %count, !tbaa !2
  store float 1.0, ptr %place, !tbaa !4
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @other_type_first(
; CHECK: store float
; CHECK: br i1
; CHECK: store i32
define void @other_type_first(ptr %count, ptr %out, i64 %n) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr float, ptr %out, i64 %i
  store float 1.0, ptr %place, !tbaa !4
  %old = load i32, ptr %count, !tbaa !2
  %new = add i32 %old, 1
  store i32 %new, ptr %count, !tbaa !2
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

!0 = !{!"root"}
!1 = !{!"int", !0}
!2 = !{!1, !1, i64 0}
!3 = !{!"float", !0}
!4 = !{!3, !3, i64 0}
