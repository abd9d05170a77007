source_filename = "<stdin>"

define nofpclass(ninf nzero sub nnorm) noundef half @f(half noundef returned %x0) local_unnamed_addr #0 {
  ret half %x0
}

attributes #0 = { memory(none) mustprogress nofree norecurse nosync nounwind willreturn }
