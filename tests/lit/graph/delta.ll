; Each symbol comes after those that it refers to.
; RUN: %graph %s 2>&1 | FileCheck %s --implicit-check-not=recursion

; CHECK: import @outside
; CHECK: delta @inner = ptr @outside
; CHECK: lambda @get
; CHECK: delta @table = [1 x ptr] [ptr @get]
@table = constant [1 x ptr] [ptr @get]
@inner = global ptr @outside
@outside = external global i32

define ptr @get() {
  ret ptr @inner
}
