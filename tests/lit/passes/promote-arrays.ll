; Some targets pass small structs as arrays of words.
; RUN: %weir --passes=simplify,promote,simplify %s | FileCheck %s

; CHECK-LABEL: @array_of_words(
; CHECK-NOT: {{alloca|load|store}}
; CHECK: extractvalue [2 x i64] %{{.*}}, 1
; CHECK-NOT: {{load|store}}
; CHECK: ret i64
define i64 @array_of_words([2 x i64] %words) {
  %pair = alloca { ptr, i64 }
  store [2 x i64] %words, ptr %pair
  %second = getelementptr i8, ptr %pair, i64 8
  %r = load i64, ptr %second
  ret i64 %r
}
