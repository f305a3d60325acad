; RUN: %weir -O2 %s | FileCheck %s
; A function that reads denormal inputs as zero must not have them folded as they are.

; CHECK-LABEL: @flushes(
; CHECK: fmul float
define float @flushes() "denormal-fp-math"="preserve-sign,preserve-sign" {
  %scaled = fmul float 0x36A0000000000000, 0x4630000000000000
  ret float %scaled
}

; CHECK-LABEL: @flushes_lanes(
; CHECK: fmul <2 x float>
define <2 x float> @flushes_lanes() "denormal-fp-math"="dynamic,dynamic" {
  %scaled = fmul <2 x float> <float 0x36A0000000000000, float 1.0>, splat (float 0x4630000000000000)
  ret <2 x float> %scaled
}

; CHECK-LABEL: @normal(
; CHECK: ret float 3.0
define float @normal() "denormal-fp-math"="preserve-sign,preserve-sign" {
  %sum = fadd float 1.0, 2.0
  ret float %sum
}

; CHECK-LABEL: @ieee(
; CHECK: ret float 0x3CE0000000000000
define float @ieee() {
  %scaled = fmul float 0x36A0000000000000, 0x4630000000000000
  ret float %scaled
}
