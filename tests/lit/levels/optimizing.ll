; Every level above -O0 inlines, promotes, folds and prunes. -O2 is the default.
; RUN: %weir %s | FileCheck %s --implicit-check-not=@set
; RUN: %weir -O1 %s | FileCheck %s --implicit-check-not=@set
; RUN: %weir -O2 %s | FileCheck %s --implicit-check-not=@set
; RUN: %weir -O3 %s | FileCheck %s --implicit-check-not=@set
; RUN: %weir -Os %s | FileCheck %s --implicit-check-not=@set
; RUN: %weir -Oz %s | FileCheck %s --implicit-check-not=@set

define internal void @set(ptr %p) {
  store i32 21, ptr %p
  ret void
}

; CHECK-LABEL: @f(
; CHECK-NEXT: ret i32 42
define i32 @f() {
  %slot = alloca i32
  call void @set(ptr %slot)
  %a = load i32, ptr %slot
  %b = mul i32 %a, 2
  ret i32 %b
}
