/* Compares a gradient with central differences, along random directions. */
#include "gradients.h"

static double random_between(double least, double most) {
    return least + (most - least) * (random_bits() / 4294967296.0);
}

Point random_point(double least, double most) {
    Point point = {.a = random_between(least, most)};
    for (int i = 0; i < POINT_ELEMENTS; i++)
        point.y[i] = random_between(least, most), point.x[i] = random_between(least, most);
    return point;
}

double dot_product(const Point *a, const Point *b) {
    double sum = a->a * b->a;
    for (int i = 0; i < POINT_ELEMENTS; i++) sum += a->y[i] * b->y[i] + a->x[i] * b->x[i];
    return sum;
}

const char *gradient_source(const char *body) {
    const char *bar = strstr(body, " | ");
    return text("%.*s __global__ void k" GRADIENT_PARAMS GRADIENT_START "%s\n}",
                bar ? (int)(bar - body) : 0, body, bar ? bar + 3 : body);
}

Point adjoint_at(gj_kernel *kernel, gj_shape shape, const Point *at, const Point *seed) {
    Point adjoint = *seed, after;
    double *arrays = upload(at, sizeof *at);
    OK(RUN(unless_lacking(gj_gradient(kernel, "y, x, a")), shape, gj_span(arrays, sizeof at->y),
           gj_span(arrays + POINT_ELEMENTS, sizeof at->x), gj_float(at->a), gj_int(POINT_N),
           INOUT(adjoint.y), INOUT(adjoint.x), INOUT(adjoint.a)));
    OK(gj_copy(device(), &after, arrays, sizeof after));
    for (int i = 0; i < POINT_ELEMENTS; i++)
        CHECK(after.y[i] == at->y[i] && after.x[i] == at->x[i]);
    return adjoint;
}

static const gj_shape usual_shape = {.grid = {2}, .block = {48}, .shared_bytes = 776};

static Point result_near(gj_kernel *kernel, Point at, const Point *direction, double step) {
    for (int i = 0; i < POINT_ELEMENTS; i++)
        at.y[i] += step * direction->y[i], at.x[i] += step * direction->x[i];
    at.a += step * direction->a;
    OK(RUN(kernel, usual_shape, INOUT(at.y), INOUT(at.x), gj_float(at.a), gj_int(POINT_N)));
    return at;
}

/* A step may cross a branch, and then a shorter one is tried. */
void compare_with_differences(gj_kernel *kernel) {
    Point at = random_point(0.1, 0.9), seed = random_point(-1, 1);
    Point adjoint = adjoint_at(kernel, usual_shape, &at, &seed);
    for (int round = 0; round < 2; round++) {
        Point direction = random_point(-1, 1);
        double found = dot_product(&adjoint, &direction), least_error = INFINITY;
        for (int digits = 5; digits <= 8 && !(least_error < 2e-6); digits++) {
            double step = pow(10, -digits);
            Point above = result_near(kernel, at, &direction, step),
                  below = result_near(kernel, at, &direction, -step);
            double expected =
                (dot_product(&above, &seed) - dot_product(&below, &seed)) / (2 * step);
            least_error = fmin(least_error, fabs(found - expected) / (10 + fabs(expected)));
        }
        CHECK(least_error < 2e-6);
    }
}
