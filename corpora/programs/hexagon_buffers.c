/* Each of Hexagon's circular and bit-reversed intrinsics walks a buffer, and a line says what it saw and what it left. */
int printf(const char *, ...);

static _Alignas(1 << 16) unsigned char buffer[128];
static unsigned hash;

static void mix(long long value) { hash = (hash * 31 + (unsigned)value) * 31 + (unsigned)(value >> 32); }

static void fill(void) {
    for (int at = 0; at < sizeof buffer; at++) buffer[at] = 37 * at + 131;
}

static void report(void) {
    for (int at = 0; at < sizeof buffer; at++) mix(buffer[at]);
    printf("%X\n", hash);
}

#define WALK(START, STEP)                                  \
    fill();                                                \
    for (int round = (p = START, 0); round < 8; round++) { \
        long long value = 0x8182838485868788 * (round + 1); \
        STEP;                                              \
        mix(value), mix((unsigned char *)p - buffer);      \
    }                                                      \
    report();

/* A buffer of 40 bytes that is aligned to 64, one of 24 with a stated start, and that with a step of -1 in the modifier. */
#define ALIGNED (4 << 24 | 40)
#define STATED 24
#define BACKWARDS (0xf0fe0000 | 24)
#define START (buffer + 8)
/* The eight doublewords of the first 64 bytes. */
#define REVERSED (1 << 10)

#define LOADS(NAME, TYPE)                                                                                      \
    WALK(buffer, TYPE to; p = __builtin_circ_ld##NAME(p, (void *)&to, ALIGNED, 3 * sizeof to); value = to)     \
    WALK(buffer, TYPE to; p = __builtin_brev_ld##NAME(p, (void *)&to, REVERSED); value = to)
#define STATED_LOADS(NAME, SIZE)                                                                               \
    WALK(START, value = __builtin_HEXAGON_L2_loadr##NAME##_pci(&p, 2 * SIZE, STATED, START))                   \
    WALK(START, value = __builtin_HEXAGON_L2_loadr##NAME##_pcr(&p, BACKWARDS, START))
#define STORES(OLD, NAME, SIZE)                                                                                \
    WALK(buffer, p = __builtin_circ_st##OLD(p, value, ALIGNED, -2 * SIZE))                                     \
    WALK(buffer, p = __builtin_brev_st##OLD(p, value, REVERSED))                                               \
    WALK(START, __builtin_HEXAGON_S2_storer##NAME##_pci(&p, 2 * SIZE, STATED, value, START))                   \
    WALK(START, __builtin_HEXAGON_S2_storer##NAME##_pcr(&p, BACKWARDS, value, START))

int main(void) {
    void *p;
    LOADS(b, signed char) LOADS(ub, unsigned char) LOADS(h, short) LOADS(uh, unsigned short) LOADS(w, int) LOADS(d, long long)
    STATED_LOADS(b, 1) STATED_LOADS(ub, 1) STATED_LOADS(h, 2) STATED_LOADS(uh, 2) STATED_LOADS(i, 4) STATED_LOADS(d, 8)
    STORES(b, b, 1) STORES(h, h, 2) STORES(hhi, f, 2) STORES(w, i, 4) STORES(d, d, 8)
    return 0;
}
