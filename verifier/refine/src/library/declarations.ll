; What the C standard and POSIX guarantee of each function, whether or not a module says so. Any integer stands for
; any other, and any float too. A name with a leading dot is an intrinsic or a family.

declare void @.trap() cold noreturn nounwind memory(inaccessiblemem: write)
declare void @.ubsantrap(i8) cold noreturn nounwind memory(inaccessiblemem: write)
declare void @.sideeffect() #0 memory(inaccessiblemem: readwrite)
declare ptr @.invariant.start(i64, ptr captures(none)) #0 memory(argmem: read)
declare void @.invariant.end(ptr, i64, ptr captures(none)) #0 memory(argmem: read)
declare double @.exact1(double) #0 memory(none)
declare double @.exact2(double, double) #0 memory(none)
declare double @.math1(double) #0 memory(errnomem: write)
declare double @.math2(double, double) #0 memory(errnomem: write)

declare i32 @abs(i32) #0 memory(none)
declare i32 @labs(i32) #0 memory(none)
declare i32 @llabs(i32) #0 memory(none)
declare i32 @ffs(i32) #0 memory(none)
declare i32 @ffsl(i32) #0 memory(none)
declare i32 @ffsll(i32) #0 memory(none)
declare i32 @isascii(i32) #0 memory(none)
declare i32 @isdigit(i32) #0 memory(none)
declare i32 @toascii(i32) #0 memory(none)

declare noalias noundef ptr @malloc(i64 noundef) #1 allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite)
declare noalias noundef ptr @calloc(i64 noundef, i64 noundef) #1 allockind("alloc,zeroed") allocsize(0,1) memory(inaccessiblemem: readwrite)
declare noalias noundef ptr @aligned_alloc(i64 noundef allocalign, i64 noundef) #1 allockind("alloc,uninitialized,aligned") allocsize(1) memory(inaccessiblemem: readwrite)
declare noalias noundef ptr @realloc(ptr allocptr captures(none), i64 noundef) #2 allockind("realloc") allocsize(1)
declare void @free(ptr noundef allocptr captures(none)) #2 allockind("free")
declare noundef nonnull ptr @_Znwm(i64 noundef) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="_Znwm"
declare noundef nonnull ptr @_Znwj(i64 noundef) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="_Znwm"
declare noundef nonnull ptr @_Znam(i64 noundef) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="_Znam"
declare noundef nonnull ptr @_Znaj(i64 noundef) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="_Znam"
declare void @_ZdlPv(ptr allocptr) allockind("free") "alloc-family"="_Znwm"
declare void @_ZdaPv(ptr allocptr) allockind("free") "alloc-family"="_Znam"
declare void @_ZdlPvm(ptr allocptr, i64) allockind("free") "alloc-family"="_Znwm"
declare void @_ZdaPvm(ptr allocptr, i64) allockind("free") "alloc-family"="_Znam"
declare noalias ptr @strdup(ptr noundef dereferenceable(1) readonly captures(none)) #1 memory(argmem: readwrite, inaccessiblemem: readwrite)
declare noalias ptr @strndup(ptr noundef readonly captures(none), i64 noundef) #1 memory(argmem: readwrite, inaccessiblemem: readwrite)

declare i64 @strlen(ptr noundef dereferenceable(1) readonly captures(none)) #3
declare i64 @wcslen(ptr noundef dereferenceable(1) readonly captures(none)) #3
declare i64 @strnlen(ptr readonly captures(none), i64) #3
declare ptr @strchr(ptr noundef dereferenceable(1) readonly, i32) #3
declare ptr @strrchr(ptr noundef dereferenceable(1) readonly, i32) #3
declare i32 @strcmp(ptr noundef dereferenceable(1) readonly captures(none), ptr noundef dereferenceable(1) readonly captures(none)) #3
declare i32 @strncmp(ptr readonly captures(none), ptr readonly captures(none), i64) #3
declare i64 @strspn(ptr noundef dereferenceable(1) readonly captures(none), ptr noundef dereferenceable(1) readonly captures(none)) #3
declare i64 @strcspn(ptr noundef dereferenceable(1) readonly captures(none), ptr noundef dereferenceable(1) readonly captures(none)) #3
declare ptr @strpbrk(ptr noundef dereferenceable(1) readonly, ptr noundef dereferenceable(1) readonly captures(none)) #3
declare ptr @strstr(ptr noundef dereferenceable(1) readonly, ptr noundef dereferenceable(1) readonly captures(none)) #3
declare i32 @memcmp(ptr readonly captures(none), ptr readonly captures(none), i64) #3
declare i32 @bcmp(ptr readonly captures(none), ptr readonly captures(none), i64) #3
declare ptr @memchr(ptr readonly, i32, i64) #3
declare ptr @memrchr(ptr readonly, i32, i64) #3
declare ptr @strcpy(ptr noundef dereferenceable(1) noalias returned writeonly, ptr noundef dereferenceable(1) readonly captures(none) noalias) #4
declare ptr @stpcpy(ptr noundef dereferenceable(1) noalias writeonly, ptr noundef dereferenceable(1) readonly captures(none) noalias) #4
declare ptr @strncpy(ptr noalias returned writeonly, ptr noalias readonly captures(none), i64) #4
declare ptr @strcat(ptr noundef dereferenceable(1) noalias returned, ptr noundef dereferenceable(1) readonly captures(none) noalias) #4
declare ptr @strncat(ptr noundef dereferenceable(1) noalias returned, ptr noalias readonly captures(none), i64) #4
declare ptr @memcpy(ptr noalias returned writeonly, ptr noalias readonly captures(none), i64) #4
declare ptr @memmove(ptr returned writeonly, ptr readonly captures(none), i64) #4
declare ptr @memccpy(ptr noalias writeonly, ptr noalias readonly captures(none), i32, i64) #4
declare ptr @memset(ptr writeonly, i32, i64) #4
declare ptr @__memset_chk(ptr writeonly, i32, i64, i64) nocallback nofree nounwind memory(argmem: readwrite)
declare i32 @strcasecmp(ptr captures(none), ptr captures(none)) #0 memory(read)
declare i32 @strncasecmp(ptr captures(none), ptr captures(none), i64) #0 memory(read)
declare i32 @strcoll(ptr captures(none), ptr captures(none)) #0 memory(read)
declare i32 @atoi(ptr captures(none)) #0 memory(read)
declare i64 @atol(ptr captures(none)) #0 memory(read)
declare i64 @atoll(ptr captures(none)) #0 memory(read)
declare double @atof(ptr captures(none)) #0 memory(read)
declare i64 @strtol(ptr readonly, ptr captures(none), i32) nocallback nofree nounwind willreturn
declare i64 @strtoll(ptr readonly, ptr captures(none), i32) nocallback nofree nounwind willreturn
declare i64 @strtoul(ptr readonly, ptr captures(none), i32) nocallback nofree nounwind willreturn
declare i64 @strtoull(ptr readonly, ptr captures(none), i32) nocallback nofree nounwind willreturn
declare double @strtod(ptr readonly, ptr captures(none)) nocallback nofree nounwind willreturn
declare noundef ptr @getenv(ptr noundef captures(none)) #5 memory(read)

declare noundef i32 @printf(ptr noundef dereferenceable(1) readonly captures(none), ...) #5
declare noundef i32 @fprintf(ptr noundef captures(none), ptr noundef readonly captures(none), ...) #5
declare noundef i32 @sprintf(ptr noundef captures(none) dereferenceable(1) noalias writeonly, ptr noundef dereferenceable(1) readonly captures(none), ...) #5
declare noundef i32 @snprintf(ptr noundef captures(none) noalias writeonly, i64 noundef, ptr noundef readonly captures(none), ...) #5
declare noundef i32 @vprintf(ptr noundef readonly captures(none), ptr noundef) #5
declare noundef i32 @vfprintf(ptr noundef captures(none), ptr noundef readonly captures(none), ptr noundef) #5
declare noundef i32 @vsnprintf(ptr noundef captures(none), i64 noundef, ptr noundef readonly captures(none), ptr noundef) #5
declare noundef i32 @puts(ptr noundef dereferenceable(1) readonly captures(none)) #5
declare noundef i32 @fputs(ptr noundef readonly captures(none), ptr noundef captures(none)) #5
declare noundef i32 @putchar(i32 noundef) #5
declare noundef i32 @getchar() #5
declare noundef i64 @fwrite(ptr noundef readonly captures(none), i64 noundef, i64 noundef, ptr noundef captures(none)) #5
declare noundef i64 @fread(ptr noundef captures(none) writeonly, i64 noundef, i64 noundef, ptr noundef captures(none)) #5
declare noalias noundef ptr @fopen(ptr noundef readonly captures(none), ptr noundef readonly captures(none)) #5
declare noundef i32 @fseek(ptr noundef captures(none), i64 noundef, i32 noundef) #5
declare noundef i32 @access(ptr noundef readonly captures(none), i32 noundef) #5
declare void @perror(ptr noundef readonly captures(none)) cold #5
declare noundef i32 @fputc(i32 noundef, ptr noundef captures(none)) #5
declare noundef i32 @putc(i32 noundef, ptr noundef captures(none)) #5
declare noundef i32 @ungetc(i32 noundef, ptr noundef captures(none)) #5
declare noundef i32 @fclose(ptr noundef captures(none)) #5
declare noundef i32 @feof(ptr noundef captures(none)) #5
declare noundef i32 @ferror(ptr noundef captures(none)) #5
declare noundef i32 @fflush(ptr noundef captures(none)) #5
declare noundef i32 @fgetc(ptr noundef captures(none)) #5
declare noundef i32 @fileno(ptr noundef captures(none)) #5
declare noundef i32 @ftell(ptr noundef captures(none)) #5
declare noundef i32 @getc(ptr noundef captures(none)) #5
declare void @abort() cold nofree noreturn nounwind
declare void @exit(i32) nofree noreturn

attributes #0 = { nocallback nofree nounwind willreturn }
attributes #1 = { nofree nounwind willreturn "alloc-family"="malloc" }
attributes #2 = { nounwind willreturn memory(argmem: readwrite, inaccessiblemem: readwrite) "alloc-family"="malloc" }
attributes #3 = { nocallback nofree nounwind willreturn memory(argmem: read) }
attributes #4 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #5 = { nofree nounwind }
