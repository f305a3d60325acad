; The numbers that tell a loop's exits apart do not depend on debug records.
; RUN: %weir --passes=single-exit < %s | opt -S -passes=strip | sed -n '/^define/,/^}/p' > %t.plain
; RUN: opt -passes=debugify < %s | %weir --passes=single-exit | opt -S -passes=strip \
; RUN:   | sed -n '/^define/,/^}/p' > %t.debug
; RUN: diff %t.plain %t.debug
; RUN: FileCheck %s < %t.plain

; CHECK: phi i32 {{.*}}[ 0, {{.*}}[ 1,
declare i1 @test(i32)

define i32 @f() {
entry:
  br label %loop
loop:
  %first = call i1 @test(i32 1)
  br i1 %first, label %one, label %rest
rest:
  %second = call i1 @test(i32 2)
  br i1 %second, label %two, label %loop
one:
  call i1 @test(i32 3)
  ret i32 7
two:
  call i1 @test(i32 4)
  ret i32 8
}
