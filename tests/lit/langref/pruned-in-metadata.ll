; RUN: %weir -O2 %s | FileCheck %s
; The call graph's profile may name only functions, or null.

define internal void @callee() {
  ret void
}

define void @caller() {
  call void @callee()
  ret void
}

; CHECK: !{ptr @caller, null, i64 7}
!llvm.module.flags = !{!0}
!0 = !{i32 5, !"CG Profile", !1}
!1 = !{!2}
!2 = !{ptr @caller, ptr @callee, i64 7}
