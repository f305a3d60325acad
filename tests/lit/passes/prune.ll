; RUN: %weir --passes=prune %s | FileCheck %s --implicit-check-not=@dead

$pair = comdat any

; CHECK-DAG: @table = internal
; CHECK-DAG: @sibling = linkonce_odr
; CHECK-DAG: @pinned = internal
@table = internal constant ptr @through_table
@sibling = linkonce_odr global i32 0, comdat($pair)
@pinned = internal global i32 0
@llvm.used = appending global [1 x ptr] [ptr @pinned], section "llvm.metadata"
@dead_table = internal global ptr @dead_ping

declare void @dead_import()

; CHECK-DAG: define ptr @exported(
define ptr @exported() {
  call void @pair()
  ret ptr @table
}

; CHECK-DAG: define internal void @through_table(
define internal void @through_table() {
  ret void
}

; CHECK-DAG: define linkonce_odr void @pair(
define linkonce_odr void @pair() comdat {
  ret void
}

; CHECK-DAG: define weak_odr void @instantiated(
define weak_odr void @instantiated() {
  ret void
}

define internal void @dead_ping() {
  call void @dead_pong(ptr @dead_table)
  ret void
}

define linkonce_odr void @dead_pong(ptr %p) {
  call void @dead_ping()
  call void @dead_import()
  ret void
}
