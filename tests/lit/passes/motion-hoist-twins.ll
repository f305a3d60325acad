; RUN: %weir --passes=motion %s | FileCheck %s

declare void @left(i32)
declare void @right(i32)

; CHECK-LABEL: @in_every_arm(
; CHECK-NEXT: load i32
; CHECK-NEXT: udiv
; CHECK-NOT: {{load|udiv}}
define void @in_every_arm(i1 %c, ptr %p, i32 %x) {
  br i1 %c, label %then, label %else
then:
  %a = load i32, ptr %p
  %a.share = udiv i32 %a, %x
  call void @left(i32 %a.share)
  ret void
else:
  %b = load i32, ptr %p
  %b.share = udiv i32 %b, %x
  call void @right(i32 %b.share)
  ret void
}

; CHECK-LABEL: @in_one_arm(
; CHECK-NEXT: br i1
define void @in_one_arm(i1 %c, i32 %x) {
  br i1 %c, label %then, label %else
then:
  %a = udiv i32 7, %x
  call void @left(i32 %a)
  ret void
else:
  call void @right(i32 0)
  ret void
}

; CHECK-LABEL: @after_possible_exit(
; CHECK-NEXT: br i1
define i32 @after_possible_exit(i1 %c, i32 %x) {
  br i1 %c, label %then, label %else
then:
  call void @left(i32 0)
  %a = udiv i32 7, %x
  ret i32 %a
else:
  %b = udiv i32 7, %x
  ret i32 %b
}
