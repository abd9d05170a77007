source_filename = "<stdin>"

define i1 @f(ptr %x0, i8 %x1, i8 %x2) {
  %t0 = icmp ne ptr %x0, null
  %t1 = getelementptr i8, ptr %x0, i8 %x1
  store i8 %x2, ptr %t1, align 1
  ret i1 true
}
