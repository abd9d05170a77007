define i8 @diamond(i1 %c, i8 %x, i8 %y) {
entry:
  br i1 %c, label %then, label %else
then:
  %a = add nsw i8 %x, 1
  br label %join
else:
  %b = udiv exact i8 %y, 4
  br label %join
join:
  %r = phi i8 [ %b, %else ], [ %a, %then ]
  ret i8 %r
}

define i1 @short_circuit(i1 %a, i8 %x) {
entry:
  br i1 %a, label %join, label %second
second:
  %b = icmp samesign ult i8 %x, 9
  br label %join
join:
  %r = phi i1 [ true, %entry ], [ %b, %second ]
  ret i1 %r
}

define i8 @nested(i1 %c, i1 %d, i8 %x) {
entry:
  br i1 %c, label %outer, label %join
outer:
  br i1 %d, label %inner, label %join
inner:
  %a = call i8 @llvm.abs.i8(i8 %x, i1 true)
  br label %join
join:
  %r = phi i8 [ 0, %entry ], [ %x, %outer ], [ %a, %inner ]
  ret i8 %r
}

define i8 @keep_what_may_be_undefined(i1 %c, i8 %x, i8 %y, ptr %p) {
entry:
  br i1 %c, label %divides, label %first
divides:
  %quotient = udiv i8 %x, %y
  br label %first
first:
  %a = phi i8 [ 0, %entry ], [ %quotient, %divides ]
  br i1 %c, label %negates, label %second
negates:
  %negated = sdiv i8 %a, -1
  br label %second
second:
  %b = phi i8 [ 0, %first ], [ %negated, %negates ]
  br i1 %c, label %promises, label %third
promises:
  %promised = call noundef i8 @llvm.umax.i8(i8 %b, i8 %x)
  br label %third
third:
  %d = phi i8 [ 0, %second ], [ %promised, %promises ]
  br i1 %c, label %loads, label %exit
loads:
  %loaded = load i8, ptr %p
  br label %exit
exit:
  %r = phi i8 [ %d, %third ], [ %loaded, %loads ]
  ret i8 %r
}
