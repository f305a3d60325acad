; RUN: %weir --passes=tables %s | FileCheck %s

; CHECK: [[TABLE:@.+]] = private {{.*}}constant

; CHECK-LABEL: @constants(
; CHECK-NOT: {{alloca|store}}
; CHECK: [[TABLE]]
define i8 @constants(i64 %i) {
  %table = alloca [2 x i8]
  store i8 3, ptr %table
  %second = getelementptr i8, ptr %table, i64 1
  store i8 5, ptr %second
  %at = getelementptr i8, ptr %table, i64 %i
  %r = load i8, ptr %at
  ret i8 %r
}

; CHECK-LABEL: @variable_entry(
; CHECK-NEXT: alloca
define i8 @variable_entry(i64 %i, i8 %x) {
  %table = alloca [2 x i8]
  store i8 3, ptr %table
  %second = getelementptr i8, ptr %table, i64 1
  store i8 %x, ptr %second
  %at = getelementptr i8, ptr %table, i64 %i
  %r = load i8, ptr %at
  ret i8 %r
}

; CHECK-LABEL: @changed_between_reads(
; CHECK-NEXT: alloca
define i8 @changed_between_reads(i64 %i) {
  %table = alloca [2 x i8]
  store i16 257, ptr %table
  %at = getelementptr i8, ptr %table, i64 %i
  %before = load i8, ptr %at
  store i8 9, ptr %table
  %after = load i8, ptr %at
  %r = sub i8 %after, %before
  ret i8 %r
}
