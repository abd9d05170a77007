@1 = global ptr blockaddress(@3, %4)
define i8 @3(i8 %1) {
  br label %4
4:
  %6 = phi i8 [ %1, %2 ], [ %6, %4 ]
  br label %4, !m !7
}
!7 = !{ptr @1}
