/* Finds how well a rod conducts heat, from its temperatures at the end. The solver takes many
 * launches, so each step's state is kept, and the gradient goes back through them. */
#include "gpujit.h"

#include <stdio.h>

enum { CELLS = 64, STEPS = 50, ROUNDS = 30 };

static const char *const source =
    "__global__ void conduct(double *next, const double *old, double rate, int n) {\n"
    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if (i < n) next[i] = old[i] + rate * (old[max(i - 1, 0)] - 2 * old[i] + old[min(i + 1, n - 1)]);\n"
    "}\n";

typedef double Rod[CELLS];

typedef struct Solver {
    gj_context *gj;
    gj_kernel *conduct, *gradient;
    Rod *states, *adjoints; /* on the device: STEPS + 1, and two */
    double *d_rate;
} Solver;

static const gj_shape shape = {.items = {CELLS}};

static gj_arg rod(Rod *rods, int index) { return gj_span(rods[index], sizeof(Rod)); }

static gj_status solve(const Solver *s, double rate, Rod end) {
    gj_status status = GJ_OK;
    for (int step = 0; step < STEPS && !status; step++)
        status = gj_launch(
            s->conduct, shape,
            GJ_ARGS(rod(s->states, step + 1), rod(s->states, step), gj_float(rate), gj_int(CELLS)));
    return status ? status : gj_copy(s->gj, end, s->states[STEPS], sizeof(Rod));
}

/* Of half the squared error. A step consumes one adjoint, which is then ready for the next. */
static gj_status find_slope(const Solver *s, double rate, const Rod measured, double *slope) {
    Rod seeds[2] = {{0}};
    gj_status status = solve(s, rate, seeds[STEPS % 2]);
    for (int i = 0; i < CELLS; i++) seeds[STEPS % 2][i] -= measured[i];
    if (!status) status = gj_copy(s->gj, s->adjoints, seeds, sizeof seeds);
    if (!status) status = gj_copy(s->gj, s->d_rate, &(double){0}, sizeof(double));
    for (int step = STEPS - 1; step >= 0 && !status; step--)
        status = gj_launch(s->gradient, shape,
                           GJ_ARGS(rod(s->states, step + 1), rod(s->states, step), gj_float(rate),
                                   gj_int(CELLS), rod(s->adjoints, (step + 1) % 2),
                                   rod(s->adjoints, step % 2), gj_ptr(s->d_rate)));
    return status ? status : gj_copy(s->gj, slope, s->d_rate, sizeof *slope);
}

static gj_status fit(gj_context *gj) {
    gj_kernel *conduct = gj_get_kernel(gj_compile(gj, source, NULL), "conduct");
    Solver s = {gj,
                conduct,
                gj_gradient(conduct, "next, old, rate"),
                gj_alloc(gj, (STEPS + 1) * sizeof(Rod)),
                gj_alloc(gj, 2 * sizeof(Rod)),
                gj_alloc(gj, sizeof(double))};
    if (!s.gradient || !s.states || !s.adjoints || !s.d_rate) return gj_last_error()->status;
    Rod start = {[CELLS / 2] = 1}, measured;
    double rate = 0.1, slope = 0;
    gj_status status = gj_copy(gj, s.states, start, sizeof start);
    if (!status) status = solve(&s, 0.23, measured);
    for (int round = 0; round < ROUNDS && !status; round++) {
        status = find_slope(&s, rate, measured, &slope);
        rate -= 1.5 * slope;
    }
    if (!status) printf("the rate is %.4f\n", rate);
    return status;
}

int main(void) {
    gj_context *gj = gj_open(NULL);
    gj_status status = fit(gj);
    if (status) puts(gj_last_error()->message);
    return gj_close(gj) || status;
}
