
declare i32 @__gxx_personality_v0()

declare i3 @get.i3()

define i1 @f(i3 %x0, i1 %x1, i1 %x2) personality ptr @__gxx_personality_v0 {
b0:
  %t0 = invoke i3 @get.i3() to label %b2 unwind label %b1

b1:
  %t1 = landingpad { ptr, i32 } catch ptr null
  br label %b2

b2:
  switch i3 %x0, label %b3 [ i3 0, label %b4 i3 3, label %b5 ]

b3:
  br label %b6

b4:
  br label %b6

b5:
  br label %b6

b6:
  %t2 = phi i1 [ undef, %b3 ], [ %x1, %b4 ], [ %x2, %b5 ]
  ret i1 %t2
}
