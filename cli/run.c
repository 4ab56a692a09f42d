/* gpujit run */
#include "cli.h"

gj_kernel *chosen_kernel(gj_module *module, const Options *options) {
    gj_kernel *kernel = gj_get_kernel(module, options->kernel);
    return kernel && options->gradient ? gj_gradient(kernel, options->gradient) : kernel;
}

static gj_shape shape_of(const Run *run) {
    gj_shape shape = run->options->shape;
    if (shape.grid[0] && !shape.block[0]) misuse("--grid needs --block");
    if (run->options->has_shape) return shape;
    shape.items[0] = 1;
    for (size_t i = 0; i < run->info->param_count; i++)
        if (run->arrays[i].count > shape.items[0]) shape.items[0] = run->arrays[i].count;
    return shape;
}

void begin_run(Run *run, gj_context *gj, gj_module *module, const Options *options) {
    gj_kernel *kernel = chosen_kernel(module, options);
    const gj_kernel_info *info = gj_describe_kernel(kernel),
                         *primal = info ? gj_describe_kernel(gj_get_kernel(module, options->kernel))
                                        : NULL;
    if (!primal) give_up();
    *run = (Run){gj, options, kernel, info, .primal = primal};
    read_arguments(run);
    check_destinations(run);
}

/* On the arrays as they were given. */
static gj_status time_launch(Run *run, double *seconds) {
    gj_stream *stream = gj_default_stream(run->gj);
    run->bytes = upload_arrays(run);
    gj_status status = gj_timer_start(stream);
    if (!status) status = gj_launch(run->kernel, shape_of(run), run->args, run->info->param_count);
    watch_stream(stream, run->options->timeout);
    if (!status) status = gj_timer_stop(stream, seconds);
    end_watch();
    return status;
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The first launch may compile, so it is not among those that are measured. */
gj_status launch_run(Run *run, bool measures) {
    enum { MOST_LAUNCHES = 21, LEAST_LAUNCHES = 3 };
    double times[MOST_LAUNCHES], total = 0;
    size_t count = 0;
    set_variables(run);
    gj_status status = time_launch(run, &run->seconds);
    for (; measures && !status && count < MOST_LAUNCHES && (count < LEAST_LAUNCHES || total < 1);
         total += times[count++]) {
        times[count] = 0;
        status = time_launch(run, &times[count]);
    }
    qsort(times, count, sizeof *times, compare_times);
    if (count) run->seconds = times[count / 2];
    if (!status) download_arrays(run);
    return status;
}

int run_kernel(gj_context *gj, gj_module *module, const Options *options) {
    static Run run; /* so that it is still reachable when a failure ends the process */
    begin_run(&run, gj, module, options);
    if (options->shows_times) show_times(gj_compile_times(module));
    if (options->shows_times && gj_prepare(run.kernel))
        give_up(); /* or the run would include compiling */
    size_t warned = strlen(gj_warnings(module));
    gj_status status = launch_run(&run, options->measures);
    fputs(gj_warnings(module) + warned, stderr);
    if (status) give_up();
    if (options->shows_times) fprintf(stderr, "%-10s %8.2f ms\n", "run", run.seconds * 1e3);
    if (options->measures)
        printf("median %.4f ms, %.1f GB/s\n", run.seconds * 1e3,
               (double)run.bytes / run.seconds * 1e-9);
    else
        print_arrays(&run);
    save_arrays(&run);
    if (options->compile.profile) show_profile(module);
    bool is_right = meets_expectations(&run);
    free_arguments(&run);
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
