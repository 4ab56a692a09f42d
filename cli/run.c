/* gpujit run */
#include "cli.h"

typedef struct Run {
    gj_context *gj, *converter;
    const gj_kernel_info *info;
    Array *arrays; /* by parameter */
    gj_arg *args;
    const gj_kernel_info *primal; /* the same, unless this is its gradient */
} Run;

/* The host holds every element as a Number. A kernel knows all the types, so it converts them. */
static void convert(const Run *run, Array *array, void *elements, const char *statement) {
    char params[256];
    snprintf(params, sizeof params, "%s *numbers, %s *x, int *facts",
             array->is_real ? "double" : "long", array->type);
    int facts[2] = {0}; /* the size of an element, and whether some number did not fit */
    size_t bytes = array->count * sizeof(Number);
    if (gj_map(gj_elementwise(run->converter, params, statement, NULL), array->count, NULL,
               GJ_ARGS(gj_inout(array->numbers, bytes), gj_inout(elements, bytes),
                       gj_out(facts, sizeof facts))))
        give_up();
    if (facts[1]) misuse("an array has a number that does not fit '%s'", array->type);
    if (facts[0]) array->element_bytes = (size_t)facts[0];
}

static gj_arg upload(const Run *run, Array *array) {
    void *elements = allocate(array->count, sizeof(Number));
    convert(
        run, array, elements,
        array->is_real
            ? "x[i] = numbers[i], facts[0] = sizeof *x; if (isinf(x[i]) && !isinf(numbers[i])) facts[1] = 1"
            : "x[i] = numbers[i], facts[0] = sizeof *x; if (x[i] != numbers[i]) facts[1] = 1");
    size_t bytes = array->count * array->element_bytes;
    array->memory = gj_alloc(run->gj, bytes);
    if (!array->memory || gj_copy(run->gj, array->memory, elements, bytes)) give_up();
    free(elements);
    return gj_ptr(array->memory);
}

/* An adjoint is named after its parameter, as d_x, or after that one's number. */
static size_t primal_of(const Run *run, const gj_param *adjoint) {
    const char *name = adjoint->name + strlen("d_");
    for (size_t i = 0; i < run->primal->param_count; i++)
        if (!strcmp(run->primal->params[i].name, name)) return i;
    return strtoul(name, NULL, 10);
}

static Array default_adjoint(const Run *run, size_t adjoint) {
    const gj_param *param = &run->info->params[adjoint];
    size_t primal = primal_of(run, param);
    Array array = run->arrays[primal];
    if (!array.numbers) array = (Array){.is_real = true, .count = 1};
    if (!*array.type)
        snprintf(array.type, sizeof array.type, "%s",
                 run->info->params[primal].bytes == 8 ? "double" : "float");
    array.numbers = allocate(array.count, sizeof(Number));
    for (size_t i = 0; array.is_real && i < array.count; i++)
        array.numbers[i].real = param->is_seed;
    return array;
}

static void read_arguments(const Run *run, const Options *o) {
    const gj_kernel_info *info = run->info;
    if (o->word_count - 1 < run->primal->param_count || o->word_count - 1 > info->param_count) {
        fprintf(stderr, "%s(", info->name);
        for (size_t i = 0; i < info->param_count; i++)
            fprintf(stderr, "%s%s %s", i ? ", " : "", info->params[i].type, info->params[i].name);
        fputs(")\n", stderr);
        misuse("%s takes %zu arguments, not %zu", info->name,
               o->word_count > info->param_count ? info->param_count : run->primal->param_count,
               o->word_count - 1);
    }
    for (size_t i = 0; i < info->param_count; i++) {
        const gj_param *param = &info->params[i];
        if (param->kind == GJ_PARAM_POINTER)
            run->arrays[i] = i + 1 < o->word_count ? read_array(param, o->words[i + 1])
                                                   : default_adjoint(run, i);
        run->args[i] = param->kind == GJ_PARAM_POINTER ? upload(run, &run->arrays[i])
                                                       : read_scalar(param, o->words[i + 1]);
    }
}

static gj_shape shape_of(const Run *run, const Options *o) {
    gj_shape shape = o->shape;
    if (shape.grid[0] && !shape.block[0]) misuse("--grid needs --block");
    if (o->has_shape) return shape;
    shape.items[0] = 1;
    for (size_t i = 0; i < run->info->param_count; i++)
        if (run->arrays[i].count > shape.items[0]) shape.items[0] = run->arrays[i].count;
    return shape;
}

static void print_outputs(const Run *run) {
    for (size_t i = run->primal == run->info ? 0 : run->primal->param_count;
         i < run->info->param_count; i++) {
        const gj_param *param = &run->info->params[i];
        char number[32];
        snprintf(number, sizeof number, "argument%zu", i + 1);
        if (param->kind != GJ_PARAM_POINTER || after(param->type, "const ")) continue;
        Array *array = &run->arrays[i];
        void *elements = allocate(array->count, sizeof(Number));
        if (gj_copy(run->gj, elements, array->memory, array->count * array->element_bytes))
            give_up();
        convert(run, array, elements, "numbers[i] = x[i]");
        free(elements);
        print_array(*param->name ? param->name : number, &run->arrays[i]);
    }
}

gj_kernel *chosen_kernel(gj_module *module, const Options *options) {
    gj_kernel *kernel = gj_get_kernel(module, options->kernel);
    return kernel && options->gradient ? gj_gradient(kernel, options->gradient) : kernel;
}

void run_kernel(gj_context *gj, gj_module *module, const Options *options) {
    static Run run; /* so that it is still reachable when a failure ends the process */
    gj_kernel *kernel = chosen_kernel(module, options);
    const gj_kernel_info *info = gj_describe_kernel(kernel);
    if (!info) give_up();
    gj_context *cpu = gj_open(&(gj_options){.device = "cpu"}); /* which surely has doubles */
    run = (Run){gj,
                cpu ? cpu : gj,
                info,
                allocate(info->param_count, sizeof(Array)),
                allocate(info->param_count, sizeof(gj_arg)),
                gj_describe_kernel(gj_get_kernel(module, options->kernel))};
    if (!run.primal) give_up();
    read_arguments(&run, options);
    gj_shape shape = shape_of(&run, options);
    gj_stream *stream = gj_default_stream(gj);
    double seconds = 0;
    if (options->shows_times) show_times(gj_compile_times(module));
    if (options->shows_times && gj_prepare(kernel))
        give_up(); /* or the run would include compiling */
    size_t warned = strlen(gj_warnings(module));
    gj_status status = gj_timer_start(stream);
    if (!status) status = gj_launch(kernel, shape, run.args, info->param_count);
    watch_stream(stream, options->timeout);
    if (!status) status = gj_timer_stop(stream, &seconds);
    end_watch();
    fputs(gj_warnings(module) + warned, stderr);
    if (status) give_up();
    if (options->shows_times) fprintf(stderr, "%-10s %8.2f ms\n", "run", seconds * 1e3);
    print_outputs(&run);
    if (options->compile.profile) show_profile(module);
    for (size_t i = 0; i < info->param_count; i++) free(run.arrays[i].numbers);
    free(run.arrays);
    free(run.args);
    gj_close(cpu);
}
