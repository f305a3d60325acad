; RUN: %weir --passes=motion %s | FileCheck %s

declare void @first(i32)
declare void @second(i32)
declare i32 @llvm.ctlz.i32(i32, i1 immarg)

; One arm is commuted, and has a flag that the other lacks.
; CHECK-LABEL: @chain(
; CHECK: [[INPUT:%.*]] = phi i32
; CHECK-NEXT: [[PRODUCT:%.*]] = mul i32 [[INPUT]], %k
; CHECK-NEXT: xor i32 [[PRODUCT]], 1
define i32 @chain(i1 %c, i32 %k, i32 %b, i32 %d) {
  br i1 %c, label %then, label %else
then:
  call void @first(i32 0)
  %x = mul nsw i32 %b, %k
  %x1 = xor i32 %x, 1
  br label %merge
else:
  %y = mul i32 %k, %d
  %y1 = xor i32 %y, 1
  br label %merge
merge:
  %r = phi i32 [ %x1, %then ], [ %y1, %else ]
  ret i32 %r
}

; CHECK-LABEL: @subset(
; CHECK-COUNT-1: call void @first
; CHECK-NOT: call void @first
; CHECK: {{^}}}
define void @subset(i32 %k) {
  switch i32 %k, label %merge [ i32 1, label %one
                                i32 2, label %two ]
one:
  call void @second(i32 1)
  call void @first(i32 7)
  br label %merge
two:
  call void @first(i32 7)
  br label %merge
merge:
  call void @second(i32 %k)
  ret void
}

; CHECK-LABEL: @callees(
; CHECK-DAG: call void @first
; CHECK-DAG: call void @second
define void @callees(i1 %c) {
  br i1 %c, label %then, label %else
then:
  call void @first(i32 0)
  br label %merge
else:
  call void @second(i32 0)
  br label %merge
merge:
  ret void
}

; CHECK-LABEL: @constants(
; CHECK-COUNT-2: udiv
define i32 @constants(i1 %c, i32 %x) {
  br i1 %c, label %then, label %else
then:
  %a = udiv i32 %x, 7
  br label %merge
else:
  %b = udiv i32 %x, 9
  br label %merge
merge:
  %r = phi i32 [ %a, %then ], [ %b, %else ]
  ret i32 %r
}

; Three of four arms end alike, after different calls.
; CHECK-LABEL: @most_arms(
; CHECK: sdiv
; CHECK-NOT: sdiv
; CHECK: ret
declare void @first_call()
declare void @second_call()
define i32 @most_arms(i32 %mode, i32 %a, i32 %b, i32 %c) {
entry:
  switch i32 %mode, label %end [ i32 0, label %zero
                                 i32 1, label %one
                                 i32 2, label %two ]
zero:
  call void @first_call()
  %x = sdiv i32 %a, %b
  %x1 = add i32 %x, 1
  br label %end
one:
  call void @second_call()
  %y = sdiv i32 %b, %c
  %y1 = add i32 %y, 1
  br label %end
two:
  %z = sdiv i32 %c, %a
  %z1 = add i32 %z, 1
  br label %end
end:
  %result = phi i32 [ 0, %entry ], [ %x1, %zero ], [ %y1, %one ], [ %z1, %two ]
  ret i32 %result
}
