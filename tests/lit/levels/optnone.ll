; RUN: %weir -O2 %s | FileCheck %s
; RUN: %weir --passes=promote,inline,simplify,attributes,shuffle %s | FileCheck %s

define i32 @small(i32 %x) {
  ret i32 %x
}

; CHECK: Function Attrs: noinline optnone{{$}}
; CHECK-NEXT: @kept(
; CHECK-NEXT: alloca i32
; CHECK-NEXT: mul i32 6, 7
; CHECK-NEXT: store i32 1
; CHECK-NEXT: load i32
; CHECK-NEXT: call i32 @small(
define i32 @kept() noinline optnone {
  %slot = alloca i32
  %dead = mul i32 6, 7
  store i32 1, ptr %slot
  %a = load i32, ptr %slot
  %b = call i32 @small(i32 %a)
  ret i32 %b
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call i32 @kept()
define i32 @caller() {
  %r = call i32 @kept()
  ret i32 %r
}
