/* From a module's source to its program: through the cache, or through the compiler. */
#include "api.h"

/* A compilation has its own arena. Only the result moves to the module's, which stays small. */
typedef struct Build {
    gj_module *module;
    const gj_module *first; /* if it is a variant */
    Arena scratch;
    Request request;
    Program program;
    SourceFiles files; /* that the result depends on */
    Text key, packed;
    gj_times times;
} Build;

static void generate_code(void *data) {
    Build *build = data;
    Request request = build->request;
    Program *program = &build->program;
    Translation c = {0};
    double clock = 0;
    request.times = &build->times;
    request.libraries = &build->files;
    lap(&clock);
    if (build->module->unit.source) {
        c = translate(&build->scratch, &build->module->unit);
        build->times.front = lap(&clock);
        request.source = c.ir.data;
        request.length = c.ir.length;
        request.files = c.files;
    }
    for (size_t i = 1 + build->module->unit.parts.count; i < c.files.count; i++)
        PUSH(&build->scratch, build->files, c.files.items[i]);
    if (c.ir.length && request.dump && request.stage == GJ_STAGE_IR) {
        *program = (Program){.code = c.ir.data, .code_bytes = c.ir.length};
        return;
    }
    compile_ir(&build->scratch, &request, program);
    program->warnings =
        format(&build->scratch, "%s%s", text_string(&c.warnings), program->warnings);
}

static void look_in_cache(void *data) {
    Build *build = data;
    build->key = cache_key(&build->scratch, build->module, build->first);
    build->times.cached = cache_find(build->module->context, &build->key, &build->packed);
}

static void assemble_code(void *data) {
    Build *build = data;
    gj_context *context = build->module->context;
    double clock = 0;
    lap(&clock);
    if (context->device->backend->assemble)
        context->device->backend->assemble(&build->scratch, build->request.name, &build->program);
    build->times.assemble = lap(&clock);
    build->packed.length = 0;
    program_write(&build->program, &build->packed);
    /* A variant's code holds the addresses of this process's variables. */
    bool on_disk = !build->first || !build->first->program.globals.count;
    if (context->cache_dir) cache_add(context, &build->key, &build->files, &build->packed, on_disk);
}

static gj_kernel new_kernel(gj_module *module, const Kernel *data) {
    Arena *arena = &module->arena;
    size_t count = data->proof.steps.count;
    gj_kernel kernel = {module,
                        data,
                        .values = NEW(arena, Interval, count),
                        .changed = NEW(arena, bool, count),
                        .last_words = NEW(arena, uint64_t, 4 + 3 * data->pointers.count),
                        .inputs = NEW(arena, uint32_t, count)};
    for (uint32_t i = 0; i < count; i++)
        if (data->proof.steps.items[i].kind == STEP_ARGUMENT)
            kernel.inputs[kernel.input_count++] = i;
    return kernel;
}

static void keep_program(void *data) {
    Build *build = data;
    gj_module *module = build->module;
    Program *program = &module->program;
    size_t length = build->packed.length;
    program_read(program, &module->arena, copy_bytes(&module->arena, build->packed.data, length),
                 length);
    module->addresses = NEW(&module->arena, void *, program->globals.count);
    module->kernels = NEW(&module->arena, gj_kernel, program->kernels.count);
    module->kept = NEW(&module->arena, bool, program->check_count);
    for (size_t i = 0; i < program->kernels.count; i++)
        module->kernels[i] = new_kernel(module, &program->kernels.items[i]);
}

/* Touching fresh pages is a good part of a small compilation, so the context keeps some. */
static void swap_scratch(gj_context *context, Arena *scratch) {
    pthread_mutex_lock(&context->lock);
    Arena spare = context->spare_scratch;
    context->spare_scratch = *scratch;
    pthread_mutex_unlock(&context->lock);
    *scratch = spare;
}

gj_status build_module(gj_module *module, const gj_module *first) {
    Build build = {.module = module, .first = first, .request = module->request};
    build.packed.arena = &build.scratch;
    swap_scratch(module->context, &build.scratch);
    gj_status status =
        module->context->cache_dir ? arena_run(&build.scratch, look_in_cache, &build) : GJ_OK;
    if (!status && !build.times.cached)
        status = run_on_deep_stack(&build.scratch, generate_code, &build);
    if (!status && !build.times.cached) status = arena_run(&build.scratch, assemble_code, &build);
    if (!status) status = arena_run(&module->arena, keep_program, &build);
    arena_empty(&build.scratch);
    swap_scratch(module->context, &build.scratch);
    arena_free(&build.scratch);
    module->times = build.times;
    return status;
}

static void keep_dump(void *data) {
    Build *build = data;
    build->module->dumps[build->request.stage] =
        copy_bytes(&build->module->arena, build->program.code, build->program.code_bytes);
}

const char *dump_stage(gj_module *module, gj_stage stage) {
    if (module->dumps[stage]) return module->dumps[stage];
    Build build = {.module = module, .request = module->request};
    build.request.dump = true;
    build.request.stage = stage;
    if (!run_on_deep_stack(&build.scratch, generate_code, &build))
        arena_run(&module->arena, keep_dump, &build);
    arena_free(&build.scratch);
    return module->dumps[stage];
}
