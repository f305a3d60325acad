; RUN: %graph %s 2>&1 | FileCheck %s

target triple = "x86_64-pc-linux-gnu"

@fixed = constant i32 7
declare void @opaque()
declare i32 @pure(i32) memory(none) nounwind willreturn speculatable

; A version has any number of readers and one successor.
; CHECK-LABEL: lambda @memory
; CHECK-NEXT: load i32 {{.*}} [memory ^0, guard
; CHECK-NEXT: load i32 {{.*}} [memory ^0, guard
; CHECK-NEXT: [[STORE:%[0-9]+]] = store {{.*}} [memory ^0, guard
; CHECK-NEXT: load i32 {{.*}} [memory [[STORE]], guard
define void @memory(ptr %p, ptr %q) {
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  store i32 %a, ptr %q
  %c = load i32, ptr %p
  ret void
}

; CHECK-LABEL: lambda @io
; CHECK-NEXT: [[CALL:%[0-9]+]] = call @opaque() [io ^0, memory ^0, guard
; CHECK-NEXT: [[STORE:%[0-9]+]] = store {{.*}} [memory [[CALL]], guard
; CHECK-NEXT: generic<load> {{.*}} [io [[CALL]], memory [[STORE]], guard
define void @io(ptr %p) {
  call void @opaque()
  store i32 0, ptr %p
  %a = load volatile i32, ptr %p
  ret void
}

; Two equal allocations differ by the version that they split.
; CHECK-LABEL: lambda @frame
; CHECK: [[FIRST:%[0-9]+]] = alloca<i8> {{.*}}frame
; CHECK-NEXT: alloca<i8> {{.*}}frame [[FIRST]]
define void @frame(i64 %n) {
  %a = alloca i8, i64 %n
  %b = alloca i8, i64 %n
  ret void
}

declare noalias ptr @malloc(i64) nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite) "alloc-family"="malloc"
declare void @free(ptr allocptr) nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite) "alloc-family"="malloc"

; CHECK-LABEL: lambda @heap
; CHECK-NEXT: [[FIRST:%[0-9]+]] = call ptr @malloc(8) [heap ^0, guard
; CHECK-NEXT: [[SECOND:%[0-9]+]] = call ptr @malloc(8) [heap [[FIRST]], guard
; CHECK-NEXT: call @free([[FIRST]]) [memory ^0, heap [[SECOND]], guard
define void @heap() {
  %a = call ptr @malloc(i64 8)
  %b = call ptr @malloc(i64 8)
  call void @free(ptr %a)
  ret void
}

; CHECK-LABEL: lambda @stateless
; CHECK-NEXT: load i32 @fixed{{$}}
; CHECK-NEXT: call i32 @pure(%{{[0-9]+}}){{$}}
define i32 @stateless() {
  %a = load i32, ptr @fixed
  %b = call i32 @pure(i32 %a)
  ret i32 %b
}
