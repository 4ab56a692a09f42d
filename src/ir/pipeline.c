/* The passes, in order, and the one loop that runs them. */
#include "check/check.h"
#include "read/read.h"

static void differentiate_if_asked(Job *job) {
    if (job->request->differentiator) job->request->differentiator->run(job);
}

/* The first half. Functions are still apart, and every variable is in memory. */
static const Pass before_inlining[] = {
    {"read", .run = read_module},
    {"adopt", .run = adopt_module},
    {"refuse", .run = refuse_kernels},
    {"validate", .run = validate_module},
    {"define", .run = define_operations},
    {"mark", .run = mark_accesses},
    {"builtins", .run = lower_builtins},
    {"maths", .run = lower_maths},
    {"gradient", .run = differentiate_if_asked},
    {0},
};

/* The target's `preparing` passes come here. */

static const Pass analyzing[] = {
    {"runtime", .run = link_runtime},
    {"inline", .run = inline_calls},
    {"texts", .run = mark_printed_texts},
    {"promote", .run = promote_pointers},
    {"safe-marks", .run = drop_safe_marks},
    {"forbid", .run = forbid_writes},
    {"unset", .run = define_unset_values},
    {"unfold", .run = unfold_recursion},
    {"loosen", .run = loosen_marks},
    {"merge", .run = merge_equal_values},
    {"refuse-inlined", .run = refuse_inlined_kernels},
    {"fuse", .run = fuse_multiply_adds},
    {"sources", .run = keep_sources},
    {"constants", .run = publish_constants},
    {"survey", .run = survey_kernels},
    {"read-only", .run_on_function = mark_unwritten_params},
    {"loops", .run_on_function = mark_loops},
    {"scopes", .run = add_scopes},
    {"prove", .run = prove_marks},
    {"aliases", .run = describe_aliases},
    {0},
};

/* The second half. */
static const Pass choosing[] = {
    {"variant", .run = read_lowered},
    {"fix", .run = fix_values},
    {"expose", .run_on_function = expose_accesses},
    {0},
};

/* After the target's `watching` passes. */
static const Pass checking[] = {
    {"checks", .run = add_checks},
    {"imports", .run = import_variables},
    {"exceptions", .run = lower_exceptions},
    {"freeze", .run = freeze_local_reads},
    {0},
};

/* Between the target's `optimizing` and `finishing` passes. */
static const Pass after_optimizing[] = {
    {"regular-loops", .run = test_loops_first},
    {"polls", .run = count_rounds_late},
    {"branches", .run = branch_on_requirements},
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

static Bytes print_module(Job *job) {
    const char *text = take_message(job, llvm.PrintModuleToString(job->module));
    return (Bytes){text, strlen(text)};
}

static void run_pass(Job *job, const Pass *pass) {
    if (pass->run)
        pass->run(job);
    else
        FOR_BODIES (function, job->module) pass->run_on_function(job, function);
}

enum { FIRST_HALF_TABLES = 3, FIRST_OPTIMIZING_TABLE = 6, PASS_TABLES = 9 };

static const Pass *table_of_passes(const Target *target, size_t number) {
    const Pass *tables[PASS_TABLES] = {before_inlining,    target->preparing, analyzing,
                                       choosing,           target->watching,  checking,
                                       target->optimizing, after_optimizing,  target->finishing};
    static const Pass none[] = {{0}};
    return tables[number] ? tables[number] : none;
}

/* PASS_TABLES if there is no such pass. */
static size_t table_with(const Target *target, const char *name) {
    for (size_t table = 0; table < PASS_TABLES; table++)
        for (const Pass *pass = table_of_passes(target, table); pass->name; pass++)
            if (equal(pass->name, name)) return table;
    return PASS_TABLES;
}

bool is_in_first_half(const Target *target, const char *pass) {
    return table_with(target, pass) < FIRST_HALF_TABLES;
}

static void require_pass(Job *job, const char *name) {
    Text names = {.arena = job->arena};
    if (table_with(job->target, name) < PASS_TABLES) return;
    for (size_t table = 0; table < PASS_TABLES; table++)
        for (const Pass *pass = table_of_passes(job->target, table); pass->name; pass++)
            text_add(&names, " %s", pass->name);
    arena_escape(job->arena,
                 fail(GJ_ERROR_USAGE, "there is no pass %s; there are%s", name, names.data));
}

static void run_tables(Job *job, size_t first, size_t end) {
    gj_times *times = job->request->times;
    const char *last = job->request->last_pass;
    bool verifies = environment("GPUJIT_VERIFY") != NULL;
    double clock = 0;
    lap(&clock);
    if (last) require_pass(job, last);
    job->target->configure(job);
    for (size_t table = first; table < end; table++) {
        for (const Pass *pass = table_of_passes(job->target, table); pass->name; pass++) {
            run_pass(job, pass);
            if (verifies) verify_after(job, pass);
            *(table < FIRST_OPTIMIZING_TABLE ? &times->lower : &times->optimize) += lap(&clock);
            if (last && equal(last, pass->name)) return;
        }
    }
}

static void run_first_half(void *data) {
    Job *job = data;
    run_tables(job, 0, FIRST_HALF_TABLES);
    job->program->lowered = job->request->last_pass ? print_module(job) : write_bitcode(job);
    job->program->warnings = text_string(&job->notes->warnings);
    depend_on(job, llvm.path);
}

static void run_second_half(void *data) {
    Job *job = data;
    double clock = 0;
    run_tables(job, FIRST_HALF_TABLES, PASS_TABLES);
    if (job->request->product == PRODUCT_IR) {
        job->code->bytes = print_module(job);
        return;
    }
    lap(&clock);
    job->code->has_lines = job->request->line_info;
    job->code->bytes = job->target->write(job);
    job->request->times->generate += lap(&clock);
}

static void run_half(Job job, void (*half)(void *job)) {
    Notes *notes = job.notes = NEW(job.arena, Notes, 1);
    notes->problems.arena = notes->warnings.arena = notes->source_lines.arena =
        notes->callers.arena = job.arena;
    notes->objects.arena = notes->source_names.arena = notes->misdeclared.arena =
        notes->warned.arena = job.arena;
    job.name = job.request->name;
    job.target = job.request->target;
    run_job(&job, half);
}

void lower_module(Arena *arena, const Request *request, Program *program) {
    run_half((Job){arena, .request = request, .program = program}, run_first_half);
}

void generate_code(Arena *arena, const Request *request, Code *code) {
    Program program = *request->first;
    run_half((Job){arena, .request = request, .program = &program, .code = code}, run_second_half);
}

int sm_for_kernels(Arena *arena, const Target *target) {
    if (!target->compiled_sm) return target->sm;
    gj_status status = begin_using_llvm();
    if (status) arena_escape(arena, status);
    end_using_llvm();
    return target->compiled_sm(target);
}
