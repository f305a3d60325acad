; A recursion group holds lambdas and deltas alike, and nothing that only uses them.
; RUN: %graph %s 2>&1 | FileCheck %s

; CHECK: {{^}}recursion {
; CHECK-DAG: delta @hook = ptr @even
; CHECK-DAG: lambda @even
; CHECK-DAG: lambda @odd
; CHECK: {{^}}}{{[[:space:]]}}}
; CHECK-NEXT: lambda @user
@hook = global ptr @even

define void @user() {
  call void @even()
  ret void
}

define void @even() {
  call void @odd()
  ret void
}

define void @odd() {
  %next = load ptr, ptr @hook
  call void %next()
  ret void
}
