/* The runtime's one translation unit. Static names are unique across the files that it includes. */
#include "pyrolith.h"
