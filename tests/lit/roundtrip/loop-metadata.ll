; RUN: %weir --passes=none %s | FileCheck %s
; RUN: %weir -O2 %s | FileCheck %s

declare i1 @test(i32)

; CHECK: call i1 @test(i32 2)
; CHECK-NEXT: br i1 {{.*}}, !llvm.loop [[INNER:![0-9]+]]
; CHECK: call i1 @test(i32 3)
; CHECK-NEXT: br i1 {{.*}}, !llvm.loop [[OUTER:![0-9]+]]
define void @f() {
entry:
  br label %outer
outer:
  call i1 @test(i32 1)
  br label %inner
inner:
  %again = call i1 @test(i32 2)
  br i1 %again, label %inner, label %latch, !llvm.loop !0
latch:
  %more = call i1 @test(i32 3)
  br i1 %more, label %outer, label %done, !llvm.loop !2
done:
  ret void
}

; CHECK: [[INNER]] = distinct !{[[INNER]], [[UNROLL:![0-9]+]]}
; CHECK: [[UNROLL]] = !{!"llvm.loop.unroll.count", i32 4}
; CHECK: [[OUTER]] = distinct !{[[OUTER]], [[PROGRESS:![0-9]+]]}
; CHECK: [[PROGRESS]] = !{!"llvm.loop.mustprogress"}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 4}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.mustprogress"}
