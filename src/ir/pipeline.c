/* The pipeline. */
#include "check/check.h"
#include "read/read.h"

static bool dumped(Job *job, gj_stage stage) {
    if (!job->request->dump || job->request->stage != stage) return false;
    job->program->code = take_message(job, llvm.PrintModuleToString(job->module));
    job->program->code_bytes = strlen(job->program->code);
    return true;
}

static void run_pipeline(void *data) {
    Job *job = data;
    gj_times *times = job->request->times;
    double clock = 0;
    lap(&clock);
    job->target->configure(job);
    read_module(job);
    if (dumped(job, GJ_STAGE_IR)) return;
    adopt_module(job);
    validate_module(job);
    define_operations(job);
    mark_accesses(job);
    lower_builtins(job);
    lower_maths(job);
    job->target->prepare(job);
    link_runtime(job);
    inline_calls(job);
    mark_printed_texts(job);
    drop_safe_marks(job);
    forbid_writes(job);
    define_unset_values(job);
    loosen_marks(job);
    merge_equal_values(job);
    fuse_multiply_adds(job);
    add_checks(job);
    lower_exceptions(job);
    freeze_local_reads(job);
    times->lower += lap(&clock);
    job->target->optimize(job);
    branch_on_deferred_reads(job);
    job->target->finish(job);
    times->optimize += lap(&clock);
    if (dumped(job, GJ_STAGE_OPTIMIZED_IR)) return;
    job->program->code =
        emit_code(job, job->request->dump ? IR_ASSEMBLY_FILE : job->target->code_kind,
                  &job->program->code_bytes);
    if (job->target->mend) job->target->mend(job);
    times->generate += lap(&clock);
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
