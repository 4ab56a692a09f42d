/* What a gradient's arguments must be like. It was made on the assumption that nothing which is
 * written overlaps anything else. */
#include "../api.h"

/* What a kernel may reach through one pointer. */
typedef struct ArrayArg {
    const Param *param;
    const char *member; /* or "" */
    Range whole;
    size_t ahead; /* of the pointer */
    bool is_copied;
} ArrayArg;

typedef struct Arrays {
    Arena arena;
    const Kernel *kernel;
    gj_stream *stream;
    const gj_arg *args;
    LIST(ArrayArg) all;
} Arrays;

static ArrayArg reached_by(const Arrays *a, const Param *param, const char *member,
                           const void *pointer) {
    ArrayArg reached = {param, member, .ahead = 0};
    if (pointer && find_argument(a->stream, pointer, &reached.whole) == ON_DEVICE)
        reached.ahead = bytes_from(reached.whole, pointer);
    return reached;
}

static ArrayArg reached_by_arg(const Arrays *a, size_t index) {
    const Param *param = &a->kernel->params.items[index];
    const gj_arg *arg = &a->args[index];
    if (param->kind != PARAM_POINTER) return (ArrayArg){param, "", .ahead = param->bytes};
    if (arg->tag == TAG_PTR) return reached_by(a, param, "", arg->value.p);
    return (ArrayArg){param, "", {arg->value.p, arg->bytes}, arg->bytes, is_host_array(arg)};
}

static bool is_written_through(const Arrays *a, const ArrayArg *reached) {
    const Param *param = reached->param;
    return (param->primal ? &a->kernel->params.items[param->primal - 1] : param)->is_written;
}

/* Two inputs may share an adjoint, since both only add to it. A host array is a copy. */
static bool may_share(const Arrays *a, const ArrayArg *x, const ArrayArg *y) {
    if (x->is_copied != y->is_copied) return true;
    return !x->param->primal == !y->param->primal && !is_written_through(a, x) &&
           !is_written_through(a, y) && !(x->param->primal && x->is_copied);
}

static void check_apart(Arrays *a, const ArrayArg *x, const ArrayArg *y) {
    uintptr_t x_start = (uintptr_t)x->whole.start, y_start = (uintptr_t)y->whole.start;
    if (!x->whole.bytes || !y->whole.bytes || x_start >= y_start + y->whole.bytes ||
        y_start >= x_start + x->whole.bytes || may_share(a, x, y))
        return;
    arena_escape(
        &a->arena,
        fail(
            GJ_ERROR_USAGE,
            "the gradient of %s: %s%s%s overlaps %s%s%s, and one of them is written; gj_span tells parts of one allocation apart",
            a->kernel->symbol.plain, x->param->name, *x->member ? "." : "", x->member,
            y->param->name, *y->member ? "." : "", y->member));
}

static void check_length(Arrays *a, const ArrayArg *adjoint) {
    const ArrayArg *primal = &a->all.items[adjoint->param->primal - 1];
    if (adjoint->ahead >= primal->ahead) return;
    arena_escape(
        &a->arena,
        adjoint->whole.start
            ? fail(
                  GJ_ERROR_USAGE,
                  "the gradient of %s: the adjoint %s is too short: it has %zu bytes, and %s has %zu",
                  a->kernel->symbol.plain, adjoint->param->name, adjoint->ahead,
                  primal->param->name, primal->ahead)
            : fail(GJ_ERROR_USAGE, "the gradient of %s: the adjoint %s is missing",
                   a->kernel->symbol.plain, adjoint->param->name));
}

static void check_arrays(void *data) {
    Arrays *a = data;
    for (size_t i = 0; i < a->kernel->params.count; i++)
        PUSH(&a->arena, a->all, reached_by_arg(a, i));
    for (size_t i = 0; i < a->kernel->params.count; i++) {
        const Param *param = &a->kernel->params.items[i];
        for (size_t m = 0; m < param->members.count; m++) {
            const void *pointer = NULL;
            memcpy(&pointer, (const char *)a->args[i].value.p + param->members.items[m].offset,
                   sizeof pointer);
            PUSH(&a->arena, a->all, reached_by(a, param, param->members.items[m].path, pointer));
        }
    }
    for (const ArrayArg *x = a->all.items; x < END_OF(a->all); x++) {
        if (x->param->primal) check_length(a, x);
        for (const ArrayArg *y = a->all.items; y < x; y++) check_apart(a, y, x);
    }
}

gj_status check_adjoints(const gj_kernel *kernel, gj_stream *stream, const gj_arg *args) {
    if (!kernel->module->request.differentiator) return GJ_OK;
    Arrays arrays = {.kernel = kernel->data, .stream = stream, .args = args};
    gj_status status = arena_run(&arrays.arena, check_arrays, &arrays);
    arena_free(&arrays.arena);
    return status;
}
