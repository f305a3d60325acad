; Exits from several levels are plain branches again: no predicate or dispatch is added.
; RUN: %weir --passes=none %s | FileCheck %s --implicit-check-not=phi --implicit-check-not=switch --implicit-check-not='br i1'

declare i1 @test(i32)

; CHECK-LABEL: @nest(
; CHECK: [[A:%.+]] = call i1 @test(i32 1)
; CHECK-NEXT: br i1 [[A]]
; CHECK: [[B:%.+]] = call i1 @test(i32 2)
; CHECK-NEXT: br i1 [[B]]
; CHECK: [[C:%.+]] = call i1 @test(i32 3)
; CHECK-NEXT: br i1 [[C]]
define void @nest() {
entry:
  br label %outer
outer:
  %a = call i1 @test(i32 1)
  br i1 %a, label %done, label %inner
inner:
  %b = call i1 @test(i32 2)
  br i1 %b, label %done, label %latch
latch:
  %c = call i1 @test(i32 3)
  br i1 %c, label %inner, label %outer
done:
  ret void
}

; CHECK-LABEL: @endless(
; CHECK: {{^}}[[LOOP:[0-9]+]]:
; CHECK-NEXT: br label %[[LOOP]]
define void @endless() {
entry:
  br label %loop
loop:
  br label %loop
}
