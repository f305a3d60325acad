; RUN: %weir -O2 %s 2> %t.log | FileCheck %s --implicit-check-not=dbg
; RUN: grep 'warning: ignoring invalid debug info in' %t.log

; CHECK: define void @f()
define void @f() !dbg !3 {
  ret void, !dbg !4
}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: NoDebug)
!2 = !DIFile(filename: "f.c", directory: ".")
!3 = distinct !DISubprogram(name: "f", file: !2, unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 1, scope: !3)
