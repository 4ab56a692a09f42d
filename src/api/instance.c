/* Instances of templates that gj_get_kernel asks for. Each is a module of its own, made from the
 * same text, which borrows its parent's variables and ends with it. */
#include "api.h"

typedef struct Asking {
    gj_module *module, *made;
    const char *name;
    gj_kernel *kernel;
    bool is_kept;
} Asking;

static bool is_same_but_for_spaces(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, " ");
        b += strspn(b, " ");
        if (*a != *b || !*a) return *a == *b;
    }
}

bool names_overload(const char *name) { return ends_with(name, ")"); }

static gj_kernel *known_instance(gj_module *module, const char *name) {
    for (size_t i = 0; i < module->program.kernels.count; i++)
        if (is_same_but_for_spaces(module->kernels[i].data->symbol.plain, name))
            return &module->kernels[i];
    for (size_t i = 0; i < module->instances.count; i++) {
        NamedInstance known = module->instances.items[i];
        if (equal(known.name, name) ||
            (!names_overload(known.name) &&
             is_same_but_for_spaces(known.kernel->data->symbol.plain, name)))
            return known.kernel;
    }
    return NULL;
}

bool names_instance(const Program *program, const char *name) {
    size_t length = strcspn(name, "<");
    while (length && name[length - 1] == ' ') length--;
    for (size_t i = 0; length && i < program->templates.count; i++) {
        const char *known = program->templates.items[i];
        size_t start = strlen(known) - min_size(length, strlen(known));
        if (!strncmp(known + start, name, length) && (!start || known[start - 1] == ':'))
            return true;
    }
    return false;
}

static bool exchanges_functions(const Program *a, const Program *b) {
    return (a->calls_pointers && b->has_function_pointers) ||
           (a->has_function_pointers && b->calls_pointers);
}

/* A function's address means nothing in other code, and memory could carry one across. */
static void refuse_function_pointers(const Asking *asking) {
    gj_module *module = asking->module;
    const Program *own = &asking->made->program;
    bool may_cross = exchanges_functions(own, &module->program);
    for (size_t i = 0; i < module->instances.count; i++)
        may_cross |= exchanges_functions(own, &module->instances.items[i].kernel->module->program);
    if (may_cross)
        arena_escape(
            &module->arena,
            fail(
                GJ_ERROR_COMPILE,
                "%s: error: %s and another kernel both use virtual functions or pointers to functions, so it "
                "must be compiled with that one: instantiate it in the source, as in `template __global__ void %s(...);`",
                module->request.name, asking->name, asking->name));
}

/* Another thread, or another spelling, may have made the same one. */
static void keep_instance(void *data) {
    Asking *asking = data;
    gj_module *module = asking->module, *made = asking->made;
    gj_kernel *known = known_instance(
        module, names_overload(asking->name) ? asking->name : made->kernels->data->symbol.plain);
    if (!known) refuse_function_pointers(asking);
    NamedInstance named = {format(&module->arena, "%s", asking->name),
                           known ? known : made->kernels};
    if (!known) add_warnings(module, made->program.warnings);
    PUSH(&module->arena, module->instances, named);
    asking->kernel = named.kernel;
    asking->is_kept = !known;
}

gj_status borrow_variables(gj_module *module, gj_module *made) {
    for (size_t i = 0; module->context->device->backend->load && i < made->program.globals.count;
         i++) {
        const Global *global = &made->program.globals.items[i];
        if (global->is_borrowed &&
            !(made->addresses[i] = gj_get_global(module, global->symbol.name, NULL)))
            return gj_last_error()->status;
    }
    return GJ_OK;
}

static gj_status make_asked_instance(Asking *asking) {
    gj_module *module = asking->module,
              *made = asking->made = compile_instance(module, asking->name);
    if (!made) return gj_last_error()->status;
    gj_status status = borrow_variables(module, made);
    take_lock(&module->lock);
    if (!status) status = arena_run(&module->arena, keep_instance, asking);
    release_lock(&module->lock);
    if (!asking->is_kept) free_module(made);
    return status;
}

gj_kernel *get_instance(gj_module *module, const char *name) {
    Asking asking = {.module = module, .name = name};
    Visit visit;
    gj_status status = begin_visit(module->context, "gj_get_kernel", &visit);
    if (!status) {
        take_lock(&module->lock);
        asking.kernel = known_instance(module, name);
        release_lock(&module->lock);
    }
    if (!status && !asking.kernel) status = make_asked_instance(&asking);
    return end_visit(&visit, status) ? NULL : hand_out(asking.kernel, "gj_get_kernel");
}
