/* Solves -u'' = 2 between two zeros by conjugate gradients. Each rank has its own context and a
 * stretch of the points, with one more at each end for its neighbours' values.
 *
 *     mpicc -I. examples/mpi/solver.c gpujit.c -o solver && mpirun -n 2 ./solver */
#include "gpujit.h"

#include <mpi.h>
#include <stdio.h>

enum { POINTS = 100 }; /* for each rank */

static gj_context *gj;
static int rank, ranks;

static void check(gj_status status) {
    if (!status) return;
    fprintf(stderr, "rank %d: %s\n", rank, gj_last_error()->message);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

/* The ranks on one machine share out its GPUs. The last device is the CPU. */
static gj_context *open_own_device(void) {
    gj_device_info devices[64];
    size_t gpus = gj_list_devices(devices, 64) - 1;
    MPI_Comm machine;
    int place = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &place);
    MPI_Comm_free(&machine);
    const gj_device_info *own = &devices[(size_t)place % gpus % 64];
    return gj_open(&(gj_options){.device = *own->problem ? "cpu" : own->id});
}

static void pass_edge(const double *edge, int to, double *halo, int from) {
    double sent = 0, received = 0;
    check(gj_copy(gj, &sent, edge, sizeof sent));
    MPI_Sendrecv(&sent, 1, MPI_DOUBLE, to, 0, &received, 1, MPI_DOUBLE, from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    check(gj_copy(gj, halo, &received, sizeof received));
}

static double over_all_ranks(gj_kernel *reduction, MPI_Op combine, const gj_arg *args,
                             size_t count) {
    double value = 0;
    check(gj_reduce(reduction, POINTS, NULL, &value, sizeof value, args, count));
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, combine, MPI_COMM_WORLD);
    return value;
}

static double *new_vector(void) {
    double *padded = gj_alloc(gj, (POINTS + 2) * sizeof(double));
    check(padded ? GJ_OK : gj_last_error()->status);
    return padded + 1;
}

static int solve(double *u) {
    gj_kernel *dot = gj_reduction(gj, "const double *x, const double *y", "double", "x[i] * y[i]",
                                  "a + b", "0", NULL);
    gj_kernel *mix = gj_elementwise(gj, "double *y, double a, const double *x, double b",
                                    "y[i] = a * y[i] + b * x[i]", NULL);
    gj_kernel *bend = gj_elementwise(gj, "double *y, const double *x",
                                     "y[i] = 2 * x[i] - x[i - 1] - x[i + 1]", NULL);
    double *direction = new_vector();
    gj_arg p = gj_ptr(direction), r = gj_ptr(new_vector()), q = gj_ptr(new_vector());
    int left = rank ? rank - 1 : MPI_PROC_NULL, right = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL,
        steps = 0;

    check(gj_map(gj_elementwise(gj, "double *r, double *p", "r[i] = p[i] = 2", NULL), POINTS, NULL,
                 GJ_ARGS(r, p)));
    for (double residual = over_all_ranks(dot, MPI_SUM, GJ_ARGS(r, r)); residual > 1e-16; steps++) {
        pass_edge(direction, left, direction + POINTS, right);
        pass_edge(direction + POINTS - 1, right, direction - 1, left);
        check(gj_map(bend, POINTS, NULL, GJ_ARGS(q, p)));
        double length = residual / over_all_ranks(dot, MPI_SUM, GJ_ARGS(p, q)), before = residual;
        check(gj_map(mix, POINTS, NULL, GJ_ARGS(gj_ptr(u), gj_float(1), p, gj_float(length))));
        check(gj_map(mix, POINTS, NULL, GJ_ARGS(r, gj_float(1), q, gj_float(-length))));
        residual = over_all_ranks(dot, MPI_SUM, GJ_ARGS(r, r));
        check(gj_map(mix, POINTS, NULL, GJ_ARGS(p, gj_float(residual / before), r, gj_float(1))));
    }
    return steps;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    gj = open_own_device();
    double *u = new_vector();
    int steps = solve(u);
    gj_kernel *worst =
        gj_reduction(gj, "const double *u, long first, long n", "double",
                     "fabs(u[i] - (first + i + 1) * (n - first - i))", "max(a, b)", "0", NULL);
    double error = over_all_ranks(
        worst, MPI_MAX, GJ_ARGS(gj_ptr(u), gj_int(rank * POINTS), gj_int(ranks * POINTS)));
    if (!rank) printf("%d ranks took %d steps; the largest error is %.6f\n", ranks, steps, error);
    check(gj_close(gj));
    return MPI_Finalize();
}
