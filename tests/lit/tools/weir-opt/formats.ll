; Bitcode is the default output, and is read whatever the file's name.
; RUN: weir-opt --verify-each %s -o %t.out && llvm-dis < %t.out | FileCheck %s
; RUN: llvm-as %s -o %t.ll && %weir %t.ll | FileCheck %s

; Standard streams.
; RUN: %weir - -o - < %s | FileCheck %s
; RUN: llvm-as < %s | weir-opt --verify-each | llvm-dis | FileCheck %s

; CRLF, a byte-order mark, and no final newline.
; RUN: sed 's/$/\r/' %s | %weir | FileCheck %s
; RUN: printf '\357\273\277' > %t.mark && cat %t.mark %s | %weir | FileCheck %s
; RUN: head -c -1 %s | %weir | FileCheck %s

; In place, and under a name with spaces and accents.
; RUN: cp %s '%t é b.ll' && %weir '%t é b.ll' -o '%t é b.ll' && FileCheck %s < '%t é b.ll'

; CHECK: define {{.*}}i32 @f()
; CHECK-NEXT: ret i32 3
define i32 @f() {
  %r = add i32 1, 2
  ret i32 %r
}
