/* A project's own header wins over the built-in one of the same name. */
#pragma once
#include "cuda.h"

static inline int from_own_header(int n) { return n * SCALE; }
