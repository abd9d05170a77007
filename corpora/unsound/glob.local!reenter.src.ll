; @main calls itself, so the counter starts again in each activation.
; calls: @main(i32 1)
@g = internal global i32 0

define i32 @main(i32 noundef %depth) {
  %old = load i32, ptr @g
  %new = add i32 %old, 1
  store i32 %new, ptr @g
  %deeper = icmp eq i32 %depth, 1
  br i1 %deeper, label %again, label %done
again:
  %ignored = call i32 @main(i32 0)
  br label %done
done:
  %r = load i32, ptr @g
  ret i32 %r
}
