; RUN: %weir --passes=merge %s | FileCheck %s
; RUN: %weir --passes=merge %s | FileCheck %s --check-prefix=OTHER

declare void @may_throw()
declare void @release(ptr) nounwind
declare i32 @personality(...)

; CHECK-LABEL: @loops(
; CHECK-COUNT-1: mul
; CHECK-NOT: mul
; CHECK: ret
define i32 @loops(i32 %x) {
entry:
  br label %first
first:
  %a = phi i32 [ %x, %entry ], [ %a.next, %first ]
  %a.next = mul i32 %a, 3
  %a.go = icmp ult i32 %a.next, 1000
  br i1 %a.go, label %first, label %second
second:
  %b = phi i32 [ %x, %first ], [ %b.next, %second ]
  %b.next = mul i32 %b, 3
  %b.go = icmp ult i32 %b.next, 1000
  br i1 %b.go, label %second, label %done
done:
  %sum = add i32 %a.next, %b.next
  ret i32 %sum
}

; CHECK-LABEL: @clean_ups(
; CHECK-COUNT-1: call void @release(ptr %p)
; CHECK-NOT: call void @release(ptr %p)
; OTHER: call void @release(ptr %q)
define void @clean_ups(ptr %p, ptr %q) personality ptr @personality {
  invoke void @may_throw() to label %second unwind label %pad1
second:
  invoke void @may_throw() to label %third unwind label %pad2
third:
  invoke void @may_throw() to label %done unwind label %pad3
done:
  ret void
pad1:
  %e1 = landingpad { ptr, i32 } cleanup
  call void @release(ptr %p)
  resume { ptr, i32 } %e1
pad2:
  %e2 = landingpad { ptr, i32 } cleanup
  call void @release(ptr %p)
  resume { ptr, i32 } %e2
pad3:
  %e3 = landingpad { ptr, i32 } cleanup
  call void @release(ptr %q)
  resume { ptr, i32 } %e3
}
