/* Finds intrinsics that are declared wrongly, before LLVM's upgrader can trip over them. */
#include "read.h"

/* Names after "llvm.nvvm." that newer LLVMs no longer define but still upgrade. A name that ends
 * with a dot stands for all that it begins. */
static const struct {
    const char *signature, *names;
} retired_intrinsics[] = {
    {"v", "barrier0"},
    {"vi", "barrier.n bar.sync barrier.sync"},
    {"vii", "barrier barrier.sync.cnt"},
    {"ii", "abs.i clz.i popc.i brev32 barrier0.popc barrier0.and barrier0.or"},
    {"il", "clz.ll popc.ll"},
    {"ll", "abs.ll brev64 swap.lo.hi.b64"},
    {"sss", "max.s max.us min.s min.us"},
    {"iii", "max.i max.ui min.i min.ui rotate.b32"},
    {"lll", "max.ll max.ull min.ll min.ull"},
    {"lli", "rotate.b64 rotate.right.b64"},
    {"fs", "h2f"},
    {"if", "bitcast.f2i"},
    {"fi", "bitcast.i2f"},
    {"ld", "bitcast.d2ll"},
    {"dl", "bitcast.ll2d"},
    {"ff", "fabs.f fabs.ftz.f ex2.approx.f ex2.approx.ftz.f"},
    {"dd", "fabs.d ex2.approx.d"},
    {"f*f", "atomic.load.add.f32."},
    {"d*d", "atomic.load.add.f64."},
    {"i*i", "atomic.load.inc.32. atomic.load.dec.32."},
    {"?*i", "ldg.global."},
    {"**", "ptr."},
};

/* LLVM computes the type of these safely from any suffix. Others are left to the verifier. */
static const char *const plainly_overloaded =
    "sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 exp10 log log2 log10 pow powi ldexp "
    "frexp modf sincos sqrt fabs floor ceil trunc rint nearbyint round roundeven lround llround "
    "lrint llrint fma fmuladd copysign minnum maxnum minimum maximum ctpop ctlz cttz bswap "
    "bitreverse abs smin smax umin umax fshl fshr memcpy memmove memset";

static unsigned intrinsic_id(const char *name) {
    return llvm.LookupIntrinsicID(name, strlen(name));
}

static const char *retired_signature(Job *job, const char *name) {
    const char *rest = after_prefix(name, "llvm.nvvm.");
    for (size_t i = 0; rest && i < COUNT_OF(retired_intrinsics); i++) {
        const char *names = retired_intrinsics[i].names;
        bool found = is_listed(rest, names);
        for (const char *dot = strchr(rest, '.'); dot && !found; dot = strchr(dot + 1, '.'))
            found = is_listed(copy_bytes(job->arena, rest, (size_t)(dot - rest) + 1), names);
        if (found) return retired_intrinsics[i].signature;
    }
    return NULL;
}

/* suffix: "v" count suffix | "p" space [pointee] | "i" bits | "f" bits | "bf16" */
static IrType suffix_type(Job *job, const char *suffix) {
    if (after_prefix(suffix, "bf16")) return llvm.BFloatTypeInContext(job->context);
    char *rest = NULL;
    unsigned long number = strtoul(suffix + 1, &rest, 10);
    if (number > 4096 || (!number && *suffix != 'p')) return NULL;
    if (*suffix == 'p') return llvm.PointerTypeInContext(job->context, (unsigned)number);
    if (*suffix == 'i') return llvm.IntTypeInContext(job->context, (unsigned)number);
    if (*suffix == 'f' && number == 16) return llvm.HalfTypeInContext(job->context);
    if (*suffix == 'f') return number == 32 ? job->f32 : number == 64 ? job->f64 : NULL;
    IrType element = *suffix == 'v' && *rest && *rest != 'v' ? suffix_type(job, rest) : NULL;
    return element ? llvm.VectorType(element, (unsigned)number) : NULL;
}

static IrType first_pointer_param(Job *job, IrValue function) {
    for (unsigned i = 0; i < llvm.CountParams(function); i++) {
        IrType type = llvm.TypeOf(llvm.GetParam(function, i));
        if (kind_of(type) == IR_POINTER) return type;
    }
    return job->ptr;
}

/* NULL when it cannot be told. */
static IrType overloaded_type(Job *job, IrValue function, const char *name) {
    const char *stem = without_suffixes(job, name), *suffix = name + strlen(stem);
    bool has_old_alignment = after_prefix(name, "llvm.mem") && llvm.CountParams(function) == 5;
    bool is_plain = is_listed(stem + strlen("llvm."), plainly_overloaded) && !has_old_alignment;
    if (!is_plain && !after_prefix(name, "llvm.nvvm.")) return NULL;
    if (!*suffix && !after_prefix(name, "llvm.nvvm.wmma.")) return NULL;

    /* LLVM reads as many types as it expects, so there must never be too few. */
    IrType types[8], type = first_pointer_param(job, function);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (suffix && *suffix && suffix[1]) {
            type = suffix_type(job, suffix + 1);
            suffix = strchr(suffix + 1, '.');
        } else if (after_prefix(name, "llvm.powi.")) {
            type = job->i32; /* LLVM 12 and older did not spell it */
        }
        if (!type) return NULL;
        types[i] = type;
    }
    return llvm.IntrinsicGetType(job->context, intrinsic_id(name), types, COUNT_OF(types));
}

const char *wrong_declaration(Job *job, const char *name, IrType declared, IrType real) {
    return format(job->arena, "%s is declared as `%s`, but its type is `%s`", name,
                  show_type(job, declared), show_type(job, real));
}

static const char *declaration_fault(Job *job, IrValue function, const char *name) {
    IrType declared = llvm.GlobalGetValueType(function), real = NULL;
    const char *retired = retired_signature(job, name);
    unsigned id = intrinsic_id(name);
    if (retired)
        real = signature_matches(job, retired, declared) ? NULL : signature_type(job, retired);
    else if (id && llvm.IntrinsicIsOverloaded(id))
        real = overloaded_type(job, function, name);
    else if (id)
        real = llvm.IntrinsicGetType(job->context, id, NULL, 0);
    else if (after_prefix(name, "llvm.nvvm."))
        return format(job->arena, "LLVM %u has no intrinsic %s", llvm.version, name);
    return real && real != declared ? wrong_declaration(job, name, declared, real) : NULL;
}

static const char *call_fault(Job *job, IrValue function, const char *name) {
    FOR_USERS (user, function) {
        if (callee_of(user) != function)
            return format(job->arena, "the address of the intrinsic %s cannot be taken", name);
        if (llvm.GetCalledFunctionType(user) != llvm.GlobalGetValueType(function))
            return format(job->arena, "%s is called with the wrong type", name);
    }
    return NULL;
}

/* What is noted here stays in disguise in the real module, where validation reports its calls. */
void screen_intrinsics(Job *job, IrModule disguised) {
    FOR_FUNCTIONS (function, disguised) {
        const char *rest = after_prefix(name_of(function), DISGUISED_PREFIX);
        if (!rest || after_prefix(rest, "dbg.")) continue;
        const char *name = format(job->arena, "llvm.%s", rest);
        const char *fault = declaration_fault(job, function, name);
        if (!fault) fault = call_fault(job, function, name);
        if (fault) map_put_name(&job->notes->misdeclared, name, strlen(name), (void *)fault);
    }
}

/* LLVM's upgrade of an access or a barrier would lose its line, so these stay in disguise and get
 * ours. */

bool is_retired_access(const char *name, size_t length) {
    return (after_prefix(name, "llvm.nvvm.ldg.global.") ||
            after_prefix(name, "llvm.nvvm.atomic.load.") ||
            after_prefix(name, "llvm.nvvm.barrier0")) &&
           !llvm.LookupIntrinsicID(name, length);
}

static IrValue build_upgraded_barrier(Job *job, IrValue call, const char *reduction) {
    if (!*reduction)
        return build_call(job, "llvm.nvvm.barrier.cta.sync.aligned.all", job->void_type,
                          VALUES(const_i32(job, 0)));
    IrValue vote = llvm.BuildIsNotNull(job->builder, llvm.GetOperand(call, 0), "");
    IrValue result =
        build_call(job, format(job->arena, "llvm.nvvm.barrier.cta.red%s.aligned.all", reduction),
                   equal(reduction, ".popc") ? job->i32 : job->i1, VALUES(const_i32(job, 0), vote));
    return llvm.BuildZExtOrBitCast(job->builder, result, job->i32, "");
}

static IrValue build_upgraded_access(Job *job, IrValue call, const char *name) {
    enum { RMW_INCREMENT = 15, RMW_DECREMENT = 16 }; /* not in the oldest headers */
    if (strstr(name, ".barrier0"))
        return build_upgraded_barrier(job, call, after_prefix(name, "llvm.nvvm.barrier0"));
    IrValue address = llvm.GetOperand(call, 0), second = llvm.GetOperand(call, 1);
    if (strstr(name, ".ldg.")) {
        IrValue load = llvm.BuildLoad2(job->builder, llvm.TypeOf(call), address, "");
        uint64_t align = is_small_constant(second) ? llvm.ConstIntGetZExtValue(second) : 0;
        if (align && !(align & (align - 1))) llvm.SetAlignment(load, (unsigned)align);
        return load;
    }
    unsigned operation = IR_RMW_FADD;
    if (!strstr(name, ".add.")) operation = strstr(name, ".inc.") ? RMW_INCREMENT : RMW_DECREMENT;
    return llvm.BuildAtomicRMW(job->builder, operation, address, second, IR_RELAXED, false);
}

void upgrade_accesses(Job *job) {
    FOR_FUNCTIONS (function, job->module) {
        const char *rest = after_prefix(name_of(function), DISGUISED_PREFIX);
        const char *name = rest ? format(job->arena, "llvm.%s", rest) : "";
        if (!is_retired_access(name, strlen(name)) || declaration_fault(job, function, name) ||
            call_fault(job, function, name))
            continue;
        Values calls = calls_to(job, function);
        for (size_t i = 0; i < calls.count; i++) {
            build_before(job, calls.items[i]);
            replace_instruction(calls.items[i], build_upgraded_access(job, calls.items[i], name));
        }
        llvm.DeleteFunction(function);
    }
}
