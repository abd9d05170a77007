/* Takes the place of Csmith's header, which needs a C library. Its safe arithmetic is used as it is. */
#include <limits.h>
#include <stdint.h>

#define STATIC static
#define UNDEFINED(fallback) (fallback)
#define LOG_INDEX
#define LOG_EXEC
#define FUNC_NAME(name) (safe_##name)
#define assert(condition)
int printf(const char *, ...);
#include <float.h>
float fabsf(float), ldexpf(float, int);
double fabs(double), ldexp(double, int);
#include <safe_math.h>

static uint32_t crc32_context = 0x811c9dc5;

static void transparent_crc(uint64_t value, const char *name, int is_shown) {
    for (int byte = 0; byte < 8; byte++, value >>= 8) crc32_context = (crc32_context ^ (uint8_t)value) * 0x01000193;
}

#define crc32_gentab()
#define platform_main_begin()
#define platform_main_end(checksum, is_shown) printf("checksum = %X\n", checksum)
