/* The list of names that gj_gradient was given, and the parameter that each adds. */
#include "gradient.h"

static NORETURN void refuse_name(Job *job, const char *name, const char *why) {
    arena_escape(job->arena, fail(GJ_ERROR_USAGE, "gj_gradient: '%s' %s", name, why));
}

/* A parameter of IR may have no name but its number. */
static const char *name_of_param(Job *job, IrValue body, unsigned index) {
    const char *name = name_of(llvm.GetParam(body, index));
    return *name && *name != '.' ? name : format(job->arena, "%u", index);
}

static unsigned param_named(Job *job, IrValue body, const char *name) {
    Text known = {.arena = job->arena};
    for (unsigned i = 0; i < llvm.CountParams(body); i++) {
        const char *own = name_of_param(job, body, i);
        if (equal(own, name)) return i;
        text_add(&known, "%s%s", i ? ", " : "", own);
    }
    refuse_name(job, name,
                format(job->arena, "is no parameter of %s(%s)",
                       plain_name(job, job->request->differentiated), text_string(&known)));
}

static Named describe_name(Gradient *g, IrValue body, const char *name) {
    Job *job = g->job;
    unsigned param = param_named(job, body, name);
    Named named = {param, get_text_attribute(job, body, param + 1, "gj.reals")};
    IrType type = llvm.TypeOf(llvm.GetParam(body, param));
    unsigned kind = kind_of(type);
    const char *spelling = get_text_attribute(job, body, param + 1, "gj.type");
    for (size_t i = 0; i < g->named.count; i++)
        if (g->named.items[i].param == param) refuse_name(job, name, "is named twice");
    if (named.layout ? !*named.layout : kind == IR_INTEGER || kind == IR_HALF || kind == IR_BFLOAT)
        refuse_name(
            job, name,
            format(
                job->arena,
                "has the type %s; only floats and doubles have derivatives, not integers or halves",
                spelling ? spelling : show_type(job, type)));
    return named;
}

/* Another function may call the kernel's, so that keeps its type. */
IrValue add_adjoint_params(Job *job, IrValue body) {
    Gradient *g = job->notes->gradient = NEW(job->arena, Gradient, 1);
    const char *const separators = NAME_SEPARATORS, *at = job->request->adjoints;
    g->job = job;
    for (size_t length; (length = strcspn(at += strspn(at, separators), separators)) != 0;
         at += length)
        PUSH(job->arena, g->named, describe_name(g, body, copy_bytes(job->arena, at, length)));
    if (!g->named.count) refuse_name(job, job->request->adjoints, "names no parameter");
    unsigned count = llvm.CountParams(body);
    IrValue own = add_params(job, copy_function(job, body), job->ptr, (unsigned)g->named.count);
    for (unsigned i = 0; i < count; i++)
        set_name(llvm.GetParam(own, i), name_of(llvm.GetParam(body, i)));
    for (unsigned i = 0; i < g->named.count; i++)
        set_name(llvm.GetParam(own, count + i),
                 format(job->arena, "d_%s", name_of_param(job, body, g->named.items[i].param)));
    return own;
}

IrValue adjoint_param(const Gradient *g, size_t named) {
    return llvm.GetParam(g->function, (unsigned)(g->kernel->params.count - g->named.count + named));
}

static const char *adjoint_type_name(Job *job, const Param *primal) {
    const char *plain = after_prefix(primal->type, "const ");
    return format(job->arena, "%s%s", plain ? plain : primal->type,
                  primal->kind == PARAM_POINTER ? "" : " *");
}

/* A launch sees to it that no written array overlaps another. */
void describe_adjoint_params(Gradient *g) {
    Param *params = g->kernel->params.items;
    size_t count = g->kernel->params.count - g->named.count;
    for (unsigned i = 0; i < count; i++) {
        if (params[i].kind != PARAM_POINTER) continue;
        const KernelStorage *storage = storage_behind(g, llvm.GetParam(g->function, i));
        params[i].is_written = storage->is_written;
        if (!storage->is_logged) add_attribute(g->job, g->function, i + 1, "noalias", 0);
    }
    for (size_t i = 0; i < g->named.count; i++) {
        Param *adjoint = &params[count + i], *primal = &params[g->named.items[i].param];
        adjoint->primal = g->named.items[i].param + 1;
        adjoint->type = adjoint_type_name(g->job, primal);
        adjoint->element_bytes =
            primal->kind == PARAM_POINTER ? primal->element_bytes : primal->bytes;
    }
}
