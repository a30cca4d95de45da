/* Turns `layout.def` into a table that the compiler reads from the object file, so that nothing has to run on the
 * target. It is compiled apart from the runtime, and is no part of any module. */
#include "pyrolith.h"

/* The names stand in the table itself, so that it needs no relocations. */
typedef struct {
    int64_t value;
    char name[120];
} PylLayoutEntry;

#define FIELD(type, ...) {(int64_t)offsetof(type, __VA_ARGS__), #type "." #__VA_ARGS__},
#define SIZE(...) {(int64_t)sizeof(__VA_ARGS__), #__VA_ARGS__},
#define CONSTANT(...) {(int64_t)(__VA_ARGS__), #__VA_ARGS__},

__attribute__((used, section(".pyl_layout"))) const PylLayoutEntry pyl_layout[] = {
#include "layout.def"
};
