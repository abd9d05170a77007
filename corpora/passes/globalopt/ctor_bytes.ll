; fires: glob.ctor
; gives: @word = global i32 1281
; gives: @copy = global { i16, i32 } { i16 2, i32 3 }
; gives: @length = global i64 2
; gives: @found = global i1 true
; not if: (ptr @zeros, i8 0 => (ptr @zeros, i8 1
; not if: i64 3, i1 => i64 4, i1
; not if: ptr @text) => ptr @text) nobuiltin
; not if: ptr @word, null => ptr @maybe, null
; not if: ret void => store i8 1, ptr getelementptr (i8, ptr @copy, i64 2)  ret void
@word = global i32 1
@pair = global { i16, i32 } { i16 2, i32 0 }
@copy = global { i16, i32 } zeroinitializer
@zeros = global [4 x i8] c"\00\00\00\01"
@text = constant [3 x i8] c"ab\00"
@length = global i64 0
@found = global i1 false
@maybe = extern_weak global i8
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr null }]

define internal void @start() {
  store i8 5, ptr getelementptr (i8, ptr @word, i64 1)
  store i32 3, ptr getelementptr (i8, ptr @pair, i64 4)
  %whole = load { i16, i32 }, ptr @pair
  store { i16, i32 } %whole, ptr @copy
  call void @llvm.memset.p0.i64(ptr @zeros, i8 0, i64 3, i1 false)
  %n = call i64 @strlen(ptr @text)
  store i64 %n, ptr @length
  %there = icmp ne ptr @word, null
  store i1 %there, ptr @found
  ret void
}

declare i64 @strlen(ptr)
