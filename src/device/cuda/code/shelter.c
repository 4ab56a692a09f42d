/* Keeps some instructions from LLVM's optimiser, by another name. It would replace them with
 * general ones that round in another way or leave some values undefined, or compute them as the
 * host does. */
#include "ptx.h"

#define SHELTER_PREFIX "gj.nvvm."

/* Conversions have names such as f2i.rz and ull2d.rn. */
static bool needs_shelter(const char *name) {
    const char *dot = name + strcspn(name, ".");
    bool converts = memchr(name, '2', (size_t)(dot - name)) && after_prefix(dot, ".r");
    return converts || after_prefix(name, "round.") || strstr(name, ".approx.");
}

static void rename_function(Job *job, IrValue function, const char *prefix, const char *rest) {
    const char *name = format(job->arena, "%s%s", prefix, rest);
    IrValue existing = find_function(job, name);
    if (existing)
        llvm.ReplaceAllUsesWith(function, existing);
    else
        set_name(function, name);
}

/* To a narrower integer, nvcc converts through 32 bits. */
static IrValue build_to_integer_on_gpu(Job *job, IrValue cast, IrValue x) {
    IrType type = scalar_type(llvm.TypeOf(cast)),
           through = llvm.GetIntTypeWidth(type) > 32 ? job->i64 : job->i32;
    if (llvm.TypeOf(x) != job->f64) x = llvm.BuildFPCast(job->builder, x, job->f32, "");
    const char *name =
        format(job->arena, "llvm.nvvm.%c2%s%s.rz", llvm.TypeOf(x) == job->f64 ? 'd' : 'f',
               opcode_of(cast) == IR_FPTOUI ? "u" : "", through == job->i64 ? "ll" : "i");
    return llvm.BuildIntCast2(job->builder, build_call(job, name, through, &x, 1), type, false, "");
}

/* Before 19, LLVM takes -0 and 0 for equals when it folds these. */
static void shelter_extremes(Job *job) {
    static const char *const names[][2] = {{"llvm.minnum.f32", "fmin.f"},
                                           {"llvm.maxnum.f32", "fmax.f"},
                                           {"llvm.minnum.f64", "fmin.d"},
                                           {"llvm.maxnum.f64", "fmax.d"}};
    for (size_t i = 0; i < COUNT_OF(names) && llvm.version < 19; i++) {
        IrValue function = find_function(job, names[i][0]);
        if (function) rename_function(job, function, SHELTER_PREFIX, names[i][1]);
    }
}

/* libdevice writes this one as assembly, which LLVM never moves out of a condition. With it, all of
 * pow's logarithm would stay in a loop that changes only the exponent. */
static void name_reciprocal(Job *job, IrValue call) {
    const char *assembly = assembly_of(job, call);
    if (!assembly || strcmp(assembly, "rcp.approx.ftz.f32 $0,$1;") != 0 ||
        llvm.TypeOf(call) != job->f32 || llvm.GetNumArgOperands(call) != 1 ||
        llvm.TypeOf(llvm.GetOperand(call, 0)) != job->f32)
        return;
    build_before(job, call);
    replace_instruction(call, build_call(job, "llvm.nvvm.rcp.approx.ftz.f", job->f32,
                                         VALUES(llvm.GetOperand(call, 0))));
    add_flag(job, find_function(job, "llvm.nvvm.rcp.approx.ftz.f"), "speculatable");
}

void shelter_instructions(Job *job) {
    shelter_extremes(job);
    FOR_BODIES (function, job->module)
        FOR_INSTRUCTIONS (old, function)
            if (opcode_of(old) == IR_FPTOSI || opcode_of(old) == IR_FPTOUI)
                replace_by_lane(job, old, build_to_integer_on_gpu);
            else
                name_reciprocal(job, old);
    FOR_FUNCTIONS (function, job->module) {
        const char *name = after_prefix(name_of(function), "llvm.nvvm.");
        if (name && needs_shelter(name)) rename_function(job, function, SHELTER_PREFIX, name);
    }
}

/* A loop's length may depend on such a constant. */
void fold_sheltered(Job *job) {
    reveal_divisions(job, true);
    FOR_FUNCTIONS (function, job->module) {
        const char *name = after_prefix(name_of(function), SHELTER_PREFIX);
        if (!name ||
            !is_listed(name, "f2i.rz f2ui.rz f2ll.rz f2ull.rz d2i.rz d2ui.rz d2ll.rz d2ull.rz"))
            continue;
        Values calls = calls_to(job, function);
        for (size_t i = 0; i < calls.count; i++) {
            IrValue x = llvm.GetOperand(calls.items[i], 0);
            IrType type = llvm.TypeOf(calls.items[i]);
            if (!llvm.IsAConstantFP(x)) continue;
            uint64_t whole = real_to_integer(llvm.ConstRealGetDouble(x, &(int){0}), *name == 'd',
                                             llvm.GetIntTypeWidth(type), name[2] != 'u');
            replace_instruction(calls.items[i], type == job->i32 ? const_i32(job, (int64_t)whole)
                                                                 : const_i64(job, (int64_t)whole));
        }
    }
}

void end_shelter(Job *job) {
    reveal_divisions(job, false);
    FOR_FUNCTIONS (function, job->module) {
        const char *name = after_prefix(name_of(function), SHELTER_PREFIX);
        if (name) rename_function(job, function, "llvm.nvvm.", name);
    }
}
