; Loops, calls, frames and tables. The gate proves the code of each function, for each target and sample of features.

@counter = internal unnamed_addr global i32 0, align 4
@local = thread_local(localexec) global i32 0, align 4
@table = global [64 x i32] zeroinitializer, align 4
@.str = private unnamed_addr constant [5 x i8] c"%lld\00", align 1
@.str.1 = private unnamed_addr constant [6 x i8] c"%d %d\00", align 1

define i32 @sum(ptr readonly captures(none) %p, i32 %n) {
entry:
  %cmp.not4 = icmp eq i32 %n, 0
  br i1 %cmp.not4, label %for.cond.cleanup, label %for.body

for.cond.cleanup:
  %s.0.lcssa = phi i32 [ 0, %entry ], [ %add, %for.body ]
  ret i32 %s.0.lcssa

for.body:
  %i.06 = phi i32 [ %inc, %for.body ], [ 0, %entry ]
  %s.05 = phi i32 [ %add, %for.body ], [ 0, %entry ]
  %arrayidx = getelementptr inbounds nuw i32, ptr %p, i32 %i.06
  %0 = load i32, ptr %arrayidx, align 4
  %add = add nsw i32 %0, %s.05
  %inc = add nuw i32 %i.06, 1
  %cmp.not = icmp eq i32 %inc, %n
  br i1 %cmp.not, label %for.cond.cleanup, label %for.body
}

declare void @llvm.lifetime.start.p0(ptr captures(none))

declare void @llvm.lifetime.end.p0(ptr captures(none))

define i32 @length(ptr %s) {
entry:
  br label %while.cond

while.cond:
  %p.0 = phi ptr [ %s, %entry ], [ %incdec.ptr, %while.cond ]
  %0 = load i8, ptr %p.0, align 1
  %tobool.not = icmp eq i8 %0, 0
  %incdec.ptr = getelementptr inbounds nuw i8, ptr %p.0, i32 1
  br i1 %tobool.not, label %while.end, label %while.cond

while.end:
  %sub.ptr.lhs.cast = ptrtoint ptr %p.0 to i32
  %sub.ptr.rhs.cast = ptrtoint ptr %s to i32
  %sub.ptr.sub = sub i32 %sub.ptr.lhs.cast, %sub.ptr.rhs.cast
  ret i32 %sub.ptr.sub
}

define void @grid(ptr writeonly captures(none) %p, i32 %rows, i32 %columns) {
entry:
  %cmp15 = icmp sgt i32 %rows, 0
  br i1 %cmp15, label %for.cond1.preheader.lr.ph, label %for.cond.cleanup

for.cond1.preheader.lr.ph:
  %cmp212 = icmp sgt i32 %columns, 0
  br label %for.cond1.preheader

for.cond1.preheader:
  %i.017 = phi i32 [ 0, %for.cond1.preheader.lr.ph ], [ %inc6, %for.cond.cleanup3 ]
  %p.addr.016 = phi ptr [ %p, %for.cond1.preheader.lr.ph ], [ %p.addr.1.lcssa, %for.cond.cleanup3 ]
  br i1 %cmp212, label %for.body4, label %for.cond.cleanup3

for.cond.cleanup:
  ret void

for.cond.cleanup3:
  %p.addr.1.lcssa = phi ptr [ %p.addr.016, %for.cond1.preheader ], [ %incdec.ptr, %for.body4 ]
  %inc6 = add nuw nsw i32 %i.017, 1
  %exitcond18.not = icmp eq i32 %inc6, %rows
  br i1 %exitcond18.not, label %for.cond.cleanup, label %for.cond1.preheader

for.body4:
  %j.014 = phi i32 [ %inc, %for.body4 ], [ 0, %for.cond1.preheader ]
  %p.addr.113 = phi ptr [ %incdec.ptr, %for.body4 ], [ %p.addr.016, %for.cond1.preheader ]
  %xor = xor i32 %j.014, %i.017
  %conv = trunc i32 %xor to i16
  %incdec.ptr = getelementptr inbounds nuw i8, ptr %p.addr.113, i32 2
  store i16 %conv, ptr %p.addr.113, align 2
  %inc = add nuw nsw i32 %j.014, 1
  %exitcond.not = icmp eq i32 %inc, %columns
  br i1 %exitcond.not, label %for.cond.cleanup3, label %for.body4
}

define i64 @mix(ptr readonly captures(address) %p, ptr readnone captures(address) %end) {
entry:
  %cmp.not6 = icmp eq ptr %p, %end
  br i1 %cmp.not6, label %for.end, label %for.body

for.body:
  %h.08 = phi i64 [ %add1, %for.body ], [ 5381, %entry ]
  %p.addr.07 = phi ptr [ %incdec.ptr, %for.body ], [ %p, %entry ]
  %add = mul i64 %h.08, 33
  %0 = load i8, ptr %p.addr.07, align 1
  %conv = zext i8 %0 to i64
  %add1 = add i64 %add, %conv
  %incdec.ptr = getelementptr inbounds nuw i8, ptr %p.addr.07, i32 1
  %cmp.not = icmp eq ptr %incdec.ptr, %end
  br i1 %cmp.not, label %for.end, label %for.body

for.end:
  %h.0.lcssa = phi i64 [ 5381, %entry ], [ %add1, %for.body ]
  ret i64 %h.0.lcssa
}

define i32 @dispatch(i32 %op, i32 %a, i32 %b) {
entry:
  switch i32 %op, label %return [
    i32 0, label %sw.bb
    i32 1, label %sw.bb1
    i32 2, label %sw.bb2
    i32 3, label %sw.bb3
    i32 4, label %sw.bb6
    i32 6, label %sw.bb7
  ]

sw.bb:
  %add = add nsw i32 %b, %a
  br label %return

sw.bb1:
  %call = tail call i32 @get(i32 %a)
  br label %return

sw.bb2:
  %xor = xor i32 %b, %a
  br label %return

sw.bb3:
  %call4 = tail call i32 @get(i32 %b)
  %add5 = add nsw i32 %call4, 1
  br label %return

sw.bb6:
  %sub = sub nsw i32 %a, %b
  br label %return

sw.bb7:
  %and = and i32 %b, %a
  br label %return

return:
  %retval.0 = phi i32 [ %and, %sw.bb7 ], [ %add, %sw.bb ], [ %call, %sw.bb1 ], [ %xor, %sw.bb2 ], [ %add5, %sw.bb3 ], [ %sub, %sw.bb6 ], [ 0, %entry ]
  ret i32 %retval.0
}

declare i32 @get(i32)

define i32 @spill(i32 %n) {
entry:
  %call = tail call i32 @get(i32 0)
  %call1 = tail call i32 @get(i32 1)
  %call2 = tail call i32 @get(i32 2)
  %call3 = tail call i32 @get(i32 3)
  %call4 = tail call i32 @get(i32 4)
  %call5 = tail call i32 @get(i32 5)
  %call6 = tail call i32 @get(i32 6)
  %call7 = tail call i32 @get(i32 7)
  %call8 = tail call i32 @get(i32 8)
  %call9 = tail call i32 @get(i32 9)
  %call10 = tail call i32 @get(i32 10)
  %call11 = tail call i32 @get(i32 11)
  %call12 = tail call i32 @get(i32 12)
  %call13 = tail call i32 @get(i32 13)
  %call1417 = tail call i32 @get(i32 %n)
  %tobool.not18 = icmp eq i32 %call1417, 0
  br i1 %tobool.not18, label %while.end, label %while.body.lr.ph

while.body.lr.ph:
  %conv = sext i32 %call9 to i64
  br label %while.body

while.body:
  %n.addr.019 = phi i32 [ %n, %while.body.lr.ph ], [ %xor, %while.body ]
  tail call void @many(i32 %call, i32 %call1, i32 %call2, i32 %call3, i32 %call4, i32 %call5, i32 %call6, i32 %call7, i32 %call8, i64 %conv)
  %xor = xor i32 %n.addr.019, %call10
  %call14 = tail call i32 @get(i32 %xor)
  %tobool.not = icmp eq i32 %call14, 0
  br i1 %tobool.not, label %while.end, label %while.body

while.end:
  %add = add nsw i32 %call12, %call11
  %add15 = add nsw i32 %add, %call13
  ret i32 %add15
}

declare void @many(i32, i32, i32, i32, i32, i32, i32, i32, i32, i64)

define i32 @escape(i32 %x) {
entry:
  %cells = alloca [4 x i32], align 4
  %other = alloca i32, align 4
  call void @llvm.lifetime.start.p0(ptr nonnull %cells)
  call void @llvm.lifetime.start.p0(ptr nonnull %other)
  %and = and i32 %x, 3
  %arrayidx = getelementptr inbounds nuw i32, ptr %cells, i32 %and
  store i32 %x, ptr %arrayidx, align 4
  call void @use(ptr nonnull %cells)
  call void @use(ptr nonnull %other)
  %arrayidx1 = getelementptr inbounds nuw i8, ptr %cells, i32 4
  %0 = load i32, ptr %arrayidx1, align 4
  %1 = load i32, ptr %other, align 4
  %add = add nsw i32 %1, %0
  call void @llvm.lifetime.end.p0(ptr nonnull %other)
  call void @llvm.lifetime.end.p0(ptr nonnull %cells)
  ret i32 %add
}

declare void @use(ptr)

define i32 @large_frame(i32 %x) {
entry:
  %bytes = alloca [5000 x i8], align 1
  call void @llvm.lifetime.start.p0(ptr nonnull %bytes)
  call void @use(ptr nonnull %bytes)
  %arrayidx = getelementptr inbounds nuw i8, ptr %bytes, i32 4999
  %0 = load i8, ptr %arrayidx, align 1
  %conv = zext i8 %0 to i32
  %add = add nsw i32 %x, %conv
  call void @llvm.lifetime.end.p0(ptr nonnull %bytes)
  ret i32 %add
}

define i32 @globals(i32 %i) {
entry:
  %0 = load i32, ptr @counter, align 4
  %inc = add nsw i32 %0, 1
  store i32 %inc, ptr @counter, align 4
  %1 = tail call align 4 ptr @llvm.threadlocal.address.p0(ptr align 4 @local)
  %2 = load i32, ptr %1, align 4
  %add = add nsw i32 %2, %i
  store i32 %add, ptr %1, align 4
  %and = and i32 %i, 63
  %arrayidx = getelementptr inbounds nuw i32, ptr @table, i32 %and
  %3 = load i32, ptr %arrayidx, align 4
  %4 = load i32, ptr getelementptr inbounds nuw (i8, ptr @table, i32 160), align 4
  %add1 = add nsw i32 %4, %3
  ret i32 %add1
}

declare nonnull ptr @llvm.threadlocal.address.p0(ptr nonnull)

define i32 @variadic(i64 %x, i32 %y) {
entry:
  %call = tail call i32 (ptr, ...) @print(ptr nonnull @.str, i64 %x)
  %call1 = tail call i32 (ptr, ...) @print(ptr nonnull @.str.1, i32 %y, i32 %y)
  %add = add nsw i32 %call1, %call
  ret i32 %add
}

declare i32 @print(ptr, ...)

define i32 @indirect(ptr readonly captures(none) %f, i32 %x) {
entry:
  %call = tail call i32 %f(i32 %x)
  %call1 = tail call i32 %f(i32 %call)
  ret i32 %call1
}

define i32 @quotient(i64 %a, i64 %b) {
entry:
  %div = sdiv i64 %a, %b
  %conv = trunc i64 %div to i32
  ret i32 %conv
}

define void @copy(ptr writeonly captures(none) %to, ptr readonly captures(none) %from, i32 %n) {
entry:
  tail call void @llvm.memcpy.p0.p0.i32(ptr align 1 %to, ptr align 1 %from, i32 %n, i1 false)
  %add.ptr = getelementptr inbounds nuw i8, ptr %to, i32 %n
  store i32 0, ptr %add.ptr, align 1
  ret void
}

declare void @llvm.memcpy.p0.p0.i32(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i32, i1 immarg)

