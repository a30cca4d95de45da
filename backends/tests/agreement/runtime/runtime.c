#include "pyrolith.h"

#include <execinfo.h>

int64_t shared_number = 7;

void report(int64_t number) {
    printf("%lld\n", (long long)number);
}

static void report_byte(unsigned char byte) {
    printf("%02x", byte);
}

void report_bytes(const char *bytes, int64_t count) {
    for (int64_t index = 0; index < count; index++) {
        report_byte(bytes[index]);
    }
    printf("\n");
}

double weigh(int a, double b, int64_t c, double d, int64_t e, int64_t f, int64_t g, int64_t h, int64_t i, int64_t j,
             int k) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k;
}

/* `backtrace` follows the unwind tables, and stops at the first function that has none. */
int count_frames(void) {
    void *frames[64];
    return backtrace(frames, 64);
}

/* The linker misaligns a segment that holds only `.bss`. Like the real runtime, this one always has `.data` too. */
__attribute__((used, retain)) int initialized = 1;
