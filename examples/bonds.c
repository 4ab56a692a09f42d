/* A chain of beads on springs. The kernel gives only its energy; the forces are its gradient.
 * Writes a picture of the chain as it relaxes to stdout, as SVG. */
#include "gpujit.h"

#include <math.h>
#include <stdio.h>

enum { BEADS = 24, BONDS = 2 * BEADS - 3, STEPS = 600, PICTURES = 6 };

static const char *const source =
    "struct Spring { float k, r0; };\n"
    "__global__ void energy(float *total, const float2 *x, const int2 *pairs, const Spring *springs, int n) {\n"
    "    int b = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if (b >= n) return;\n"
    "    float2 xi = x[pairs[b].x], xj = x[pairs[b].y];\n"
    "    Spring s = springs[b];\n"
    "    float stretch = hypotf(xi.x - xj.x, xi.y - xj.y) - s.r0;\n"
    "    atomicAdd(total, s.k / 2 * stretch * stretch);\n"
    "}\n";

typedef struct Spring {
    float k, r0;
} Spring;

typedef struct Chain {
    float x[BEADS][2];
    int pairs[BONDS][2];
    Spring springs[BONDS];
    float energy, d_x[BEADS][2];
    Spring d_springs[BONDS];
} Chain;

/* Each bead is tied to the next, and more weakly to the one after, which straightens the chain. */
static void crumple(Chain *c) {
    for (int i = 0; i < BEADS; i++) {
        c->x[i][0] = 0.6F * (float)i + 0.2F * sinf(5.0F * (float)i);
        c->x[i][1] = 0.9F * sinf(1.3F * (float)i) * cosf(0.4F * (float)i);
    }
    for (int b = 0; b < BONDS; b++) {
        c->pairs[b][0] = b / 2;
        c->pairs[b][1] = b / 2 + 1 + b % 2;
        c->springs[b] = b % 2 ? (Spring){1, 2} : (Spring){2, 1};
    }
}

static gj_status evaluate(gj_kernel *energy, Chain *c) {
    gj_shape shape = {.items = {BONDS}};
    float seed = 1;
    gj_arg args[] = {gj_out(&c->energy, sizeof c->energy), gj_in(c->x, sizeof c->x),
                     gj_in(c->pairs, sizeof c->pairs), gj_in(c->springs, sizeof c->springs),
                     gj_int(BONDS),
                     /* The gradient takes these too. gj_out starts as zeros. */
                     gj_in(&seed, sizeof seed), gj_out(c->d_x, sizeof c->d_x),
                     gj_out(c->d_springs, sizeof c->d_springs)};
    gj_status status = gj_launch(energy, shape, args, 5);
    return status ? status : gj_launch(gj_gradient(energy, "total, x, springs"), shape, args, 8);
}

static float distance_from_formula(const Chain *c) {
    float worst = 0, d_x[BEADS][2] = {{0}};
    for (int b = 0; b < BONDS; b++) {
        int i = c->pairs[b][0], j = c->pairs[b][1];
        float apart[2] = {c->x[i][0] - c->x[j][0], c->x[i][1] - c->x[j][1]};
        float r = hypotf(apart[0], apart[1]), stretch = r - c->springs[b].r0,
              tension = c->springs[b].k * stretch;
        for (int axis = 0; axis < 2; axis++) {
            d_x[i][axis] += tension * apart[axis] / r;
            d_x[j][axis] -= tension * apart[axis] / r;
        }
        worst = fmaxf(worst, fabsf(c->d_springs[b].k - stretch * stretch / 2) +
                                 fabsf(c->d_springs[b].r0 + tension));
    }
    for (int i = 0; i < BEADS; i++)
        worst = fmaxf(worst, hypotf(c->d_x[i][0] - d_x[i][0], c->d_x[i][1] - d_x[i][1]));
    return worst;
}

static void draw(const Chain *c, int row, int step) {
    printf(
        "<text x=\"10\" y=\"%d\">step %d: energy %.3f</text>\n<polyline fill=\"none\" stroke=\"gray\" marker-start=\"url(#b)\" "
        "marker-mid=\"url(#b)\" marker-end=\"url(#b)\" points=\"",
        55 * row + 40, step, c->energy);
    for (int i = 0; i < BEADS; i++)
        printf("%.0f,%.0f ", 290 + 22 * c->x[i][0], 55.0 * row + 35 + 22 * c->x[i][1]);
    puts("\"/>");
}

static gj_status relax(gj_kernel *energy) {
    Chain c;
    float worst = 0;
    crumple(&c);
    printf(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"720\" height=\"%d\" font-family=\"sans-serif\" font-size=\"13\">\n"
        "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
        "<marker id=\"b\" overflow=\"visible\"><circle r=\"4\" fill=\"#4a7fb5\"/></marker>\n",
        55 * PICTURES + 15);
    for (int step = 0, row = 0; row < PICTURES; step++) {
        gj_status status = evaluate(energy, &c);
        if (status) return status;
        worst = fmaxf(worst, distance_from_formula(&c));
        if (step == STEPS >> 2 * (PICTURES - 1 - row)) draw(&c, row++, step);
        for (int i = 0; i < BEADS; i++)
            for (int axis = 0; axis < 2; axis++) c.x[i][axis] -= 0.15F * c.d_x[i][axis];
    }
    printf("<!-- the gradient %s the formula -->\n</svg>\n",
           worst < 1e-4F ? "matches" : "differs from");
    return GJ_OK;
}

int main(void) {
    gj_context *gj = gj_open(NULL);
    gj_status status = relax(gj_get_kernel(gj_compile(gj, source, NULL), "energy"));
    if (status) fprintf(stderr, "%s\n", gj_last_error()->message);
    return gj_close(gj) || status;
}
