; RUN: %roundtrips-exactly

declare i32 @printf(ptr, ...)

define i32 @f(ptr %format, ...) {
  %list = alloca [24 x i8], align 16
  %copy = alloca [24 x i8], align 16
  call void @llvm.va_start.p0(ptr %list)
  call void @llvm.va_copy.p0(ptr %copy, ptr %list)
  %first = va_arg ptr %list, i32
  %second = va_arg ptr %list, i32
  %third = va_arg ptr %copy, double
  call void @llvm.va_end.p0(ptr %list)
  %count = call i32 (ptr, ...) @printf(ptr %format, i32 %first, i32 %second, double %third)
  ret i32 %count
}
