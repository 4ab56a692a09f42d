/* A module as text, at any stage. It is compiled again from what it keeps, with all its kernels. */
#include "api.h"

typedef struct Dumping {
    gj_module *module;
    Arena scratch;
    Request request;
    Bytes text;
} Dumping;

static void compile_for_dump(void *data) {
    Dumping *d = data;
    const Program *own = &d->module->program;
    Request request = d->request;
    Program program = {0};
    Code code = {0};
    request.first = own;
    request.variant = &(Variant){ALL_KERNELS, .is_home = true};
    request.times = &(gj_times){0};
    if (request.is_ours) {
        request.source = own->ir.start;
        request.length = own->ir.length;
    }
    bool is_early = request.last_pass && is_in_first_half(request.target, request.last_pass);
    if (is_early)
        lower_module(&d->scratch, &request, &program);
    else
        generate_code(&d->scratch, &request, &code);
    d->text = is_early ? program.lowered : code.bytes;
}

/* Leaves the module's own copy in `text`. Without a text, it only looks for one. */
static void keep_dump(void *data) {
    Dumping *d = data;
    gj_module *module = d->module;
    Dump dump = {d->request.product, d->request.last_pass ? d->request.last_pass : "", d->text};
    for (size_t i = 0; i < module->dumps.count; i++) {
        const Dump *known = &module->dumps.items[i];
        if (known->product != dump.product || !equal(known->last_pass, dump.last_pass)) continue;
        d->text = known->text;
        return;
    }
    if (!d->text.start) return;
    dump.last_pass = format(&module->arena, "%s", dump.last_pass);
    d->text.start = dump.text.start = copy_bytes(&module->arena, d->text.start, d->text.length);
    PUSH(&module->arena, module->dumps, dump);
}

static gj_status look_among_dumps(Dumping *d) {
    take_lock(&d->module->lock);
    gj_status status = arena_run(&d->module->arena, keep_dump, d);
    release_lock(&d->module->lock);
    return status;
}

static Bytes dump_as(gj_module *module, const char *function, Product product,
                     const char *last_pass) {
    Visit visit;
    Dumping d = {module, .request = module->request};
    d.request.product = product;
    d.request.last_pass = last_pass;
    gj_status status = begin_visit(module->context, function, &visit);
    if (!status) status = look_among_dumps(&d);
    if (!status && !d.text.start) status = run_on_deep_stack(&d.scratch, compile_for_dump, &d);
    if (!status) status = look_among_dumps(&d);
    arena_free(&d.scratch);
    return end_visit(&visit, status) ? (Bytes){0} : d.text;
}

const char *gj_dump(gj_module *module, gj_stage stage) {
    if (!module) return null_for_null("gj_dump", "module");
    switch (stage) {
    case GJ_STAGE_IR:
        return module->request.is_ours ? module->program.ir.start
                                       : dump_as(module, "gj_dump", PRODUCT_IR, "read").start;
    case GJ_STAGE_OPTIMIZED_IR: return dump_as(module, "gj_dump", PRODUCT_IR, NULL).start;
    case GJ_STAGE_ASSEMBLY: return dump_as(module, "gj_dump", PRODUCT_ASSEMBLY, NULL).start;
    default: fail(GJ_ERROR_USAGE, "gj_dump: there is no stage %d", (int)stage); return NULL;
    }
}

const char *gj_dump_after(gj_module *module, const char *pass) {
    if (!module) return null_for_null("gj_dump_after", "module");
    return dump_as(module, "gj_dump_after", PRODUCT_IR, pass && *pass ? pass : "\"\"").start;
}

const char *gj_dump_kernel(gj_kernel *kernel, gj_stage stage, const char *pass) {
    if (!kernel) return null_for_null("gj_dump_kernel", "kernel");
    return pass ? gj_dump_after(kernel->module, pass) : gj_dump(kernel->module, stage);
}

const void *gj_dump_spirv(gj_module *module, const char *kernel, size_t *bytes) {
    if (!module) return null_for_null("gj_dump_spirv", "module");
    const gj_kernel *holder = kernel ? gj_get_kernel(module, kernel) : NULL;
    if (kernel && !holder) return NULL;
    Bytes words = {0};
    if (!bytes)
        fail(GJ_ERROR_USAGE, "gj_dump_spirv: the place for the size is NULL");
    else if (!module->request.target->writes_spirv)
        fail(GJ_ERROR_USAGE, "gj_dump_spirv: the device is %s; compile for \"opencl\" or \"spirv\"",
             module->context->device->info.name);
    else
        words = dump_as(holder ? holder->module : module, "gj_dump_spirv", PRODUCT_SPIRV, NULL);
    if (bytes) *bytes = words.length;
    return words.start;
}
