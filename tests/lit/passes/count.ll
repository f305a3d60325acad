; RUN: %weir --passes=count,simplify %s | FileCheck %s

; CHECK-LABEL: @up(
; CHECK-NEXT: entry
; CHECK-NEXT: ret i32 31
define i32 @up() {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %head ]
  %sum = phi i32 [ 1, %entry ], [ %more, %head ]
  %more = add i32 %sum, 3
  %next = add i32 %i, 1
  %go = icmp slt i32 %next, 10
  br i1 %go, label %head, label %done
done:
  ret i32 %more
}

; The first test already fails.
; CHECK-LABEL: @never_repeats(
; CHECK-NEXT: entry
; CHECK-NEXT: ret i32 3
define i32 @never_repeats() {
entry:
  br label %head
head:
  %i = phi i32 [ 3, %entry ], [ %next, %body ]
  %go = icmp ugt i32 %i, 5
  br i1 %go, label %body, label %done
body:
  %next = add i32 %i, -1
  br label %head
done:
  ret i32 %i
}

; CHECK-LABEL: @stores(
; CHECK: phi
define i32 @stores(ptr %p) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %head ]
  store i32 %i, ptr %p
  %next = add i32 %i, 1
  %go = icmp slt i32 %next, 10
  br i1 %go, label %head, label %done
done:
  ret i32 %next
}
