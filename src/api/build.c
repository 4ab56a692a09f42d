/* From a module's source to its program: through the cache, or through the compiler. */
#include "api.h"

/* A compilation has its own arena. Only the result moves to the module's, which stays small. */
typedef struct Build {
    gj_module *module;
    Arena scratch;
    Request request;
    Program program;
    Text key, packed;
    gj_times times;
} Build;

/* Leaves the IR in the program and in the request. */
static void run_front_end(Build *build, Text *warnings) {
    Unit unit = build->module->unit;
    double clock = 0;
    unit.sm = sm_for_kernels(&build->scratch, build->request.target);
    lap(&clock);
    Translation c = translate(&build->scratch, &unit);
    build->times.front = lap(&clock);
    build->request.source = build->program.ir = c.ir.data;
    build->request.length = build->program.ir_bytes = c.ir.length;
    build->program.files = c.files;
    build->program.refusals = c.refusals;
    *warnings = c.warnings;
}

static void generate_code(void *data) {
    Build *build = data;
    Program *program = &build->program;
    Text warnings = {0};
    program->ir = "";
    build->request.times = &build->times;
    if (build->request.is_ours && !build->request.first) run_front_end(build, &warnings);
    compile_ir(&build->scratch, &build->request, program);
    program->warnings = format(&build->scratch, "%s%s", text_string(&warnings), program->warnings);
}

static void look_in_cache(void *data) {
    Build *build = data;
    build->key = cache_key(&build->scratch, build->module);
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
    bool on_disk = !build->request.first || !build->request.first->globals.count;
    if (context->cache_dir) cache_add(context, &build->key, &build->packed, on_disk);
}

/* All of this is on a thread of ours, where a write to a cache, the driver's included, cannot raise
 * a signal. */
static void make_program(void *data) {
    Build *build = data;
    Visit visit;
    generate_code(build);
    gj_status status = begin_visit(build->module->context, "gj_compile", &visit);
    if (!status) status = arena_run(&build->scratch, assemble_code, build);
    if (end_visit(&visit, status)) arena_escape(&build->scratch, status);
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
    module->kept = NEW(&module->arena, bool, program->omitted.count);
    for (size_t i = 0; i < program->kernels.count; i++)
        module->kernels[i] = new_kernel(module, &program->kernels.items[i]);
}

/* Touching fresh pages is a good part of a small compilation, so the context keeps some. */
static void swap_scratch(gj_context *context, Arena *scratch) {
    take_lock(&context->lock);
    Arena spare = context->spare_scratch;
    context->spare_scratch = *scratch;
    release_lock(&context->lock);
    *scratch = spare;
}

gj_status build_module(gj_module *module) {
    Build build = {.module = module, .request = module->request};
    build.packed.arena = &build.scratch;
    swap_scratch(module->context, &build.scratch);
    gj_status status =
        module->context->cache_dir ? arena_run(&build.scratch, look_in_cache, &build) : GJ_OK;
    if (!status && !build.times.cached)
        status = run_on_deep_stack(&build.scratch, make_program, &build);
    if (!status) status = arena_run(&module->arena, keep_program, &build);
    arena_empty(&build.scratch);
    swap_scratch(module->context, &build.scratch);
    arena_free(&build.scratch);
    module->times = build.times;
    return status;
}

Request request_again(const gj_module *module) {
    Request request = module->request;
    request.first = &module->program;
    request.omitted = module->program.omitted.items;
    if (request.is_ours) {
        request.source = module->program.ir;
        request.length = module->program.ir_bytes;
    }
    return request;
}

static void keep_dump(void *data) {
    Build *build = data;
    Arena *arena = &build->module->arena;
    Dump dump = {build->request.product,
                 format(arena, "%s", build->request.last_pass ? build->request.last_pass : ""),
                 copy_bytes(arena, build->program.code, build->program.code_bytes)};
    PUSH(arena, build->module->dumps, dump);
}

const char *dump_module_as(gj_module *module, Product product, const char *last_pass) {
    for (size_t i = 0; i < module->dumps.count; i++) {
        const Dump *dump = &module->dumps.items[i];
        if (dump->product == product && equal(dump->last_pass, last_pass ? last_pass : ""))
            return dump->text;
    }
    Build build = {.module = module, .request = request_again(module)};
    build.request.product = product;
    build.request.last_pass = last_pass;
    gj_status status = run_on_deep_stack(&build.scratch, generate_code, &build);
    if (!status) status = arena_run(&module->arena, keep_dump, &build);
    arena_free(&build.scratch);
    return status ? NULL : module->dumps.items[module->dumps.count - 1].text;
}
