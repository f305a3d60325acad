; Aliases, indirect functions, thread-local variables, comdats and the lists that LLVM knows by name.
; RUN: %roundtrips-exactly

$group = comdat any

@table = global [2 x ptr] [ptr @target, ptr @table]
@counter = thread_local(initialexec) global i32 0
@optional = extern_weak global i32
@shared = linkonce_odr global i32 1, comdat($group)
@llvm.used = appending global [1 x ptr] [ptr @target], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @target, ptr null }]

@second = alias ptr, getelementptr (ptr, ptr @table, i64 1)
@other = weak alias void (), ptr @target
@chosen = ifunc void (), ptr @resolver

define void @target() {
  ret void
}

define ptr @resolver() {
  ret ptr @target
}

define ptr @f() {
  call void @other()
  call void @chosen()
  %local = call ptr @llvm.threadlocal.address.p0(ptr @counter)
  store i32 1, ptr %local
  %result = load ptr, ptr @second
  ret ptr %result
}
