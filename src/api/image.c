/* An image's life: it is listed, built (build.c), loaded, and freed with its module. */
#include "api.h"

static bool is_plain(const Variant *variant) { return !variant->kept && !variant->fixed.count; }

static Image *new_image(gj_module *module, Variant variant) {
    gj_context *context = module->context;
    Arena *arena = &module->arena;
    size_t kernels = module->program.kernels.count;
    Image *image = NEW(arena, Image, 1);
    *image = (Image){module, .variant = variant,
                     .functions = NEW(arena, Function, variant.is_home ? kernels : 1)};
    create_lock(&image->lock);
    take_lock(&context->lock);
    image->first_kernel = context->kernels_numbered;
    context->kernels_numbered += (uint32_t)kernels;
    image->next = module->images;
    module->images = image;
    release_lock(&context->lock);
    if (variant.is_home) module->home = image;
    return image;
}

/* The first that needs the variables becomes their home, which saves a compilation. */
static Image *new_image_of(gj_kernel *kernel, Variant variant) {
    variant.kernel = place_of_kernel(kernel);
    variant.is_home = kernel->data->residence != LIVES_ANYWHERE && !kernel->module->home;
    return new_image(kernel->module, variant);
}

Image *add_image(gj_kernel *kernel, Variant variant) {
    Arena *arena = &kernel->module->arena;
    size_t checks = variant.kept ? kernel->data->proof.check_count : 0;
    Images *images = &kernel->images;
    if (variant.kept) variant.kept = (void *)copy_bytes(arena, variant.kept, checks);
    variant.fixed.values = (void *)copy_bytes(arena, variant.fixed.values,
                                              variant.fixed.count * sizeof *variant.fixed.values);
    images->items =
        arena_grow(arena, images->items, images->count, &images->capacity, sizeof(Image *));
    Image *image = images->items[images->count] = new_image_of(kernel, variant);
    images->count++;
    for (size_t i = 0; i < checks; i++) image->kept_count += variant.kept[i];
    return image;
}

static bool is_plain_at_home(const gj_kernel *kernel) {
    const gj_module *module = kernel->module;
    const Variant *home = &module->home->variant;
    bool is_own = home->kernel != NO_KERNEL &&
                  equal(module->program.kernels.items[home->kernel].symbol.inside,
                        kernel->data->symbol.inside);
    return kernel->data->residence >= LIVES_AT_HOME && (!is_own || is_plain(home));
}

void find_home(void *data) {
    gj_module *module = data;
    if (!module->home) new_image(module, (Variant){NO_KERNEL, .is_home = true});
}

Image *plain_image(gj_kernel *kernel) {
    gj_module *module = kernel->module;
    if (kernel->plain) return kernel->plain;
    if (kernel->data->residence >= LIVES_AT_HOME) find_home(module);
    return kernel->plain = module->home && is_plain_at_home(kernel)
                               ? module->home
                               : new_image_of(kernel, (Variant){0});
}

static void ask_for_plain_image(void *kernel) { plain_image(kernel); }

gj_status find_plain_image(gj_kernel *kernel, Image **image) {
    gj_module *module = kernel->module;
    take_lock(&module->lock);
    gj_status status = arena_run(&module->arena, ask_for_plain_image, kernel);
    *image = kernel->plain;
    release_lock(&module->lock);
    return status;
}

gj_status find_home_image(gj_module *module, Image **image) {
    take_lock(&module->lock);
    gj_status status = arena_run(&module->arena, find_home, module);
    *image = module->home;
    release_lock(&module->lock);
    return status;
}

/* Loading */

static gj_status find_variables(Image *image) {
    gj_module *module = image->module;
    Device *device = module->context->device;
    gj_status status = GJ_OK;
    for (size_t i = 0; !status && i < module->program.globals.count; i++) {
        const Global *global = &module->program.globals.items[i];
        if (global->is_borrowed) continue;
        status = device->backend->find_global(device, image->handle, global->symbol.inside,
                                              &module->addresses[i]);
        Allocation variable = {{module->addresses[i], global->bytes},
                               .module = module,
                               .is_constant = global->is_constant};
        if (!status) status = track(module->context, variable);
    }
    return status;
}

static gj_status fill_imports(Image *image) {
    Device *device = image->module->context->device;
    size_t count = image->code.imports.count;
    void *table = NULL, **addresses = malloc(count * sizeof *addresses);
    if (!addresses) return fail_out_of_memory();
    for (size_t i = 0; i < count; i++)
        addresses[i] = image->module->addresses[image->code.imports.items[i]];
    gj_status status = device->backend->find_global(device, image->handle, IMPORTS_NAME, &table);
    if (!status)
        status = device->backend->write_now(device, table, addresses, count * sizeof *addresses);
    free(addresses);
    return status;
}

static gj_status load_code(Image *image) {
    gj_module *module = image->module;
    Device *device = module->context->device;
    const Backend *backend = device->backend;
    gj_status status = backend->load ? backend->load(device, &image->code, &image->handle) : GJ_OK;
    for (size_t i = 0; !status && i < module->program.kernels.count; i++)
        if (has_kernel(&module->program, &image->variant, i))
            status = backend->find_kernel(device, image->handle, module->kernels[i].data,
                                          function_in(image, &module->kernels[i]));
    if (status || !backend->load) return status;
    if (image->variant.is_home) status = find_variables(image);
    return !status && image->code.imports.count ? fill_imports(image) : status;
}

static void unload_code(Image *image) {
    Device *device = image->module->context->device;
    if (image->variant.is_home) untrack_variables(image->module);
    if (image->handle) device->backend->unload(device, image->handle);
    image->handle = NULL;
}

gj_status load_image(Image *image) {
    double clock = 0;
    take_lock(&image->lock);
    lap(&clock);
    gj_status status = image->is_loaded ? GJ_OK : load_code(image);
    if (status) unload_code(image);
    if (!status && !image->is_loaded) {
        add_times(image->module, (gj_times){.load = lap(&clock)});
        __atomic_store_n(&image->is_loaded, true, __ATOMIC_RELEASE);
    }
    release_lock(&image->lock);
    return status;
}

void free_images(gj_module *module) {
    for (Image *image = module->images; image; image = image->next) {
        unload_code(image);
        arena_free(&image->arena);
        destroy_lock(&image->lock);
    }
}

const bool *all_checks(gj_kernel *kernel) {
    size_t count = kernel->data->proof.check_count;
    return count ? memset(NEW(&kernel->module->arena, bool, count), true, count) : NULL;
}
