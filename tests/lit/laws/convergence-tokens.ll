; RUN: %weir -O2 --stats-json=%t.json %s | FileCheck %s
; RUN: grep '"value that no phi may carry": 2' %t.json
; No function may mix calls that have a convergence token with calls that have none.

; CHECK-LABEL: define void @h(
; CHECK-NEXT: call void @g(i32 4)

declare void @x(i32) #0

define internal void @g(i32 %v) #0 {
  %t = call token @llvm.experimental.convergence.entry()
  call void @x(i32 %v) [ "convergencectrl"(token %t) ]
  ret void
}

define void @f(i1 %c) #0 {
e:
  br i1 %c, label %a, label %b

a:
  %t = call token @llvm.experimental.convergence.anchor()
  call void @g(i32 1) [ "convergencectrl"(token %t) ]
  br label %m

b:
  %u = call token @llvm.experimental.convergence.anchor()
  call void @g(i32 2) [ "convergencectrl"(token %u) ]
  br label %m

m:
  ret void
}

define void @h() #0 {
  call void @g(i32 4)
  call void @x(i32 1)
  ret void
}

declare token @llvm.experimental.convergence.anchor() #1

declare token @llvm.experimental.convergence.entry() #1

attributes #0 = { convergent }
attributes #1 = { convergent nocallback nofree nosync nounwind willreturn memory(none) }
