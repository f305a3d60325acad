; RUN: %roundtrips-exactly

module asm ".globl marker"

define i32 @f(i32 %x, ptr %p) {
  call void asm sideeffect "nop", "~{memory}"(), !srcloc !0
  %pair = call { i32, i32 } asm "mov $2, $0", "=r,=r,r,i"(i32 %x, i32 5)
  call void asm inteldialect "inc $0", "=*m"(ptr elementtype(i32) %p)
  %first = extractvalue { i32, i32 } %pair, 0
  ret i32 %first
}

!0 = !{i64 42}
