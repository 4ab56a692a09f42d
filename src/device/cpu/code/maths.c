/* libdevice's __nv_ functions on the host: those that are no instruction come from libm, else from
 * our own helpers. */
#include "host.h"

static IrValue build_libm_call(Job *job, const Maths *maths, IrType result, Values args) {
    IrValue call = build_call(job, maths->name, result, args.items, args.count);
    if (!strchr(maths->signature, 'p')) mark_pure(job, callee_of(call));
    return call;
}

/* The float form of a helper is computed in double. */
static IrValue build_helper_call(Job *job, const Maths *maths, IrType result, Values args) {
    IrType wide = maths->widens ? job->f64 : job->f32;
    for (size_t i = 0; i < args.count; i++)
        if (llvm.TypeOf(args.items[i]) == job->f32)
            args.items[i] = llvm.BuildFPCast(job->builder, args.items[i], wide, "");
    IrValue value = build_libm_call(job, maths, result == job->f32 ? wide : result, args);
    return result == job->f32 ? llvm.BuildFPCast(job->builder, value, result, "") : value;
}

static IrValue build_from_integer(Job *job, const Maths *maths, IrType result, Values args) {
    IrValue x = llvm.BuildIntCast2(job->builder, *args.items, job->i64, maths->is_signed, "");
    IrValue value =
        build_call(job, "gj.host.round_integer", job->f64,
                   VALUES(const_i32(job, maths->mode), const_i32(job, result == job->f32),
                          const_i32(job, maths->is_signed), x));
    return llvm.BuildFPCast(job->builder, value, result, "");
}

static IrValue build_rounded(Job *job, const Maths *maths, IrType result, Values args) {
    IrValue all[6] = {const_i32(job, maths->mode), const_i32(job, result == job->f32),
                      const_i32(job, maths->operation)};
    for (size_t i = 0; i < 3; i++)
        all[3 + i] = llvm.BuildFPCast(job->builder, args.items[i % args.count], job->f64, "");
    IrValue value = build_call(job, "gj.host.round_float", job->f64, all, COUNT_OF(all));
    return llvm.BuildFPCast(job->builder, value, result, "");
}

/* Reading the names */

/* Each has a float form, whose name ends with f. */
static const Family in_libm[] = {
    {"dd",
     "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 exp10 expm1 log "
     "log2 log10 log1p logb cbrt erf erfc tgamma lgamma j0 j1 y0 y1 fabs floor ceil trunc rint"},
    {"ddd", "atan2 pow hypot fmod remainder nextafter fdim"},
    {"ddi", "ldexp scalbn"},
    {"ddp", "frexp modf"},
    {"dddp", "remquo"},
    {"vdpp", "sincos"},
    {"dp", "nan"},
};

static const Family in_runtime[] = {{"ff", "rsqrtf saturatef"},
                                    {"fff", "fast_fdividef"},
                                    {"iii", "mul24 umul24"},
                                    {"sf", "float2half_rn"},
                                    {"fs", "half2float"}};

static Maths find_called(Job *job, const char *name, bool as_float) {
    Maths maths = {build_libm_call, SIGNATURE_IN(in_libm, name),
                   format(job->arena, "%s%s", name, as_float ? "f" : ""), .widens = as_float};
    for (size_t i = 0; !maths.signature && helper_at(i); i++) {
        if (!equal(helper_at(i)->name, name)) continue;
        maths.build = build_helper_call;
        maths.signature = helper_at(i)->signature;
        maths.name = format(job->arena, "gj.host.%s", name);
    }
    if (as_float && maths.signature)
        maths.signature = strchr(maths.signature, 'd') ? float_form(job, maths.signature) : NULL;
    return maths;
}

/* It has no `build` if the runtime defines it. */
static Maths find_host_maths(Job *job, const char *name) {
    if (equal(name, "fast_powf")) name = "pow_by_logf";
    if (equal(name, "frsqrt_rn")) name = "rounded_rsqrtf";
    if (after_prefix(name, "fast_") && !SIGNATURE_IN(in_runtime, name)) name += strlen("fast_");
    if (SIGNATURE_IN(in_runtime, name)) return (Maths){.signature = SIGNATURE_IN(in_runtime, name)};
    Maths maths = find_exact_maths(job, name);
    if (maths.signature && !maths.build)
        maths.build = maths.operation == ROUNDED_INTEGER ? build_from_integer : build_rounded;
    if (!maths.signature) maths = find_called(job, name, false);
    if (!maths.signature && ends_with(name, "f"))
        maths = find_called(job, copy_bytes(job->arena, name, strlen(name) - 1), true);
    return maths;
}

IrType host_maths_type(Job *job, const char *name) {
    return maths_type_by(job, name, find_host_maths);
}
void lower_host_maths(Job *job) { lower_maths_by(job, find_host_maths); }
