; The simple functions of the C library, as the standard defines them. None may name a global. Of the result of a
; comparison only the sign is fixed. The widths of two types are filled in for the target.

define size_t @strlen(ptr noundef %s) {
entry:
  br label %loop
loop:
  %i = phi size_t [ 0, %entry ], [ %next, %step ]
  %a.at = getelementptr inbounds i8, ptr %s, size_t %i
  %a = load i8, ptr %a.at
  %is.done.step = icmp eq i8 %a, 0
  br i1 %is.done.step, label %done, label %step
step:
  %next = add size_t %i, 1
  br label %loop
done:
  ret size_t %i
}

define size_t @wcslen(ptr noundef %s) {
entry:
  br label %loop
loop:
  %i = phi size_t [ 0, %entry ], [ %next, %step ]
  %a.at = getelementptr inbounds wchar_t, ptr %s, size_t %i
  %a = load wchar_t, ptr %a.at
  %is.done.step = icmp eq wchar_t %a, 0
  br i1 %is.done.step, label %done, label %step
step:
  %next = add size_t %i, 1
  br label %loop
done:
  ret size_t %i
}

define size_t @strnlen(ptr %s, size_t %n) {
entry:
  br label %loop
loop:
  %i = phi size_t [ 0, %entry ], [ %next, %step ]
  %is.done.inside = icmp eq size_t %i, %n
  br i1 %is.done.inside, label %done, label %inside
inside:
  %a.at = getelementptr inbounds i8, ptr %s, size_t %i
  %a = load i8, ptr %a.at
  %is.done.step = icmp eq i8 %a, 0
  br i1 %is.done.step, label %done, label %step
step:
  %next = add size_t %i, 1
  br label %loop
done:
  ret size_t %i
}

define ptr @strchr(ptr noundef %s, i32 %c) {
entry:
  %wanted = trunc i32 %c to i8
  br label %loop
loop:
  %i = phi size_t [ 0, %entry ], [ %next, %step ]
  %a.at = getelementptr inbounds i8, ptr %s, size_t %i
  %a = load i8, ptr %a.at
  %is.found.other = icmp eq i8 %a, %wanted
  br i1 %is.found.other, label %found, label %other
other:
  %is.none.step = icmp eq i8 %a, 0
  br i1 %is.none.step, label %none, label %step
step:
  %next = add size_t %i, 1
  br label %loop
found:
  ret ptr %a.at
none:
  ret ptr null
}

define ptr @memchr(ptr %s, i32 %c, size_t %n) {
entry:
  %wanted = trunc i32 %c to i8
  br label %loop
loop:
  %i = phi size_t [ 0, %entry ], [ %next, %step ]
  %is.none.inside = icmp eq size_t %i, %n
  br i1 %is.none.inside, label %none, label %inside
inside:
  %a.at = getelementptr inbounds i8, ptr %s, size_t %i
  %a = load i8, ptr %a.at
  %is.found.step = icmp eq i8 %a, %wanted
  br i1 %is.found.step, label %found, label %step
step:
  %next = add size_t %i, 1
  br label %loop
found:
  ret ptr %a.at
none:
  ret ptr null
}

define ptr @memrchr(ptr %s, i32 %c, size_t %n) {
entry:
  %wanted = trunc i32 %c to i8
  br label %loop
loop:
  %i = phi size_t [ 0, %entry ], [ %next, %step ]
  %is.none.inside = icmp eq size_t %i, %n
  br i1 %is.none.inside, label %none, label %inside
inside:
  %left = sub size_t %n, %i
  %back = sub size_t %left, 1
  %a.at = getelementptr inbounds i8, ptr %s, size_t %back
  %a = load i8, ptr %a.at
  %is.found.step = icmp eq i8 %a, %wanted
  br i1 %is.found.step, label %found, label %step
step:
  %next = add size_t %i, 1
  br label %loop
found:
  ret ptr %a.at
none:
  ret ptr null
}

define ptr @strrchr(ptr noundef %s, i32 %c) {
entry:
  %wanted = trunc i32 %c to i8
  br label %loop
loop:
  %i = phi size_t [ 0, %entry ], [ %next, %step ]
  %last = phi ptr [ null, %entry ], [ %best, %step ]
  %a.at = getelementptr inbounds i8, ptr %s, size_t %i
  %a = load i8, ptr %a.at
  %is.it = icmp eq i8 %a, %wanted
  %best = select i1 %is.it, ptr %a.at, ptr %last
  %is.done.step = icmp eq i8 %a, 0
  br i1 %is.done.step, label %done, label %step
step:
  %next = add size_t %i, 1
  br label %loop
done:
  ret ptr %best
}

define i32 @strcmp(ptr noundef %s, ptr noundef %t) {
entry:
  br label %loop
loop:
  %i = phi size_t [ 0, %entry ], [ %next, %step ]
  %a.at = getelementptr inbounds i8, ptr %s, size_t %i
  %a = load i8, ptr %a.at
  %b.at = getelementptr inbounds i8, ptr %t, size_t %i
  %b = load i8, ptr %b.at
  %is.differ.alike = icmp ne i8 %a, %b
  br i1 %is.differ.alike, label %differ, label %alike
alike:
  %is.same.step = icmp eq i8 %a, 0
  br i1 %is.same.step, label %same, label %step
step:
  %next = add size_t %i, 1
  br label %loop
differ:
  %any = freeze i32 poison
  %is.up = icmp sgt i32 %any, 0
  %is.down = icmp slt i32 %any, 0
  %up = select i1 %is.up, i32 %any, i32 1
  %down = select i1 %is.down, i32 %any, i32 -1
  %is.less = icmp ult i8 %a, %b
  %order = select i1 %is.less, i32 %down, i32 %up
  ret i32 %order
same:
  ret i32 0
}

define i32 @strncmp(ptr %s, ptr %t, size_t %n) {
entry:
  br label %loop
loop:
  %i = phi size_t [ 0, %entry ], [ %next, %step ]
  %is.same.inside = icmp eq size_t %i, %n
  br i1 %is.same.inside, label %same, label %inside
inside:
  %a.at = getelementptr inbounds i8, ptr %s, size_t %i
  %a = load i8, ptr %a.at
  %b.at = getelementptr inbounds i8, ptr %t, size_t %i
  %b = load i8, ptr %b.at
  %is.differ.alike = icmp ne i8 %a, %b
  br i1 %is.differ.alike, label %differ, label %alike
alike:
  %is.same.step = icmp eq i8 %a, 0
  br i1 %is.same.step, label %same, label %step
step:
  %next = add size_t %i, 1
  br label %loop
differ:
  %any = freeze i32 poison
  %is.up = icmp sgt i32 %any, 0
  %is.down = icmp slt i32 %any, 0
  %up = select i1 %is.up, i32 %any, i32 1
  %down = select i1 %is.down, i32 %any, i32 -1
  %is.less = icmp ult i8 %a, %b
  %order = select i1 %is.less, i32 %down, i32 %up
  ret i32 %order
same:
  ret i32 0
}

; These two read every byte, and a poison one anywhere makes the result poison.
define i32 @memcmp(ptr %s, ptr %t, size_t %n) {
entry:
  br label %loop
loop:
  %i = phi size_t [ 0, %entry ], [ %next, %step ]
  %first = phi i32 [ 0, %entry ], [ %so.far, %step ]
  %is.done.inside = icmp eq size_t %i, %n
  br i1 %is.done.inside, label %done, label %inside
inside:
  %a.at = getelementptr inbounds i8, ptr %s, size_t %i
  %a = load i8, ptr %a.at
  %b.at = getelementptr inbounds i8, ptr %t, size_t %i
  %b = load i8, ptr %b.at
  %a.wide = zext i8 %a to i32
  %b.wide = zext i8 %b to i32
  %gap = sub i32 %a.wide, %b.wide
  %is.open = icmp eq i32 %first, 0
  %mask = sext i1 %is.open to i32
  %news = and i32 %gap, %mask
  %so.far = or i32 %first, %news
  br label %step
step:
  %next = add size_t %i, 1
  br label %loop
done:
  %any = freeze i32 poison
  %is.up = icmp sgt i32 %any, 0
  %is.down = icmp slt i32 %any, 0
  %up = select i1 %is.up, i32 %any, i32 1
  %down = select i1 %is.down, i32 %any, i32 -1
  %is.less = icmp slt i32 %first, 0
  %order = select i1 %is.less, i32 %down, i32 %up
  %is.same = icmp eq i32 %first, 0
  %result = select i1 %is.same, i32 0, i32 %order
  ret i32 %result
}

define i32 @bcmp(ptr %s, ptr %t, size_t %n) {
entry:
  br label %loop
loop:
  %i = phi size_t [ 0, %entry ], [ %next, %step ]
  %first = phi i32 [ 0, %entry ], [ %so.far, %step ]
  %is.done.inside = icmp eq size_t %i, %n
  br i1 %is.done.inside, label %done, label %inside
inside:
  %a.at = getelementptr inbounds i8, ptr %s, size_t %i
  %a = load i8, ptr %a.at
  %b.at = getelementptr inbounds i8, ptr %t, size_t %i
  %b = load i8, ptr %b.at
  %a.wide = zext i8 %a to i32
  %b.wide = zext i8 %b to i32
  %gap = sub i32 %a.wide, %b.wide
  %is.open = icmp eq i32 %first, 0
  %mask = sext i1 %is.open to i32
  %news = and i32 %gap, %mask
  %so.far = or i32 %first, %news
  br label %step
step:
  %next = add size_t %i, 1
  br label %loop
done:
  %any = freeze i32 poison
  %is.zero = icmp eq i32 %any, 0
  %order = select i1 %is.zero, i32 1, i32 %any
  %is.same = icmp eq i32 %first, 0
  %result = select i1 %is.same, i32 0, i32 %order
  ret i32 %result
}

define ptr @strcpy(ptr noundef %d, ptr noundef %s) {
entry:
  br label %loop
loop:
  %i = phi size_t [ 0, %entry ], [ %next, %step ]
  %a.at = getelementptr inbounds i8, ptr %s, size_t %i
  %a = load i8, ptr %a.at
  %to = getelementptr inbounds i8, ptr %d, size_t %i
  store i8 %a, ptr %to
  %is.done.step = icmp eq i8 %a, 0
  br i1 %is.done.step, label %done, label %step
step:
  %next = add size_t %i, 1
  br label %loop
done:
  ret ptr %d
}

define ptr @stpcpy(ptr noundef %d, ptr noundef %s) {
entry:
  br label %loop
loop:
  %i = phi size_t [ 0, %entry ], [ %next, %step ]
  %a.at = getelementptr inbounds i8, ptr %s, size_t %i
  %a = load i8, ptr %a.at
  %to = getelementptr inbounds i8, ptr %d, size_t %i
  store i8 %a, ptr %to
  %is.done.step = icmp eq i8 %a, 0
  br i1 %is.done.step, label %done, label %step
step:
  %next = add size_t %i, 1
  br label %loop
done:
  ret ptr %to
}

define ptr @strncpy(ptr %d, ptr %s, size_t %n) {
entry:
  br label %loop
loop:
  %i = phi size_t [ 0, %entry ], [ %next, %step ]
  %has.ended = phi i1 [ false, %entry ], [ %is.end, %step ]
  %is.done.inside = icmp eq size_t %i, %n
  br i1 %is.done.inside, label %done, label %inside
inside:
  br i1 %has.ended, label %write, label %read
read:
  %a.at = getelementptr inbounds i8, ptr %s, size_t %i
  %a = load i8, ptr %a.at
  br label %write
write:
  %byte = phi i8 [ 0, %inside ], [ %a, %read ]
  %to = getelementptr inbounds i8, ptr %d, size_t %i
  store i8 %byte, ptr %to
  %is.end = icmp eq i8 %byte, 0
  br label %step
step:
  %next = add size_t %i, 1
  br label %loop
done:
  ret ptr %d
}

define size_t @strspn(ptr noundef %s, ptr noundef %t) {
entry:
  br label %loop
loop:
  %i = phi size_t [ 0, %entry ], [ %next, %step ]
  %a.at = getelementptr inbounds i8, ptr %s, size_t %i
  %a = load i8, ptr %a.at
  %is.done.inner = icmp eq i8 %a, 0
  br i1 %is.done.inner, label %done, label %inner
inner:
  %j = phi size_t [ 0, %loop ], [ %j.next, %again ]
  %b.at = getelementptr inbounds i8, ptr %t, size_t %j
  %b = load i8, ptr %b.at
  %is.done.listed = icmp eq i8 %b, 0
  br i1 %is.done.listed, label %done, label %listed
listed:
  %is.member = icmp eq i8 %a, %b
  br i1 %is.member, label %step, label %again
again:
  %j.next = add size_t %j, 1
  br label %inner
step:
  %next = add size_t %i, 1
  br label %loop
done:
  ret size_t %i
}

define size_t @strcspn(ptr noundef %s, ptr noundef %t) {
entry:
  br label %loop
loop:
  %i = phi size_t [ 0, %entry ], [ %next, %step ]
  %a.at = getelementptr inbounds i8, ptr %s, size_t %i
  %a = load i8, ptr %a.at
  %is.done.inner = icmp eq i8 %a, 0
  br i1 %is.done.inner, label %done, label %inner
inner:
  %j = phi size_t [ 0, %loop ], [ %j.next, %again ]
  %b.at = getelementptr inbounds i8, ptr %t, size_t %j
  %b = load i8, ptr %b.at
  %is.step.listed = icmp eq i8 %b, 0
  br i1 %is.step.listed, label %step, label %listed
listed:
  %is.member = icmp eq i8 %a, %b
  br i1 %is.member, label %done, label %again
again:
  %j.next = add size_t %j, 1
  br label %inner
step:
  %next = add size_t %i, 1
  br label %loop
done:
  ret size_t %i
}

define ptr @strpbrk(ptr noundef %s, ptr noundef %t) {
entry:
  br label %loop
loop:
  %i = phi size_t [ 0, %entry ], [ %next, %step ]
  %a.at = getelementptr inbounds i8, ptr %s, size_t %i
  %a = load i8, ptr %a.at
  %is.none.inner = icmp eq i8 %a, 0
  br i1 %is.none.inner, label %none, label %inner
inner:
  %j = phi size_t [ 0, %loop ], [ %j.next, %again ]
  %b.at = getelementptr inbounds i8, ptr %t, size_t %j
  %b = load i8, ptr %b.at
  %is.step.listed = icmp eq i8 %b, 0
  br i1 %is.step.listed, label %step, label %listed
listed:
  %is.member = icmp eq i8 %a, %b
  br i1 %is.member, label %found, label %again
again:
  %j.next = add size_t %j, 1
  br label %inner
step:
  %next = add size_t %i, 1
  br label %loop
found:
  ret ptr %a.at
none:
  ret ptr null
}

define ptr @strstr(ptr noundef %s, ptr noundef %t) {
entry:
  br label %loop
loop:
  %i = phi size_t [ 0, %entry ], [ %next, %step ]
  %here = getelementptr inbounds i8, ptr %s, size_t %i
  br label %inner
inner:
  %j = phi size_t [ 0, %loop ], [ %j.next, %again ]
  %b.at = getelementptr inbounds i8, ptr %t, size_t %j
  %b = load i8, ptr %b.at
  %is.found.more = icmp eq i8 %b, 0
  br i1 %is.found.more, label %found, label %more
more:
  %a.at = getelementptr inbounds i8, ptr %here, size_t %j
  %a = load i8, ptr %a.at
  %is.none.compare = icmp eq i8 %a, 0
  br i1 %is.none.compare, label %none, label %compare
compare:
  %is.alike = icmp eq i8 %a, %b
  br i1 %is.alike, label %again, label %step
again:
  %j.next = add size_t %j, 1
  br label %inner
step:
  %next = add size_t %i, 1
  br label %loop
found:
  ret ptr %here
none:
  ret ptr null
}

define i32 @isdigit(i32 %c) {
  %value = sub i32 %c, 48
  %is = icmp ult i32 %value, 10
  %result = zext i1 %is to i32
  ret i32 %result
}

define i32 @isascii(i32 %c) {
  %is = icmp ult i32 %c, 128
  %result = zext i1 %is to i32
  ret i32 %result
}

define i32 @toascii(i32 %c) {
  %result = and i32 %c, 127
  ret i32 %result
}
