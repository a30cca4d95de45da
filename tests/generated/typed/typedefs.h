/* Pyrolith does not see this file when it emits C. */
typedef unsigned char byte_t;
typedef short half_t;
typedef unsigned int word_t;
typedef long long offset_t;
typedef float single_t;
typedef double real_t;
