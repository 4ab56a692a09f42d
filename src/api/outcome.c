/* Takes from a stream's record what its kernels have left there: an exception, and warnings. */
#include "api.h"

/* The caller holds the context's lock. */
static const Image *image_named(gj_context *context, uint32_t number) {
    const Image *found = NULL;
    for (const gj_module *module = context->modules; module && !found; module = module->next)
        for (const Image *image = module->images; image && !found; image = image->next)
            if (number - image->first_kernel < module->program.kernels.count && is_loaded(image))
                found = image;
    return found;
}

static const Kernel *kernel_named(const Image *image, uint32_t number) {
    return image ? &image->module->program.kernels.items[number - image->first_kernel] : NULL;
}

static gj_error *explain(gj_context *context, const Record *record, bool is_full) {
    uint32_t number = is_full ? record->kernel : record->cut_kernel - 1;
    take_lock(&context->lock);
    const Image *image = image_named(context, number);
    gj_error *error = !is_full ? explain_cut(kernel_named(image, number))
                      : image  ? explain_record(&image->module->program, &image->code,
                                                kernel_named(image, number), record)
                               : explain_record(NULL, NULL, NULL, record);
    release_lock(&context->lock);
    return error;
}

typedef struct Warning {
    gj_module *module;
    const Program *program;
    const Site *site;
    Notice notice;
    Arena scratch;
    const char *text, *gist;
} Warning;

static void word_warning(void *data) {
    Warning *w = data;
    w->text = explain_notice(&w->scratch, w->program, w->site, &w->notice, &w->gist);
}

/* Of those that differ only in their numbers, the first is kept. */
static void keep_warning(void *data) {
    const Warning *w = data;
    if (!strstr(w->module->program.warnings, w->gist)) add_warnings(w->module, w->text);
}

/* A module is not unloaded while a stream has its notices. Without memory, one is lost. */
static void take_notice(gj_context *context, Notice notice) {
    take_lock(&context->lock);
    const Image *image = image_named(context, (uint32_t)(notice.origin >> 32));
    release_lock(&context->lock);
    uint32_t site = (uint32_t)notice.origin - 1;
    if (!image || site >= image->code.sites.count) return;
    Warning w = {image->module->parent ? image->module->parent : image->module,
                 &image->module->program, &image->code.sites.items[site], .notice = notice};
    if (!arena_run(&w.scratch, word_warning, &w)) {
        take_lock(&w.module->lock);
        arena_run(&w.module->arena, keep_warning, &w);
        release_lock(&w.module->lock);
    }
    arena_free(&w.scratch);
}

static void take_notices(gj_context *context, Record *record) {
    if (!__atomic_load_n(&record->notices[0].origin, __ATOMIC_RELAXED)) return;
    for (Notice *slot = record->notices; slot < record->notices + RECORD_NOTICES; slot++) {
        Notice notice = {0};
        for (size_t i = 0; i < COUNT_OF(notice.values); i++)
            notice.values[i] = __atomic_load_n(&slot->values[i], __ATOMIC_RELAXED);
        notice.origin = __atomic_exchange_n(&slot->origin, 0, __ATOMIC_RELAXED);
        if (notice.origin) take_notice(context, notice);
    }
}

/* Only the first exception since the last report is kept. */
gj_status empty_record(gj_stream *stream) {
    Device *device = stream->context->device;
    Record *record = stream->queue.record;
    if (!record) return GJ_OK;
    take_notices(stream->context, record);
    bool is_full = __atomic_load_n(&record->ready, __ATOMIC_ACQUIRE),
         was_cut = __atomic_load_n(&record->cut_kernel, __ATOMIC_RELAXED);
    if ((is_full || was_cut) && !stream->pending)
        stream->pending = explain(stream->context, record, is_full);
    if (was_cut) __atomic_store_n(&record->cut_kernel, 0, __ATOMIC_RELAXED);
    if (!is_full && !stream->is_disarmed) return GJ_OK;
    if (is_full) record->finding = NO_FINDING;
    if (is_full) __atomic_store_n(&record->ready, 0, __ATOMIC_RELEASE);
    gj_status status = device->backend->rearm(device, &stream->queue);
    __atomic_store_n(&stream->is_disarmed, status != GJ_OK, __ATOMIC_RELAXED);
    return status;
}
