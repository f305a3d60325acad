; RUN: %weir --passes=reassociate %s | FileCheck %s

; CHECK-LABEL: @cancels(
; CHECK-NEXT: [[SUM:%.*]] = add i32 %b, %c
; CHECK-NEXT: ret i32 [[SUM]]
define i32 @cancels(i32 %a, i32 %b, i32 %c) {
  %1 = add i32 %a, %b
  %2 = add i32 %1, %c
  %3 = sub i32 %2, %a
  ret i32 %3
}

; The quotient arrives last.
; CHECK-LABEL: @latest_last(
; CHECK: [[LATE:%.*]] = udiv
; CHECK: [[SUM:%.*]] = add i32 [[LATE]], %
; CHECK-NEXT: ret i32 [[SUM]]
define i32 @latest_last(i32 %a, i32 %b, i32 %c, i32 %d) {
  %late = udiv i32 %a, %b
  %1 = add i32 %late, %b
  %2 = add i32 %1, %c
  %3 = add i32 %2, %d
  ret i32 %3
}

; CHECK-LABEL: @gains_nothing(
; CHECK-COUNT-2: add nsw
define i32 @gains_nothing(i32 %a, i32 %b, i32 %c) {
  %1 = add nsw i32 %c, %b
  %2 = add nsw i32 %1, %a
  ret i32 %2
}

; CHECK-LABEL: @strict(
; CHECK-COUNT-2: fmul
define float @strict(float %a, float %b, float %k) {
  %1 = fmul float %a, %k
  %2 = fmul float %b, %k
  %3 = fadd float %1, %2
  ret float %3
}

; CHECK-LABEL: @fast(
; CHECK-NEXT: fadd fast float %a, %b
; CHECK-NEXT: fmul fast
; CHECK-NEXT: ret
define float @fast(float %a, float %b, float %k) {
  %1 = fmul fast float %a, %k
  %2 = fmul fast float %b, %k
  %3 = fadd fast float %1, %2
  ret float %3
}
