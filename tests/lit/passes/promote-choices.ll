; RUN: %weir --passes=seo,simplify %s | FileCheck %s

declare void @keep(ptr)

; CHECK-LABEL: @either(
; CHECK-NOT: alloca
; CHECK: ret
define i32 @either(i1 %c) {
  %a = alloca i32
  %b = alloca i32
  store i32 1, ptr %a
  store i32 2, ptr %b
  %p = select i1 %c, ptr %a, ptr %b
  store i32 3, ptr %p
  %v = load i32, ptr %a
  ret i32 %v
}

; The other pointer is written only when it is chosen.
; CHECK-LABEL: @foreign(
; CHECK-NOT: alloca
; CHECK: br i1
; CHECK: store i32 3
define i32 @foreign(i1 %c, ptr %other) {
  %a = alloca i32
  store i32 1, ptr %a
  %p = select i1 %c, ptr %a, ptr %other
  store i32 3, ptr %p
  %v = load i32, ptr %a
  ret i32 %v
}

; CHECK-LABEL: @indexed(
; CHECK-NOT: alloca
; CHECK: ret
define i32 @indexed(i64 %i) {
  %pair = alloca [2 x i32]
  store i64 0, ptr %pair
  %p = getelementptr inbounds i32, ptr %pair, i64 %i
  store i32 3, ptr %p
  %v = load i32, ptr %pair
  ret i32 %v
}

; CHECK-LABEL: @pinned(
; CHECK-COUNT-2: alloca
define void @pinned(i1 %c) {
  %a = alloca i32
  %b = alloca i32
  %p = select i1 %c, ptr %a, ptr %b
  call void @keep(ptr %p)
  ret void
}
