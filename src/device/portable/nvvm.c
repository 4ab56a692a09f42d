/* The llvm.nvvm intrinsics that one thread runs alone, as far as plain IR can say them. */
#include "portable.h"

static IrValue lower_cached_load(Job *job, IrValue call, const char *name) {
    (void)name;
    IrValue load = llvm.BuildLoad2(job->builder, llvm.TypeOf(call), llvm.GetOperand(call, 0), "");
    llvm.SetAlignment(load, 1);
    return load;
}

static IrValue lower_space_cast(Job *job, IrValue call, const char *name) {
    (void)name;
    return llvm.BuildPointerCast(job->builder, llvm.GetOperand(call, 0), llvm.TypeOf(call), "");
}

/* Such as atomic.add.gen.i.cta, for atomicAdd_block. */
static IrValue lower_scoped_atomic(Job *job, IrValue call, const char *name) {
    static const struct {
        const char *part;
        unsigned operation;
    } operations[] = {{".add.gen.f", IR_RMW_FADD}, {".add.", IR_RMW_ADD}, {".exch.", IR_RMW_XCHG},
                      {".max.", IR_RMW_MAX},       {".min.", IR_RMW_MIN}, {".and.", IR_RMW_AND},
                      {".or.", IR_RMW_OR},         {".xor.", IR_RMW_XOR}};
    IrValue *x = arguments_of(job, call).items;
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (strstr(name, operations[i].part))
            return llvm.BuildAtomicRMW(job->builder, operations[i].operation, x[0], x[1],
                                       IR_RELAXED, false);
    IrValue swap =
        llvm.BuildAtomicCmpXchg(job->builder, x[0], x[1], x[2], IR_RELAXED, IR_RELAXED, false);
    return llvm.BuildExtractValue(job->builder, swap, 0, "");
}

/* The __nv_ function that does what an instruction such as add.rz.f or ex2.approx.f does. */
static const char *maths_equivalent(Job *job, IrValue call, const char *name) {
    static const char *const renamed[][2] = {
        {"ex2.", "exp2"},          {"lg2.", "log2"},       {"round.", "rint"},
        {"mulhi.i", "mulhi"},      {"mulhi.ui", "umulhi"}, {"mulhi.ll", "mul64hi"},
        {"mulhi.ull", "umul64hi"}, {"mul24.i", "mul24"},   {"mul24.ui", "umul24"},
        {"sad.i", "sad"},          {"sad.ui", "usad"},     {"prmt", "prmt"}};
    const char *stem = copy_bytes(job->arena, name, strcspn(name, "."));
    const char *suffix = llvm.TypeOf(call) == job->f32 ? "f" : "";
    int mode = strstr(name, ".rz")   ? 'z'
               : strstr(name, ".rm") ? 'd'
               : strstr(name, ".rp") ? 'u'
                                     : 'n';
    if (strstr(name, ".nan") || strstr(name, ".sat") || strstr(name, ".xorsign")) return "";
    if (equal(stem, "fma")) return format(job->arena, "__nv_fma%s_r%c", suffix, mode);
    if (is_listed(stem, "add mul div rcp sqrt"))
        return format(job->arena, "__nv_%c%s_r%c", *suffix ? 'f' : 'd', stem, mode);
    for (size_t i = 0; i < COUNT_OF(renamed); i++)
        if (after_prefix(name, renamed[i][0])) stem = renamed[i][1];
    return format(job->arena, "__nv_%s%s", stem, suffix);
}

static IrValue lower_instruction(Job *job, IrValue call, const char *name) {
    Values args = arguments_of(job, call);
    return build_call(job, maths_equivalent(job, call, name), llvm.TypeOf(call), args.items,
                      args.count);
}

bool is_wrapping_atomic(const char *name) {
    return after_prefix(name, "atomic.") && (strstr(name, ".inc.") || strstr(name, ".dec."));
}

NvvmLowering portable_lowering(Job *job, IrValue call, const char *name) {
    if (after_prefix(name, "ldg.") || after_prefix(name, "ldu.")) return lower_cached_load;
    if (after_prefix(name, "ptr.")) return lower_space_cast;
    if (after_prefix(name, "atomic.")) return lower_scoped_atomic;
    IrType type = job->target->maths_type(job, maths_equivalent(job, call, name));
    return type == llvm.GetCalledFunctionType(call) ? lower_instruction : NULL;
}

/* For inline PTX that only reads a special register, the intrinsic's name for that; else NULL. */
static const char *register_in_assembly(Job *job, IrValue call) {
    const char *assembly = assembly_of(job, call);
    Text bare = {.arena = job->arena};
    for (; assembly && *assembly; assembly++)
        if (!strchr(" \t\n;{}", *assembly)) text_bytes(&bare, assembly, 1);
    const char *rest = after_prefix(text_string(&bare), "mov.");
    if (!rest || !*rest || !strchr("bus", *rest) || llvm.GetNumArgOperands(call)) return NULL;
    rest = after_prefix(rest + 1, llvm.TypeOf(call) == job->i64 ? "64$0,%" : "32$0,%");
    if (!rest || (llvm.TypeOf(call) != job->i32 && !is_listed(rest, "clock64 globaltimer")))
        return NULL;
    char *name = format(job->arena, "read.ptx.sreg.%s", rest), *mask = strstr(name, "lanemask_");
    const char *axis = strchr(rest, '.');
    if (mask && !is_listed(mask + strlen("lanemask_"), "eq le lt ge gt")) return NULL;
    if (axis && !is_listed(axis, ".x .y .z")) return NULL;
    if (mask) mask[strlen("lanemask")] = '.';
    return name;
}

static const char *instruction_name(Job *job, IrValue call) {
    return calls_named(call, "llvm.nvvm.") ? name_of(callee_of(call)) + strlen("llvm.nvvm.")
                                           : register_in_assembly(job, call);
}

bool can_lower_nvvm(Job *job, IrValue call, FindLowering find) {
    const char *name = instruction_name(job, call);
    return name && (equal(name, "reflect") || find(job, call, name));
}

void lower_nvvm_by(Job *job, FindLowering find) {
    FOR_BODIES (function, job->module) {
        FOR_INSTRUCTIONS (call, function) {
            const char *name = instruction_name(job, call);
            NvvmLowering lower = name ? find(job, call, name) : NULL;
            if (!lower) continue;
            build_before(job, call);
            IrValue value = lower(job, call, name);
            if (value != call) replace_instruction(call, value);
        }
    }
}
