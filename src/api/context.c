/* Opening and closing a context, and entering it for the length of a call. */
#include "api.h"

const char *gj_version(void) { return GJ_VERSION; }

static gj_status enter_device(gj_context *context, const char *function, Visit *visit) {
    end_if_cancelled(); /* the only moment at which nothing is held */
    visit->has_begun = true;
    visit->caller = put_caller_aside();
    if (!context) return fail_null_handle(function, "context");
    if (context->forks != fork_count())
        return fail(GJ_ERROR_USAGE, "%s: a context does not survive fork; open one in the child",
                    function);
    visit->device = context->device;
    const Backend *backend = visit->device->backend;
    return backend->enter ? backend->enter(visit) : GJ_OK;
}

gj_status begin_visit(gj_context *context, const char *function, Visit *visit) {
    *visit = (Visit){.may_wait = true};
    return enter_device(context, function, visit);
}

gj_status begin_brief_visit(gj_context *context, const char *function, Visit *visit) {
    *visit = (Visit){0};
    return enter_device(context, function, visit);
}

gj_status end_visit(Visit *visit, gj_status status) {
    if (visit->device && visit->device->backend->leave) visit->device->backend->leave(visit);
    if (visit->has_begun) restore_caller(visit->caller);
    return status;
}

/* Nothing here can be reported, and it must not hide the error that the caller is returning. */
static void free_context(gj_context *context) {
    gj_error *earlier = error_take();
    Visit visit;
    (void)begin_visit(context, "gj_close", &visit);
    while (context->modules) free_module(context->modules);
    while (context->events) remove_event(context->events);
    while (context->textures) remove_texture(context->textures);
    while (context->stream.next) remove_stream(context->stream.next);
    if (context->stream.context) close_stream(&context->stream);
    for (size_t i = 0; i < context->allocations.count; i++)
        release(context, context->allocations.items[i]);
    free_objects(context);
    end_visit(&visit, GJ_OK);
    context->device->backend->close(context->device);
    destroy_signal(&context->returned);
    destroy_lock(&context->objects.lock);
    destroy_lock(&context->lock);
    destroy_lock(&context->streams_lock);
    for (size_t i = 0; i < COUNT_OF(context->remembered); i++) free(context->remembered[i].bytes);
    arena_free(&context->spare_scratch);
    free(context->libdevice);
    free(context->cache_dir);
    free(context->allocations.items);
    free(context->registered.items);
    free(context);
    error_give(earlier);
}

static gj_context *open_context(const gj_options *options) {
    const char *name = options ? options->device : NULL;
    Device *device = NULL;
    char *cache_dir = choose_cache_dir(options ? options->cache_dir : NULL);
    bool will_compile = !cache_dir || !facts_of_file(cache_dir).number;
    gj_context *context = calloc(1, sizeof *context);
    if (!context) fail_out_of_memory();
    if (!context ||
        open_device(name && *name ? name : environment("GPUJIT_DEVICE"), will_compile, &device)) {
        free(cache_dir);
        free(context);
        return NULL;
    }
    *context = (gj_context){device, fork_count(), .cache_dir = cache_dir,
                            .has_strict_pointers = options && options->strict_pointers};
    create_signal(&context->returned);
    create_lock(&context->objects.lock);
    create_lock(&context->lock);
    create_lock(&context->streams_lock);
    Visit visit;
    gj_status status = begin_visit(context, "gj_open", &visit);
    if (!status) status = open_stream(context, &context->stream, (Queue){.is_borrowed = true});
    if (!end_visit(&visit, status)) return context;
    free_context(context);
    return NULL;
}

gj_context *gj_open(const gj_options *options) {
    CallerState caller = put_caller_aside();
    gj_context *context = open_context(options);
    restore_caller(caller);
    return context;
}

static gj_status close_context(gj_context *context) {
    Visit visit;
    gj_status status = begin_visit(context, "gj_close", &visit);
    if (context->forks != fork_count()) /* its threads and locks are the parent's */
        return end_visit(&visit, status);
    /* An exit handler may run after the driver's own, when there is nothing left to wait for. */
    if (status == GJ_ERROR_LOST)
        status = GJ_OK;
    else if (!status)
        status = wait_for_streams(context, sync_stream);
    end_visit(&visit, status);
    free_context(context);
    return status;
}

gj_status gj_close(gj_context *context) {
    CallerState caller = put_caller_aside();
    gj_status status = context ? close_context(context) : GJ_OK;
    restore_caller(caller);
    return status;
}
