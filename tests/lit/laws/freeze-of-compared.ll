; RUN: %weir -O2 %s | FileCheck %s
; A branch on `x != 0` does not make each bit of x defined.

; CHECK: %[[FROZEN:.*]] = freeze i8
; CHECK-NEXT: call void @use(i8 noundef %[[FROZEN]], i8 noundef %[[FROZEN]])
declare void @use(i8, i8)
define void @f(i8 %maybe_undef, i8 noundef %mask) {
  %x = or i8 %maybe_undef, %mask
  %nonzero = icmp ne i8 %x, 0
  br i1 %nonzero, label %then, label %done
then:
  %frozen = freeze i8 %x
  call void @use(i8 noundef %frozen, i8 noundef %frozen)
  br label %done
done:
  ret void
}
