/* From source to a module, and back to nothing. */
#include "api.h"

#include <errno.h>

static void enlist_module(gj_module *module) {
    gj_context *context = module->context;
    take_lock(&context->lock);
    module->next = context->modules;
    context->modules = module;
    release_lock(&context->lock);
}

static gj_module *an_instance_of(gj_module *module) {
    take_lock(&module->context->lock);
    gj_module *found =
        module->instances.count || module->gradients.count ? module->context->modules : NULL;
    while (found && found->parent != module) found = found->next;
    release_lock(&module->context->lock);
    return found;
}

void free_module(gj_module *module) {
    gj_context *context = module->context;
    for (gj_module *instance; (instance = an_instance_of(module)) != NULL;) free_module(instance);
    forget_asked(module);
    take_lock(&context->lock);
    gj_module **link = &context->modules;
    while (*link && *link != module) link = &(*link)->next;
    if (*link) *link = module->next;
    release_lock(&context->lock);
    free_images(module);
    arena_free(&module->arena);
    destroy_lock(&module->lock);
    free(module);
}

/* What the caller passed to gj_compile or gj_compile_file. */
typedef struct Compilation {
    gj_module *module;
    const char *source, *path;
    gj_compile_options options;
    const Recipe *recipe; /* if the source is a formula's */
    gj_module *parent;
    const char *instance;
    const gj_kernel *differentiated;
    const char *adjoints;
    const gj_module *original; /* of another context */
} Compilation;

static Text read_source(Arena *arena, const Compilation *asked) {
    Text source = {.arena = arena};
    size_t length = asked->options.length;
    if (asked->recipe) {
        for (const char *const *line = asked->recipe->lines; *line; line++)
            text_add(&source, "%s\n", *line);
    } else if (asked->path) {
        if (!read_file(asked->path, &source))
            arena_escape(arena, fail(GJ_ERROR_USAGE, "gj_compile_file: cannot read %s: %s",
                                     asked->path, strerror(errno)));
    } else if (length > PTRDIFF_MAX) {
        arena_escape(arena, fail(GJ_ERROR_USAGE, "gj_compile: the length is negative"));
    } else if (!length && is_saved_module(asked->source)) {
        text_bytes(&source, asked->source, saved_length(asked->source));
    } else if (!length && after_prefix(asked->source, "BC\xC0\xDE")) {
        arena_escape(arena,
                     fail(GJ_ERROR_USAGE, "gj_compile: bitcode needs a length in the options"));
    } else {
        text_bytes(&source, asked->source, length ? length : strlen(asked->source));
    }
    return source;
}

static Strings copy_strings(Arena *arena, const char *const *strings) {
    Strings copies = {0};
    for (; strings && *strings; strings++) PUSH(arena, copies, format(arena, "%s", *strings));
    return copies;
}

static void add_part(const Compilation *asked, RecipePart part) {
    Arena *arena = &asked->module->arena;
    const char *path =
        format(arena, "%s%s", asked->options.name ? asked->options.name : "", part.name);
    SourceFile file = {path, format(arena, "%s", part.text), strlen(part.text), FILE_GIVEN, false};
    PUSH(arena, asked->module->unit.parts, file);
}

static SourceFiles copy_headers(Arena *arena, const gj_header *header) {
    SourceFiles files = {0};
    for (; header && header->name; header++) {
        if (!header->text)
            arena_escape(arena,
                         fail(GJ_ERROR_USAGE, "gj_compile: the text of the header %s is NULL",
                              header->name));
        SourceFile file = {format(arena, "%s", header->name), format(arena, "%s", header->text),
                           strlen(header->text), FILE_GIVEN, false};
        PUSH(arena, files, file);
    }
    return files;
}

static void copy_unit(const Compilation *asked) {
    gj_module *module = asked->module;
    const Request *request = &module->request;
    module->unit = (Unit){.name = asked->recipe ? BUILTIN_PATH : request->name,
                          .source = request->source,
                          .length = request->length,
                          .defines = copy_strings(&module->arena, asked->options.defines),
                          .include_dirs = copy_strings(&module->arena, asked->options.include_dirs),
                          .headers = copy_headers(&module->arena, asked->options.headers),
                          .fast_math = request->fast_math,
                          .places_all = is_watched(request) || request->line_info,
                          .copies_members = request->sanitize};
    if (asked->options.prelude) add_part(asked, (RecipePart){"<prelude>", asked->options.prelude});
    for (size_t i = 0; asked->recipe && asked->recipe->parts[i].name; i++)
        add_part(asked, asked->recipe->parts[i]);
}

static void copy_compilation(void *data) {
    Compilation *asked = data;
    gj_module *module = asked->module;
    Text source = read_source(&module->arena, asked);
    Restored restored = {0};
    if (is_saved_module(text_string(&source))) {
        restored = restore_module(&module->arena, module->context->device, bytes_of(&source),
                                  &asked->options, asked->path ? asked->path : asked->options.name);
        source = (Text){.data = (char *)restored.source.start, .length = restored.source.length};
    }
    const char *name = asked->options.name ? asked->options.name : asked->path;
    bool is_c = is_cuda_source(&module->arena, name, &source);
    if (!name) name = asked->recipe ? asked->recipe->kernel : is_c ? "kernel.cu" : "kernel.ll";
    module->request =
        (Request){.target = &module->context->device->target,
                  .name = format(&module->arena, "%s", name),
                  .source = text_string(&source),
                  .length = source.length,
                  .is_ours = is_c,
                  .unchecked = asked->options.unchecked && !asked->options.sanitize &&
                               !asked->options.profile,
                  .sanitize = asked->options.sanitize,
                  .profile = asked->options.profile,
                  .fast_math = asked->options.fast_math,
                  .line_info = asked->options.line_info,
                  .stack_bytes = asked->options.stack_bytes ? asked->options.stack_bytes
                                                            : RECURSION_STACK_BYTES};
    module->is_asked_unchecked = asked->options.unchecked;
    if (is_c) copy_unit(asked);
    module->unit.known = restored.files;
    module->saved = restored.program;
}

static void copy_original(void *data) {
    const Compilation *asked = data;
    gj_module *module = asked->module;
    module->request = asked->original->request;
    module->request.target = &module->context->device->target;
    module->request.sanitize = module->request.profile = false;
    module->request.unchecked = asked->original->is_asked_unchecked;
    module->unit = asked->original->unit;
    module->unit.places_all = module->request.line_info;
    module->unit.copies_members = false;
    if (!module->unit.known.count) module->unit.known = asked->original->program.files;
}

/* The parent outlives it, and never changes these. */
static void copy_parent(void *data) {
    const Compilation *asked = data;
    gj_module *module = asked->module, *parent = module->parent = asked->parent;
    module->request = parent->request;
    module->request.parent = &parent->program;
    module->unit = parent->unit;
    module->unit.known = parent->program.files;
    module->saved = parent->saved_child;
    if (!asked->differentiated) {
        module->unit.instance = format(&module->arena, "%s", asked->instance);
        return;
    }
    module->unit.instance = asked->differentiated->module->unit.instance;
    module->unit.places_all = module->unit.shows_reals = true;
    module->request.differentiator = optional_parts().differentiator;
    module->request.differentiated = asked->differentiated->data->symbol.name;
    module->request.adjoints = format(&module->arena, "%s", asked->adjoints);
}

static gj_module *create_module(gj_context *context, Compilation *asked) {
    gj_module *module = asked->module = calloc(1, sizeof *module);
    if (!module) {
        fail_out_of_memory();
        return NULL;
    }
    module->context = context;
    create_lock(&module->lock);
    if (arena_run(&module->arena,
                  asked->parent     ? copy_parent
                  : asked->original ? copy_original
                                    : copy_compilation,
                  asked) ||
        build_module(module) ||
        (has_saved_images(module) && arena_run(&module->arena, lay_out_saved_images, module)) ||
        try_doubtful_kernels(module) ||
        (module->saved && !module->parent && restore_children(module))) {
        free_module(module);
        return NULL;
    }
    enlist_module(module);
    return module;
}

static gj_module *compile_as_asked(gj_context *context, const char *function, Compilation asked,
                                   const gj_compile_options *options) {
    Visit visit;
    gj_status status = begin_visit(context, function, &visit);
    if (!status && !asked.source && !asked.path && !asked.recipe)
        status = fail(GJ_ERROR_USAGE, "%s: the source is NULL", function);
    if (options) asked.options = *options;
    asked.options.sanitize |= is_asked_to_sanitize();
    if (!status && (asked.options.sanitize || asked.options.profile) &&
        !context->device->target.watching)
        status =
            fail(GJ_ERROR_USAGE,
                 "%s: %s runs only on the CPU, but the device is %s; choose the device \"cpu\"",
                 function,
                 is_asked_to_sanitize()   ? "$GPUJIT_SANITIZE is set, and sanitizing"
                 : asked.options.sanitize ? "sanitizing"
                                          : "profiling",
                 context->device->info.name);
    if (!status && asked.options.stack_bytes > MAX_STACK_BYTES)
        status = fail(GJ_ERROR_USAGE, "%s: stack_bytes is %zu, but the limit is %d", function,
                      asked.options.stack_bytes, MAX_STACK_BYTES);
    gj_module *module = status ? NULL : create_module(context, &asked);
    end_visit(&visit, status);
    return module;
}

gj_module *gj_compile(gj_context *context, const char *source, const gj_compile_options *options) {
    return compile_as_asked(context, "gj_compile", (Compilation){.source = source}, options);
}

gj_module *gj_compile_file(gj_context *context, const char *path,
                           const gj_compile_options *options) {
    return compile_as_asked(context, "gj_compile_file", (Compilation){.path = path}, options);
}

gj_module *compile_recipe(gj_context *context, const char *function, const Recipe *recipe,
                          const gj_compile_options *options) {
    return compile_as_asked(context, function, (Compilation){.recipe = recipe}, options);
}

gj_module *compile_instance(gj_module *parent, const char *name) {
    return create_module(parent->context, &(Compilation){.parent = parent, .instance = name});
}

gj_module *compile_again(gj_context *context, const gj_module *original) {
    return create_module(context, &(Compilation){.original = original});
}

gj_module *compile_gradient(const gj_kernel *kernel, const char *names) {
    gj_module *parent = gj_get_module(kernel);
    return create_module(
        parent->context,
        &(Compilation){.parent = parent, .differentiated = kernel, .adjoints = names});
}

void gj_unload(gj_module *module) {
    if (!module || module->context->forks != fork_count()) return;
    CallerState caller = put_caller_aside();
    gj_error *earlier = error_take(); /* a device that has failed says so at the next call */
    Visit visit;
    if (!begin_visit(module->context, "gj_unload", &visit)) wait_and_retire(module->context);
    free_module(module);
    end_visit(&visit, GJ_OK);
    error_give(earlier);
    restore_caller(caller);
}

void add_warnings(gj_module *module, const char *warnings) {
    if (strstr(module->program.warnings, warnings)) return;
    __atomic_store_n(&module->program.warnings,
                     format(&module->arena, "%s%s", module->program.warnings, warnings),
                     __ATOMIC_RELEASE);
}

const char *gj_warnings(const gj_module *module) {
    return module ? __atomic_load_n(&module->program.warnings, __ATOMIC_ACQUIRE)
                  : null_for_null("gj_warnings", "module");
}

const gj_times *gj_compile_times(const gj_module *module) {
    return module ? &module->times : null_for_null("gj_compile_times", "module");
}
