; A label that no jump reaches by its address still has one, at the same place.
; RUN: %weir --passes=none %s | FileCheck %s --implicit-check-not=inttoptr
; RUN: %weir -O2 %s | FileCheck %s --implicit-check-not=inttoptr

declare void @record(ptr)

; CHECK-LABEL: define void @f(
; CHECK: call void @record(ptr blockaddress(@f, %[[HERE:.+]]))
; CHECK: {{^}}[[HERE]]:
; CHECK-NEXT: call void @record(ptr null)
define void @f() {
  call void @record(ptr blockaddress(@f, %here))
  br label %here
here:
  call void @record(ptr null)
  ret void
}
