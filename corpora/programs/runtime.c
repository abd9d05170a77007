/* What a program needs to run under QEMU without a C library. It is built without the M extension. */
typedef unsigned long size_t;
int main(void);

static _Alignas(64) char thread_variables[256];

#if defined __aarch64__
enum { WRITE = 64, EXIT = 93 };

static long system_call(long number, long first, long second, long third) {
    register long x0 __asm__("x0") = first, x1 __asm__("x1") = second, x2 __asm__("x2") = third;
    register long x8 __asm__("x8") = number;
    __asm__ volatile("svc #0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x8) : "memory");
    return x0;
}

static void set_up(void) { __asm__ volatile("msr tpidr_el0, %0" : : "r"(thread_variables)); }
#elif defined __x86_64__
enum { WRITE = 1, EXIT = 60, ARCH_PRCTL = 158, ARCH_SET_FS = 0x1002 };

static long system_call(long number, long first, long second, long third) {
    __asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second), "d"(third) : "rcx", "r11", "memory");
    return number;
}

/* The variables lie below the thread pointer, which points to a copy of itself. */
static void set_up(void) {
    void **self = (void **)(thread_variables + 192);
    *self = self;
    system_call(ARCH_PRCTL, ARCH_SET_FS, (long)self, 0);
}

/* The kernel pushes no return address. */
void _start(void) __attribute__((force_align_arg_pointer));
#elif defined __s390x__
enum { WRITE = 4, EXIT = 1 };

static long system_call(long number, long first, long second, long third) {
    register long r1 __asm__("r1") = number, r2 __asm__("r2") = first;
    register long r3 __asm__("r3") = second, r4 __asm__("r4") = third;
    __asm__ volatile("svc 0" : "+r"(r2) : "r"(r1), "r"(r3), "r"(r4) : "memory");
    return r2;
}

/* The variables lie below the thread pointer, whose upper half is zero already. */
static void set_up(void) { __asm__ volatile("sar %%a1, %0" : : "r"(thread_variables + sizeof thread_variables)); }
#elif defined __hexagon__
enum { WRITE = 64, EXIT = 93 };

static long system_call(long number, long first, long second, long third) {
    register long r0 __asm__("r0") = first, r1 __asm__("r1") = second, r2 __asm__("r2") = third;
    register long r6 __asm__("r6") = number;
    __asm__ volatile("trap0(#1)" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r6) : "memory");
    return r0;
}

/* Thread-local variables lie below the thread pointer. */
static void set_up(void) { __asm__ volatile("ugp = %0" : : "r"(thread_variables + sizeof thread_variables)); }

#define NAMED(NAME) ".globl __hexagon_" NAME "\n.set __hexagon_" NAME ", __" NAME "\n"
#define DIVISIONS(MODE) NAMED("div" MODE "3") NAMED("udiv" MODE "3") NAMED("mod" MODE "3") NAMED("umod" MODE "3")
__asm__(DIVISIONS("si") DIVISIONS("di") ".globl __hexagon_memcpy_likely_aligned_min32bytes_mult8bytes\n"
        ".set __hexagon_memcpy_likely_aligned_min32bytes_mult8bytes, memcpy");
#elif defined __thumb__
enum { WRITE = 4, EXIT = 1 };

__attribute__((naked)) static long system_call(long number, long first, long second, long third) {
    __asm__("push {r7, lr}; mov r7, r0; mov r0, r1; mov r1, r2; mov r2, r3; svc #0; pop {r7, pc}");
}

static void set_up(void) {}

__attribute__((naked)) void __aeabi_read_tp(void) { __asm__("ldr r0, =%c0; bx lr" : : "i"(thread_variables)); }
#elif defined __riscv
enum { WRITE = 64, EXIT = 93 };

static long system_call(long number, long first, long second, long third) {
    register long a0 __asm__("a0") = first, a1 __asm__("a1") = second, a2 __asm__("a2") = third;
    register long a7 __asm__("a7") = number;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
    return a0;
}

static void set_up(void) {
    __asm__ volatile(".option push; .option norelax; .weak __global_pointer$; lla gp, __global_pointer$; .option pop"
                     : : : "memory");
    __asm__ volatile("mv tp, %0" : : "r"(thread_variables));
}
#endif

void _start(void) {
    set_up();
    system_call(EXIT, main(), 0, 0);
}

static void put(char character) { system_call(WRITE, 1, (long)&character, 1); }

/* Every conversion is taken for %X. */
int printf(const char *format, ...) {
    __builtin_va_list list;
    __builtin_va_start(list, format);
    for (; *format; format++) {
        if (*format != '%') {
            put(*format);
            continue;
        }
        unsigned value = __builtin_va_arg(list, unsigned);
        for (int shift = 28; shift >= 0; shift -= 4) put("0123456789ABCDEF"[value >> shift & 15]);
        format++;
    }
    return 0;
}

void *memmove(void *to, const void *from, size_t len) {
    for (size_t step = 0; step < len; step++) {
        size_t at = to < from ? step : len - 1 - step;
        ((char *)to)[at] = ((const char *)from)[at];
    }
    return to;
}

void *memcpy(void *to, const void *from, size_t len) { return memmove(to, from, len); }

void *memset(void *to, int byte, size_t len) {
    while (len--) ((char *)to)[len] = byte;
    return to;
}

#define ARITHMETIC(MODE, S, U)                                                                \
    U __mul##MODE##3(U a, U b) {                                                              \
        U product = 0;                                                                        \
        for (; b; a <<= 1, b >>= 1) product += b & 1 ? a : 0;                                 \
        return product;                                                                       \
    }                                                                                         \
    U __udiv##MODE##3(U a, U b) {                                                             \
        U rest = 0;                                                                           \
        for (int bit = 0; bit < 8 * sizeof a; bit++) {                                        \
            rest = rest << 1 | (S)a < 0, a <<= 1;                                             \
            if (rest >= b) rest -= b, a++;                                                    \
        }                                                                                     \
        return a;                                                                             \
    }                                                                                         \
    U __div##MODE##3(S a, S b) {                                                              \
        U size = __udiv##MODE##3(a < 0 ? -(U)a : a, b < 0 ? -(U)b : b);                       \
        return (a ^ b) < 0 ? -size : size;                                                    \
    }                                                                                         \
    U __umod##MODE##3(U a, U b) { return a - __mul##MODE##3(__udiv##MODE##3(a, b), b); }      \
    U __mod##MODE##3(S a, S b) { return a - __mul##MODE##3(__div##MODE##3(a, b), b); }

ARITHMETIC(di, long long, unsigned long long)
#if __SIZEOF_LONG__ == 4
ARITHMETIC(si, int, unsigned)
#endif
#ifdef __SIZEOF_INT128__
ARITHMETIC(ti, __int128, unsigned __int128)
#endif

#if defined __ARM_EABI__
/* A vector is returned in r0 to r3. */
typedef long long two __attribute__((vector_size(16)));
two __aeabi_ldivmod(long long a, long long b) { return (two){__divdi3(a, b), __moddi3(a, b)}; }
two __aeabi_uldivmod(long long a, long long b) { return (two){__udivdi3(a, b), __umoddi3(a, b)}; }

#define MEMORY(ALIGN)                                                                             \
    void __aeabi_memcpy##ALIGN(void *to, const void *from, size_t len) { memmove(to, from, len); } \
    void __aeabi_memset##ALIGN(void *to, size_t len, int byte) { memset(to, byte, len); }          \
    void __aeabi_memclr##ALIGN(void *to, size_t len) { memset(to, 0, len); }

MEMORY()
MEMORY(4)
MEMORY(8)
#endif
