; Threading peels an invoke off a loop. The copy and the original then share a landing pad outside the loop,
; and no block may come between either of them and it.
; RUN: %weir --passes=inline,promote,rotate,thread %s | FileCheck %s

; CHECK: invoke void @second()
; CHECK-NEXT: unwind label %[[PAD:[0-9]+]]
; CHECK: invoke void @second()
; CHECK-NEXT: unwind label %[[PAD]]
; CHECK: {{^}}[[PAD]]:
; CHECK-NEXT: landingpad
declare void @first()
declare void @second()
declare i32 @personality(...)

define { ptr, i32 } @f(i1 %go, ptr %out) personality ptr @personality {
entry:
  %count = alloca i32
  %flag = alloca i8
  store i32 0, ptr %count
  br label %loop
loop:
  br i1 %go, label %choose, label %done
choose:
  %byte = load i8, ptr %flag
  %isSet = trunc i8 %byte to i1
  br i1 %isSet, label %later, label %once
once:
  invoke void @first() to label %set unwind label %caught
caught:
  landingpad { ptr, i32 } catch ptr null
  %seen = load i32, ptr %count
  %any = icmp ne i32 %seen, 0
  br i1 %any, label %note, label %set
note:
  store i32 0, ptr %out
  br label %set
set:
  store i8 1, ptr %flag
  br label %loop
later:
  invoke void @second() to label %again unwind label %pad
again:
  store i32 1, ptr %count
  br label %loop
pad:
  %thrown = landingpad { ptr, i32 } cleanup catch ptr null
  ret { ptr, i32 } %thrown
done:
  ret { ptr, i32 } zeroinitializer
}
