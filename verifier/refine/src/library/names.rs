//! Names that a compiler may know as library functions, and so rewrite by what they do.

const MATH: &str = "acos acosh asin asinh atan atan2 atanh cabs cbrt ceil copysign cos cosh cospi erf exp exp10 exp2 \
    expm1 fabs fdim floor fma fmax fmaximum_num fmin fminimum_num fmod frexp hypot ilogb ldexp llrint llround log log10 \
    log1p log2 logb lrint lround modf nan nearbyint nextafter nexttoward pow remainder remquo rint round roundeven \
    scalbln scalbn sin sincos sinh sinpi sqrt tan tanh tgamma trunc";

const OTHERS: &str = "abort abs access aligned_alloc atexit atof atoi atol atoll bcmp bcopy bzero calloc chmod chown \
    clearerr closedir ctermid execl execle execlp execv execve execvp exit _Exit fclose fdopen feof ferror fflush ffs \
    ffsl ffsll fgetc fgetpos fgets fileno fiprintf flockfile fls flsl flsll fopen fork fprintf fputc fputs fread free \
    fscanf fseek fseeko fsetpos fstat fstatvfs ftell ftello ftrylockfile funlockfile fwrite getc getchar getenv \
    getitimer getlogin_r getpwnam gets gettimeofday htonl htons iprintf isascii isdigit labs lchown llabs lstat malloc \
    memalign memccpy memchr memcmp memcpy memmove mempcpy memrchr memset memset_pattern16 memset_pattern4 \
    memset_pattern8 mkdir mktime ntohl ntohs open opendir pclose perror popen posix_memalign pread printf putc putchar \
    puts pvalloc pwrite qsort read readlink realloc reallocarray reallocf realpath remove rename rewind rmdir scanf \
    setbuf setitimer setvbuf siprintf snprintf sprintf sscanf stat statvfs stpcpy stpncpy strcasecmp strcat strchr \
    strcmp strcoll strcpy strcspn strdup strlcat strlcpy strlen strncasecmp strncat strncmp strncpy strndup strnlen \
    strpbrk strrchr strspn strstr strtod strtof strtok strtok_r strtol strtold strtoll strtoul strtoull strxfrm system \
    times tmpfile toascii uname ungetc unlink unsetenv utime utimes valloc vec_calloc vec_free vec_malloc vec_realloc \
    vfprintf vfscanf vprintf vscanf vsnprintf vsprintf vsscanf wcslen write";

/// Reserved names, and C++'s `new`, `delete` and `terminate`.
const PREFIXES: [&str; 8] = ["__", "_IO_", "_Zn", "_Zd", "_ZSt9terminate", "??2", "??3", "??_"];

/// The functions that never set `errno`, which are the intrinsics of these names.
const EXACT_MATH: &str = "ceil copysign fabs floor fmax fmin nearbyint rint round roundeven trunc";

fn math_name<'a>(list: &'a str, name: &str) -> Option<&'a str> {
    list.split(' ').find(|known| matches!(name.strip_prefix(known), Some("" | "f" | "l")))
}

/// The intrinsic that does what a function of the math library does.
pub(crate) fn as_intrinsic(name: &str) -> Option<&'static str> {
    Some(match math_name(EXACT_MATH, name)? {
        "fmax" => "maxnum",
        "fmin" => "minnum",
        same => same,
    })
}

/// The declaration that stands for a function from floats to a float.
pub(super) fn math_family(name: &str, params: usize) -> Option<&'static str> {
    let families = if as_intrinsic(name).is_some() { [".exact1", ".exact2"] } else { [".math1", ".math2"] };
    math_name(MATH, name).and(families.get(params.checked_sub(1)?).copied())
}

pub fn is_library_function(name: &str) -> bool {
    let base = name.trim_end_matches("_unlocked").trim_end_matches("64");
    PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || OTHERS.split(' ').any(|known| known == base)
        || math_name(MATH, name).is_some()
}
