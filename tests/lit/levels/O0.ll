; RUN: %weir -O0 < %s | opt -S -passes=strip -o %t
; RUN: opt -S -passes=strip < %s | diff -u - %t

define internal i32 @unused() {
  ret i32 0
}

define internal i32 @small(i32 %x) {
  ret i32 %x
}

define i32 @f() {
  %slot = alloca i32
  %dead = mul i32 6, 7
  store i32 1, ptr %slot
  %a = load i32, ptr %slot
  %b = call i32 @small(i32 %a)
  br i1 true, label %then, label %else
then:
  ret i32 %b
else:
  ret i32 0
}
