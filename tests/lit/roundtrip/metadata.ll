; RUN: %roundtrips-exactly

define i32 @f(ptr %p, ptr %q) !prof !10 {
  %a = load i32, ptr %p, align 2, !tbaa !0, !range !3, !noundef !4, !alias.scope !5
  %b = load ptr, ptr %q, !nonnull !4, !invariant.load !4
  store i32 %a, ptr %b, !tbaa !0, !noalias !5, !nontemporal !8
  %c = load volatile i32, ptr %p, !range !3
  %d = add i32 %a, %c, !custom !9
  ret i32 %d, !custom !9
}

!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"root"}
!3 = !{i32 0, i32 10}
!4 = !{}
!5 = !{!6}
!6 = distinct !{!6, !7}
!7 = distinct !{!7}
!8 = !{i32 1}
!9 = !{!"anything"}
!10 = !{!"function_entry_count", i64 7}
