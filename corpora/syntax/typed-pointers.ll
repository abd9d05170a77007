; The spellings of LLVM 14: typed pointers and older attributes.

%list = type { i32, %list*, void (%list*)*, [2 x %list]* }

@head = global %list zeroinitializer
@bytes = global i8* bitcast (%list* @head to i8*)
@far = external addrspace(2) global i32 addrspace(1)*
@alias = alias i32, getelementptr inbounds (%list, %list* @head, i32 0, i32 0)

define i32 @second(%list* nocapture readonly %list, i32 (i8*, ...)* %print) argmemonly readonly {
  %link = getelementptr inbounds %list, %list* %list, i64 0, i32 1
  %next = load %list*, %list** %link, align 8
  %raw = bitcast %list* %next to i8*
  call void @llvm.memset.p0i8.i64(i8* %raw, i8 0, i64 4, i1 false)
  call void bitcast (void ()* @pure to void (i32)*)(i32 1) readnone
  %count = call i32 (i8*, ...) %print(i8* %raw)
  ret i32 %count
}

declare void @llvm.memset.p0i8.i64(i8* nocapture writeonly, i8, i64, i1 immarg) #0
declare void @pure() readnone
declare void @private_state() inaccessiblememonly
declare void @both() inaccessiblemem_or_argmemonly writeonly

attributes #0 = { argmemonly nofree nounwind willreturn writeonly }
