/* A compilation's life: its LLVM objects, and the ways it can fail. */
#include "ir.h"

enum { MAX_PROBLEMS_SHOWN = 50 };

static __thread Job *current_job;

/* LLVM would exit when this returns. Jumping out leaks the context, which is the lesser harm. */
static void on_fatal_error(const char *reason) {
    Job *job = current_job;
    if (!job) return;
    job->abandoned = true;
    arena_escape(job->arena,
                 fail(GJ_ERROR_COMPILE, "%s: error: LLVM: %s", job->request->name, reason));
}

/* Without a handler, LLVM prints its warnings and exits on its errors. */
static void on_diagnostic(IrDiagnostic diagnostic, void *data) {
    Job *job = data;
    if (llvm.GetDiagInfoSeverity(diagnostic) != IR_SEVERITY_ERROR || job->diagnostic[0]) return;
    char *description = llvm.GetDiagInfoDescription(diagnostic);
    snprintf(job->diagnostic, sizeof job->diagnostic, "%s", description);
    llvm.DisposeMessage(description);
}

static void start_job(Job *job) {
    /* Each time, since a plug-in's copy of gpujit may have replaced it. */
    llvm.InstallFatalErrorHandler(on_fatal_error);
    job->problems.arena = job->warnings.arena = job->arena;
    job->source_lines.arena = job->callers.arena = job->source_names.arena =
        job->misdeclared.arena = job->warned.arena = job->arena;
    job->context = llvm.ContextCreate();
    if (llvm.ContextSetOpaquePointers) llvm.ContextSetOpaquePointers(job->context, true);
    llvm.ContextSetDiagnosticHandler(job->context, on_diagnostic, job);
    job->builder = llvm.CreateBuilderInContext(job->context);
    job->void_type = llvm.VoidTypeInContext(job->context);
    job->i1 = llvm.IntTypeInContext(job->context, 1);
    job->i8 = llvm.IntTypeInContext(job->context, 8);
    job->i16 = llvm.IntTypeInContext(job->context, 16);
    job->i32 = llvm.IntTypeInContext(job->context, 32);
    job->i64 = llvm.IntTypeInContext(job->context, 64);
    job->f32 = llvm.FloatTypeInContext(job->context);
    job->f64 = llvm.DoubleTypeInContext(job->context);
    job->ptr = llvm.PointerTypeInContext(job->context, SPACE_GENERIC);
}

static void finish_job(Job *job) {
    llvm.DisposeMessage(job->message);
    if (job->output) llvm.DisposeMemoryBuffer(job->output);
    if (job->layout) llvm.DisposeTargetData(job->layout);
    if (job->abandoned) return;
    llvm.DisposeBuilder(job->builder);
    llvm.ContextDispose(job->context); /* and its modules */
    if (job->machine) llvm.DisposeTargetMachine(job->machine);
}

void depend_on(Job *job, const char *library) {
    const char *stamp = file_stamp(job->arena, library);
    PUSH(job->arena, job->program->files,
         (SourceFile){library, stamp, strlen(stamp), FILE_LIBRARY, false});
}

void run_job(Job *job, void (*steps)(void *job)) {
    gj_status status = begin_using_llvm();
    if (status) arena_escape(job->arena, status);
    start_job(job);
    current_job = job;
    status = arena_run(job->arena, steps, job);
    current_job = NULL;
    finish_job(job);
    end_using_llvm();
    if (status) arena_escape(job->arena, status);
    depend_on(job, llvm.path);
}

const char *take_message(Job *job, char *message) {
    job->message = message;
    size_t length = message ? strlen(message) : 0;
    const char *copy = copy_bytes(job->arena, message, length);
    llvm.DisposeMessage(message);
    job->message = NULL;
    return copy;
}

void create_machine(Job *job, const char *triple, const char *cpu, const char *features) {
    IrTarget target = NULL;
    char *message = NULL;
    if (llvm.GetTargetFromTriple(triple, &target, &message))
        arena_escape(job->arena, fail(GJ_ERROR_UNAVAILABLE, "this LLVM cannot compile for %s: %s",
                                      triple, take_message(job, message)));
    if (job->machine) llvm.DisposeTargetMachine(job->machine);
    job->machine = llvm.CreateTargetMachine(target, triple, cpu, features, job->target->code_effort,
                                            IR_RELOC_STATIC, job->target->code_model);
    if (!job->layout) job->layout = llvm.CreateTargetDataLayout(job->machine);
}

static void stop_on_diagnostic(Job *job) {
    if (job->diagnostic[0]) stop(job, "LLVM: %s", job->diagnostic);
}

void run_passes(Job *job, const char *passes) {
    IrPassOptions options = llvm.CreatePassBuilderOptions();
    IrError error = llvm.RunPasses(job->module, passes, job->machine, options);
    llvm.DisposePassBuilderOptions(options);
    if (error) describe_llvm_error(error, job->diagnostic, sizeof job->diagnostic);
    stop_on_diagnostic(job);
}

/* Since LLVM 18 the bare pass is fatal when one round does not settle the code. */
const char *instcombine_pass(void) {
    return llvm.version >= 18 ? "instcombine<no-verify-fixpoint>" : "instcombine";
}

void link_library(Job *job) {
    IrModule library = job->library;
    job->library = NULL;
    llvm.SetTarget(library, llvm.GetTarget(job->module));
    llvm.SetModuleDataLayout(library, job->layout);
    bool failed = llvm.LinkModules2(job->module, library);
    stop_on_diagnostic(job);
    if (failed) stop(job, "LLVM could not link the device libraries");
}

void emit_code(Job *job, unsigned kind) {
    char *message = NULL;
    if (llvm.TargetMachineEmitToMemoryBuffer(job->machine, job->module, kind, &message,
                                             &job->output))
        stop(job, "LLVM: %s", take_message(job, message));
    stop_on_diagnostic(job);
    job->program->code_bytes = llvm.GetBufferSize(job->output);
    job->program->code =
        copy_bytes(job->arena, llvm.GetBufferStart(job->output), job->program->code_bytes);
}

/* The instruction's own frames, then those of the calls that lead to it from a kernel. */
static Frames trace_from_kernel(Job *job, IrValue instruction) {
    Frames trace = {0};
    for (IrValue at = instruction; at; at = map_get(&job->callers, function_of(at))) {
        Frames frames = frames_of(job, at);
        for (size_t i = 0; i < frames.count; i++)
            if (!is_runtime_frame(&frames.items[i])) PUSH(job->arena, trace, frames.items[i]);
    }
    return trace;
}

static void add_problem(Job *job, IrValue at, const char *pattern, va_list args) {
    if (++job->problem_count > MAX_PROBLEMS_SHOWN) return;
    Frames trace = trace_from_kernel(job, at);
    gj_frame whole_file = {.file = job->request->name};
    if (job->problems.length) text_add(&job->problems, "\n");
    add_position(&job->problems, trace.count ? &trace.items[0] : &whole_file);
    text_add(&job->problems, "error: ");
    text_add_list(&job->problems, pattern, args);
    if (trace.count && !trace.items[0].line)
        text_add(&job->problems, "\n    %s", show_value(job, at));
    add_trace(&job->problems, &trace);
    if (!job->first_trace.count) job->first_trace = trace;
}

/* Notes an error at an instruction, or at NULL for the whole module, and goes on. */
void problem(Job *job, IrValue at, const char *pattern, ...) {
    va_list args;
    va_start(args, pattern);
    add_problem(job, at, pattern, args);
    va_end(args);
}

void warn_once(Job *job, IrValue at, const char *text) {
    Frames frames = frames_of(job, at);
    size_t own = 0;
    while (own + 1 < frames.count && is_runtime_frame(&frames.items[own])) own++;
    gj_frame frame = frames.count ? frames.items[own] : (gj_frame){.file = job->request->name};
    const char *key = format(job->arena, "%s:%d %s", frame.file, frame.line, text);
    if (map_get_name(&job->warned, key, strlen(key))) return;
    map_put_name(&job->warned, key, strlen(key), at);
    add_position(&job->warnings, &frame);
    text_add(&job->warnings, "warning: %s\n", text);
}

void raise_problems(Job *job) {
    if (job->problem_count > MAX_PROBLEMS_SHOWN)
        text_add(&job->problems, "\nand %zu more", job->problem_count - MAX_PROBLEMS_SHOWN);
    gj_error error = {.status = GJ_ERROR_COMPILE,
                      .message = text_string(&job->problems),
                      .frames = job->first_trace.items,
                      .frame_count = job->first_trace.count};
    arena_escape(job->arena, fail_with(&error));
}

void stop(Job *job, const char *pattern, ...) {
    va_list args;
    va_start(args, pattern);
    add_problem(job, NULL, pattern, args);
    va_end(args);
    raise_problems(job);
}
