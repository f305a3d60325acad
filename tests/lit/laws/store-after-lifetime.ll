; LLVM's late passes would move such a store behind the loop, where another variable may have the slot's place.
; RUN: %weir --passes=dead-stores %s | FileCheck %s
; CHECK: call void @llvm.lifetime.end
; CHECK-NOT: store
; CHECK: ret void

declare void @keep(ptr)

define void @stale(i1 %never) {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @keep(ptr %slot)
  call void @llvm.lifetime.end.p0(ptr %slot)
  br i1 %never, label %write, label %end
write:
  store i32 1, ptr %slot
  call void @keep(ptr null)
  br label %end
end:
  ret void
}
