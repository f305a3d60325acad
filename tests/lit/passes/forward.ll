; RUN: %weir --passes=forward %s | FileCheck %s

declare void @opaque()

; CHECK-LABEL: @over_gamma(
; CHECK-NOT: load
; CHECK: ret i32
define i32 @over_gamma(i1 %c, ptr %p) {
  br i1 %c, label %then, label %else
then:
  call void @opaque()
  store i32 1, ptr %p
  br label %done
else:
  store i32 2, ptr %p
  br label %done
done:
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @around_loop(
; CHECK-NOT: load
; CHECK: ret void
define void @around_loop(ptr %p, i32 %n) {
  store i32 0, ptr %p
  br label %loop
loop:
  %old = load i32, ptr %p
  %new = add i32 %old, 1
  store i32 %new, ptr %p
  %more = icmp ult i32 %new, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @clobbered_in_one_arm(
; CHECK: call void @opaque()
; CHECK: load i32
define i32 @clobbered_in_one_arm(i1 %c, ptr %p) {
  store i32 1, ptr %p
  br i1 %c, label %then, label %done
then:
  call void @opaque()
  br label %done
done:
  %r = load i32, ptr %p
  ret i32 %r
}
