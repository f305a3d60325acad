; DEFINE: %{opt} = opt -S -verify-each -load-pass-plugin=%plugin %s
; RUN: %{opt} -passes='weir<O2>' | FileCheck %s --check-prefix=INLINED
; RUN: %{opt} -passes=weir | FileCheck %s --check-prefix=INLINED
; RUN: %{opt} -passes='weir<O0>' | FileCheck %s --check-prefix=UNTOUCHED
; RUN: %{opt} -passes='weir<promote;simplify>' | FileCheck %s --check-prefix=PROMOTED

; As a plain pass it leaves the passes around it alone.
; RUN: %{opt} -passes='weir<O0>,function(sroa)' | FileCheck %s --check-prefix=PROMOTED
; RUN: %{opt} -passes='function(require<memoryssa>),weir<O2>,function(gvn)' | FileCheck %s --check-prefix=INLINED

; RUN: not %{opt} -passes='weir<bogus>' 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: unknown pass name 'weir<bogus>'

define internal i32 @twice(i32 %x) {
  %r = mul i32 %x, 2
  ret i32 %r
}

; INLINED: ret i32 42
; UNTOUCHED: alloca
; PROMOTED: call i32 @twice(i32 21)
define i32 @f() {
  %slot = alloca i32
  store i32 21, ptr %slot
  %a = load i32, ptr %slot
  %b = call i32 @twice(i32 %a)
  ret i32 %b
}
