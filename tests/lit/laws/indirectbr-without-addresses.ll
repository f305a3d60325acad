; RUN: %weir -O2 %s | FileCheck %s
; RUN: %weir -Oz %s | FileCheck %s
; The destinations of a computed goto need not have their addresses taken.

; CHECK: indirectbr ptr %{{.*}}, [label %{{.*}}, label %{{.*}}]
; CHECK: shl i32
define i32 @pick(ptr %target, i32 %x) {
  indirectbr ptr %target, [label %double, label %keep]
double:
  %twice = shl i32 %x, 1
  ret i32 %twice
keep:
  ret i32 %x
}
