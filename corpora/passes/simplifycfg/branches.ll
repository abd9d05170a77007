declare void @use(i8)

define i8 @constant_branch(i8 %x, i8 %y) {
entry:
  br i1 false, label %then, label %else
then:
  call void @use(i8 %x)
  br label %join
else:
  call void @use(i8 %y)
  br label %join
join:
  %r = phi i8 [ %x, %then ], [ %y, %else ]
  ret i8 %r
}

define i8 @constant_switch(i8 %x) {
entry:
  switch i8 2, label %other [ i8 1, label %join  i8 2, label %join ]
other:
  call void @use(i8 %x)
  br label %join
join:
  %r = phi i8 [ %x, %entry ], [ %x, %entry ], [ 7, %other ]
  ret i8 %r
}

define i8 @branch_on_poison(i8 %x) {
entry:
  call void @use(i8 %x)
  br i1 poison, label %then, label %else
then:
  ret i8 1
else:
  ret i8 2
}

define i8 @empty_cases(i8 %x) {
entry:
  switch i8 %x, label %other [ i8 1, label %one  i8 2, label %two  i8 3, label %three ]
one:
  br label %two
two:
  br label %join
three:
  br label %join
other:
  call void @use(i8 %x)
  br label %join
join:
  %r = phi i8 [ 5, %two ], [ 6, %three ], [ %x, %other ]
  ret i8 %r
}

define i8 @keep_edges_with_different_values(i8 %x) {
entry:
  switch i8 %x, label %join [ i8 1, label %one ]
one:
  br label %join
join:
  %r = phi i8 [ 5, %one ], [ 6, %entry ]
  ret i8 %r
}

define void @keep_endless_loop() {
entry:
  br label %loop
loop:
  br label %loop
}

define ptr @keep_block_whose_address_is_taken() {
entry:
  br label %next
next:
  ret ptr blockaddress(@keep_block_whose_address_is_taken, %next)
}
