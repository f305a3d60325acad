; RUN: %weir -O2 %s | FileCheck %s --implicit-check-not="phi ptr [ %1"
; No phi may carry a swifterror slot, so the arms do not merge.

; CHECK-LABEL: define ptr @f(
; CHECK-COUNT-2: call swiftcc void @g(ptr swifterror

declare swiftcc void @x(ptr swifterror)

define internal swiftcc void @g(ptr swifterror %e, i32 %u) {
  store ptr null, ptr %e, align 8
  call swiftcc void @x(ptr swifterror %e)
  ret void
}

define ptr @f(i1 %c) {
e:
  %a = alloca swifterror ptr, align 8
  %b = alloca swifterror ptr, align 8
  br i1 %c, label %p, label %q

p:
  store ptr null, ptr %a, align 8
  call swiftcc void @g(ptr swifterror %a, i32 1)
  %v = load ptr, ptr %a, align 8
  br label %m

q:
  store ptr null, ptr %b, align 8
  call swiftcc void @g(ptr swifterror %b, i32 1)
  %w = load ptr, ptr %b, align 8
  br label %m

m:
  %r = phi ptr [ %v, %p ], [ %w, %q ]
  ret ptr %r
}
