
define nofpclass(ninf nzero sub nnorm) half @f(half noundef %x0) local_unnamed_addr {
  ret half %x0
}
