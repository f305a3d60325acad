; RUN: weir-opt --version | FileCheck %s --check-prefix=VERSION
; VERSION: weir-opt {{[0-9]+\.[0-9]+\.[0-9]+}} (LLVM 22.

; RUN: weir-opt --help | FileCheck %s --check-prefix=HELP --implicit-check-not=x86
; HELP-DAG: -O0
; HELP-DAG: -Oz
; HELP-DAG: -S
; HELP-DAG: -o <file>
; HELP-DAG: --list-passes
; HELP-DAG: --passes=
; HELP-DAG: --print-after=
; HELP-DAG: --seed=
; HELP-DAG: --stats-json=
; HELP-DAG: --time-passes
; HELP-DAG: --verify-each

; RUN: weir-opt --list-passes | FileCheck %s --check-prefix=LIST
; LIST-DAG: {{^simplify +[a-z]}}
; LIST-DAG: {{^inline +[a-z]}}
; LIST-DAG: {{^shuffle +[a-z]}}

; Every listed name is accepted.
; RUN: weir-opt --list-passes | sed 's/ .*//; s/^/--passes=/' | xargs -n 1 %weir %s -o /dev/null

; Passes run in the order given, and each one named is printed.
; RUN: %weir --passes=simplify,promote --print-after=promote,simplify --print-after=lift %s -o %t 2>&1 \
; RUN:   | FileCheck %s --check-prefix=PRINT
; PRINT: ; after lift
; PRINT: add i32 1, 2
; PRINT: ; after simplify
; PRINT-NEXT: lambda @f
; PRINT-NEXT: return 3
; PRINT: ; after promote

; RUN: %weir --passes=simplify --time-passes %s -o %t 2>&1 | FileCheck %s --check-prefix=TIME
; TIME-DAG: %) lift
; TIME-DAG: %) simplify
; TIME-DAG: %) lower

; Without such options it prints nothing.
; RUN: %weir %s -o %t 2>&1 | count 0

define i32 @f() {
  %r = add i32 1, 2
  ret i32 %r
}
