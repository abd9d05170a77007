; Debug records, and metadata of each shape.

define i32 @f(i32 %3) !dbg !3 {
  %slot = alloca i32, !DIAssignID !7
    #dbg_assign(i1 poison, !4, !DIExpression(), !7, ptr %slot, !DIExpression(), !5)
    #dbg_value(i32 %8, !4, !DIExpression(DW_OP_plus_uconst, 1, DW_OP_stack_value), !5)
  %8 = add i32 %3, 1, !dbg !5, !odd\20kind !8
    #dbg_value(!DIArgList(i32 %3, i32 7), !4,
               !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !5)
    #dbg_declare(!{}, !4, !DIExpression(), !5)
    #dbg_label(!6, !5)
  ret i32 %8, !dbg !DILocation(line: 2, scope: !3)
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a (1);.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{null}), ; Two lines.
                            flags: DIFlagPrototyped | DIFlagArtificial, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "x", scope: !3, type: !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed))
!5 = !DILocation(line: 1, column: 2, scope: !3)
!6 = !DILabel(scope: !3, name: "out", file: !1, line: 2)
!7 = distinct !DIAssignID()
!8 = distinct !{!8, null, !"text\00", !{ptr @f, float 1.0}, <2 x i8> <i8 1, i8 2>}
!\31st = !{!8}
!empty = !{}
