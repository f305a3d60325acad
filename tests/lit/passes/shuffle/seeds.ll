; Loads and divisions are free to move: two seeds order them differently, and one seed always alike.
; RUN: %weir --passes=shuffle --seed=1 %s -o %t.1
; RUN: %weir --passes=shuffle --seed=1 %s | diff - %t.1
; RUN: %weir --passes=shuffle --seed=2 %s -o %t.2

; RUN: grep -o 'load i[0-9]*' %t.1 > %t.loads.1 && grep -o 'load i[0-9]*' %t.2 > %t.loads.2
; RUN: count 6 < %t.loads.1 && count 6 < %t.loads.2 && not diff %t.loads.1 %t.loads.2

; RUN: grep -oE '[su](div|rem) i[0-9]+' %t.1 > %t.divisions.1 && grep -oE '[su](div|rem) i[0-9]+' %t.2 > %t.divisions.2
; RUN: count 6 < %t.divisions.1 && count 6 < %t.divisions.2 && not diff %t.divisions.1 %t.divisions.2

declare void @use(...)

define void @f(ptr %p, i32 %x, i32 %y, i64 %z) {
  %l1 = load i8, ptr %p
  %l2 = load i16, ptr %p
  %l3 = load i24, ptr %p
  %l4 = load i32, ptr %p
  %l5 = load i48, ptr %p
  %l6 = load i64, ptr %p
  %d1 = udiv i32 %x, %y
  %d2 = sdiv i32 %x, %y
  %d3 = urem i32 %x, %y
  %d4 = srem i32 %x, %y
  %d5 = udiv i64 1000, %z
  %d6 = srem i64 1000, %z
  call void (...) @use(i8 %l1, i16 %l2, i24 %l3, i32 %l4, i48 %l5, i64 %l6)
  call void (...) @use(i32 %d1, i32 %d2, i32 %d3, i32 %d4, i64 %d5, i64 %d6)
  ret void
}
