/* Refuses what an OpenCL device cannot do while the module is compiled, by the feature's name. */
#include "steps.h"

static const char *lacks_on_opencl(Job *job, const char *feature) {
    return format(job->arena, "%s cannot run on OpenCL", feature);
}

static const char *feature_of_assembly(Job *job, const char *assembly) {
    if (after_prefix(assembly, "tex.") || after_prefix(assembly, "tld4.") ||
        after_prefix(assembly, "suld.") || after_prefix(assembly, "sust."))
        return lacks_on_opencl(job, "textures");
    return format(job->arena, "%s: %.200s", lacks_on_opencl(job, "inline PTX"), assembly);
}

static const char *feature_of_function(Job *job, IrValue callee) {
    const char *name = name_of(callee), *stem = intrinsic_stem(job, callee);
    if (is_listed(name, "malloc free gpu_malloc")) return "malloc and free";
    if (equal(name, "gj_wait_for_grid")) return "a grid sync";
    if (after_prefix(name, "llvm.nvvm.wmma.")) return "wmma";
    if (after_prefix(name, "llvm.nvvm.read.ptx.sreg.clock")) return "clocks";
    if (after_prefix(name, "llvm.nvvm.tex.") || after_prefix(name, "llvm.nvvm.tld4.") ||
        after_prefix(name, "llvm.nvvm.su"))
        return "textures";
    if (stem && after_prefix(stem, "nvvm.")) return format(job->arena, "the intrinsic %s", name);
    if (after_prefix(name, "__nv_") && !native_maths_signature(job, name) &&
        !opencl_maths_type(job, name))
        return format(job->arena, "the maths function %s", name + strlen("__nv_"));
    return NULL;
}

const char *refuse_call_on_opencl(Job *job, IrValue call) {
    if (has_opencl_instruction(job, call)) return NULL;
    if (!callee_of(call)) return feature_of_assembly(job, assembly_of(job, call));
    const char *feature = feature_of_function(job, callee_of(call));
    return feature ? lacks_on_opencl(job, feature) : NULL;
}

/* After inlining */

static const char *feature_of_call(Job *job, IrValue call) {
    IrValue callee = callee_of(call);
    if (calls_users_function(call) && !callee) return "function pointers";
    if (calls_users_function(call)) {
        Values reached = globals_reached(job, callee);
        FOR_USERS (user, callee)
            for (size_t i = 0; i < reached.count; i++)
                if (llvm.IsAInstruction(user) && function_of(user) == reached.items[i])
                    return "recursion";
        return "a function that is too large to copy into each call";
    }
    if (calls_named(call, "vprintf") && !literal_formats(job, llvm.GetOperand(call, 0)).count)
        return "a format that is not a literal";
    const char *stem = callee ? intrinsic_stem(job, callee) : NULL;
    return stem && !after_prefix(stem, "nvvm.") && !has_plain_form(stem)
               ? format(job->arena, "the intrinsic %s", name_of(callee))
               : NULL;
}

static bool leads_to_function(Job *job, IrValue user, IrValue value) {
    if (!llvm.IsAConstant(value) || callee_of(user) == value) return false;
    Values reached = llvm.GetNumOperands(value) || llvm.IsAFunction(value)
                         ? globals_reached(job, value)
                         : (Values){0};
    for (size_t i = 0; i < reached.count; i++)
        if (llvm.IsAFunction(reached.items[i])) return true;
    return false;
}

static bool only_moves(IrValue instruction) {
    static const unsigned moves[] = {IR_LOAD,   IR_STORE,         IR_PHI,           IR_SELECT,
                                     IR_FREEZE, IR_BITCAST,       IR_EXTRACTVALUE,  IR_INSERTVALUE,
                                     IR_FPEXT,  IR_INSERTELEMENT, IR_EXTRACTELEMENT};
    for (size_t i = 0; i < COUNT_OF(moves); i++)
        if (opcode_of(instruction) == moves[i]) return true;
    return false;
}

static const char *feature_of_value(Job *job, IrValue user, IrValue value) {
    IrType type = scalar_type(llvm.TypeOf(value));
    if (kind_of(type) == IR_INTEGER && llvm.GetIntTypeWidth(type) > 128)
        return "integers of more than 128 bits";
    if (kind_of(type) == IR_BFLOAT && (!only_moves(user) || opcode_of(user) == IR_FPEXT))
        return "arithmetic on IR's bfloat";
    return leads_to_function(job, user, value) ? "function pointers" : NULL;
}

/* printf widens floats, so that much of doubles works everywhere. */
static const char *lacked_by_device(Job *job, IrValue user, IrValue value) {
    bool is_loaded = value == user && kind_of(llvm.TypeOf(user)) == IR_POINTER &&
                     (opcode_of(user) == IR_LOAD || opcode_of(user) == IR_INTTOPTR ||
                      opcode_of(user) == IR_EXTRACTVALUE);
    if (scalar_type(llvm.TypeOf(value)) == job->f64 && !only_moves(user) &&
        !has_trait(job, HAS_DOUBLES))
        return "doubles cannot run on this OpenCL device; a literal such as 0.5 is one, and 0.5f is not";
    return is_loaded && !has_trait(job, HAS_ADDRESSES)
               ? "pointers from memory cannot run on this OpenCL device, which lacks shared virtual memory"
               : NULL;
}

static const char *wrong_cast(Job *job, IrValue value) {
    static const char *const names[] = {
        [MAY_BE_GLOBAL] = "global", [MAY_BE_SHARED] = "shared", [MAY_BE_PRIVATE] = "local"};
    if (kind_of(llvm.TypeOf(value)) != IR_POINTER || space_of(value) == SPACE_GENERIC) return NULL;
    Values origins = origins_of(job, value);
    for (size_t i = 0; i < origins.count; i++) {
        unsigned from = space_by_itself(origins.items[i]), to = space_by_itself(value);
        if (from && from != to && !llvm.IsUndef(origins.items[i]) &&
            !(llvm.IsAConstant(origins.items[i]) && llvm.IsNull(origins.items[i])))
            return format(job->arena, "OpenCL forbids this cast of a pointer from %s to %s memory",
                          names[from], names[to]);
    }
    return NULL;
}

const char *refuse_on_opencl(Job *job, IrValue instruction) {
    if (after_prefix(name_of(function_of(instruction)), "gj.")) return NULL;
    const char *feature = llvm.IsACallInst(instruction) ? feature_of_call(job, instruction) : NULL;
    for (int i = -1; !feature && i < llvm.GetNumOperands(instruction); i++) {
        IrValue value = i < 0 ? instruction : llvm.GetOperand(instruction, (unsigned)i);
        const char *why = lacked_by_device(job, instruction, value);
        if (!why && (i < 0 || llvm.IsAConstant(value))) why = wrong_cast(job, value);
        if (why) return why;
        feature = feature_of_value(job, instruction, value);
    }
    return feature ? lacks_on_opencl(job, feature) : NULL;
}
