; RUN: opt -load-pass-plugin=%plugin -disable-output -debug-pass-manager %s \
; RUN:   -passes='default<O2>,no-op-module,function(vector-combine,instcombine,loop(loop-deletion)),cgscc(argpromotion)' 2>&1 \
; RUN:   | FileCheck %s
; The passes that follow a default pipeline are the user's own.

; CHECK: Running pass: NoOpModulePass
; CHECK-NOT: Skipping
; CHECK: Running pass: InstCombinePass
; CHECK-NOT: Skipping
; CHECK: Running pass: LoopDeletionPass
; CHECK-NOT: Skipping
; CHECK: Running pass: ArgumentPromotionPass
declare i1 @more()

define void @f() {
entry:
  br label %loop
loop:
  %again = call i1 @more()
  br i1 %again, label %loop, label %done
done:
  ret void
}
