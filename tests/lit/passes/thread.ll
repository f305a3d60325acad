; RUN: %weir --passes=thread %s | FileCheck %s
; RUN: %weir --passes=single-exit,thread %s | FileCheck %s --check-prefix=FLAG
; RUN: %weir --passes=none --stats-json=%t.before %s -o /dev/null
; RUN: not grep '"exits": 0' %t.before
; RUN: %weir --passes=single-exit --stats-json=%t.after %s -o /dev/null
; RUN: grep '"exits": 0' %t.after

declare i1 @more()
declare void @first()
declare void @second()

; CHECK-LABEL: @flag(
; CHECK-NOT: phi
; CHECK: {{^}}}
; FLAG-LABEL: @flag(
; FLAG-NOT: {{phi|icmp}}
; FLAG: {{^}}}
define void @flag() {
entry:
  br label %head
head:
  %hit = call i1 @more()
  br i1 %hit, label %after, label %latch
latch:
  %go = call i1 @more()
  br i1 %go, label %head, label %after
after:
  %found = phi i32 [ 1, %head ], [ 0, %latch ]
  %is = icmp ne i32 %found, 0
  br i1 %is, label %yes, label %no
yes:
  call void @first()
  ret void
no:
  call void @second()
  ret void
}

; CHECK-LABEL: @machine(
; CHECK-NOT: {{phi|switch}}
; CHECK: {{^}}}
define void @machine() {
entry:
  br label %head
head:
  %state = phi i32 [ 0, %entry ], [ 1, %zero ], [ 0, %one ]
  switch i32 %state, label %zero [ i32 1, label %one ]
zero:
  call void @first()
  br label %head
one:
  call void @second()
  %go = call i1 @more()
  br i1 %go, label %head, label %done
done:
  ret void
}

; LLVM may vectorize this loop as it is.
; CHECK-LABEL: @countable(
; CHECK-COUNT-1: store
; CHECK-NOT: store
define void @countable(ptr %out, i64 %n) {
entry:
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %head ]
  %state = phi i32 [ 0, %entry ], [ 1, %head ]
  %is = icmp eq i32 %state, 0
  %v = select i1 %is, i32 4, i32 9
  %p = getelementptr i32, ptr %out, i64 %i
  store i32 %v, ptr %p
  %next = add i64 %i, 1
  %go = icmp ult i64 %next, %n
  br i1 %go, label %head, label %done
done:
  ret void
}
