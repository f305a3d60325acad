; RUN: %weir --passes=copies %s | FileCheck %s

declare void @touch(ptr captures(none))
declare void @keep(ptr)
declare void @take(ptr byval([32 x i8]) align 8)

; CHECK-LABEL: @result(
; CHECK-NEXT: call void @touch(ptr %out)
; CHECK-NEXT: ret void
define void @result(ptr noalias sret([32 x i8]) dead_on_unwind align 8 %out) {
  %scratch = alloca [32 x i8], align 8
  call void @touch(ptr %scratch)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %scratch, i64 32, i1 false)
  ret void
}

; A handler could see a half-filled result.
; CHECK-LABEL: @result_seen_on_unwinding(
; CHECK: @llvm.memcpy
define void @result_seen_on_unwinding(ptr noalias sret([32 x i8]) align 8 %out) {
  %scratch = alloca [32 x i8], align 8
  call void @touch(ptr %scratch)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %scratch, i64 32, i1 false)
  ret void
}

; CHECK-LABEL: @result_not_always_written(
; CHECK: @llvm.memcpy
define void @result_not_always_written(ptr noalias sret([32 x i8]) dead_on_unwind align 8 %out, i1 %writes) {
  %scratch = alloca [32 x i8], align 8
  call void @touch(ptr %scratch)
  br i1 %writes, label %write, label %done
write:
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %scratch, i64 32, i1 false)
  br label %done
done:
  ret void
}

; The destination lives twice, so no marker may stay.
; CHECK-LABEL: @two_lives(
; CHECK-NOT: @llvm.
; CHECK: ret void
define void @two_lives() {
  %a = alloca [32 x i8]
  %b = alloca [32 x i8]
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @touch(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 32, i1 false)
  call void @llvm.lifetime.end.p0(ptr %b)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @touch(ptr %b)
  ret void
}

; CHECK-LABEL: @captured(
; CHECK: @llvm.memcpy
define void @captured() {
  %a = alloca [32 x i8]
  %b = alloca [32 x i8]
  call void @keep(ptr %a)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 32, i1 false)
  call void @touch(ptr %b)
  ret void
}

; CHECK-LABEL: @passed_on(
; CHECK-NEXT: call void @take({{.*}} %p)
define void @passed_on(ptr %p) {
  %copy = alloca [32 x i8], align 8
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr align 8 %p, i64 32, i1 false)
  call void @take(ptr byval([32 x i8]) align 8 %copy)
  ret void
}
