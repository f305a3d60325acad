; RUN: %weir --passes=none %s | FileCheck %s

; CHECK-LABEL: @f(
; CHECK: [[OUT:%.+]] = callbr i32 asm sideeffect "jmp ${2:l}", "=r,r,!i,!i"(i32 %{{.+}})
; CHECK-NEXT: to label %[[NEXT:.+]] [label %[[TAKEN:.+]], label %[[OTHER:.+]]]
; CHECK-DAG: {{^}}[[NEXT]]:{{.*[[:space:]]+}}ret i32 [[OUT]]
; CHECK-DAG: {{^}}[[TAKEN]]:{{.*[[:space:]]+%.+}} = add i32 [[OUT]], 1
; CHECK-DAG: {{^}}[[OTHER]]:{{.*[[:space:]]+}}ret i32 -1
define i32 @f(i32 %x) {
  %out = callbr i32 asm sideeffect "jmp ${2:l}", "=r,r,!i,!i"(i32 %x) to label %next [label %taken, label %other]
next:
  ret i32 %out
taken:
  %more = add i32 %out, 1
  ret i32 %more
other:
  ret i32 -1
}
