/* From source to a loaded module, and back to nothing. */
#include "api.h"

#include <errno.h>

static gj_status load_module(gj_module *module) {
    Device *device = module->context->device;
    if (!device->backend->load) return GJ_OK;
    double clock = 0;
    lap(&clock);
    gj_status status = device->backend->load(device, &module->program, &module->image);
    for (size_t i = 0; !status && i < module->program.globals.count; i++) {
        const Global *global = &module->program.globals.items[i];
        status = device->backend->find_global(device, module->image, global, &module->addresses[i]);
        Allocation variable = {{module->addresses[i], global->bytes}, .module = module};
        if (!status) status = track(module->context, variable);
    }
    module->times.load = lap(&clock);
    return status;
}

static void enlist_module(gj_module *module) {
    gj_context *context = module->context;
    take_lock(&context->lock);
    module->first_kernel = context->kernels_numbered;
    context->kernels_numbered += (uint32_t)module->program.kernels.count;
    module->next = context->modules;
    context->modules = module;
    release_lock(&context->lock);
}

void free_module(gj_module *module) {
    gj_context *context = module->context;
    for (size_t i = 0; i < COUNT_OF(module->variants); i++)
        if (module->variants[i]) free_module(module->variants[i]);
    take_lock(&context->lock);
    gj_module **link = &context->modules;
    while (*link && *link != module) link = &(*link)->next;
    if (*link) *link = module->next;
    release_lock(&context->lock);
    untrack_variables(module);
    if (module->image) context->device->backend->unload(context->device, module->image);
    arena_free(&module->arena);
    destroy_lock(&module->lock);
    free(module);
}

/* What the caller passed to gj_compile or gj_compile_file. */
typedef struct Order {
    gj_module *module;
    const char *source, *path;
    gj_compile_options options;
    const Recipe *recipe; /* if the source is a formula's */
    gj_module *first;     /* if this is a variant of it */
    bool with_all_checks;
} Order;

static Text read_source(Arena *arena, const Order *order) {
    Text source = {.arena = arena};
    size_t length = order->options.length;
    if (order->recipe) {
        for (const char *const *line = order->recipe->lines; *line; line++)
            text_add(&source, "%s\n", *line);
    } else if (order->path) {
        if (!read_file(order->path, &source))
            arena_escape(arena, fail(GJ_ERROR_USAGE, "gj_compile_file: cannot read %s: %s",
                                     order->path, strerror(errno)));
    } else if (length > PTRDIFF_MAX) {
        arena_escape(arena, fail(GJ_ERROR_USAGE, "gj_compile: the length is negative"));
    } else if (!length && after_prefix(order->source, "BC\xC0\xDE")) {
        arena_escape(arena,
                     fail(GJ_ERROR_USAGE, "gj_compile: bitcode needs a length in the options"));
    } else {
        text_bytes(&source, order->source, length ? length : strlen(order->source));
    }
    return source;
}

static Strings copy_strings(Arena *arena, const char *const *strings) {
    Strings copies = {0};
    for (; strings && *strings; strings++) PUSH(arena, copies, format(arena, "%s", *strings));
    return copies;
}

static void add_part(const Order *order, RecipePart part) {
    Arena *arena = &order->module->arena;
    const char *path =
        format(arena, "%s%s", order->options.name ? order->options.name : "", part.name);
    SourceFile file = {path, format(arena, "%s", part.text), strlen(part.text), FILE_GIVEN, false};
    PUSH(arena, order->module->unit.parts, file);
}

static void copy_unit(const Order *order) {
    gj_module *module = order->module;
    const Request *request = &module->request;
    module->unit = (Unit){.name = order->recipe ? BUILTIN_PATH : request->name,
                          .source = request->source,
                          .length = request->length,
                          .defines = copy_strings(&module->arena, order->options.defines),
                          .include_dirs = copy_strings(&module->arena, order->options.include_dirs),
                          .fast_math = request->fast_math};
    if (order->options.prelude) add_part(order, (RecipePart){"<prelude>", order->options.prelude});
    for (size_t i = 0; order->recipe && order->recipe->parts[i].name; i++)
        add_part(order, order->recipe->parts[i]);
}

static void copy_order(void *data) {
    const Order *order = data;
    gj_module *module = order->module;
    Text source = read_source(&module->arena, order);
    const char *name = order->options.name ? order->options.name : order->path;
    bool is_c = is_cuda_source(&module->arena, name, &source);
    if (!name) name = order->recipe ? order->recipe->kernel : is_c ? "kernel.cu" : "kernel.ll";
    module->request = (Request){.target = &module->context->device->target,
                                .name = format(&module->arena, "%s", name),
                                .source = text_string(&source),
                                .length = source.length,
                                .is_ours = is_c,
                                .unchecked = order->options.unchecked,
                                .fast_math = order->options.fast_math};
    if (is_c) copy_unit(order);
}

/* More checks need more registers, which must not make a block too large for a multiprocessor. */
static void copy_first(void *data) {
    const Order *order = data;
    gj_module *module = order->module, *first = order->first;
    const Program *program = &first->program;
    uint32_t *limits = NEW(&module->arena, uint32_t, program->kernels.count);
    bool *omitted = NEW(&module->arena, bool, program->omitted.count);
    for (size_t i = 0; i < program->kernels.count; i++) {
        gj_kernel *kernel = &first->kernels[i];
        gj_status status = find_function_of(kernel);
        if (status) arena_escape(&module->arena, status);
        limits[i] = (uint32_t)kernel->function.max_threads;
    }
    for (size_t i = 0; i < program->omitted.count; i++)
        omitted[i] = program->omitted.items[i] && !first->kept[i];
    for (size_t k = 0; order->with_all_checks && k < program->kernels.count; k++) {
        const Proof *proof = &program->kernels.items[k].proof;
        for (size_t i = 0; i < proof->goals.count; i++)
            omitted[proof->goals.items[i].check] = false;
    }
    module->request = request_again(first);
    module->request.omitted = omitted;
    module->request.addresses = first->addresses;
    module->request.block_limits = limits;
}

static gj_module *create_module(gj_context *context, Order *order) {
    gj_module *module = order->module = calloc(1, sizeof *module);
    if (!module) {
        fail_out_of_memory();
        return NULL;
    }
    module->context = context;
    create_lock(&module->lock);
    if (arena_run(&module->arena, order->first ? copy_first : copy_order, order) ||
        build_module(module) || load_module(module)) {
        free_module(module);
        return NULL;
    }
    enlist_module(module);
    return module;
}

gj_module *compile_variant(gj_module *first, bool with_all_checks) {
    Visit visit;
    Order order = {.first = first, .with_all_checks = with_all_checks};
    gj_status status = begin_visit(first->context, "gj_launch", &visit);
    gj_module *variant = status ? NULL : create_module(first->context, &order);
    end_visit(&visit, status);
    return variant;
}

static gj_module *compile_order(gj_context *context, const char *function, Order order,
                                const gj_compile_options *options) {
    Visit visit;
    gj_status status = begin_visit(context, function, &visit);
    if (!status && !order.source && !order.path && !order.recipe)
        status = fail(GJ_ERROR_USAGE, "%s: the source is NULL", function);
    if (options) order.options = *options;
    gj_module *module = status ? NULL : create_module(context, &order);
    end_visit(&visit, status);
    return module;
}

gj_module *gj_compile(gj_context *context, const char *source, const gj_compile_options *options) {
    return compile_order(context, "gj_compile", (Order){.source = source}, options);
}

gj_module *gj_compile_file(gj_context *context, const char *path,
                           const gj_compile_options *options) {
    return compile_order(context, "gj_compile_file", (Order){.path = path}, options);
}

gj_module *compile_recipe(gj_context *context, const char *function, const Recipe *recipe,
                          const gj_compile_options *options) {
    return compile_order(context, function, (Order){.recipe = recipe}, options);
}

void gj_unload(gj_module *module) {
    if (!module || module->context->forks != fork_count()) return;
    CallerState caller = put_caller_aside();
    gj_error *earlier = error_take(); /* a device that has failed says so at the next call */
    Visit visit;
    if (!begin_visit(module->context, "gj_unload", &visit))
        wait_for_streams(module->context, drain_stream);
    free_module(module);
    end_visit(&visit, GJ_OK);
    error_give(earlier);
    restore_caller(caller);
}

const char *gj_warnings(const gj_module *module) {
    return module ? module->program.warnings : null_for_null("gj_warnings", "module");
}

const gj_times *gj_compile_times(const gj_module *module) {
    return module ? &module->times : null_for_null("gj_compile_times", "module");
}

static const char *visit_to_dump(gj_module *module, const char *function, Product product,
                                 const char *last_pass) {
    Visit visit;
    const char *text = NULL;
    gj_status status = begin_visit(module->context, function, &visit);
    if (!status) {
        take_lock(&module->lock);
        text = dump_module_as(module, product, last_pass);
        release_lock(&module->lock);
    }
    end_visit(&visit, status);
    return text;
}

const char *gj_dump(gj_module *module, gj_stage stage) {
    if (!module) return null_for_null("gj_dump", "module");
    switch (stage) {
    case GJ_STAGE_IR:
        return module->request.is_ours ? module->program.ir
                                       : visit_to_dump(module, "gj_dump", PRODUCT_IR, "read");
    case GJ_STAGE_OPTIMIZED_IR: return visit_to_dump(module, "gj_dump", PRODUCT_IR, NULL);
    case GJ_STAGE_ASSEMBLY: return visit_to_dump(module, "gj_dump", PRODUCT_ASSEMBLY, NULL);
    default: fail(GJ_ERROR_USAGE, "gj_dump: there is no stage %d", (int)stage); return NULL;
    }
}

const char *gj_dump_after(gj_module *module, const char *pass) {
    if (!module) return null_for_null("gj_dump_after", "module");
    return visit_to_dump(module, "gj_dump_after", PRODUCT_IR, pass && *pass ? pass : "\"\"");
}
