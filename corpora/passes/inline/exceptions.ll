declare i8 @get()
declare void @use(i8)
declare i32 @personality(...)

define i8 @keep_throws(i8 %x) {
  %a = call i8 @get()
  call void @use(i8 %x)
  ret i8 %a
}

define i8 @calls_become_invokes(i8 noundef %x) personality ptr @personality {
entry:
  %r = invoke i8 @keep_throws(i8 %x) to label %done unwind label %pad
done:
  %result = phi i8 [ %r, %entry ]
  ret i8 %result
pad:
  %code = phi i8 [ 7, %entry ]
  %caught = landingpad { ptr, i32 } catch ptr null
  ret i8 %code
}

define i8 @keep_quiet(i8 %x) {
  ret i8 %x
}

define i8 @pad_loses_its_edge(i8 %x) personality ptr @personality {
entry:
  %r = invoke i8 @keep_quiet(i8 %x) to label %done unwind label %pad
done:
  ret i8 %r
pad:
  %code = phi i8 [ 7, %entry ]
  %caught = landingpad { ptr, i32 } catch ptr null
  ret i8 %code
}

define void @keep_cleans_up() personality ptr @personality {
  invoke void @use(i8 1) to label %done unwind label %pad
done:
  ret void
pad:
  %thrown = landingpad { ptr, i32 } cleanup
  call void @use(i8 2)
  resume { ptr, i32 } %thrown
}

define void @takes_the_pads() personality ptr @personality {
  call void @keep_cleans_up()
  ret void
}

define void @keep_without_personality() {
  call void @keep_cleans_up()
  ret void
}

define void @keep_two_pads() personality ptr @personality {
  invoke void @keep_cleans_up() to label %done unwind label %pad
done:
  ret void
pad:
  %caught = landingpad { ptr, i32 } catch ptr null
  ret void
}
