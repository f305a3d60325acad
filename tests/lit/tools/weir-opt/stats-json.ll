; Skipped functions are counted by their reason, and keep their bodies.
; RUN: %weir -O2 --stats-json=%t.json %s | FileCheck %s --check-prefix=IR
; RUN: FileCheck %s < %t.json

; CHECK:      {
; CHECK:        "functions": 3,
; CHECK:        "lifted": 1,
; CHECK:        "skipped": {
; CHECK-NEXT:     "funclet exceptions": 1,
; CHECK-NEXT:     "unsplit coroutine": 1
; CHECK-NEXT:   }

declare void @may_throw()
declare i32 @__CxxFrameHandler3(...)

; Only a skipped function uses this one.
; IR: define internal {{.*}}void @plain(
define internal void @plain() {
  call void @may_throw()
  ret void
}

; IR-LABEL: @coroutine(
; IR: add i32 1, 2
define i32 @coroutine() presplitcoroutine {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %r = add i32 1, 2
  ret i32 %r
}

; IR-LABEL: @funclets(
; IR: invoke {{.*}}void @plain()
; IR: cleanuppad
define void @funclets() personality ptr @__CxxFrameHandler3 {
  invoke void @plain() to label %done unwind label %pad
pad:
  %token = cleanuppad within none []
  cleanupret from %token unwind to caller
done:
  ret void
}
