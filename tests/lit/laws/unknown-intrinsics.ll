; RUN: %weir -Oz %s | FileCheck %s
; What the table of permissions does not know is neither merged nor moved to another function.

declare i32 @llvm.of.a.later.version(i32) nounwind willreturn memory(none)
declare i32 @llvm.ctpop.i32(i32)

; CHECK-LABEL: @twice(
; CHECK-COUNT-2: call i32 @llvm.of.a.later.version
; CHECK-NEXT: call i32 @llvm.ctpop
; CHECK-NOT: call
; CHECK: ret
define i32 @twice(i32 %x) {
  %a = call i32 @llvm.of.a.later.version(i32 %x)
  %b = call i32 @llvm.of.a.later.version(i32 %x)
  %c = call i32 @llvm.ctpop.i32(i32 %x)
  %d = call i32 @llvm.ctpop.i32(i32 %x)
  %e = mul i32 %a, %b
  %f = mul i32 %c, %d
  %g = add i32 %e, %f
  ret i32 %g
}
