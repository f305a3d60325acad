; RUN: %weir --passes=order-stores %s | FileCheck %s

; CHECK-LABEL: @retypes(
; CHECK: store double 0.000000e+00, ptr %p, align 8, !tbaa
; CHECK-NEXT: store i64 1, ptr %q, align 8{{$}}
define void @retypes(ptr %p, ptr %q, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store double 0.0, ptr %p, !tbaa !0
  store i64 1, ptr %q, align 8, !tbaa !1
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @counts(
; CHECK: store i64 {{.*}}, !tbaa
define void @counts(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  store double 0.0, ptr %p, !tbaa !0
  %count = load i64, ptr %q, !tbaa !1
  %next = add i64 %count, 1
  store i64 %next, ptr %q, !tbaa !1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

!0 = !{!2, !2, i64 0}
!1 = !{!3, !3, i64 0}
!2 = !{!"double", !4, i64 0}
!3 = !{!"long", !4, i64 0}
!4 = !{!"types"}
