; RUN: %weir --passes=simplify %s | FileCheck %s
; The first store lets a reader of %slot only compare the pointer. The second is no repetition of that.

; CHECK: store ptr {{.*}} !captures
; CHECK-NEXT: store ptr
define void @hands_over(ptr %pointer, ptr %slot) {
  store ptr %pointer, ptr %slot, !captures !0
  store ptr %pointer, ptr %slot
  ret void
}

!0 = !{!"address"}
