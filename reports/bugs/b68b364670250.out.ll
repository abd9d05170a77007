source_filename = "<stdin>"

define <4 x i1> @f(<4 x i1> %x0, <4 x i1> %x1) {
  %t0 = xor <4 x i1> %x0, <i1 true, i1 poison, i1 poison, i1 true>
  %t1 = select <4 x i1> %t0, <4 x i1> %x1, <4 x i1> zeroinitializer
  ret <4 x i1> %t1
}
