; RUN: %weir --passes=results,simplify,sibling-calls %s | FileCheck %s

declare void @keep(ptr)
declare i32 @next(i32)
declare { i32, i32 } @next_pair()

; CHECK-LABEL: @after_lifetime(
; CHECK: tail call i32 @next(
define i32 @after_lifetime(i32 %n) {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @keep(ptr %slot)
  call void @llvm.lifetime.end.p0(ptr %slot)
  %result = call i32 @next(i32 %n)
  ret i32 %result
}

; CHECK-LABEL: @within_lifetime(
; CHECK: = call i32 @next(
define i32 @within_lifetime(i32 %n) {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @keep(ptr %slot)
  %result = call i32 @next(i32 %n)
  call void @llvm.lifetime.end.p0(ptr %slot)
  ret i32 %result
}

; CHECK-LABEL: @pair(
; CHECK: %[[PAIR:.*]] = tail call { i32, i32 } @next_pair()
; CHECK-NEXT: ret { i32, i32 } %[[PAIR]]
define { i32, i32 } @pair(i1 %ends) {
entry:
  br i1 %ends, label %done, label %more
more:
  %inner = call { i32, i32 } @next_pair()
  %a = extractvalue { i32, i32 } %inner, 0
  %b = extractvalue { i32, i32 } %inner, 1
  br label %done
done:
  %first = phi i32 [ 1, %entry ], [ %a, %more ]
  %second = phi i32 [ 2, %entry ], [ %b, %more ]
  %half = insertvalue { i32, i32 } poison, i32 %first, 0
  %whole = insertvalue { i32, i32 } %half, i32 %second, 1
  ret { i32, i32 } %whole
}

define i32 @always_one(i32 %n) {
  call i32 @next(i32 %n)
  ret i32 1
}

; CHECK-LABEL: @known_result(
; CHECK: %[[ONE:.*]] = tail call i32 @always_one(
; CHECK-NEXT: ret i32 %[[ONE]]
define i32 @known_result(i32 %n) {
  %result = call i32 @always_one(i32 %n)
  ret i32 %result
}
