/* The passes, in order, and the one loop that runs them. */
#include "check/check.h"
#include "read/read.h"

/* Functions are still apart, and every variable is in memory. */
static const Pass before_inlining[] = {
    {"read", .run = read_module},         {"adopt", .run = adopt_module},
    {"validate", .run = validate_module}, {"define", .run = define_operations},
    {"mark", .run = mark_accesses},       {"builtins", .run = lower_builtins},
    {"maths", .run = lower_maths},        {0},
};

/* The target's `preparing` passes come here. */

static const Pass checking[] = {
    {"runtime", .run = link_runtime},
    {"inline", .run = inline_calls},
    {"texts", .run = mark_printed_texts},
    {"safe-marks", .run = drop_safe_marks},
    {"forbid", .run = forbid_writes},
    {"unset", .run = define_unset_values},
    {"loosen", .run = loosen_marks},
    {"merge", .run = merge_equal_values},
    {"fuse", .run = fuse_multiply_adds},
    {"checks", .run = add_checks},
    {"exceptions", .run = lower_exceptions},
    {"freeze", .run = freeze_local_reads},
    {0},
};

/* Between the target's `optimizing` and `finishing` passes. */
static const Pass after_optimizing[] = {
    {"deferred", .run = branch_on_deferred_reads},
    {0},
};

/* Our positions are not whole debug information, so a copy without them is verified. It still has
 * read.c's list of their units, which LLVM wants to see in its own. */
static void verify_after(Job *job, const Pass *pass) {
    IrModule original = job->module;
    char *message = NULL;
    job->module = llvm.CloneModule(original);
    strip_positions(job);
    Values units = named_metadata(job, "llvm.pos.cu");
    for (size_t i = 0; i < units.count; i++)
        llvm.AddNamedMetadataOperand(job->module, "llvm.dbg.cu", units.items[i]);
    bool is_invalid = llvm.VerifyModule(job->module, IR_RETURN_STATUS, &message);
    llvm.DisposeModule(job->module);
    job->module = original;
    const char *complaint = take_message(job, message);
    if (is_invalid) stop(job, "gpujit's pass %s left invalid IR: %s", pass->name, complaint);
}

static void dump_module(Job *job) {
    job->program->code = take_message(job, llvm.PrintModuleToString(job->module));
    job->program->code_bytes = strlen(job->program->code);
}

static void run_pass(Job *job, const Pass *pass) {
    if (pass->run)
        pass->run(job);
    else
        FOR_BODIES (function, job->module) pass->run_on_function(job, function);
}

/* Returns false if it stopped for a dump. */
static bool run_all_passes(Job *job) {
    gj_times *times = job->request->times;
    const struct {
        const Pass *passes;
        double *seconds;
    } tables[] = {
        {before_inlining, &times->lower},
        {job->target->preparing, &times->lower},
        {checking, &times->lower},
        {job->target->optimizing, &times->optimize},
        {after_optimizing, &times->optimize},
        {job->target->finishing, &times->optimize},
    };
    const char *last = job->request->last_pass;
    bool verifies = environment("GPUJIT_VERIFY") != NULL;
    Text names = {.arena = job->arena};
    double clock = 0;
    lap(&clock);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const Pass *pass = tables[i].passes; pass->name; pass++) {
            run_pass(job, pass);
            if (verifies) verify_after(job, pass);
            *tables[i].seconds += lap(&clock);
            if (last && equal(last, pass->name)) return false;
            if (last) text_add(&names, " %s", pass->name);
        }
    }
    if (last)
        arena_escape(job->arena,
                     fail(GJ_ERROR_USAGE, "there is no pass %s; there are%s", last, names.data));
    return true;
}

static void run_pipeline(void *data) {
    Job *job = data;
    Program *program = job->program;
    Product product = job->request->product;
    job->target->configure(job);
    if (!run_all_passes(job) || product == PRODUCT_IR) {
        dump_module(job);
        return;
    }
    double clock = 0;
    lap(&clock);
    unsigned kind = product == PRODUCT_ASSEMBLY ? IR_ASSEMBLY_FILE : job->target->code_kind;
    program->code = emit_code(job, kind, &program->code_bytes);
    if (job->target->mend) job->target->mend(job);
    job->request->times->generate += lap(&clock);
}

void compile_ir(Arena *arena, const Request *request, Program *program) {
    Notes notes = {0};
    Job job = {.arena = arena,
               .name = request->name,
               .request = request,
               .target = request->target,
               .program = program,
               .notes = &notes};
    notes.problems.arena = notes.warnings.arena = notes.source_lines.arena = notes.callers.arena =
        arena;
    notes.source_names.arena = notes.misdeclared.arena = notes.warned.arena = arena;
    run_job(&job, run_pipeline);
    depend_on(&job, llvm.path);
    program->warnings = text_string(&notes.warnings);
}

int sm_for_kernels(Arena *arena, const Target *target) {
    if (!target->compiled_sm) return target->sm;
    gj_status status = begin_using_llvm();
    if (status) arena_escape(arena, status);
    end_using_llvm();
    return target->compiled_sm(target);
}
