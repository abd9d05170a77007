source_filename = "<stdin>"

define <3 x i128> @f() {
  ret <3 x i128> splat (i128 1)
}
