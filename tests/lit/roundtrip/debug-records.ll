; RUN: %weir --passes=none %s | FileCheck %s

; CHECK: define i32 @f(i32 [[X:%.+]]) !dbg
; CHECK-NEXT: [[SLOT:%.+]] = alloca i32
; CHECK-NEXT: [[TRACKED:%.+]] = alloca i32
; CHECK-NEXT: #dbg_declare(ptr [[SLOT]], [[A:![0-9]+]], !DIExpression(),
; CHECK-NEXT: [[SUM:%.+]] = add i32 [[X]], 1, !dbg [[LINE:![0-9]+]]
; CHECK-NEXT: #dbg_value(i32 [[SUM]], [[B:![0-9]+]], !DIExpression(),
; CHECK-NEXT: #dbg_value(!DIArgList(i32 [[X]], i32 [[SUM]]), [[B]], !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value),
; CHECK-NEXT: store i32 [[SUM]], ptr [[TRACKED]], align 4, !DIAssignID [[ID:![0-9]+]]
; CHECK-NEXT: #dbg_assign(i32 [[SUM]], [[C:![0-9]+]], !DIExpression(), [[ID]], ptr [[TRACKED]], !DIExpression(),
; CHECK-NEXT: #dbg_label([[LABEL:![0-9]+]],
; CHECK-NEXT: ret i32 [[SUM]], !dbg [[LINE]]
define i32 @f(i32 %x) !dbg !3 {
  %slot = alloca i32
  %tracked = alloca i32
    #dbg_declare(ptr %slot, !6, !DIExpression(), !10)
  %sum = add i32 %x, 1, !dbg !10
    #dbg_value(i32 %sum, !7, !DIExpression(), !10)
    #dbg_value(!DIArgList(i32 %x, i32 %sum), !7, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !10)
  store i32 %sum, ptr %tracked, !DIAssignID !11
    #dbg_assign(i32 %sum, !8, !DIExpression(), !11, ptr %tracked, !DIExpression(), !10)
    #dbg_label(!9, !10)
  ret i32 %sum, !dbg !10
}

; CHECK-DAG: [[A]] = !DILocalVariable(name: "a"
; CHECK-DAG: [[B]] = !DILocalVariable(name: "b"
; CHECK-DAG: [[C]] = !DILocalVariable(name: "c"
; CHECK-DAG: [[LABEL]] = !DILabel({{.*}}name: "out"
; CHECK-DAG: [[LINE]] = !DILocation(line: 2, column: 7,
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "a", scope: !3, type: !5)
!7 = !DILocalVariable(name: "b", scope: !3, type: !5)
!8 = !DILocalVariable(name: "c", scope: !3, type: !5)
!9 = !DILabel(scope: !3, name: "out", file: !1, line: 3)
!10 = !DILocation(line: 2, column: 7, scope: !3)
!11 = distinct !DIAssignID()
