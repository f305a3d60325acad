; The third store writes the bits that are there, but gives them the type that the load reads.
; RUN: %weir --passes=simplify %s | FileCheck %s
; CHECK-COUNT-3: store
; CHECK-NEXT: load
define i64 @retyped(ptr %p, ptr %q) {
  store i64 100, ptr %p, !tbaa !3
  store i64 200, ptr %q, !tbaa !4
  store i64 200, ptr %q, !tbaa !3
  %v = load i64, ptr %p, !tbaa !3
  ret i64 %v
}
!0 = !{!"root"}
!1 = !{!"long", !0, i64 0}
!2 = !{!"long long", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
