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
    find_fixed(call->kernel->data, call->args, &call->launch, &fixed);
    gj_status status = choose_image(call->kernel, &call->launch, &fixed, image);
    if (status || is_ready_to_launch(*image)) return status;
    status = begin_visit(call->stream->context, "gj_launch", &visit);
    return end_visit(&visit, status ? status : make_ready_to_launch(*image));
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
    status =
        check_resources(kernel, launch->function, threads_in_block(launch), launch->shared_bytes);
    if (!status && __atomic_load_n(&call->stream->is_disarmed, __ATOMIC_RELAXED))
        status = drain_stream(call->stream);
    if (status) return status;
    HiddenArgs hidden = {call->stream->queue.channel,
                         image->first_kernel + place_of_kernel(kernel)};
    memcpy((char *)launch->arguments + kernel->data->hidden_offset, &hidden, sizeof hidden);
    return device->backend->launch(device, &call->stream->queue, launch);
}

static gj_status copy_arrays_in(Call *call, Allocation *copies) {
    gj_status status = GJ_OK;
    for (size_t i = 0; i < call->arg_count && !status; i++) {
        const gj_arg *arg = &call->args[i];
        if (!is_host_array(arg)) continue;
        copies[i].range.bytes = arg->bytes;
        status = allocate(call->stream->context, &copies[i]);
        if (!status && arg->tag != TAG_OUT)
            status = copy_on_stream(call->stream, copies[i].range.start, arg->value.p, arg->bytes);
        pack_pointer(&call->kernel->data->params.items[i],
                     arg->value.p ? copies[i].range.start : NULL, call->launch.arguments);
    }
    return status;
}

static gj_status copy_arrays_out(Call *call, Allocation *copies) {
    gj_status status = GJ_OK;
    for (size_t i = 0; i < call->arg_count && !status; i++)
        if (copies[i].range.start && call->args[i].tag != TAG_IN)
            status = copy_on_stream(call->stream, call->args[i].value.p, copies[i].range.start,
                                    call->args[i].bytes);
    return status;
}

static gj_status run_on_copies(Call *call) {
    Allocation *copies = calloc(call->arg_count, sizeof *copies);
    if (!copies) return fail_out_of_memory();
    take_lock(&call->stream->lock);
    gj_status status = copy_arrays_in(call, copies);
    if (!status) status = enqueue(call);
    if (!status) status = sync_stream(call->stream);
    if (!status) status = copy_arrays_out(call, copies);
    release_lock(&call->stream->lock);
    gj_error *outcome = error_take();
    for (size_t i = 0; i < call->arg_count; i++)
        if (copies[i].range.start) release(call->stream->context, copies[i]);
    free(copies);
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
