/* Makes the kernel one function of scalars, with plain loops and two-way branches. */
#include "gradient.h"

#include "../lower/lower.h"

/* Maths that stores through a pointer, in a form where no derivative goes that way. */
static const char *const storing_maths[][2] = {
    {"sincos", "s = store(y, sin(x)); store(z, cos(x))"},
    {"sincospi", "s = store(y, sinpi(x)); store(z, cospi(x))"},
    {"modf", "s = store(y, trunc(x)); x - trunc(x)"},
    {"frexp", "e = if(oeq(x, 0), 0, ilogb(x) + 1); s = store(y, e); ldexp(x, -e)"},
    {"remquo", "s = remquo(detach(x), detach(y), z); remainder(x, y)"},
};

static IrValue build_plainer_call(Job *job, IrValue call) {
    const char *stem = maths_stem(job, call);
    Values args = arguments_of(job, call);
    IrType type = llvm.TypeOf(call);
    if (calls_named(call, "llvm.nvvm.ldg.") || calls_named(call, "llvm.nvvm.ldu."))
        return llvm.BuildLoad2(job->builder, type, *args.items, "");
    for (size_t i = 0; stem && i < COUNT_OF(storing_maths); i++)
        if (equal(stem, storing_maths[i][0]))
            return build_formula(job, storing_maths[i][1], build_maths, args.items, args.count);
    if (!stem || !is_listed(stem, "norm rnorm")) return NULL;
    IrValue norm =
        call_typed(job, "norm", VALUES(llvm.ConstNull(type), args.items[0], args.items[1]));
    return *stem == 'r' ? build_formula(job, "1 / x", NULL, &norm, 1) : norm;
}

static void simplify_calls(Gradient *g) {
    FOR_INSTRUCTIONS (call, g->function) {
        if (!callee_of(call)) continue;
        build_before(g->job, call);
        IrValue plainer = build_plainer_call(g->job, call);
        if (plainer) replace_instruction(call, plainer);
    }
    inline_gradient_runtime(g->job);
}

static bool has_inlinable_call(const Gradient *g) {
    FOR_INSTRUCTIONS (call, g->function)
        if (callee_of(call) && calls_module_function(call) &&
            !has_flag(callee_of(call), "noinline"))
            return true;
    return false;
}

/* A virtual call may turn out to have one target. */
static void inline_all(Gradient *g) {
    enum { MOST_INLININGS = 8 };
    for (int round = 0; round < MOST_INLININGS && has_inlinable_call(g); round++) {
        inline_calls(g->job);
        drop_safe_marks(g->job);
        run_passes(g->job, "function(early-cse)");
    }
}

/* The result gets its own. A division by a constant zero may be gone, so its mark stays. */
static void drop_marks(Gradient *g) {
    FOR_INSTRUCTIONS (call, g->function) {
        if (calls_named(call, "gj.same"))
            replace_instruction(call, llvm.GetOperand(call, 0));
        else if (is_access_mark(call) || calls_named(call, "llvm.lifetime.") ||
                 calls_named(call, "gj.callee") || calls_named(call, "gj.will_set") ||
                 (calls_named(call, "gj.divide.") &&
                  !llvm.IsAConstant(llvm.GetOperand(call, MARK_DIVISOR))))
            llvm.InstructionEraseFromParent(call);
    }
}

static void end_block_before(Job *job, IrValue instruction) {
    build_at_end(job, split_before(job, instruction));
    llvm.BuildBr(job->builder, llvm.GetInstructionParent(instruction));
}

static void set_syncs_apart(Gradient *g) {
    Job *job = g->job;
    end_block_before(job, gather_locals(job, g->function));
    g->prologue = llvm.GetFirstBasicBlock(g->function);
    FOR_INSTRUCTIONS (call, g->function) {
        if (!sync_kind(call)) continue;
        end_block_before(job, call);
        end_block_before(job, llvm.GetNextInstruction(call));
    }
}

void simplify_kernel(Gradient *g) {
    Job *job = g->job;
    inline_all(g);
    simplify_calls(g);
    drop_safe_marks(job);
    drop_marks(g);
    unify_shuffles(g);
    run_passes(job, "function(simplifycfg,early-cse)");
    split_copies(g);
    run_passes(job, "function(scalarizer,early-cse)");
    join_words(g);
    separate_storages(g);
    run_passes(
        job,
        format(job->arena,
               "function(instsimplify,simplifycfg,early-cse,adce,%s,fix-irreducible,loop-simplify)",
               llvm.version < 19 ? "lowerswitch" : "lower-switch"));
    set_syncs_apart(g);
}
