; RUN: %roundtrips-exactly

declare fastcc ptr @callee(ptr, i8, ptr)

define noundef ptr @f(ptr noalias captures(none) %p, i8 signext %c) #0 section ".text.f" align 32 {
  %slot = alloca { i64, i64 }, align 32
  %first = call fastcc nonnull align 8 ptr @callee(ptr dereferenceable(16) %p, i8 signext %c, ptr byval({ i64, i64 }) %slot) #1
  %second = notail call fastcc ptr @callee(ptr %p, i8 range(i8 0, 4) %c, ptr null)
  %third = tail call fastcc ptr @callee(ptr %first, i8 0, ptr %second)
  ret ptr %third
}

attributes #0 = { nounwind uwtable "frame-pointer"="all" }
attributes #1 = { cold nomerge memory(argmem: read) "key"="value" }
