; RUN: %weir --passes=none %s -o %t.ll && FileCheck %s < %t.ll && lli %t.ll
; RUN: %weir -O2 %s -o %t.ll && lli %t.ll

; CHECK: @labels = constant [2 x ptr] [ptr blockaddress(@one, %[[A:.+]]), ptr blockaddress(@one, %[[B:.+]])]
@labels = constant [2 x ptr] [ptr blockaddress(@one, %a), ptr blockaddress(@one, %b)]
@code = global [4 x ptr] [ptr blockaddress(@several, %add), ptr blockaddress(@several, %double),
                          ptr blockaddress(@several, %add), ptr blockaddress(@several, %halt)]

; CHECK-LABEL: define i32 @one(
; CHECK: indirectbr ptr %{{.+}}, [label %[[A]], label %[[B]]]
; CHECK: {{^}}[[A]]:
; CHECK-NEXT: ret i32 10
; CHECK: {{^}}[[B]]:
; CHECK-NEXT: ret i32 20
define i32 @one(i64 %i) {
  %at = getelementptr ptr, ptr @labels, i64 %i
  %target = load ptr, ptr %at
  indirectbr ptr %target, [label %a, label %b]
a:
  ret i32 10
b:
  ret i32 20
}

; All jumps share one dispatch block, which the back end duplicates.
; CHECK-LABEL: define i32 @several(
; CHECK: indirectbr
; CHECK-NOT: indirectbr
define i32 @several() {
entry:
  %first = load ptr, ptr @code
  indirectbr ptr %first, [label %add, label %double]
add:
  %a = phi i32 [ 1, %entry ], [ %doubled, %double ]
  %a.pc = phi ptr [ @code, %entry ], [ %d.next, %double ]
  %added = add i32 %a, 3
  %a.next = getelementptr ptr, ptr %a.pc, i64 1
  %a.target = load ptr, ptr %a.next
  indirectbr ptr %a.target, [label %double, label %halt]
double:
  %d = phi i32 [ 2, %entry ], [ %added, %add ]
  %d.pc = phi ptr [ @code, %entry ], [ %a.next, %add ]
  %doubled = mul i32 %d, 2
  %d.next = getelementptr ptr, ptr %d.pc, i64 1
  %d.target = load ptr, ptr %d.next
  indirectbr ptr %d.target, [label %add, label %halt]
halt:
  %result = phi i32 [ %added, %add ], [ %doubled, %double ]
  ret i32 %result
}

; 20 + ((1 + 3) * 2 + 3)
define i32 @main() {
  %a = call i32 @one(i64 1)
  %b = call i32 @several()
  %sum = add i32 %a, %b
  %wrong = xor i32 %sum, 31
  ret i32 %wrong
}
