; RUN: %weir --passes=none %s -o %t.ll && FileCheck %s < %t.ll && lli %t.ll
; RUN: %weir -O2 %s -o %t.ll && FileCheck %s < %t.ll && lli %t.ll

@buffer = global [64 x i64] zeroinitializer, align 16

declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn

; CHECK-LABEL: @main(
; CHECK: store volatile i32 1
; CHECK: call i32 @_setjmp(ptr {{.*}}@buffer) [[TWICE:#[0-9]+]]
; CHECK: attributes [[TWICE]] = { {{.*}}returns_twice
define i32 @main() {
  %status = alloca i32
  store volatile i32 1, ptr %status
  %round = call i32 @_setjmp(ptr @buffer) returns_twice
  %first = icmp eq i32 %round, 0
  br i1 %first, label %jump, label %done
jump:
  store volatile i32 0, ptr %status
  call void @longjmp(ptr @buffer, i32 1)
  unreachable
done:
  %result = load volatile i32, ptr %status
  ret i32 %result
}
