; RUN: %weir --passes=none %s | FileCheck %s

@int = external constant ptr
declare i32 @may_throw(i32)
declare void @clean(i32)
declare i32 @personality(...)

; In the graph each invoke has a pad of its own. Lowering merges them again.
; CHECK-LABEL: @shared_pad(
; CHECK: [[A:%.+]] = invoke i32 @may_throw(i32 1)
; CHECK-NEXT: to label %{{.+}} unwind label %[[PAD:.+]]
; CHECK: invoke i32 @may_throw(i32 [[A]])
; CHECK-NEXT: to label %{{.+}} unwind label %[[PAD]]{{$}}
; CHECK: {{^}}[[PAD]]:
; CHECK-NEXT: [[STAGE:%.+]] = phi i32
; CHECK-NEXT: [[E:%.+]] = landingpad { ptr, i32 }
; CHECK-NEXT: cleanup
; CHECK-NEXT: call void @clean(i32 [[STAGE]])
; CHECK-NEXT: resume { ptr, i32 } [[E]]
; CHECK-NOT: landingpad
define i32 @shared_pad() personality ptr @personality {
entry:
  %a = invoke i32 @may_throw(i32 1) to label %next unwind label %pad
next:
  %b = invoke i32 @may_throw(i32 %a) to label %done unwind label %pad
done:
  ret i32 %b
pad:
  %stage = phi i32 [ 0, %entry ], [ %a, %next ]
  %e = landingpad { ptr, i32 } cleanup
  call void @clean(i32 %stage)
  resume { ptr, i32 } %e
}

; CHECK-LABEL: @clauses(
; CHECK: landingpad { ptr, i32 }
; CHECK-NEXT: catch ptr @int
; CHECK-NEXT: filter [1 x ptr] [ptr @int]
; CHECK-NEXT: catch ptr null
define i32 @clauses() personality ptr @personality {
entry:
  %a = invoke i32 @may_throw(i32 1) to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr @int filter [1 x ptr] [ptr @int] catch ptr null
  br label %done
done:
  %result = phi i32 [ %a, %entry ], [ -1, %pad ]
  ret i32 %result
}

; Pads that lead to the same block stay apart if their clauses differ.
; CHECK-LABEL: @different_pads(
; CHECK-DAG: catch ptr @int
; CHECK-DAG: cleanup
define void @different_pads() personality ptr @personality {
entry:
  invoke i32 @may_throw(i32 1) to label %next unwind label %catching
next:
  invoke i32 @may_throw(i32 2) to label %done unwind label %cleaning
catching:
  %e = landingpad { ptr, i32 } catch ptr @int
  br label %done
cleaning:
  %f = landingpad { ptr, i32 } cleanup
  br label %done
done:
  ret void
}
