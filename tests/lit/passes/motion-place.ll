; RUN: %weir --passes=motion %s | FileCheck %s

declare void @use(i32)
declare i1 @more()

; CHECK-LABEL: @one_arm(
; CHECK: br i1
; CHECK: sdiv
define void @one_arm(i1 %c, i32 %a, i32 %b) {
  %q = sdiv i32 %a, %b
  br i1 %c, label %then, label %done
then:
  call void @use(i32 %q)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @after_loop(
; CHECK: br i1
; CHECK: mul
define i32 @after_loop(i32 %k) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %head ]
  %last = mul i32 %i, %k
  %next = add i32 %i, 1
  %go = call i1 @more()
  br i1 %go, label %head, label %done
done:
  ret i32 %last
}

; CHECK-LABEL: @not_into_loop(
; CHECK-NEXT: entry
; CHECK-NEXT: sdiv
define void @not_into_loop(i32 %a, i32 %b) {
entry:
  %q = sdiv i32 %a, %b
  br label %head
head:
  %go = call i1 @more()
  br i1 %go, label %body, label %done
body:
  call void @use(i32 %q)
  br label %head
done:
  ret void
}
