; RUN: %weir --passes=hoist-loops %s | FileCheck %s

; CHECK-LABEL: @apart(
; CHECK: load ptr
; CHECK: phi i64
; CHECK: store
define void @apart(ptr %list, ptr noalias %out) mustprogress {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %next, %found ]
  br label %inner
inner:
  %p = phi ptr [ %list, %outer ], [ %link, %inner ]
  %link = load ptr, ptr %p, !tbaa !1
  %more = icmp ne ptr %link, null
  br i1 %more, label %inner, label %found
found:
  %at = getelementptr i64, ptr %out, i64 %i
  %number = ptrtoint ptr %p to i64
  store i64 %number, ptr %at, !tbaa !3
  %next = add i64 %i, 1
  %go = icmp ne i64 %next, 100
  br i1 %go, label %outer, label %done
done:
  ret void
}

; The store may change the list.
; CHECK-LABEL: @written(
; CHECK: phi i64
; CHECK: load ptr
define void @written(ptr %list, ptr %out) mustprogress {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %next, %found ]
  br label %inner
inner:
  %p = phi ptr [ %list, %outer ], [ %link, %inner ]
  %link = load ptr, ptr %p
  %more = icmp ne ptr %link, null
  br i1 %more, label %inner, label %found
found:
  %at = getelementptr ptr, ptr %out, i64 %i
  store ptr %p, ptr %at
  %next = add i64 %i, 1
  %go = icmp ne i64 %next, 100
  br i1 %go, label %outer, label %done
done:
  ret void
}

!0 = !{!"pointer", !4}
!1 = !{!0, !0, i64 0}
!2 = !{!"long", !4}
!3 = !{!2, !2, i64 0}
!4 = !{!"root"}
