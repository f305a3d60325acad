; RUN: %weir --passes=peel,seo %s | FileCheck %s

declare void @use(i32)

; CHECK-LABEL: @first(
; CHECK: call void @use(i32 7)
; CHECK: phi
; CHECK-NOT: select
; CHECK: ret void
define void @first(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %go = icmp slt i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %starts = icmp eq i32 %i, 0
  %value = select i1 %starts, i32 7, i32 %i
  call void @use(i32 %value)
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret void
}

; CHECK-LABEL: @last(
; CHECK: [[I:%.*]] = phi i32 [ 0,
; CHECK: call void @use(i32 [[I]])
define void @last(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %go = icmp slt i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %next = add nsw i32 %i, 1
  %ends = icmp eq i32 %next, %n
  %value = select i1 %ends, i32 7, i32 %i
  call void @use(i32 %value)
  br label %head
done:
  ret void
}
