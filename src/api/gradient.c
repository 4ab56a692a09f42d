/* gj_gradient. Like an instance, each is a module of its own, made from the same text, which
 * borrows its parent's variables and ends with it. */
#include "api.h"

typedef struct Deriving {
    gj_module *parent, *made, *found;
    const gj_kernel *kernel;
    const char *names;
} Deriving;

static bool are_same_names(const char *a, const char *b) {
    for (size_t length = 1; length; a += length, b += length) {
        a += strspn(a, NAME_SEPARATORS);
        b += strspn(b, NAME_SEPARATORS);
        length = strcspn(a, NAME_SEPARATORS);
        if (length != strcspn(b, NAME_SEPARATORS) || strncmp(a, b, length) != 0) return false;
    }
    return true;
}

static void find_gradient(Deriving *d) {
    for (size_t i = 0; i < d->parent->gradients.count && !d->found; i++) {
        gj_module *known = d->parent->gradients.items[i];
        if (known->request.differentiated == d->kernel->data->symbol.name &&
            are_same_names(known->request.adjoints, d->names))
            d->found = known;
    }
}

/* Another thread may have made the same one. */
static void keep_gradient(void *data) {
    Deriving *d = data;
    find_gradient(d);
    if (d->found) return;
    PUSH(&d->parent->arena, d->parent->gradients, d->made);
    d->found = d->made;
}

static gj_status make_gradient(Deriving *d) {
    if (!(d->made = compile_gradient(d->kernel, d->names))) return gj_last_error()->status;
    gj_status status = borrow_variables(d->parent, d->made);
    take_lock(&d->parent->lock);
    if (!status) status = arena_run(&d->parent->arena, keep_gradient, d);
    release_lock(&d->parent->lock);
    if (d->found != d->made) free_module(d->made);
    return status;
}

static gj_status check_derivable(const gj_kernel *kernel, const char *names) {
    if (!optional_parts().differentiator)
        return fail(GJ_ERROR_UNAVAILABLE, "gj_gradient: gpujit was built with GJ_WITHOUT_GRADIENT");
    if (!names) return fail(GJ_ERROR_USAGE, "gj_gradient: the names are NULL");
    if (kernel->module->request.differentiator)
        return fail(GJ_ERROR_USAGE, "gj_gradient: this kernel is itself a gradient");
    if (kernel->module->formula_kernel)
        return fail(GJ_ERROR_USAGE, "gj_gradient: a formula has no gradient; write it as a kernel");
    return GJ_OK;
}

gj_kernel *gj_gradient(gj_kernel *kernel, const char *names) {
    if (!kernel) return null_for_null("gj_gradient", "kernel");
    Deriving d = {gj_get_module(kernel), .kernel = kernel, .names = names};
    Visit visit;
    gj_status status = begin_visit(kernel->module->context, "gj_gradient", &visit);
    if (!status) status = check_derivable(kernel, names);
    if (!status) {
        take_lock(&d.parent->lock);
        find_gradient(&d);
        release_lock(&d.parent->lock);
    }
    if (!status && !d.found) status = make_gradient(&d);
    return end_visit(&visit, status) || !d.found ? NULL : hand_out(d.found->kernels, "gj_gradient");
}
