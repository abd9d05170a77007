source_filename = "<stdin>"

define void @f(ptr %x0) local_unnamed_addr {
  ret void
}
