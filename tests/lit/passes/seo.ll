; RUN: %weir --passes=seo %s | FileCheck %s
; RUN: %weir -O3 --passes=seo %s | FileCheck %s --check-prefixes=CHECK,THOROUGH

declare i1 @more()
declare noundef i32 @next()
declare void @never()
declare void @use(i32)

; Click's example. x is 1 only if the arm is dead, that only if y and z are congruent, and they only if x is 1.
; CHECK-LABEL: @click(
; CHECK-NOT: @never
; CHECK: ret i32 1
define i32 @click(i32 %start) {
entry:
  br label %head
head:
  %x = phi i32 [ 1, %entry ], [ %x.next, %latch ]
  %y = phi i32 [ %start, %entry ], [ %y.next, %latch ]
  %z = phi i32 [ %start, %entry ], [ %z.next, %latch ]
  %go = call i1 @more()
  br i1 %go, label %body, label %done
body:
  %differ = icmp ne i32 %y, %z
  br i1 %differ, label %dead, label %latch
dead:
  call void @never()
  br label %latch
latch:
  %x.merged = phi i32 [ 2, %dead ], [ %x, %body ]
  %x.next = sub i32 2, %x.merged
  %y.next = add i32 %y, %x.next
  %z.next = add i32 %z, 1
  call void @use(i32 %z)
  br label %head
done:
  ret i32 %x
}

; The port is 0 for one iteration only.
; CHECK-LABEL: @withdrawn(
; CHECK: phi i32 [ 0, %{{.*}} ], [ 1, %{{.*}} ]
; CHECK: @never
define void @withdrawn() {
entry:
  br label %head
head:
  %seen = phi i32 [ 0, %entry ], [ 1, %latch ]
  %again = icmp ne i32 %seen, 0
  br i1 %again, label %second, label %latch
second:
  call void @never()
  br label %latch
latch:
  %go = call i1 @more()
  br i1 %go, label %head, label %done
done:
  ret void
}

; CHECK-LABEL: @non_negative_counter(
; CHECK: lshr
define void @non_negative_counter() {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %head ]
  %half = sdiv i32 %i, 2
  call void @use(i32 %half)
  %next = add nsw i32 %i, 1
  %go = call i1 @more()
  br i1 %go, label %head, label %done
done:
  ret void
}

; CHECK-LABEL: @wrapping_counter(
; CHECK: sdiv
define void @wrapping_counter() {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %head ]
  %half = sdiv i32 %i, 2
  call void @use(i32 %half)
  %next = add i32 %i, 1
  %go = call i1 @more()
  br i1 %go, label %head, label %done
done:
  ret void
}

; kept <= i < n
; CHECK-LABEL: @related(
; THOROUGH-NOT: @never
; CHECK: ret void
define void @related(i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %kept = phi i32 [ 0, %entry ], [ %kept.next, %latch ]
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %done
body:
  %out = icmp uge i32 %kept, %n
  br i1 %out, label %fail, label %latch
fail:
  call void @never()
  unreachable
latch:
  %keeps = call i1 @more()
  %more = add i32 %kept, 1
  %kept.next = select i1 %keeps, i32 %more, i32 %kept
  %i.next = add i32 %i, 1
  br label %head
done:
  ret void
}

; Only the arm that set the flag can have led to its test.
; CHECK-LABEL: @correlated(
; CHECK-NOT: @never
; CHECK: ret void
define void @correlated(i1 %c) {
entry:
  br i1 %c, label %set, label %merge
set:
  %v = call i32 @next()
  %odd = or i32 %v, 1
  br label %merge
merge:
  %token = phi i32 [ %odd, %set ], [ 0, %entry ]
  call void @use(i32 %token)
  call void @use(i32 %token)
  br i1 %c, label %test, label %done
test:
  %zero = icmp eq i32 %token, 0
  br i1 %zero, label %fail, label %done
fail:
  call void @never()
  br label %done
done:
  ret void
}
