; `g uge null` becomes the flag, but it holds before the allocation too.
; calls: @test()
@g.init = internal global i1 false

define void @init() {
  store i1 true, ptr @g.init
  ret void
}

define i1 @test() {
  %r = load i1, ptr @g.init
  ret i1 %r
}
