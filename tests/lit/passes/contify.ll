; RUN: %weir --passes=contify %s | FileCheck %s

declare void @keep(ptr)

; CHECK-NOT: define {{.*}} @odd(
; CHECK-LABEL: define i1 @even(
; CHECK-NOT: call
; CHECK: {{^}}}
define internal i1 @odd(i32 %n) {
  %zero = icmp eq i32 %n, 0
  br i1 %zero, label %done, label %more
more:
  %less = sub i32 %n, 1
  %result = call i1 @even(i32 %less)
  ret i1 %result
done:
  ret i1 false
}

define i1 @even(i32 %n) {
  %zero = icmp eq i32 %n, 0
  br i1 %zero, label %done, label %more
more:
  %less = sub i32 %n, 1
  %result = call i1 @odd(i32 %less)
  ret i1 %result
done:
  ret i1 true
}

; Each activation's slot may still be in use.
; CHECK-LABEL: @escaping(
; CHECK: call void @escaping(
define void @escaping() {
  %slot = alloca i32
  call void @keep(ptr %slot)
  call void @escaping()
  ret void
}

; The first activation's result is the one that counts.
; CHECK-LABEL: @other_result(
; CHECK-NOT: call
; CHECK: select i1
; CHECK: {{^}}}
define i32 @other_result(i32 %n) {
  %zero = icmp eq i32 %n, 0
  br i1 %zero, label %done, label %more
more:
  %less = sub i32 %n, 1
  call i32 @other_result(i32 %less)
  br label %done
done:
  ret i32 %n
}

; The sums are made in another order, so they may wrap.
; CHECK-LABEL: @sum(
; CHECK-NOT: {{call|nsw}}
; CHECK: {{^}}}
define i32 @sum(i32 %n) {
  %zero = icmp eq i32 %n, 0
  br i1 %zero, label %done, label %more
more:
  %less = sub i32 %n, 1
  %rest = call i32 @sum(i32 %less)
  %total = add nsw i32 %rest, %n
  ret i32 %total
done:
  ret i32 7
}

; CHECK-LABEL: @not_associative(
; CHECK: call i32 @not_associative(
define i32 @not_associative(i32 %n) {
  %zero = icmp eq i32 %n, 0
  br i1 %zero, label %done, label %more
more:
  %less = sub i32 %n, 1
  %rest = call i32 @not_associative(i32 %less)
  %difference = sub i32 %n, %rest
  ret i32 %difference
done:
  ret i32 7
}

; CHECK-LABEL: @exact_floats(
; CHECK: call float @exact_floats(
define float @exact_floats(i32 %n, float %x) {
  %zero = icmp eq i32 %n, 0
  br i1 %zero, label %done, label %more
more:
  %less = sub i32 %n, 1
  %rest = call float @exact_floats(i32 %less, float %x)
  %total = fadd float %rest, %x
  ret float %total
done:
  ret float 1.0
}

; CHECK-LABEL: @load_after_writes(
; CHECK: call i32 @load_after_writes(
define i32 @load_after_writes(i32 %n, ptr %p) {
  %zero = icmp eq i32 %n, 0
  store i32 %n, ptr %p
  br i1 %zero, label %done, label %more
more:
  %less = sub i32 %n, 1
  %rest = call i32 @load_after_writes(i32 %less, ptr %p)
  %last = load i32, ptr %p
  %total = add i32 %rest, %last
  ret i32 %total
done:
  ret i32 0
}

; CHECK-LABEL: @pair(
; CHECK-NOT: call
; CHECK-LABEL: @swapped_pair(
; CHECK: call { i32, i32 } @swapped_pair(
define { i32, i32 } @pair(i32 %n) {
  %zero = icmp eq i32 %n, 0
  br i1 %zero, label %done, label %more
more:
  %less = sub i32 %n, 1
  %inner = call { i32, i32 } @pair(i32 %less)
  %a = extractvalue { i32, i32 } %inner, 0
  %b = extractvalue { i32, i32 } %inner, 1
  br label %done
done:
  %first = phi i32 [ 1, %0 ], [ %a, %more ]
  %second = phi i32 [ 2, %0 ], [ %b, %more ]
  %half = insertvalue { i32, i32 } poison, i32 %first, 0
  %whole = insertvalue { i32, i32 } %half, i32 %second, 1
  ret { i32, i32 } %whole
}

define { i32, i32 } @swapped_pair(i32 %n) {
  %zero = icmp eq i32 %n, 0
  br i1 %zero, label %done, label %more
more:
  %less = sub i32 %n, 1
  %inner = call { i32, i32 } @swapped_pair(i32 %less)
  %a = extractvalue { i32, i32 } %inner, 1
  %b = extractvalue { i32, i32 } %inner, 0
  br label %done
done:
  %first = phi i32 [ 1, %0 ], [ %a, %more ]
  %second = phi i32 [ 2, %0 ], [ %b, %more ]
  %half = insertvalue { i32, i32 } poison, i32 %first, 0
  %whole = insertvalue { i32, i32 } %half, i32 %second, 1
  ret { i32, i32 } %whole
}
