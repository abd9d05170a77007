/* Functions for which GCC's code differs in kind from LLVM's: a jump table, a section anchor, a count in a vector
   register, and a `va_list`. */
#include <stdarg.h>

int next(int);
int print(const char *, va_list);
int first, second[4];

int dispatch(int which, int x) {
    switch (which) {
    case 0: return next(x);
    case 1: return x + 3;
    case 2: return x * 7;
    case 3: return next(x) + 1;
    case 4: return x ^ 9;
    case 5: return -x;
    case 6: return x >> 2;
    case 7: return x | 5;
    case 8: return next(4);
    case 9: return x - 9;
    case 10: return x & 77;
    case 11: return next(5) + 2;
    case 12: return ~x;
    default: return 0;
    }
}

int neighbours(void) { return ++first + second[1]; }
int count(unsigned long x) { return __builtin_popcountl(x); }

int variadic(const char *format, ...) {
    va_list list;
    va_start(list, format);
    int result = print(format, list);
    va_end(list);
    return result;
}
