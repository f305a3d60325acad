; RUN: %weir -O2 %s | FileCheck %s
; An indirect call needs no location, but a direct one between functions that have them does.

; CHECK: call void @callee(), !dbg
@pointer = constant ptr @callee
declare void @opaque()

define void @callee() noinline !dbg !3 {
  call void @opaque()
  ret void
}

define void @caller() !dbg !4 {
  %target = load ptr, ptr @pointer
  call void %target()
  ret void
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "f.c", directory: ".")
!3 = distinct !DISubprogram(name: "callee", file: !2, type: !5, unit: !1, spFlags: DISPFlagDefinition)
!4 = distinct !DISubprogram(name: "caller", file: !2, type: !5, unit: !1, spFlags: DISPFlagDefinition)
!5 = !DISubroutineType(types: !{})
