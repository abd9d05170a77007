declare i8 @f(ptr, ...) #0
define void @g(ptr %p) {
  %r = call range(i8 0, 2) i8 (ptr, ...) @f(ptr align 2 %p, i1 true) #0
  ret void
}
attributes #0 = { memory(argmem: read) "k"="v" }
