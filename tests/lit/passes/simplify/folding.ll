; RUN: %weir --passes=simplify %s | FileCheck %s

@table = constant [3 x i16] [i16 10, i16 20, i16 30]

; CHECK-LABEL: @constants(
; CHECK-NEXT: ret i32 42
define i32 @constants() {
  %at = getelementptr [3 x i16], ptr @table, i64 0, i64 1
  %entry = load i16, ptr %at
  %wide = zext i16 %entry to i32
  %sum = add i32 %wide, 1
  %product = mul i32 %sum, 2
  ret i32 %product
}

; CHECK-LABEL: @identities(
; CHECK-SAME: i32 [[X:%[^,]+]],
; CHECK-NEXT: ret i32 [[X]]
define i32 @identities(i32 %x, i32 %y) {
  %zero = xor i32 %y, %y
  %a = add i32 %zero, %x
  %b = mul i32 %a, 1
  %c = and i32 %b, -1
  %wide = zext i32 %c to i64
  %d = trunc i64 %wide to i32
  ret i32 %d
}

; CHECK-LABEL: @chain(
; CHECK-NEXT: [[R:%.+]] = add i32 %{{.+}}, 7
; CHECK-NEXT: ret i32 [[R]]
define i32 @chain(i32 %x) {
  %a = add i32 %x, 3
  %b = add i32 %a, 4
  ret i32 %b
}

; CHECK-LABEL: @aggregate(
; CHECK-NEXT: ret i8 5
define i8 @aggregate({ i32, i8 } %pair, i32 %x) {
  %a = insertvalue { i32, i8 } %pair, i8 5, 1
  %b = insertvalue { i32, i8 } %a, i32 %x, 0
  %c = extractvalue { i32, i8 } %b, 1
  ret i8 %c
}

; -0.0 + 0.0 is 0.0, and a NaN differs from itself.
; CHECK-LABEL: @floats_are_not_integers(
; CHECK-NEXT: fadd float
; CHECK-NEXT: fcmp
define i1 @floats_are_not_integers(float %x, ptr %out) {
  %a = fadd float %x, 0.0
  %same = fcmp oeq float %x, %x
  store float %a, ptr %out
  ret i1 %same
}

; CHECK-LABEL: @may_wrap(
; CHECK: icmp
define i1 @may_wrap(i32 %x) {
  %next = add i32 %x, 1
  %grows = icmp sgt i32 %next, %x
  ret i1 %grows
}
