define i1 @f(i3 %x) {
  %low = shl i3 %x, 2
  %high = and i3 %x, -4
  %r = icmp eq i3 %low, %high
  ret i1 %r
}
