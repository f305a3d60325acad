; RUN: %weir --passes=defer %s | FileCheck %s

declare i32 @next()
declare void @use(i32)

; CHECK-LABEL: @unread(
; CHECK-NOT: udiv
; CHECK: br i1
; CHECK: udiv i32 1000,
define i32 @unread(i32 %first) {
entry:
  %share = udiv i32 1000, %first
  br label %head
head:
  %key = phi i32 [ %first, %entry ], [ %new, %body ]
  %kept = phi i32 [ %share, %entry ], [ %new.share, %body ]
  %new = call i32 @next()
  %go = icmp ugt i32 %new, %key
  br i1 %go, label %body, label %done
body:
  %new.share = udiv i32 1000, %new
  br label %head
done:
  %sum = add i32 %kept, %key
  ret i32 %sum
}

; CHECK-LABEL: @read_inside(
; CHECK-NEXT: entry
; CHECK-NEXT: udiv
define i32 @read_inside(i32 %first) {
entry:
  %share = udiv i32 1000, %first
  br label %head
head:
  %key = phi i32 [ %first, %entry ], [ %new, %body ]
  %kept = phi i32 [ %share, %entry ], [ %new.share, %body ]
  call void @use(i32 %kept)
  %new = call i32 @next()
  %go = icmp ugt i32 %new, %key
  br i1 %go, label %body, label %done
body:
  %new.share = udiv i32 1000, %new
  br label %head
done:
  %sum = add i32 %kept, %key
  ret i32 %sum
}
