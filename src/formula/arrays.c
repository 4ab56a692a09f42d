/* Runs the kernels of formula.c over arrays of any length. Each takes two arguments after the
 * user's. */
#include "../api/api.h"

enum { MAX_FORMULA_ARGS = 126 };

typedef struct ArrayCall {
    gj_kernel *kernel;
    gj_stream *stream;
    gj_arg args[MAX_FORMULA_ARGS + FORMULA_ARGS];
    size_t arg_count; /* the user's */
} ArrayCall;

static gj_status start_array_call(ArrayCall *call, const char *function, FormulaKind kind,
                                  size_t count, const gj_arg *args) {
    const gj_kernel *kernel = call->kernel;
    if (!kernel) return fail_null_handle(function, "kernel");
    const char *name = kernel->data->symbol.plain;
    if (kernel != kernel->module->formula_kernel || kernel->module->formula_kind != kind)
        return fail(GJ_ERROR_USAGE, "%s: the kernel %s did not come from %s", function, name,
                    kind == FORMULA_ELEMENTWISE ? "gj_elementwise" : "gj_reduction");
    size_t wanted = kernel->data->params.count - FORMULA_ARGS;
    if (count > PTRDIFF_MAX)
        return fail(GJ_ERROR_USAGE, "%s: the count is negative (%td)", function, (ptrdiff_t)count);
    if (wanted > MAX_FORMULA_ARGS)
        return fail(GJ_ERROR_USAGE, "%s takes at most %d arguments", function, MAX_FORMULA_ARGS);
    gj_status status = check_arg_count(name, wanted, args, call->arg_count);
    if (!status && wanted) memcpy(call->args, args, wanted * sizeof *args);
    return status;
}

static gj_status launch_blocks(ArrayCall *call, gj_kernel *kernel, size_t blocks, gj_arg own,
                               size_t count) {
    call->args[call->arg_count] = own;
    call->args[call->arg_count + 1] = gj_uint(count);
    gj_shape shape = {.grid = {blocks}, .block = {FORMULA_THREADS}, .stream = call->stream};
    return gj_launch(kernel, shape, call->args, call->arg_count + FORMULA_ARGS);
}

static size_t blocks_for(size_t count, size_t each) { return round_up(count, each) / each; }

/* Elementwise */

static bool range_of_arg(gj_stream *stream, const gj_arg *arg, Range *range) {
    *range = (Range){arg->value.p, arg->bytes};
    return arg->tag == TAG_SPAN ||
           (arg->tag == TAG_PTR && find_argument(stream, arg->value.p, range));
}

static bool may_overlap(const ArrayCall *call, size_t first, size_t second) {
    const Param *params = call->kernel->data->params.items;
    Range a, b;
    if (params[first].is_read_only && params[second].is_read_only) return false;
    return range_of_arg(call->stream, &call->args[first], &a) &&
           range_of_arg(call->stream, &call->args[second], &b) &&
           (uintptr_t)a.start < (uintptr_t)b.start + b.bytes &&
           (uintptr_t)b.start < (uintptr_t)a.start + a.bytes;
}

/* Host arrays rule it out because they are copied for a single launch. */
static bool can_take_tiles(const ArrayCall *call) {
    for (size_t i = 0; i < call->arg_count; i++) {
        if (is_host_array(&call->args[i])) return false;
        for (size_t j = 0; j < i; j++)
            if (may_overlap(call, i, j)) return false;
    }
    return true;
}

static gj_status map_elements(ArrayCall *call, size_t count) {
    enum { TILE = FORMULA_THREADS * ELEMENTS_PER_THREAD, FEWEST_TILES = 256 };
    size_t tiles = count / TILE >= FEWEST_TILES && can_take_tiles(call) ? count / TILE : 0;
    size_t rest = blocks_for(count - tiles * TILE, FORMULA_THREADS);
    gj_status status = launch_blocks(call, call->kernel, rest, gj_uint(tiles * TILE), count);
    if (status || !tiles) return status;
    return launch_blocks(call, call->kernel->module->second_kernel, tiles, gj_uint(0), count);
}

gj_status gj_map(gj_kernel *kernel, size_t count, gj_stream *stream, const gj_arg *args,
                 size_t arg_count) {
    ArrayCall call = {kernel, stream, .arg_count = arg_count};
    Visit visit = {0};
    gj_status status = start_array_call(&call, "gj_map", FORMULA_ELEMENTWISE, count, args);
    if (!status) status = begin_visit(kernel->module->context, "gj_map", &visit);
    if (!status) status = choose_stream(kernel->module->context, "gj_map", &call.stream);
    return end_visit(&visit, status ? status : map_elements(&call, count));
}

/* Reductions */

static size_t result_bytes_of(const gj_module *module) {
    return module->second_kernel->data->params.items[0].element_bytes;
}

/* Each round leaves one total for each tile, after those of the round before. */
static gj_status reduce_in_rounds(ArrayCall *call, size_t count, void *result, size_t bytes) {
    gj_stream *stream = call->stream;
    size_t tile = FORMULA_THREADS * (size_t)VALUES_PER_THREAD(bytes);
    size_t blocks = max_size(1, blocks_for(count, tile));
    gj_status status = reserve_scratch(stream, &stream->scratch, "gj_reduce", 2 * blocks * bytes);
    char *totals = stream->scratch.start, value[MAX_RESULT_BYTES];
    if (!status) status = launch_blocks(call, call->kernel, blocks, gj_ptr(totals), count);
    call->arg_count = 1;
    while (!status && blocks > 1) {
        call->args[0] = gj_ptr(totals);
        totals += blocks * bytes;
        count = blocks;
        blocks = blocks_for(count, tile);
        status =
            launch_blocks(call, call->kernel->module->second_kernel, blocks, gj_ptr(totals), count);
    }
    if (!status) status = copy_on_stream(stream, value, totals, bytes);
    if (!status) status = sync_stream(stream);
    if (!status) memcpy(result, value, bytes);
    return status;
}

static gj_status reduce_elements(ArrayCall *call, size_t count, void *result, size_t bytes) {
    const gj_module *module = call->kernel->module;
    if (bytes != result_bytes_of(module))
        return fail(GJ_ERROR_USAGE,
                    "gj_reduce: the result has %zu bytes, but the reduction's type has %zu", bytes,
                    result_bytes_of(module));
    if (!is_host_range(result, bytes))
        return fail(GJ_ERROR_USAGE, "gj_reduce: the result must be in host memory");
    gj_status status = choose_stream(module->context, "gj_reduce", &call->stream);
    if (!status) status = refuse_capture(call->stream, "gj_reduce");
    if (status) return status;
    take_lock(&call->stream->lock);
    status = reduce_in_rounds(call, count, result, bytes);
    release_lock(&call->stream->lock);
    return status;
}

gj_status gj_reduce(gj_kernel *kernel, size_t count, gj_stream *stream, void *result,
                    size_t result_bytes, const gj_arg *args, size_t arg_count) {
    ArrayCall call = {kernel, stream, .arg_count = arg_count};
    Visit visit = {0};
    gj_status status = start_array_call(&call, "gj_reduce", FORMULA_REDUCTION, count, args);
    if (!status) status = begin_visit(kernel->module->context, "gj_reduce", &visit);
    return end_visit(&visit, status ? status : reduce_elements(&call, count, result, result_bytes));
}
