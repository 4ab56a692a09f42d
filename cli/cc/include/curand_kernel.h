/* The host only allocates cuRAND's states, so it needs just their sizes. */
#pragma once

#include "cuda_runtime.h"

typedef struct __align__(8) curandStateXORWOW {
    unsigned gj_words[12];
}
curandStateXORWOW_t, curandState_t, curandState;
typedef struct __align__(16) curandStatePhilox4_32_10 {
    unsigned gj_words[16];
}
curandStatePhilox4_32_10_t;
