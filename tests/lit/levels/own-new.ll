; A program that defines an operator new or delete sees every call of them, through the library's forms too.
; RUN: %weir -O2 %s | FileCheck %s
; RUN: sed 's/@_ZdlPv(/@other(/' %s | %weir -O2 - | FileCheck %s --check-prefix=LIBRARY

target triple = "x86_64-pc-linux-gnu"

@deleted = global i1 false

declare noalias ptr @_Znwm(i64) nobuiltin
declare void @_ZdlPvm(ptr, i64) nobuiltin nounwind

define void @_ZdlPv(ptr %p) nobuiltin {
  store i1 true, ptr @deleted
  ret void
}

; CHECK-LABEL: @unread(
; CHECK: call {{.*}}@_Znwm(
; CHECK: call {{.*}}@_ZdlPvm(
; CHECK-NOT: { builtin
; LIBRARY-LABEL: @unread(
; LIBRARY-NEXT: ret void
define void @unread() {
  %p = call ptr @_Znwm(i64 4) builtin
  call void @_ZdlPvm(ptr %p, i64 4) builtin
  ret void
}
