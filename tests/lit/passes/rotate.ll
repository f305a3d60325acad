; RUN: %weir --passes=rotate %s | FileCheck %s

declare void @act(i32)
declare i1 @unique_test() noduplicate

; CHECK-LABEL: @while(
; CHECK: icmp
; CHECK-NEXT: br i1
; CHECK: {{^}}[[BODY:[0-9]+]]:{{.*[[:space:]].*}} = phi i32
; CHECK-NEXT: call void @act(
; CHECK-NEXT: add
; CHECK-NEXT: icmp
; CHECK-NEXT: br i1 {{.*}}label %[[BODY]]
define void @while(i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  call void @act(i32 %i)
  %next = add i32 %i, 1
  br label %test
done:
  ret void
}

; CHECK-LABEL: @tested_at_end(
; CHECK: call void @act(
; CHECK-NOT: call void @act(
define void @tested_at_end(i32 %n) {
entry:
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  call void @act(i32 %i)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %body, label %done
done:
  ret void
}

; CHECK-LABEL: @not_copyable(
; CHECK: call i1 @unique_test()
; CHECK-NOT: call i1 @unique_test()
define void @not_copyable() {
  br label %test
test:
  %more = call i1 @unique_test()
  br i1 %more, label %body, label %done
body:
  call void @act(i32 0)
  br label %test
done:
  ret void
}

; CHECK-LABEL: @smallest(
; CHECK: load volatile
; CHECK-NOT: load volatile
define void @smallest(ptr %p) minsize {
  br label %test
test:
  %more = load volatile i1, ptr %p
  br i1 %more, label %body, label %done
body:
  call void @act(i32 0)
  br label %test
done:
  ret void
}

; What comes before the test but only the body needs is not copied.
; CHECK-LABEL: @postponed(
; CHECK: mul i32
; CHECK-NOT: mul i32
; CHECK: {{^}}}
define void @postponed(ptr %p, i32 %n, i32 %factor) {
entry:
  br label %head
head:
  %i = phi i32 [ %factor, %entry ], [ %next, %body ]
  %product = mul i32 %i, %factor
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %end
body:
  store volatile i32 %product, ptr %p
  %next = add nsw i32 %i, 1
  br label %head
end:
  ret void
}
