; RUN: %weir --passes=library %s | FileCheck %s

target triple = "x86_64-pc-linux-gnu"

; CHECK: Function Attrs: {{.*}}nounwind willreturn memory(argmem: read)
; CHECK-NEXT: declare i64 @strlen(ptr captures(none))
declare i64 @strlen(ptr)

; CHECK: Function Attrs: {{.*}}allockind("alloc,uninitialized")
; CHECK-NEXT: declare noalias {{.*}}ptr @malloc(
declare ptr @malloc(i64)

; The name alone is not enough.
; CHECK: declare i32 @strcmp(i32){{$}}
declare i32 @strcmp(i32)

; CHECK: Function Attrs: nobuiltin{{$}}
; CHECK-NEXT: declare i32 @puts(ptr)
declare i32 @puts(ptr) nobuiltin
