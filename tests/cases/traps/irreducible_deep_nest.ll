; In a function with an irreducible loop, loops more than six deep share one header. The counter of one of them is used
; in the next, after that header has run again.
@turns = global i32 3

define i32 @sum(i32 %turns, i1 %never) noinline {
entry:
  br i1 %never, label %left, label %right
left:
  br label %right
right:
  br i1 %never, label %left, label %loop1
loop1:
  br label %loop2
loop2:
  br label %loop3
loop3:
  br label %loop4
loop4:
  br label %loop5
loop5:
  br label %loop6
loop6:
  br label %outer
outer:
  %i = phi i32 [ 0, %loop6 ], [ %i.next, %step ]
  %before = phi i32 [ 0, %loop6 ], [ %after, %step ]
  br label %inner
inner:
  %j = phi i32 [ 10, %outer ], [ %j.next, %inner ]
  %sum = phi i32 [ %before, %outer ], [ %after, %inner ]
  %after = add i32 %sum, %i
  %j.next = add i32 %j, 1
  %more = icmp ult i32 %j, 14
  br i1 %more, label %inner, label %step
step:
  %i.next = add i32 %i, 1
  %again = icmp ult i32 %i, %turns
  br i1 %again, label %outer, label %end6
end6:
  br i1 %never, label %loop6, label %end5
end5:
  br i1 %never, label %loop5, label %end4
end4:
  br i1 %never, label %loop4, label %end3
end3:
  br i1 %never, label %loop3, label %end2
end2:
  br i1 %never, label %loop2, label %end1
end1:
  br i1 %never, label %loop1, label %done
done:
  ret i32 %after
}

define i32 @main() {
  %turns = load volatile i32, ptr @turns
  %never = icmp eq i32 %turns, 0
  %sum = call i32 @sum(i32 %turns, i1 %never)
  %wrong = icmp ne i32 %sum, 30
  %status = zext i1 %wrong to i32
  ret i32 %status
}
