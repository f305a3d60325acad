; RUN: %weir --passes=none %s | FileCheck %s
; The outer loop may be endless, so it must not repeat by the branch that says `mustprogress`.

; CHECK: br i1 %again, label %[[INNER:[0-9]+]], label %[[LATCH:[0-9]+]], !llvm.loop
; CHECK: {{^}}[[LATCH]]:
; CHECK-NEXT: br label %{{[0-9]+$}}
define void @nested(i1 %again) {
entry:
  br label %outer
outer:
  call void @step()
  br label %inner
inner:
  call void @step()
  br i1 %again, label %inner, label %latch, !llvm.loop !0
latch:
  br label %outer
}

declare void @step()

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
