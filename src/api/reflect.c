/* What a program can learn about a module's kernels. */
#include "api.h"

size_t gj_kernel_count(const gj_module *module) {
    if (module) return module->program.kernels.count;
    fail_null_handle("gj_kernel_count", "module");
    return 0;
}

gj_kernel *gj_kernel_at(gj_module *module, size_t index) {
    size_t count = gj_kernel_count(module);
    if (index < count) return hand_out(&module->kernels[index], "gj_kernel_at");
    if (module)
        fail(GJ_ERROR_USAGE, "gj_kernel_at: %s has %zu kernel%s", module->request.name, count,
             plural(count));
    return NULL;
}

gj_module *gj_get_module(const gj_kernel *kernel) {
    if (!kernel) return null_for_null("gj_get_module", "kernel");
    return kernel->module->parent ? kernel->module->parent : kernel->module;
}

static gj_param public_param(const Kernel *kernel, const Param *param) {
    static const gj_param_kind kinds[] = {
        [PARAM_INTEGER] = GJ_PARAM_INTEGER,  [PARAM_SIGNED] = GJ_PARAM_INTEGER,
        [PARAM_UNSIGNED] = GJ_PARAM_INTEGER, [PARAM_FLOAT] = GJ_PARAM_FLOAT,
        [PARAM_BFLOAT] = GJ_PARAM_FLOAT,     [PARAM_POINTER] = GJ_PARAM_POINTER,
        [PARAM_STRUCT] = GJ_PARAM_STRUCT};
    return (gj_param){param->name, param->type, kinds[param->kind], param->bytes,
                      param->primal && kernel->params.items[param->primal - 1].is_written};
}

static void fill_kernel_info(void *data) {
    gj_kernel *kernel = data;
    gj_module *module = kernel->module;
    Device *device = module->context->device;
    const Kernel *own = kernel->data;
    const Function *function = function_in(kernel->plain, kernel);
    const uint32_t *required = own->required_block;
    gj_param *params = NEW(&module->arena, gj_param, own->params.count);
    for (size_t i = 0; i < own->params.count; i++)
        params[i] = public_param(own, &own->params.items[i]);
    gj_kernel_info info = {
        .name = own->symbol.plain,
        .params = params,
        .param_count = own->params.count - (kernel == module->formula_kernel ? FORMULA_ARGS : 0),
        .shared_bytes = function->static_shared_bytes,
        .max_threads = most_threads(kernel, function),
        .best_threads = min_size(most_threads(kernel, function), USUAL_BLOCK_THREADS),
        .best_blocks = device->info.processors};
    gj_status status = device->backend->measure_kernel
                           ? device->backend->measure_kernel(device, function, &info)
                           : GJ_OK;
    if (status) arena_escape(&module->arena, status);
    if (required[0]) info.best_threads = (size_t)required[0] * required[1] * required[2];
    kernel->info = info;
}

const gj_kernel_info *gj_describe_kernel(gj_kernel *kernel) {
    Visit visit;
    if (!kernel) return null_for_null("gj_describe_kernel", "kernel");
    gj_module *module = kernel->module;
    gj_status status = begin_visit(module->context, "gj_describe_kernel", &visit);
    Image *plain = NULL;
    if (!status) status = find_plain_image(kernel, &plain);
    if (!status) status = make_ready(plain);
    if (!status) {
        take_lock(&module->lock);
        if (!kernel->info.name) status = arena_run(&module->arena, fill_kernel_info, kernel);
        release_lock(&module->lock);
    }
    return end_visit(&visit, status) ? NULL : &kernel->info;
}
