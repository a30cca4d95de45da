/* A stand-in for the runtime, so that the back ends can be tested with no interpreter. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <stdlib.h>
#include <string.h>

#ifndef PYL_API
#define PYL_API __attribute__((visibility("hidden")))
#endif

#define ANSWER 42
#define HAS_COUNT 1
#define HAS_WEIGHT 0

typedef struct {
    int32_t tag;
    int64_t count;
    void *next;
} Node;

extern __attribute__((visibility("hidden"))) int64_t shared_number;

PYL_API void report(int64_t number);
PYL_API void report_bytes(const char *bytes, int64_t count);
PYL_API double weigh(int a, double b, int64_t c, double d, int64_t e, int64_t f, int64_t g, int64_t h, int64_t i,
                     int64_t j, int k);
PYL_API int count_frames(void);
