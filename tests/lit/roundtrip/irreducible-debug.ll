; A debug record names a port of a loop with two entries, whose selector lowering takes apart.
; RUN: %weir --passes=promote %s | FileCheck %s

; CHECK-LABEL: @f(
; CHECK-NOT: alloca
; CHECK: #dbg_value(i8 0,
; CHECK: ret i32 0
define i32 @f() {
entry:
  %a = alloca i8
    #dbg_declare(ptr %a, !3, !DIExpression(), !6)
  br i1 false, label %test, label %set
test:
  %byte = load i8, ptr %a
  %wide = sext i8 %byte to i32
  %again = icmp ule i32 %wide, 0
  br i1 %again, label %set, label %done
done:
  ret i32 0
set:
  store i8 0, ptr %a
  br label %test
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DILocalVariable(name: "a", scope: !4, file: !1, type: !5)
!4 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!5 = !DIBasicType(name: "signed char", size: 8, encoding: DW_ATE_signed_char)
!6 = !DILocation(line: 1, scope: !4)
