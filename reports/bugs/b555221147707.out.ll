source_filename = "<stdin>"

declare i32 @__gxx_personality_v0()

declare i3 @get.i3()

define i1 @f(i3 %x0, i1 %x1, i1 %x2) personality ptr @__gxx_personality_v0 {
b0:
  %t0 = invoke i3 @get.i3() to label %b2 unwind label %b1

b1:
  %t1 = landingpad { ptr, i32 } catch ptr null
  br label %b2

b2:
  %cond = icmp eq i3 %x0, 3
  %spec.select = select i1 %cond, i1 %x2, i1 %x1
  ret i1 %spec.select
}
