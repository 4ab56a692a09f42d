/* For the tests of gj_gradient. Most of their kernels have these parameters, and two blocks of 48.
 */
#ifndef GRADIENTS_H
#define GRADIENTS_H

#include "../test.h"

#define GRADIENT_PARAMS "(double *y, double *x, double a, int n)"
#define GRADIENT_START "{ int t = threadIdx.x, i = blockIdx.x * blockDim.x + t; (void)t, (void)i;\n"

enum { POINT_ELEMENTS = 256, POINT_N = 90 };

/* The arguments, a direction in which they change, or their adjoints. */
typedef struct Point {
    double y[POINT_ELEMENTS], x[POINT_ELEMENTS], a;
} Point;

Point random_point(double least, double most);
double dot_product(const Point *a, const Point *b);
/* The seed, carried back to the arguments. The test fails if those have changed. */
Point adjoint_at(gj_kernel *kernel, gj_shape shape, const Point *at, const Point *seed);
void compare_with_differences(gj_kernel *kernel);
/* What precedes a | comes before the kernel, on its line. The body is on line 2. */
const char *gradient_source(const char *body);

#endif
