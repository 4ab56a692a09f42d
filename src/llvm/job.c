/* A job's life: its LLVM objects, and the ways in which LLVM can fail. */
#include "tools.h"

static __thread Job *current_job;

static NORETURN void stop_for_llvm(Job *job, const char *reason) {
    arena_escape(job->arena, fail(GJ_ERROR_COMPILE, "%s: error: LLVM: %s", job->name, reason));
}

/* LLVM would exit when this returns. Jumping out leaks the context, which is the lesser harm. */
static void on_fatal_error(const char *reason) {
    Job *job = current_job;
    if (!job) return;
    job->abandoned = true;
    stop_for_llvm(job, reason);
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
    job->ptr = llvm.PointerTypeInContext(job->context, 0);
}

static void finish_job(Job *job) {
    llvm.DisposeMessage(job->message);
    if (job->output) llvm.DisposeMemoryBuffer(job->output);
    if (job->layout) llvm.DisposeTargetData(job->layout);
    if (job->abandoned) return;
    if (job->debug_builder) llvm.DisposeDIBuilder(job->debug_builder);
    llvm.DisposeBuilder(job->builder);
    llvm.ContextDispose(job->context); /* and its modules */
    if (job->machine) llvm.DisposeTargetMachine(job->machine);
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
}

const char *take_message(Job *job, char *message) {
    job->message = message;
    size_t length = message ? strlen(message) : 0;
    const char *copy = copy_bytes(job->arena, message, length);
    llvm.DisposeMessage(message);
    job->message = NULL;
    return copy;
}

void create_machine(Job *job, const char *triple, const char *cpu, const char *features,
                    unsigned effort, unsigned code_model) {
    IrTarget target = NULL;
    char *message = NULL;
    if (llvm.GetTargetFromTriple(triple, &target, &message))
        arena_escape(job->arena, fail(GJ_ERROR_UNAVAILABLE, "this LLVM cannot compile for %s: %s",
                                      triple, take_message(job, message)));
    if (job->machine) llvm.DisposeTargetMachine(job->machine);
    job->machine = llvm.CreateTargetMachine(target, triple, cpu, features, effort, IR_RELOC_STATIC,
                                            code_model);
    if (!job->layout) job->layout = llvm.CreateTargetDataLayout(job->machine);
}

static void stop_on_diagnostic(Job *job) {
    if (job->diagnostic[0]) stop_for_llvm(job, job->diagnostic);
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
    if (failed) stop_for_llvm(job, "the libraries could not be linked");
}

static Bytes copy_output(Job *job) {
    size_t length = llvm.GetBufferSize(job->output);
    return (Bytes){copy_bytes(job->arena, llvm.GetBufferStart(job->output), length), length};
}

Bytes emit_code(Job *job, unsigned kind) {
    char *message = NULL;
    if (llvm.TargetMachineEmitToMemoryBuffer(job->machine, job->module, kind, &message,
                                             &job->output))
        stop_for_llvm(job, take_message(job, message));
    stop_on_diagnostic(job);
    return copy_output(job);
}

Bytes write_bitcode(Job *job) {
    job->output = llvm.WriteBitcodeToMemoryBuffer(job->module);
    return copy_output(job);
}

bool open_bitcode(Job *job, Bytes bitcode) {
    IrBuffer buffer =
        llvm.CreateMemoryBufferWithMemoryRange(bitcode.start, bitcode.length, "", false);
    if (!llvm.GetBitcodeModuleInContext2(job->context, buffer, &job->library)) return true;
    llvm.DisposeMemoryBuffer(buffer);
    return false;
}

const char *parse_library(Job *job, const char *name, const char *text, size_t length) {
    char *message = NULL;
    IrBuffer buffer = llvm.CreateMemoryBufferWithMemoryRange(text, length, name, true);
    if (!llvm.ParseIRInContext(job->context, buffer, &job->library, &message)) return NULL;
    return take_message(job, message);
}
