; RUN: %weir -O2 %s | FileCheck %s
; All landing pads of a function have one type, so a callee with another stays a call.

; CHECK-LABEL: define i32 @f(
; CHECK: invoke void @g()

declare i32 @p(...)

declare i32 @x()

define internal void @g() personality ptr @p {
e:
  %0 = invoke i32 @x()
          to label %r unwind label %l

l:
  %v = landingpad i64
          filter [0 x ptr] zeroinitializer
  resume i64 %v

r:
  ret void
}

define i32 @f() personality ptr @p {
e:
  invoke void @g()
          to label %a unwind label %l

a:
  invoke void @llvm.donothing()
          to label %b unwind label %l

b:
  invoke void asm sideeffect unwind "", ""()
          to label %c unwind label %l

c:
  ret i32 0

l:
  %v = landingpad { ptr, i32 }
          catch ptr null
  %s = extractvalue { ptr, i32 } %v, 1
  %w = invoke i32 @x()
          to label %d unwind label %l

d:
  ret i32 %s
}

declare void @llvm.donothing() #0

attributes #0 = { nocallback nofree nosync nounwind willreturn memory(none) }
