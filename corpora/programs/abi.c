/* Compiled twice, once as the caller and once as the callees, by different compilers. It exits with the number of the
   first check that fails. */
#include <stdarg.h>

typedef long long wide;
typedef unsigned _BitInt(128) huge;
struct small { short a; signed char b; };
struct pair { long a, b; };
struct large { long a[40]; char b; };

signed char narrow(signed char a, unsigned char b, short c, unsigned short d, _Bool e, unsigned f);
long many(long a, long b, long c, long d, long e, long f, long g, wide split, char h, wide aligned, short i);
wide variadic(int count, ...);
wide after_many(long a, long b, long c, long d, long e, long f, long g, long h, long i, ...);
struct small swap_small(struct small value);
struct pair swap_pair(long skipped, struct pair value);
struct large grow(struct large value, int by);
huge divide(long skipped, huge a, huge b);
long apply(long (*function)(long), long value);
long dynamic(int count);
long far_frame(int index);
int classify(int value);
int count_calls(void);
extern const char *const names[];
extern int (*const hook)(int);

#ifdef CALLEES
signed char narrow(signed char a, unsigned char b, short c, unsigned short d, _Bool e, unsigned f) {
    return a < 0 && b > 200 && c < 0 && d > 60000 && e && f > 0x80000000 ? a - 1 : 0;
}

long many(long a, long b, long c, long d, long e, long f, long g, wide split, char h, wide aligned, short i) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + (split >> 32) + (int)split + h + (aligned >> 33) + i;
}

wide variadic(int count, ...) {
    va_list list, copy;
    va_start(list, count);
    va_copy(copy, list);
    wide sum = va_arg(copy, wide);
    while (count--) sum += va_arg(list, wide), sum -= va_arg(list, int);
    va_end(list);
    return sum;
}

wide after_many(long a, long b, long c, long d, long e, long f, long g, long h, long i, ...) {
    va_list list;
    va_start(list, i);
    wide first = va_arg(list, wide);
    return h + i + first + va_arg(list, struct pair).b;
}

struct small swap_small(struct small value) { return (struct small){value.b, value.a}; }
struct pair swap_pair(long skipped, struct pair value) { return (struct pair){value.b + skipped, value.a}; }

struct large grow(struct large value, int by) {
    value.a[39] += by, value.b++;
    return value;
}

huge divide(long skipped, huge a, huge b) { return a / b + a % b + skipped; }
long apply(long (*function)(long), long value) { return function(value + 1) + function(value); }

long dynamic(int count) {
    long sum = 0;
    for (int round = 1; round <= 3; round++) {
        volatile long values[count * round];
        _Alignas(128) volatile char aligned = 1;
        for (int index = 0; index < count * round; index++) values[index] = index;
        sum += many(0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1) + values[0] + values[count * round - 1] + (long)&aligned % 128;
    }
    return sum;
}

long far_frame(int index) {
    volatile long first[3000], second[3000];
    first[2999] = 5, second[2999] = 6, second[index] = 7;
    return first[2999] + second[2999] + second[index];
}

int classify(int value) {
    static volatile int seen;
    switch (value) {
    case -1: return seen += 1;
    case 0: return seen + 10;
    case 1: return seen * 20;
    case 2: case 4: return seen - 30;
    case 3: return seen ^ 40;
    case 5: return seen | 50;
    case 1000: case 1002: case 1004: case 1005: case 1006: case 1008: return 60;
    default: return -1;
    }
}

int count_calls(void) {
    static _Thread_local int calls;
    return ++calls;
}

const char *const names[] = {"zero", "done" + 1};
int (*const hook)(int) = classify;
#else
extern int optional __attribute__((weak));
int overridable __attribute__((weak)) = 7;

static long twice(long value) { return 2 * value; }

int main(void) {
    struct large large = {{[39] = 4}, 1}, grown = grow(large, 3);
    struct small small = swap_small((struct small){-3, -4});
    struct pair pair = swap_pair(1, (struct pair){5, 6});
    int holds[] = {
        narrow(-5, 250, -7, 65000, 1, 0xf0000000) == -6,
        many(1, 1, 1, 1, 1, 1, 1, 0x200000003, 4, 0xa00000000, -6) == 36,
        variadic(5, 1ll << 40, 1, 2ll, 2, 3ll, 3, 4ll, 4, 5ll, -5) == (1ll << 41) + 9,
        after_many(0, 0, 0, 0, 0, 0, 0, 1, 2, 1ll << 35, pair) == (1ll << 35) + 8,
        small.a == -4 && small.b == -3,
        pair.a == 7 && pair.b == 5,
        grown.a[39] == 7 && grown.b == 2 && large.a[39] == 4,
        divide(1, ((huge)6 << 100) + 5, (huge)3 << 30) == ((huge)2 << 70) + 6,
        apply(twice, 3) == 14,
        dynamic(5) == 33,
        far_frame(17) == 18,
        classify(-1) == 1 && classify(1) == 20 && classify(4) == -29 && hook(5) == 51,
        classify(1006) == 60 && classify(1007) == -1 && classify(6) == -1 && classify(-2) == -1,
        count_calls() + count_calls() == 3,
        names[1][0] == 'o',
        !&optional && overridable == 7,
    };
    for (unsigned index = 0; index < sizeof holds / sizeof *holds; index++)
        if (!holds[index]) return index + 1;
    return 0;
}
#endif
