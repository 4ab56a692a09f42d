/* Compiles only if src/cuda/driver.h agrees with the real cuda.h. */
#include "../../src/cuda/driver.h"

#include <cuda.h>

#define SAME_VALUE(ours, theirs, value) _Static_assert((int)(ours) == (int)(theirs), #ours);
DRIVER_CONSTANTS(SAME_VALUE)

#define ASSIGN(name, suffix, params) .name = cu##name##suffix,
const Driver real_driver = {DRIVER_FUNCTIONS(ASSIGN)};
