; The theta's entry selector leaves no trace: no switch, and no more phis or tests than before.
; RUN: %weir --passes=none %s -o %t.ll && lli %t.ll
; RUN: FileCheck %s --implicit-check-not=switch --implicit-check-not=phi --implicit-check-not='br i1' < %t.ll

; CHECK-LABEL: @f(
; CHECK: br i1
; CHECK: phi i32
; CHECK: br i1
; CHECK: phi i32
; CHECK: br i1
; CHECK: phi i32
define i32 @f(i1 %c) {
entry:
  br i1 %c, label %add, label %double
add:
  %a = phi i32 [ 1, %entry ], [ %doubled, %double ]
  %added = add i32 %a, 3
  %a.more = icmp ult i32 %added, 50
  br i1 %a.more, label %double, label %done
double:
  %d = phi i32 [ 1, %entry ], [ %added, %add ]
  %doubled = mul i32 %d, 2
  %d.more = icmp ult i32 %doubled, 50
  br i1 %d.more, label %add, label %done
done:
  %result = phi i32 [ %added, %add ], [ %doubled, %double ]
  ret i32 %result
}

; 1, 4, 8, 11, 22, 25, 50 and 1, 2, 5, 10, 13, 26, 29, 58.
define i32 @main() {
  %a = call i32 @f(i1 true)
  %b = call i32 @f(i1 false)
  %a.wrong = xor i32 %a, 50
  %b.wrong = xor i32 %b, 58
  %wrong = or i32 %a.wrong, %b.wrong
  ret i32 %wrong
}
