; RUN: %weir --passes=attributes %s | FileCheck %s

declare void @signal() willreturn nounwind nosync memory(inaccessiblemem: readwrite)
declare i1 @poll(ptr) willreturn nounwind memory(argmem: readwrite)
declare void @unknown()

; Progress need not mean an end.
; CHECK: declare void @unknown(
; CHECK-NOT: willreturn
; CHECK: define void @talks(
define void @talks(i1 %again) mustprogress {
entry:
  br label %loop
loop:
  call void @signal()
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-NOT: willreturn
; CHECK: define void @waits(
define void @waits(ptr %flag) mustprogress {
entry:
  br label %loop
loop:
  %again = call i1 @poll(ptr %flag)
  br i1 %again, label %loop, label %done
done:
  ret void
}

; `nocallback` says nothing about a definition.
define void @defined() nocallback {
  call void @unknown()
  ret void
}
; CHECK-NOT: norecurse
; CHECK: define void @calls_defined(
define void @calls_defined() {
  call void @defined()
  ret void
}

; A volatile access captures its address.
; CHECK: define void @device(ptr %{{[a-z0-9]+}})
define void @device(ptr %register) {
  call void @llvm.memset.p0.i64(ptr %register, i8 0, i64 4, i1 true)
  ret void
}
