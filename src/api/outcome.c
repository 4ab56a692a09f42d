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

typedef struct Notice {
    gj_module *module;
    const Site *site;
    Arena scratch;
    const char *text;
} Notice;

static void word_notice(void *data) {
    Notice *notice = data;
    notice->text = explain_notice(&notice->scratch, notice->site);
}

static void keep_notice(void *data) {
    const Notice *notice = data;
    add_warnings(notice->module, notice->text);
}

/* A module is not unloaded while a stream has its notices. Without memory, one is lost. */
static void take_notice(gj_context *context, uint64_t word) {
    take_lock(&context->lock);
    const Image *image = image_named(context, (uint32_t)(word >> 32));
    release_lock(&context->lock);
    uint32_t site = (uint32_t)word - 1;
    if (!image || site >= image->code.sites.count) return;
    Notice notice = {image->module->parent ? image->module->parent : image->module,
                     .site = &image->code.sites.items[site]};
    if (!arena_run(&notice.scratch, word_notice, &notice)) {
        take_lock(&notice.module->lock);
        arena_run(&notice.module->arena, keep_notice, &notice);
        release_lock(&notice.module->lock);
    }
    arena_free(&notice.scratch);
}

static void take_notices(gj_context *context, Record *record) {
    if (!__atomic_load_n(&record->notices[0], __ATOMIC_RELAXED)) return;
    for (size_t i = 0; i < RECORD_NOTICES; i++) {
        uint64_t word = __atomic_exchange_n(&record->notices[i], 0, __ATOMIC_RELAXED);
        if (word) take_notice(context, word);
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
    if (is_full) __atomic_store_n(&record->ready, 0, __ATOMIC_RELEASE);
    gj_status status = device->backend->rearm(device, &stream->queue);
    __atomic_store_n(&stream->is_disarmed, status != GJ_OK, __ATOMIC_RELAXED);
    return status;
}
