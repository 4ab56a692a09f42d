/* gj_launch, and the copies that host arrays need around it. */
#include "../api.h"

typedef struct Call {
    gj_kernel *kernel;
    gj_stream *stream;
    const gj_arg *args;
    size_t arg_count;
    Launch launch;
} Call;

static gj_status find_image(const Call *call, Image **image) {
    struct FixedValue values[MAX_FIXED_ARGS];
    Fixed fixed = {.values = values};
    Visit visit;
    if (!has_saved_images(call->kernel->module))
        find_fixed(call->kernel->data, call->args, &call->launch, &fixed);
    gj_status status = choose_image(call->kernel, &call->launch, &fixed, image);
    if (status || is_ready_to_launch(*image)) return status;
    status = begin_visit(call->stream->context, "gj_launch", &visit);
    return end_visit(&visit, status ? status : make_ready_to_launch(*image));
}

static uint32_t number_launch(gj_stream *stream, const Code *code) {
    uint32_t number = __atomic_add_fetch(&stream->last_launch, 2, __ATOMIC_RELAXED) | 1;
    bool follows_open = __atomic_load_n(&stream->last_open, __ATOMIC_RELAXED);
    if (code->may_not_end) __atomic_store_n(&stream->last_open, number, __ATOMIC_RELAXED);
    return number - !follows_open;
}

static gj_status enqueue(Call *call) {
    Launch *launch = &call->launch;
    if (!launch->grid[0]) return GJ_OK;
    gj_kernel *kernel = call->kernel;
    Device *device = call->stream->context->device;
    Image *image = NULL;
    pack_extents(kernel, call->stream, call->args, launch->arguments);
    gj_status status = find_image(call, &image);
    if (status) return status;
    launch->function = function_in(image, kernel);
    launch->stack_bytes = image->code.stack_bytes;
    launch->counts = image->counts;
    launch->is_cooperative = kernel->data->is_cooperative;
    status =
        check_resources(kernel, launch->function, threads_in_block(launch), launch->shared_bytes);
    if (!status && kernel->data->takes_objects)
        status = pack_objects(kernel, call->args, launch->arguments);
    if (!status && __atomic_load_n(&call->stream->is_disarmed, __ATOMIC_RELAXED))
        status = drain_stream(call->stream);
    if (status) return status;
    HiddenArgs hidden = {call->stream->queue.channel, image->first_kernel + place_of_kernel(kernel),
                         number_launch(call->stream, &image->code)};
    launch->hidden_offset = kernel->data->hidden_offset;
    memcpy((char *)launch->arguments + launch->hidden_offset, &hidden, sizeof hidden);
    return device->backend->launch(device, &call->stream->queue, launch);
}

/* Host arrays lie one after another in one block, each with room for a pointer to its end. */

enum { ARRAY_ALIGNMENT = 256, MOST_STAGED_BYTES = 256 << 20 };

static size_t staged_bytes(const gj_arg *arg) {
    return is_host_array(arg) ? round_up(arg->bytes + 1, ARRAY_ALIGNMENT) : 0;
}

static gj_status start_work(gj_stream *stream, CopyOrFill work) {
    Device *device = stream->context->device;
    return work.bytes ? device->backend->start_copy_or_fill(device, &stream->queue, &work) : GJ_OK;
}

static gj_status copy_arrays_in(Call *call, char *copy) {
    gj_status status = GJ_OK;
    for (size_t i = 0; i < call->arg_count && !status; copy += staged_bytes(&call->args[i++])) {
        const gj_arg *arg = &call->args[i];
        if (!is_host_array(arg)) continue;
        status = start_work(call->stream,
                            (CopyOrFill){copy, arg->value.p, arg->bytes, arg->tag == TAG_OUT, 0});
        pack_pointer(&call->kernel->data->params.items[i], arg->value.p ? copy : NULL,
                     call->launch.arguments);
    }
    return status;
}

/* A gradient leaves the arrays of its kernel as they were. */
static bool comes_back(const Call *call, size_t index) {
    return is_host_array(&call->args[index]) && call->args[index].tag != TAG_IN &&
           (!call->kernel->module->request.differentiator ||
            call->kernel->data->params.items[index].primal);
}

static gj_status copy_arrays_out(Call *call, const char *copy) {
    gj_status status = GJ_OK;
    for (size_t i = 0; i < call->arg_count && !status; copy += staged_bytes(&call->args[i++]))
        if (comes_back(call, i))
            status = copy_on_stream(call->stream, call->args[i].value.p, copy, call->args[i].bytes);
    return status;
}

/* A stream keeps its block for the next time, unless that is huge. */
static gj_status run_on_copies(Call *call) {
    gj_stream *stream = call->stream;
    Allocation huge = {0};
    for (size_t i = 0; i < call->arg_count; i++) huge.range.bytes += staged_bytes(&call->args[i]);
    take_lock(&stream->lock);
    gj_status status =
        huge.range.bytes > MOST_STAGED_BYTES
            ? allocate(stream->context, &huge)
            : reserve_scratch(stream, &stream->staging, "gj_launch", huge.range.bytes);
    char *block = huge.range.start ? huge.range.start : stream->staging.start;
    if (!status) status = copy_arrays_in(call, block);
    if (!status) status = enqueue(call);
    if (!status) status = sync_stream(stream);
    if (!status) status = copy_arrays_out(call, block);
    gj_error *outcome = error_take();
    if (status && block) drain_stream(stream); /* which may still be reading the caller's memory */
    release_lock(&stream->lock);
    if (huge.range.start) release(stream->context, huge);
    error_give(outcome);
    return status;
}

static gj_status run_with_host_arrays(Call *call) {
    Visit visit;
    gj_status status = begin_visit(call->stream->context, "gj_launch", &visit);
    if (!status) status = refuse_capture(call->stream, "a launch with gj_in, gj_out or gj_inout");
    return end_visit(&visit, status ? status : run_on_copies(call));
}

static gj_status check_and_launch(gj_kernel *kernel, const gj_shape *shape, const gj_arg *args,
                                  size_t arg_count) {
    gj_context *context = kernel->module->context;
    uint64_t words[MAX_ARGUMENT_BYTES / 8 + 1];
    char *packed = (char *)words;
    Call call = {kernel, shape->stream, args, arg_count,
                 .launch = {.arguments = packed, .argument_bytes = kernel->data->argument_bytes}};
    gj_status status = choose_stream(context, kernel->data->symbol.plain, &call.stream);
    if (!status) status = pack_args(kernel, call.stream, args, arg_count, packed);
    if (!status) status = check_adjoints(kernel, call.stream, args);
    if (!status) status = fit_shape(kernel, shape, &call.launch);
    if (status) return status;
    for (size_t i = 0; i < arg_count; i++)
        if (is_host_array(&args[i])) return run_with_host_arrays(&call);
    return enqueue(&call);
}

gj_status gj_launch(gj_kernel *kernel, gj_shape shape, const gj_arg *args, size_t arg_count) {
    if (!kernel) return fail_null_handle("gj_launch", "kernel");
    Visit visit;
    gj_status status = begin_brief_visit(kernel->module->context, "gj_launch", &visit);
    return end_visit(&visit, status ? status : check_and_launch(kernel, &shape, args, arg_count));
}
