/* Chooses the image for a launch: one with the fixed values that it has, and at least the checks
 * that its verdict needs. For each set of fixed values a kernel usually has up to three: one with
 * none of the checks that proofs can replace, one with those that failed first, and one with all.
 */
#include "../api.h"

enum { MAX_FIXED_SETS = 64, LIMIT_STEP_THREADS = 128 };

typedef struct Choice {
    gj_kernel *kernel;
    const Fixed *fixed;
    uint32_t threads;
    Image *image;
} Choice;

static bool same_fixed(const Fixed *a, const Fixed *b) {
    return a->count == b->count &&
           (!a->count || (!memcmp(a->block, b->block, sizeof a->block) &&
                          !memcmp(a->values, b->values, a->count * sizeof *a->values)));
}

/* Checks need registers, which must not make a block too large for a multiprocessor. */
static bool has_room(const Image *image, uint32_t threads) {
    uint32_t most = image->variant.most_threads;
    return threads <= (most ? most : USUAL_BLOCK_THREADS);
}

static bool has_checks_needed(const Image *image, const gj_kernel *kernel) {
    const Verdict *verdict = &kernel->verdict;
    if (image->kept_count < verdict->failed_count) return false;
    for (size_t i = 0; verdict->failed_count && i < kernel->data->proof.check_count; i++)
        if (verdict->failed[i] && !image->variant.kept[i]) return false;
    return true;
}

/* Leaves the fitting one with the fewest checks in the choice. Returns how many have its values. */
static size_t compare_images(Choice *c, bool *has_checked) {
    size_t count = 0;
    for (size_t i = 0; i < c->kernel->images.count; i++) {
        Image *image = c->kernel->images.items[i];
        if (!same_fixed(&image->variant.fixed, c->fixed)) continue;
        count++;
        *has_checked |= image->kept_count != 0;
        if (has_room(image, c->threads) && has_checks_needed(image, c->kernel) &&
            (!c->image || image->kept_count < c->image->kept_count))
            c->image = image;
    }
    return count;
}

static void add_fitting_image(Choice *c, bool has_checked) {
    gj_kernel *kernel = c->kernel;
    Variant variant = {.fixed = *c->fixed};
    if (kernel->verdict.failed_count)
        variant.kept = has_checked ? all_checks(kernel) : kernel->verdict.failed;
    if (c->fixed->count || c->threads > USUAL_BLOCK_THREADS)
        variant.most_threads =
            c->fixed->count ? c->threads : (uint32_t)round_up(c->threads, LIMIT_STEP_THREADS);
    c->image = add_image(kernel, variant);
}

/* Lookups need registers too. */
static bool suits_plain_image(const Choice *c) {
    const Kernel *data = c->kernel->data;
    return !c->fixed->count && (c->threads <= USUAL_BLOCK_THREADS || !data->takes_objects ||
                                data->residence == NEVER_LEAVES);
}

static void find_or_add_image(void *data) {
    static const Fixed none_fixed = {0};
    Choice *c = data;
    gj_kernel *kernel = c->kernel;
    bool needs_checks = kernel->verdict.failed_count != 0, has_checked = false;
    if (!needs_checks && suits_plain_image(c)) {
        c->image = plain_image(kernel);
        return;
    }
    bool is_new_set = !compare_images(c, &has_checked) && c->fixed->count;
    if (c->image && (needs_checks || !c->image->kept_count || kernel->is_prepared)) return;
    if (c->fixed->count &&
        (is_new_set ? kernel->fixed_sets == MAX_FIXED_SETS : kernel->is_prepared)) {
        c->fixed = &none_fixed;
        find_or_add_image(c);
        return;
    }
    add_fitting_image(c, has_checked);
    kernel->fixed_sets += is_new_set;
}

static bool fits_again(const gj_kernel *kernel, const Choice *c) {
    const Image *last = kernel->last_image;
    if (!last || last == kernel->plain) return last && suits_plain_image(c);
    return same_fixed(&last->variant.fixed, c->fixed) && has_room(last, c->threads);
}

gj_status choose_image(gj_kernel *kernel, const Launch *launch, const Fixed *fixed, Image **image) {
    gj_module *module = kernel->module;
    Choice choice = {kernel, fixed, threads_in_block(launch), NULL};
    gj_status status = GJ_OK;
    take_lock(&module->lock);
    if (update_verdict(kernel, launch) || !fits_again(kernel, &choice)) {
        status = arena_run(&module->arena, find_or_add_image, &choice);
        kernel->last_image = status ? NULL : choice.image;
    }
    *image = kernel->last_image;
    release_lock(&module->lock);
    return status;
}

/* gj_prepare */

static void find_image_with_all_checks(void *data) {
    Choice *c = data;
    gj_kernel *kernel = c->kernel;
    for (size_t i = 0; i < kernel->images.count; i++) {
        c->image = kernel->images.items[i];
        if (c->image->kept_count == kernel->data->proof.check_count &&
            !c->image->variant.fixed.count && has_room(c->image, c->threads))
            return;
    }
    c->image = add_image(kernel, (Variant){.kept = all_checks(kernel), .most_threads = c->threads});
}

static gj_status prepare_kernel(gj_kernel *kernel) {
    gj_module *module = kernel->module;
    Choice choice = {kernel, .fixed = &(Fixed){.count = 0}};
    gj_status status = find_plain_image(kernel, &choice.image);
    if (!status) status = make_ready(choice.image);
    if (status) return status;
    choice.threads = (uint32_t)most_threads(
        kernel, kernel->data->takes_objects ? NULL : function_in(choice.image, kernel));
    take_lock(&module->lock);
    if (kernel->data->proof.check_count || !suits_plain_image(&choice))
        status = arena_run(&module->arena, find_image_with_all_checks, &choice);
    release_lock(&module->lock);
    if (!status) status = make_ready(choice.image);
    take_lock(&module->lock);
    kernel->is_prepared |= !status;
    release_lock(&module->lock);
    return status;
}

gj_status gj_prepare(gj_kernel *kernel) {
    Visit visit;
    if (!kernel) return fail_null_handle("gj_prepare", "kernel");
    gj_module *module = kernel->module;
    gj_status status = begin_visit(module->context, "gj_prepare", &visit);
    if (!status) status = prepare_kernel(kernel);
    if (!status && kernel == module->formula_kernel) status = prepare_kernel(module->second_kernel);
    return end_visit(&visit, status);
}
