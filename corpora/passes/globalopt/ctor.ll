; fires: glob.ctor
; gives: @record = global { i8, [2 x i32], ptr } { i8 1, [2 x i32] [i32 0, i32 14], ptr getelementptr (i8, ptr @outside, i64 4) }
; lacks: @start
; not if: @seed = => @seed = weak
; not if: @seed = => @seed = externally_initialized
; not if: @seed = => @seed = thread_local
; not if: @seed = global i32 7 => @seed = external global i32
; not if: @record = => @record = weak_odr
; not if: define internal i32 => define weak i32
; not if: ptr @start, ptr null => ptr @start, ptr @seed
; not if: store i8 1 => store volatile i8 1
; not if: store i8 1, ptr @record => store i8 1, ptr @outside
; not if: store i8 1, ptr @record => store ptr @seed, ptr @record, align 1
; not if: store ptr %next => store ptr %slot
; not if: %small = icmp ult i32 %v, 9 => %small = icmp ult ptr @seed, @record
; not if: %small = icmp ult i32 %v, 9 => %small = icmp ult i64 ptrtoint (ptr @seed to i64), 9
; not if: %small = icmp ult i32 %v, 9 => store ptr @seed, ptr %slot  %small = load i1, ptr %slot
; not if: br label %done => %first = icmp eq i32 %v, 7  store i32 8, ptr %slot  br i1 %first, label %check, label %done
; not if: ret i32 %r => call void @use()  ret i32 %r
; not if: ret i32 %r => call i32 @twice(i32 0)  ret i32 %r
@seed = global i32 7
@outside = external global [2 x i32]
@record = global { i8, [2 x i32], ptr } zeroinitializer
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr null }]

define internal void @start() {
  %slot = alloca i64
  %seed = load i32, ptr @seed
  store i32 %seed, ptr %slot
  store i8 1, ptr @record
  br label %check
check:
  %v = load i32, ptr %slot
  %small = icmp ult i32 %v, 9
  br i1 %small, label %more, label %done
more:
  %doubled = call i32 @twice(i32 %v)
  store i32 %doubled, ptr getelementptr (i8, ptr @record, i64 8)
  br label %done
done:
  %next = getelementptr inbounds i32, ptr @outside, i64 1
  store ptr %next, ptr getelementptr (i8, ptr @record, i64 16)
  ret void
}

define internal i32 @twice(i32 %x) {
  %r = shl i32 %x, 1
  ret i32 %r
}

declare void @use()
