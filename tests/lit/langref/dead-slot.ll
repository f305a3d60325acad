; RUN: %weir --passes=seo %s | FileCheck %s --implicit-check-not=store
; A store outside a slot's lifetime is undefined, so promotion must leave none to the slot that was not chosen.

; CHECK: ret i32 1
define i32 @either(i1 %first) {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  %chosen = select i1 %first, ptr %a, ptr %b
  br i1 %first, label %write, label %start
start:
  call void @llvm.lifetime.start.p0(ptr %b)
  br label %write
write:
  store i32 1, ptr %chosen
  %result = load i32, ptr %chosen
  ret i32 %result
}
