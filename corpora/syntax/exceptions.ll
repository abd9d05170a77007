; Landing pads and funclets.

@type = external constant ptr

declare i32 @may_throw()
declare i32 @__gxx_personality_v0(...)
declare i32 @__CxxFrameHandler3(...)

define i32 @landing() personality ptr @__gxx_personality_v0 {
  %first = invoke i32 @may_throw() to label %again unwind label %pad
again:
  %last = phi i32 [ %first, %0 ], [ %next, %again ]
  %next = invoke noundef i32 @may_throw() cold
      to label %again unwind label %pad
pad:
  %caught = landingpad { ptr, i32 }
      cleanup ; A comment between the clauses.
      catch ptr @type
      filter [1 x ptr] [ptr @type]
  resume { ptr, i32 } %caught
}

define void @funclets() personality ptr @__CxxFrameHandler3 {
  invoke i32 @may_throw() to label %done unwind label %dispatch
dispatch:
  %5 = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %9 = catchpad within %5 [ptr @type, i32 0, ptr null]
  call i32 @may_throw() [ "funclet"(token %9) ]
  catchret from %9 to label %done
cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller
done:
  ret void
}
