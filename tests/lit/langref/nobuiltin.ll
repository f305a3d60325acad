; RUN: %weir -O2 %s | FileCheck %s
target triple = "x86_64-pc-linux-gnu"

@text = constant [3 x i8] c"ab\00"
declare i64 @strlen(ptr) nobuiltin

; CHECK: call i64 @strlen(
define i64 @length() {
  %length = call i64 @strlen(ptr @text)
  ret i64 %length
}
