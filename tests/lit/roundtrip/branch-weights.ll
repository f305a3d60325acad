; RUN: %weir --passes=none %s | FileCheck %s

; CHECK-LABEL: @branch(
; CHECK: br i1 %{{.+}}, label %[[HOT:.+]], label %{{.+}}, !prof [[BRANCH:![0-9]+]]
; CHECK: {{^}}[[HOT]]:
; CHECK-NEXT: ret i32 1
define i32 @branch(i1 %c) {
  br i1 %c, label %hot, label %cold, !prof !0
cold:
  ret i32 0
hot:
  ret i32 1
}

; CHECK-LABEL: @cases(
; CHECK: i32 1, label
; CHECK-NEXT: i32 2, label
; CHECK-NEXT: ], !prof [[CASES:![0-9]+]]
define i32 @cases(i32 %x) {
  switch i32 %x, label %other [ i32 1, label %small
                                i32 2, label %small ], !prof !1
small:
  ret i32 1
other:
  ret i32 0
}

; CHECK-DAG: [[BRANCH]] = !{!"branch_weights", !"expected", i32 2000, i32 1}
; CHECK-DAG: [[CASES]] = !{!"branch_weights", i32 5, i32 60, i32 700}
!0 = !{!"branch_weights", !"expected", i32 2000, i32 1}
!1 = !{!"branch_weights", i32 5, i32 60, i32 700}
