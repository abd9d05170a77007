
define void @f(ptr %x0) local_unnamed_addr {
  store i8 undef, ptr %x0, align 1
  ret void
}
