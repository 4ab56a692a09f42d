/* Builds several images at once, each on a thread, and decides which to build beside one that a
 * launch needs. No thread outlives the call that started it. */
#include "api.h"

typedef struct Errand {
    Image *image;
    bool is_needed; /* its failure is the caller's */
    bool is_wanted; /* it is loaded too */
    gj_error *error;
} Errand;

typedef struct Batch {
    Arena arena;
    Image *first;
    gj_kernel *asked; /* whose modules are borrowed */
    LIST(Errand) errands;
    Map listed;
    size_t started;
} Batch;

static void *run_errands(void *data) {
    Batch *batch = data;
    for (size_t i;
         (i = __atomic_fetch_add(&batch->started, 1, __ATOMIC_RELAXED)) < batch->errands.count;)
        if (build_image(batch->errands.items[i].image))
            batch->errands.items[i].error = error_take();
    return NULL;
}

static void build_all(Batch *batch) {
    size_t wanted = 0, count = 0;
    for (size_t i = 0; i < batch->errands.count; i++)
        wanted += !fetch_image(batch->errands.items[i].image);
    if (wanted > 1) wanted = min_size(wanted, count_cores());
    HostThread *threads = NEW(&batch->arena, HostThread, wanted);
    while (count < wanted && start_thread(&threads[count], run_errands, batch)) count++;
    if (wanted && !count)
        arena_escape(&batch->arena, fail(GJ_ERROR_MEMORY, "cannot start a thread to compile on"));
    while (count) join_thread(threads[--count]);
}

static Image *home_of(Image *image) {
    const Variant *variant = &image->variant;
    if (variant->is_home ||
        image->module->program.kernels.items[variant->kernel].residence == LIVES_ANYWHERE)
        return NULL;
    return image->module->home; /* which was set before this image was made */
}

/* A home comes before its visitors. */
static void add_errand(Batch *batch, Errand errand) {
    if (is_loaded(errand.image) || !map_add(&batch->listed, errand.image)) return;
    if (home_of(errand.image))
        add_errand(batch,
                   (Errand){home_of(errand.image), errand.is_needed, errand.is_wanted, NULL});
    PUSH(&batch->arena, batch->errands, errand);
}

static void add_plain_errand(Batch *batch, gj_kernel *kernel, Errand errand) {
    gj_status status = find_plain_image(kernel, &errand.image);
    if (status) arena_escape(&batch->arena, status);
    add_errand(batch, errand);
}

static void finish_errands(Batch *batch) {
    build_all(batch);
    for (size_t i = 0; i < batch->errands.count; i++) {
        Errand *errand = &batch->errands.items[i];
        Image *home = home_of(errand->image);
        if (!errand->error && errand->is_wanted && (!home || is_loaded(home)) &&
            load_image(errand->image))
            errand->error = error_take();
        if (errand->error && errand->is_needed)
            arena_escape(&batch->arena, fail_with(errand->error));
    }
}

static gj_status run_batch(Batch *batch, void (*plan_and_finish)(void *), void *data) {
    gj_error *earlier = error_take(); /* a failure that nobody is told of must not replace it */
    batch->listed.arena = &batch->arena;
    gj_status status = arena_run(&batch->arena, plan_and_finish, data);
    for (size_t i = 0; i < batch->errands.count; i++) error_free(batch->errands.items[i].error);
    arena_free(&batch->arena);
    if (status)
        error_free(earlier);
    else
        error_give(earlier);
    return status;
}

static void ready_first(void *data) {
    Batch *batch = data;
    add_errand(batch, (Errand){batch->first, .is_needed = true, .is_wanted = true});
    finish_errands(batch);
}

gj_status make_ready(Image *image) {
    Batch batch = {.first = image};
    return is_loaded(image) ? GJ_OK : run_batch(&batch, ready_first, &batch);
}

/* gj_compile */

typedef struct Trial {
    Batch batch;
    gj_module *module;
} Trial;

static void build_doubtful(void *data) {
    Trial *trial = data;
    bool only_compiles = !trial->module->context->device->backend->load;
    for (size_t i = 0; i < trial->module->program.kernels.count; i++)
        if (only_compiles || trial->module->kernels[i].data->needs_trial)
            add_plain_errand(&trial->batch, &trial->module->kernels[i],
                             (Errand){.is_needed = true});
    finish_errands(&trial->batch);
}

gj_status try_doubtful_kernels(gj_module *module) {
    Trial trial = {.module = module};
    return run_batch(&trial.batch, build_doubtful, &trial);
}

/* Launches. A GPU loads code only once its running kernels end, and one of those may be waiting for
 * the very kernel that is being loaded. So no kernel starts while one that the program has asked
 * for has no code. */

void note_asked(gj_kernel *kernel) {
    gj_context *context = kernel->module->context;
    if (!context->device->backend->loading_waits) return;
    take_lock(&context->lock);
    if (!kernel->was_asked) {
        kernel->was_asked = true;
        kernel->next_asked = context->asked;
        __atomic_store_n(&context->asker, this_thread(), __ATOMIC_RELAXED);
        __atomic_store_n(&context->asked, kernel, __ATOMIC_RELAXED);
    }
    release_lock(&context->lock);
}

void forget_asked(gj_module *module) {
    gj_context *context = module->context;
    take_lock(&context->lock);
    while (module->borrowers) await_signal(&context->returned, &context->lock);
    for (gj_kernel **link = &context->asked; *link;) {
        if ((*link)->module == module)
            __atomic_store_n(link, (*link)->next_asked, __ATOMIC_RELAXED);
        else
            link = &(*link)->next_asked;
    }
    release_lock(&context->lock);
}

/* A thread that only launches is not held up by one that compiles. */
bool is_ready_to_launch(const Image *image) {
    gj_context *context = image->module->context;
    return is_loaded(image) &&
           !(__atomic_load_n(&context->asked, __ATOMIC_RELAXED) &&
             is_this_thread(__atomic_load_n(&context->asker, __ATOMIC_RELAXED)));
}

static bool has_image(gj_kernel *kernel) {
    take_lock(&kernel->module->lock);
    bool has = kernel->plain || kernel->images.count;
    release_lock(&kernel->module->lock);
    return has;
}

/* A program that launches a second kernel of a module will likely launch the rest. Idle cores build
 * those, unless that would keep the launch waiting much longer. */
static void add_siblings(Batch *batch) {
    enum { SMALL_KERNEL = 1000, MOST_TIMES_LARGER = 4 };
    gj_module *module = batch->first->module;
    uint32_t own = batch->first->variant.kernel;
    size_t count = module->program.kernels.count, others = 0;
    for (size_t i = 0; i < count; i++) others += i != own && has_image(&module->kernels[i]);
    if (own == NO_KERNEL || !others || others + 1 == count || fetch_image(batch->first)) return;
    size_t largest =
        max_size(SMALL_KERNEL, MOST_TIMES_LARGER * (size_t)module->kernels[own].data->instructions);
    for (size_t i = 1, cores = count_cores(); i < count && batch->errands.count < cores; i++) {
        gj_kernel *sibling = &module->kernels[(own + i) % count];
        if (!has_image(sibling) && sibling->data->instructions <= largest)
            add_plain_errand(batch, sibling, (Errand){0});
    }
}

static void add_asked(Batch *batch, gj_kernel *kernel) {
    take_lock(&kernel->module->lock);
    bool has_other = kernel->images.count && !has_saved_images(kernel->module);
    release_lock(&kernel->module->lock);
    if (!has_other) add_plain_errand(batch, kernel, (Errand){.is_wanted = true});
}

static void ready_first_and_others(void *data) {
    Batch *batch = data;
    add_errand(batch, (Errand){batch->first, .is_needed = true, .is_wanted = true});
    for (gj_kernel *kernel = batch->asked; kernel; kernel = kernel->next_asked)
        add_asked(batch, kernel);
    if (!is_loaded(batch->first)) add_siblings(batch);
    finish_errands(batch);
}

gj_status make_ready_to_launch(Image *image) {
    gj_context *context = image->module->context;
    Batch batch = {.first = image};
    take_lock(&context->lock);
    batch.asked = __atomic_exchange_n(&context->asked, NULL, __ATOMIC_RELAXED);
    for (gj_kernel *kernel = batch.asked; kernel; kernel = kernel->next_asked)
        kernel->module->borrowers++;
    release_lock(&context->lock);
    gj_status status = run_batch(&batch, ready_first_and_others, &batch);
    take_lock(&context->lock);
    for (gj_kernel *kernel = batch.asked; kernel; kernel = kernel->next_asked)
        kernel->module->borrowers--;
    wake_all(&context->returned);
    release_lock(&context->lock);
    return status;
}
