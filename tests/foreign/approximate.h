/* What `approximate.pyx` declares, as it really is. */
#include <alloca.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* Structs. */
typedef int triple_t[3];
typedef struct {
    char hidden[13];
    size_t length;
    unsigned ready : 1, level : 3;
    int offset : 4;
    long items[4];
    unsigned char *bytes;
    char name[8];
    triple_t triple;
    float ratio;
    union {
        int whole;
        short halves[2];
    } either;
    struct {
        char tag;
        double weight;
    } inner;
} record_t;
typedef struct {
    char hidden;
    short x;
    unsigned flag : 2;
    double y;
} point_t;
typedef struct {
    int v[2];
} couple_t;
typedef struct {
    long a, b;
} token_t;
typedef struct handle {
    int uses;
} *handle_t;
typedef struct {
    _Alignas(64) char line[64];
} aligned_t;

static record_t shared_record = {.length = 5, .level = 2};
static unsigned char some_bytes[] = {200, 201};
static struct handle the_handle;

static inline void token_fill(token_t *token) {
    *token = (token_t){40, 2};
}
static inline long token_sum(token_t token) {
    return token.a + token.b;
}
static inline handle_t handle_open(void) {
    return &the_handle;
}
static inline int handle_use(handle_t handle) {
    return handle == &the_handle;
}
static inline point_t moved(point_t point, int step) {
    point.x += step;
    return point;
}
#define AREA(point) (point.x * point.y)
#define MISALIGNMENT(address) ((int)((uintptr_t)(address) % 64))

/* Numbers and constants. */
typedef uint32_t hash_t;
typedef uint64_t huge_t;
typedef int8_t tiny_t;
typedef void *pointer_t;
typedef unsigned char byte_t;
enum side { LEFT, RIGHT, SIDE_COUNT };
enum flags { LOW_FLAG = 1, HIGH_FLAG = 0x80000000u };
#define MODE_READ 1
#define MODE_WRITE 2
#define WIDTH 6
#define BIG 0x123456789aLL
#define GREETING "hello"
static inline size_t echo_size(size_t size) {
    return size;
}
static inline double halved(double value) {
    return value / 2;
}
static inline pointer_t some_pointer(void) {
    return some_bytes;
}
static inline int first_byte(pointer_t pointer) {
    return *(unsigned char *)pointer;
}

/* Macros. */
static int counter;
#define BUMP counter++
#define SET(variable, value) ((variable) = (value))
#define SWAP(first, second)                                                                                            \
    do {                                                                                                               \
        int held = first;                                                                                              \
        first = second;                                                                                                \
        second = held;                                                                                                 \
    } while (0)
#define ADDRESS(variable) (&(variable))
#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONSTANT_ONLY(number) (sizeof(char[number]) * __builtin_constant_p(number))
#define SIZE_OF_TYPE(type) sizeof(type)
#define FIRST_OF(pair) ((pair).first)
#define APPLY(function, value) function(value)

/* Callbacks. */
typedef point_t (*mover_t)(point_t, int);
typedef struct {
    mover_t move;
    int (*format)(char *, size_t, const char *, ...);
} table_t;
static table_t c_table = {moved, snprintf};
static inline int moved_x(mover_t move, int x) {
    return move((point_t){.x = (short)x}, 3).x;
}
static inline void say(void (*sink)(const char *, va_list), const char *format, ...) {
    va_list rest;
    va_start(rest, format);
    sink(format, rest);
    va_end(rest);
}
static inline int call_summer(int (*summer)(int, ...)) {
    return summer(2, 10, 20);
}
typedef float sys_real_t;
typedef sys_real_t wire_real_t;
typedef struct {
    int low, high;
} range_t;
#define SHORTEN(text, size) _PyBytes_Resize(&text, size)
#define RENEW(object, other) (Py_INCREF(other), Py_DECREF(object), object = other, 0)
typedef float short_real_t;
