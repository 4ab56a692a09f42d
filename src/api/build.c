/* From a module's source to its program, and from that to an image's code: through the cache, or
 * through the compiler. */
#include "api.h"

/* A compilation has its own arena. Only the result moves to one that lasts, which stays small. */
typedef struct Build {
    gj_module *module;
    Image *image; /* for the second half */
    Arena scratch;
    Request request;
    Program program;
    Code code;
    Text key;
    Bytes packed;
    gj_times times;
} Build;

/* Touching fresh pages is a good part of a small compilation, so the context keeps some. */
static void swap_scratch(gj_context *context, Arena *scratch) {
    take_lock(&context->lock);
    Arena spare = context->spare_scratch;
    context->spare_scratch = *scratch;
    release_lock(&context->lock);
    *scratch = spare;
}

static void start_build(Build *build, gj_module *module, Image *image) {
    *build = (Build){module, image, .request = module->request};
    build->request.times = &build->times;
    if (image) {
        build->request.first = &module->program;
        build->request.variant = &image->variant;
    }
    swap_scratch(module->context, &build->scratch);
}

static gj_status end_build(Build *build, gj_status status) {
    arena_empty(&build->scratch);
    swap_scratch(build->module->context, &build->scratch);
    arena_free(&build->scratch);
    return status;
}

void add_times(gj_module *module, gj_times more) {
    if (module->parent) module = module->parent;
    gj_times *times = &module->times;
    take_lock(&module->lock);
    times->front += more.front;
    times->lower += more.lower;
    times->optimize += more.optimize;
    times->generate += more.generate;
    times->assemble += more.assemble;
    times->load += more.load;
    release_lock(&module->lock);
}

/* The first half */

/* Leaves the IR in the program and in the request. */
static void run_front_end(Build *build, Text *warnings) {
    Unit unit = build->module->unit;
    Parts parts = optional_parts();
    double clock = 0;
    if (!parts.translate_cuda)
        arena_escape(&build->scratch,
                     fail(GJ_ERROR_UNAVAILABLE,
                          "%s is not LLVM IR, and gpujit was built with GJ_WITHOUT_FRONT",
                          build->request.name));
    unit.sm = sm_for_kernels(&build->scratch, build->request.target);
    lap(&clock);
    Translation c = parts.translate_cuda(&build->scratch, &unit);
    build->times.front = lap(&clock);
    build->program.ir = bytes_of(&c.ir);
    build->request.source = c.ir.data;
    build->request.length = c.ir.length;
    build->program.files = c.files;
    build->program.refusals = c.refusals;
    build->program.templates = c.templates;
    *warnings = c.warnings;
}

/* This is on a thread of ours, where a write to the cache cannot raise a signal. */
static void make_program(void *data) {
    Build *build = data;
    Program *program = &build->program;
    Text warnings = {0}, packed = {.arena = &build->scratch};
    program->ir = (Bytes){"", 0};
    if (build->request.is_ours) run_front_end(build, &warnings);
    lower_module(&build->scratch, &build->request, program);
    program->warnings = format(&build->scratch, "%s%s", text_string(&warnings), program->warnings);
    program_write(program, &packed);
    build->packed = bytes_of(&packed);
    if (build->module->context->cache_dir)
        cache_add(build->module->context, &build->key, build->packed);
}

static void look_for_program(void *data) {
    Build *build = data;
    build->key = module_key(&build->scratch, build->module);
    build->times.cached = build->module->saved || cache_find(build->module->context, &build->key,
                                                             is_current_program, &build->packed);
}

static Verdict new_verdict(Arena *arena, const Kernel *kernel) {
    size_t count = kernel->proof.steps.count;
    Verdict verdict = {.values = NEW(arena, Interval, count),
                       .changed = NEW(arena, bool, count),
                       .last_words = NEW(arena, uint64_t, 4 + 3 * kernel->pointers.count),
                       .inputs = NEW(arena, uint32_t, count),
                       .failed = NEW(arena, bool, kernel->proof.check_count)};
    for (uint32_t i = 0; i < count; i++)
        if (kernel->proof.steps.items[i].kind == STEP_ARGUMENT)
            verdict.inputs[verdict.input_count++] = i;
    return verdict;
}

static Bytes copy_packed(Arena *arena, const Build *build) {
    return (Bytes){copy_bytes(arena, build->packed.start, build->packed.length),
                   build->packed.length};
}

static void keep_program(void *data) {
    Build *build = data;
    gj_module *module = build->module;
    Program *program = &module->program;
    if (!program_read(program, &module->arena, copy_packed(&module->arena, build)))
        arena_escape(&module->arena, fail(GJ_ERROR_COMPILE, "%s: error: its program is damaged",
                                          module->request.name));
    module->addresses = NEW(&module->arena, void *, program->globals.count);
    module->kernels = NEW(&module->arena, gj_kernel, program->kernels.count);
    for (size_t i = 0; i < program->kernels.count; i++) {
        const Kernel *kernel = &program->kernels.items[i];
        module->kernels[i] =
            (gj_kernel){module, kernel, .verdict = new_verdict(&module->arena, kernel)};
    }
    if (!module->context->cache_dir) return;
    module->identity[0] = hash_bytes(build->key.data, build->key.length);
    module->identity[1] = hash_bytes(build->packed.start, build->packed.length);
}

gj_status build_module(gj_module *module) {
    Build build;
    start_build(&build, module, NULL);
    if (module->saved) build.packed = module->saved->value;
    gj_status status =
        module->context->cache_dir ? arena_run(&build.scratch, look_for_program, &build) : GJ_OK;
    if (!status && !build.times.cached && !module->saved)
        status = run_on_deep_stack(&build.scratch, make_program, &build);
    if (!status) status = arena_run(&module->arena, keep_program, &build);
    module->times = build.times;
    if (module->parent) add_times(module, build.times);
    return end_build(&build, status);
}

/* The second half */

static void keep_code(void *data) {
    Build *build = data;
    Image *image = build->image;
    bool is_whole = code_read(&image->code, &image->arena, copy_packed(&image->arena, build));
    if (build->request.profile) image->counts = NEW(&image->arena, Counts, image->code.sites.count);
    image->is_built = is_whole;
}

static bool is_whole_code(Arena *arena, Bytes bytes) { return code_read(&(Code){0}, arena, bytes); }

static void look_for_code(void *data) {
    Build *build = data;
    build->key = image_key(&build->scratch, build->image);
    if (cache_find(build->module->context, &build->key, is_whole_code, &build->packed))
        arena_run(&build->image->arena, keep_code, build);
}

/* A failure here is only a miss. */
bool fetch_image(Image *image) {
    take_lock(&image->lock);
    if (!image->is_built && image->module->context->cache_dir) {
        Build build;
        start_build(&build, image->module, image);
        end_build(&build, arena_run(&build.scratch, look_for_code, &build));
    }
    bool is_built = image->is_built;
    release_lock(&image->lock);
    return is_built;
}

static void make_code(void *data) {
    Build *build = data;
    gj_context *context = build->module->context;
    Text packed = {.arena = &build->scratch};
    double clock = 0;
    Bytes saved = saved_code_of(&build->scratch, build->image);
    if (!saved.start || !code_read(&build->code, &build->scratch, saved))
        generate_code(&build->scratch, &build->request, &build->code);
    lap(&clock);
    const Backend *backend = context->device->backend;
    if (backend->assemble && (context->cache_dir || !backend->assembles_only_for_cache))
        backend->assemble(context->device, &build->scratch, build->request.name, &build->code);
    build->times.assemble = lap(&clock);
    code_write(&build->code, &packed);
    build->packed = bytes_of(&packed);
    if (!context->cache_dir) return;
    build->key = image_key(&build->scratch, build->image);
    cache_add(context, &build->key, build->packed);
}

static gj_status compile_image(Image *image) {
    Build build;
    Visit visit;
    start_build(&build, image->module, image);
    gj_status status = begin_visit(image->module->context, "gj_launch", &visit);
    if (!status) status = arena_run(&build.scratch, make_code, &build);
    if (!status) status = arena_run(&image->arena, keep_code, &build);
    add_times(image->module, build.times);
    return end_build(&build, end_visit(&visit, status));
}

gj_status build_image(Image *image) {
    take_lock(&image->lock);
    gj_status status = image->is_built ? GJ_OK : compile_image(image);
    release_lock(&image->lock);
    return status;
}
