; Debug information as calls, which is how LLVM wrote it until version 18.

define i32 @f(i32 %3) !dbg !3 {
  call void @llvm.dbg.value(metadata i32 %8, metadata !4, metadata !DIExpression()), !dbg !5
  %8 = add i32 %3, 1
  call void @llvm.dbg.value(metadata !DIArgList(i32 %8), metadata !4, metadata !DIExpression(DW_OP_LLVM_arg, 0)), !dbg !5
  ret i32 %8
}

declare void @llvm.dbg.value(metadata, metadata, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a (1);.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{null}), ; Two lines.
                            flags: DIFlagPrototyped | DIFlagArtificial, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "x", scope: !3, type: !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed))
!5 = !DILocation(line: 1, column: 2, scope: !3)
