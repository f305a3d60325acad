; RUN: %weir --passes=arguments %s | FileCheck %s

@g = global i32 0

; What was written through the argument is now written directly.
; CHECK: define internal void @set({{.*}} [[EFFECTS:#[0-9]+]]
; CHECK-NEXT: store i32 1, ptr @g
; CHECK: attributes [[EFFECTS]] = { memory(write) }
define internal void @set(ptr %p) memory(argmem: write) {
  store i32 1, ptr %p
  ret void
}

define void @caller() {
  call void @set(ptr @g)
  ret void
}
