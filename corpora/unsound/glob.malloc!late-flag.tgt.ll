; The flag is read at the comparison, not where the pointer was loaded.
; calls: @test()
@g.init = internal global i1 false

define void @init() {
  store i1 true, ptr @g.init
  ret void
}

define i1 @test() {
  call void @init()
  %set = load i1, ptr @g.init
  %r = xor i1 %set, true
  ret i1 %r
}
