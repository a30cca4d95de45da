#ifndef PYL_LINKED_RUNTIME
#define PYL_API __attribute__((unused)) static
#ifndef __cplusplus
#define PYL_DATA PYL_API
#endif
#elif defined(__cplusplus)
#define PYL_API extern "C" __attribute__((visibility("hidden")))
#define PYL_DATA PYL_API
#endif
