; RUN: %weir --passes=widen %s | FileCheck %s
target datalayout = "e-n8:16:32:64"

; CHECK-LABEL: @signed(
; CHECK: [[I:%.*]] = phi i64
; CHECK-NEXT: getelementptr i8, ptr %p, i64 [[I]]
; CHECK: add nsw i64 [[I]], 1
define void @signed(ptr %p, i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %head ]
  %index = sext i32 %i to i64
  %at = getelementptr i8, ptr %p, i64 %index
  store i8 0, ptr %at
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %n
  br i1 %go, label %head, label %done
done:
  ret void
}

; CHECK-LABEL: @wraps(
; CHECK: phi i32
; CHECK-NEXT: sext
define void @wraps(ptr %p, i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %head ]
  %index = sext i32 %i to i64
  %at = getelementptr i8, ptr %p, i64 %index
  store i8 0, ptr %at
  %next = add i32 %i, 1
  %go = icmp ne i32 %next, %n
  br i1 %go, label %head, label %done
done:
  ret void
}
