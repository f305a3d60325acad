; RUN: %graph %s 2>&1 | FileCheck %s

; The arms use the parameter directly; only the result has a port.
; CHECK-LABEL: lambda @diamond
; CHECK-SAME: ([[C:%[0-9]+]]: i1, [[X:%[0-9]+]]: i32)
; CHECK-NEXT: gamma if [[C]]
; CHECK-NEXT: arm ^{{[0-9]+}}:
; CHECK-NEXT: [[A:%[0-9]+]] = add nsw i32 [[X]], 1
; CHECK-NEXT: exit [[JOIN:\^[0-9]+]]([[A]])
; CHECK-NEXT: arm ^{{[0-9]+}}:
; CHECK-NEXT: exit [[JOIN]]([[X]])
; CHECK-NEXT: } join [[JOIN]]([[R:%[0-9]+]]: i32)
; CHECK-NEXT: return [[R]]
define i32 @diamond(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %done
then:
  %a = add nsw i32 %x, 1
  br label %done
done:
  %r = phi i32 [ %a, %then ], [ %x, %entry ]
  ret i32 %r
}

; CHECK-LABEL: lambda @cases
; CHECK-NEXT: gamma switch %{{[0-9]+}}, 4 -> arm 1, 8 -> arm 2
; CHECK-COUNT-3: arm ^
define i32 @cases(i32 %x) {
entry:
  switch i32 %x, label %done [ i32 4, label %four
                               i32 8, label %eight ]
four:
  br label %done
eight:
  br label %done
done:
  %r = phi i32 [ 0, %entry ], [ 1, %four ], [ 2, %eight ]
  ret i32 %r
}

declare i32 @may_throw()
declare i32 @personality(...)

; CHECK-LABEL: lambda @unwinding
; CHECK-NEXT: gamma invoke {{.*}}@may_throw()
; CHECK-NEXT: arm ^{{[0-9]+}}(%{{[0-9]+}}: i32 outcome):
; CHECK: arm ^{{[0-9]+}}(%{{[0-9]+}}: { ptr, i32 } landingpad null):
define i32 @unwinding() personality ptr @personality {
  %r = invoke i32 @may_throw() to label %done unwind label %pad
done:
  ret i32 %r
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 -1
}
