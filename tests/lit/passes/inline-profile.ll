; RUN: %weir -O2 %s | FileCheck %s

declare void @act(i32)

define void @callee(i32 %x) !prof !20 {
  call void @act(i32 %x)
  call void @act(i32 1)
  call void @act(i32 2)
  ret void
}

; CHECK-LABEL: @hot(
; CHECK-NEXT: call void @act(
define void @hot(i32 %x) !prof !20 {
  call void @callee(i32 %x)
  ret void
}

; CHECK-LABEL: @never_ran(
; CHECK-NEXT: call void @callee(
define void @never_ran(i32 %x) !prof !21 {
  call void @callee(i32 %x)
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"ProfileSummary", !1}
!1 = !{!2, !3, !4, !5, !6, !7, !8, !9}
!2 = !{!"ProfileFormat", !"InstrProf"}
!3 = !{!"TotalCount", i64 2000}
!4 = !{!"MaxCount", i64 1000}
!5 = !{!"MaxInternalCount", i64 0}
!6 = !{!"MaxFunctionCount", i64 1000}
!7 = !{!"NumCounts", i64 3}
!8 = !{!"NumFunctions", i64 3}
!9 = !{!"DetailedSummary", !10}
!10 = !{!11}
!11 = !{i32 999999, i64 1000, i32 2}
!20 = !{!"function_entry_count", i64 1000}
!21 = !{!"function_entry_count", i64 0}
