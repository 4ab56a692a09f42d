/* gj_save. For each generation of GPU it compiles the module again, in a context that only
 * compiles, with a fixed set of images that serves every launch. */
#include "../device/cuda/code/ptx.h"
#include "api.h"

typedef struct Saving {
    Arena arena;
    gj_module *module;
    gj_context *offline;
    Text source, code;
    Map paths;
    LIST(const gj_module *) children; /* instances first, as gradients may be of those */
    const char *result;
} Saving;

/* The variables have an image of their own, so that no order of launches asks for another. */
void lay_out_saved_images(void *data) {
    gj_module *module = data;
    if (module->program.globals.count) find_home(module);
    for (size_t i = 0; i < module->program.kernels.count; i++) {
        gj_kernel *kernel = &module->kernels[i];
        const Kernel *own = kernel->data;
        uint32_t most = own->max_threads ? (uint32_t)min_size(own->max_threads, 1024) : 1024;
        if (own->residence != LIVES_ANYWHERE) find_home(module);
        plain_image(kernel);
        kernel->is_prepared = true;
        if (own->proof.check_count) add_image(kernel, (Variant){.kept = all_checks(kernel)});
        if (most > USUAL_BLOCK_THREADS &&
            (own->proof.check_count || (own->takes_objects && own->residence != NEVER_LEAVES)))
            add_image(kernel, (Variant){.kept = all_checks(kernel), .most_threads = most});
    }
}

const char *saved_variant(Arena *arena, const Variant *variant) {
    return format(arena, "%" PRIu32 " %d %d %" PRIu32, variant->kernel, variant->is_home,
                  variant->kept != NULL, variant->most_threads);
}

static void add_saved_files(Saving *s, SourceFiles files, const char *tag) {
    for (size_t i = 0; i < files.count; i++) {
        SourceFile file = files.items[i];
        if (file.kind == FILE_LIBRARY || map_get_name(&s->paths, file.path, strlen(file.path)))
            continue;
        map_put_name(&s->paths, format(&s->arena, "%s", file.path), strlen(file.path), s);
        add_text_record(&s->source, file.kind == FILE_ABSENT ? "absent" : tag, file.path);
        if (file.kind != FILE_ABSENT)
            add_record(&s->source, "text", (Bytes){file.text, file.length});
    }
}

static void add_saved_source(Saving *s) {
    const Request *request = &s->module->request;
    const Unit *unit = &s->module->unit;
    Text *text = &s->source;
    begin_records(text);
    add_text_record(text, "name", request->name);
    add_record(text, "source", (Bytes){request->source, request->length});
    add_text_record(text, "unchecked", s->module->is_asked_unchecked ? "" : NULL);
    add_text_record(text, "fast_math", request->fast_math ? "" : NULL);
    add_text_record(text, "line_info", request->line_info ? "" : NULL);
    add_text_record(text, "stack_bytes", format(&s->arena, "%zu", request->stack_bytes));
    for (size_t i = 0; i < unit->defines.count; i++)
        add_text_record(text, "define", unit->defines.items[i]);
    for (size_t i = 0; i < unit->include_dirs.count; i++)
        add_text_record(text, "include_dir", unit->include_dirs.items[i]);
    map_put_name(&s->paths, request->name, strlen(request->name), s);
    for (size_t i = 0; i < unit->parts.count; i++) {
        map_put_name(&s->paths, unit->parts.items[i].path, strlen(unit->parts.items[i].path), s);
        add_text_record(text, "prelude", unit->parts.items[i].text);
    }
    add_saved_files(s, unit->headers, "header");
    add_saved_files(s, unit->known, "file");
    add_saved_files(s, s->module->program.files, "file");
}

static NORETURN void fail_saving(Saving *s) { arena_escape(&s->arena, gj_last_error()->status); }

static void add_saved_program(Saving *s, gj_module *module) {
    Text packed = {.arena = &s->arena};
    program_write(&module->program, &packed);
    add_record(&s->code, "program", bytes_of(&packed));
    add_saved_files(s, module->program.files, "file");
    for (Image *image = module->images; image; image = image->next) {
        if (make_ready(image)) fail_saving(s);
        packed.length = 0;
        code_write(&image->code, &packed);
        add_text_record(&s->code, "variant", saved_variant(&s->arena, &image->variant));
        add_record(&s->code, "code", bytes_of(&packed));
    }
}

/* Drivers read older PTX, so it is that of CUDA 12.1 unless the GPU is newer. */
static void add_saved_target(Saving *s, int sm) {
    Target target = ptx_target(sm, sm <= 90 ? 12010 : sm % 10 ? 12090 : 12080);
    s->offline = gj_open(&(gj_options){.device = format(&s->arena, "sm_%d", sm), .cache_dir = ""});
    if (!s->offline) fail_saving(s);
    s->offline->device->target = target;
    s->offline->is_saving = true;
    gj_module *copy = compile_again(s->offline, s->module);
    Map kept = {.arena = &s->arena};
    if (!copy) fail_saving(s);
    add_text_record(
        &s->code, "target",
        format(&s->arena, "%d %d %d", sm, target.ptx, copy->program.needs_exact_sm && sm >= 90));
    add_saved_program(s, copy);
    for (size_t i = 0; i < s->children.count; i++) {
        const char *instance = s->children.items[i]->unit.instance;
        const Request *request = &s->children.items[i]->request;
        gj_kernel *kernel =
            find_saved_child(copy, instance, request->differentiated, request->adjoints);
        if (!kernel) fail_saving(s);
        if (kernel->module == copy || !map_add(&kept, kernel->module)) continue;
        add_text_record(&s->code, "instance", instance);
        add_text_record(&s->code, "kernel", request->differentiated);
        add_text_record(&s->code, "names", request->adjoints);
        add_saved_program(s, kernel->module);
    }
    gj_close(s->offline);
    s->offline = NULL;
}

static void list_children(void *data) {
    Saving *s = data;
    for (size_t i = 0; i < s->module->instances.count; i++)
        if (s->module->instances.items[i].kernel->module != s->module)
            PUSH(&s->arena, s->children, s->module->instances.items[i].kernel->module);
    for (size_t i = 0; i < s->module->gradients.count; i++)
        PUSH(&s->arena, s->children, s->module->gradients.items[i]);
}

static void write_saved(void *data) {
    Saving *s = data;
    const Device *device = s->module->context->device;
    s->source.arena = s->code.arena = s->paths.arena = &s->arena;
    add_saved_source(s);
    if (after_prefix(device->info.id, "cuda")) add_saved_target(s, device->info.sm);
    for (const char *at = device->info.name;
         after_prefix(device->info.id, "sm_") && (at = strstr(at, "sm_")) != NULL; at++)
        add_saved_target(s, (int)strtol(at + strlen("sm_"), NULL, 10));
    add_text_record(&s->source, "build", SAVED_BUILD);
    text_bytes(&s->source, text_string(&s->code), s->code.length);
    end_records(&s->source);
}

static void keep_saved(void *data) {
    Saving *s = data;
    s->result = copy_bytes(&s->module->arena, s->source.data, s->source.length);
}

static gj_status run_locked(gj_module *module, Arena *arena, void (*body)(void *), void *data) {
    take_lock(&module->lock);
    gj_status status = arena_run(arena, body, data);
    release_lock(&module->lock);
    return status;
}

const void *gj_save(gj_module *module, size_t *bytes) {
    if (!module) return null_for_null("gj_save", "module");
    Saving s = {.module = module};
    Visit visit;
    gj_status status = begin_visit(module->context, "gj_save", &visit);
    if (!status && (!bytes || module->formula_kernel))
        status =
            fail(GJ_ERROR_USAGE, bytes ? "gj_save: a formula cannot be saved; write it as a kernel"
                                       : "gj_save: the place for the size is NULL");
    if (!status) status = run_locked(module, &s.arena, list_children, &s);
    if (!status) status = arena_run(&s.arena, write_saved, &s);
    if (!status) status = run_locked(module, &module->arena, keep_saved, &s);
    if (!status && bytes) *bytes = s.source.length;
    gj_close(s.offline);
    arena_free(&s.arena);
    return end_visit(&visit, status) ? NULL : s.result;
}
