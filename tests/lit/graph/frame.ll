; RUN: %graph %s 2>&1 | FileCheck %s

declare void @use(ptr, ptr)

; One split yields all slots, wherever their allocas stood, and the frame is joined before the return.
; CHECK-LABEL: lambda @slots
; CHECK-NEXT: [[SPLIT:%[0-9]+]] = frame.split [frame ^0]
; CHECK-NEXT: [[A:%[0-9]+]] = slot<i32>
; CHECK-NEXT: [[B:%[0-9]+]] = slot<[4 x i8]>
; CHECK-NEXT: call @use([[A]], null)
; CHECK-NEXT: [[LAST:%[0-9]+]] = call @use([[A]], [[B]])
; CHECK-NEXT: [[JOIN:%[0-9]+]] = frame.join {{.*}}memory [[LAST]], frame [[SPLIT]]]
; CHECK-NEXT: return {{.*}}memory [[JOIN]]
define void @slots() {
  %a = alloca i32
  call void @use(ptr %a, ptr null)
  %b = alloca [4 x i8]
  call void @use(ptr %a, ptr %b)
  ret void
}

; CHECK-LABEL: lambda @none
; CHECK-NEXT: return
define void @none() {
  ret void
}
