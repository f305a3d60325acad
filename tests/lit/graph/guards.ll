; RUN: %graph %s 2>&1 | FileCheck %s

@global = global i32 0
declare void @may_exit()

; CHECK-LABEL: lambda @kinds
; CHECK-NEXT: load {{.*}}guard ^0 readable 8 align 4]
; CHECK-NEXT: store {{.*}}guard ^0 writable 2 align 2]
; CHECK-NEXT: udiv {{.*}} [guard ^0 divisible]
define void @kinds(ptr %p, i32 %x, i32 %y) {
  %a = load i64, ptr %p, align 4
  store i16 0, ptr %p, align 2
  %b = udiv i32 %x, %y
  ret void
}

; A guard is the region's entry, or the last node before it that may not return.
; CHECK-LABEL: lambda @tokens
; CHECK: arm [[ARM:\^[0-9]+]]:
; CHECK-NEXT: sdiv {{.*}} [guard [[ARM]] divisible]
; CHECK-NEXT: [[CALL:%[0-9]+]] = call @may_exit()
; CHECK-NEXT: srem {{.*}} [guard [[CALL]] divisible]
define void @tokens(i1 %c, i32 %x, i32 %y) {
  br i1 %c, label %then, label %done
then:
  %a = sdiv i32 %x, %y
  call void @may_exit()
  %b = srem i32 %x, %y
  br label %done
done:
  ret void
}

; Only a fact that holds everywhere removes a guard. Dividing by -1 can overflow.
; CHECK-LABEL: lambda @safe
; CHECK-NEXT: load i32 @global [memory ^0]
; CHECK-NEXT: udiv i32 %{{[0-9]+}}, 3{{$}}
; CHECK-NEXT: sdiv i32 %{{[0-9]+}}, -1 [guard ^0 divisible]
define void @safe() {
  %a = load i32, ptr @global
  %b = udiv i32 %a, 3
  %c = sdiv i32 %a, -1
  ret void
}
