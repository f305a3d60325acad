; RUN: %weir --passes=chains %s | FileCheck %s

declare void @use(i32)

; The repeated constant ends the chain.
; CHECK-LABEL: @cases(
; CHECK: switch i32 %x
; CHECK-NEXT: i32 1,
; CHECK-NEXT: i32 50,
; CHECK-NEXT: i32 7,
; CHECK-NEXT: ]
define void @cases(i32 %x) {
entry:
  %is1 = icmp eq i32 %x, 1
  br i1 %is1, label %hit, label %second
second:
  %not50 = icmp ne i32 %x, 50
  br i1 %not50, label %third, label %other
third:
  %is7 = icmp eq i32 %x, 7
  br i1 %is7, label %hit, label %fourth
fourth:
  %again = icmp eq i32 %x, 1
  br i1 %again, label %other, label %done
hit:
  call void @use(i32 0)
  br label %done
other:
  call void @use(i32 1)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @masks(
; CHECK: and i32 {{%.*}}, 49
; CHECK: br i1
; CHECK-NOT: br i1
define void @masks(i32 %x) {
entry:
  %low = and i32 %x, 1
  %isClear = icmp eq i32 %low, 0
  br i1 %isClear, label %second, label %done
second:
  %shifted = lshr i32 %x, 4
  %field = and i32 %shifted, 3
  %isZero = icmp eq i32 %field, 0
  br i1 %isZero, label %hit, label %done
hit:
  call void @use(i32 0)
  br label %done
done:
  ret void
}
