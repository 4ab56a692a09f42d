/* Errors and warnings about IR, each with its line and the calls that lead there. */
#include "ir.h"

enum { MAX_PROBLEMS_SHOWN = 50 };

/* The instruction's own frames, then those of the calls that lead to it from a kernel. */
static Frames trace_from_kernel(Job *job, IrValue instruction) {
    Frames trace = {0};
    for (IrValue at = instruction; at; at = map_get(&job->notes->callers, function_of(at))) {
        Frames frames = frames_of(job, at);
        for (size_t i = 0; i < frames.count; i++)
            if (!is_runtime_frame(&frames.items[i])) PUSH(job->arena, trace, frames.items[i]);
    }
    return trace;
}

static void add_problem(Job *job, IrValue at, const char *pattern, va_list args) {
    if (++job->notes->problem_count > MAX_PROBLEMS_SHOWN) return;
    Frames trace = trace_from_kernel(job, at);
    gj_frame whole_file = {.file = job->name};
    if (job->notes->problems.length) text_add(&job->notes->problems, "\n");
    add_position(&job->notes->problems, trace.count ? &trace.items[0] : &whole_file);
    text_add(&job->notes->problems, "error: ");
    text_add_list(&job->notes->problems, pattern, args);
    if (trace.count && !trace.items[0].line)
        text_add(&job->notes->problems, "\n    %s", show_value(job, at));
    add_trace(&job->notes->problems, &trace);
    if (!job->notes->first_trace.count) job->notes->first_trace = trace;
}

void problem(Job *job, IrValue at, const char *pattern, ...) {
    va_list args;
    va_start(args, pattern);
    add_problem(job, at, pattern, args);
    va_end(args);
}

Refusal refusal_at(Job *job, IrValue at, const char *why) {
    Frames trace = trace_from_kernel(job, at);
    Text message = {.arena = job->arena};
    gj_frame frame = trace.count ? trace.items[0] : (gj_frame){"", job->name, 0, 0};
    add_position(&message, &frame);
    text_add(&message, "error: %s", why);
    add_trace(&message, &trace);
    return (Refusal){.message = message.data, .frame = frame};
}

void warn_once(Job *job, IrValue at, const char *text) {
    Frames frames = frames_of(job, at);
    size_t own = 0;
    while (own + 1 < frames.count && is_runtime_frame(&frames.items[own])) own++;
    gj_frame frame = frames.count ? frames.items[own] : (gj_frame){.file = job->name};
    const char *key = format(job->arena, "%s:%d %s", frame.file, frame.line, text);
    if (map_get_name(&job->notes->warned, key, strlen(key))) return;
    map_put_name(&job->notes->warned, key, strlen(key), at);
    add_position(&job->notes->warnings, &frame);
    text_add(&job->notes->warnings, "warning: %s\n", text);
}

void raise_problems(Job *job) {
    if (job->notes->problem_count > MAX_PROBLEMS_SHOWN)
        text_add(&job->notes->problems, "\nand %zu more",
                 job->notes->problem_count - MAX_PROBLEMS_SHOWN);
    gj_error error = {.status = GJ_ERROR_COMPILE,
                      .message = text_string(&job->notes->problems),
                      .frames = job->notes->first_trace.items,
                      .frame_count = job->notes->first_trace.count};
    arena_escape(job->arena, fail_with(&error));
}

void stop(Job *job, const char *pattern, ...) {
    va_list args;
    va_start(args, pattern);
    add_problem(job, NULL, pattern, args);
    va_end(args);
    raise_problems(job);
}

void check_argument_bytes(Job *job, const Kernel *kernel) {
    if (kernel->argument_bytes <= job->notes->max_argument_bytes) return;
    const Param *last = &kernel->params.items[kernel->params.count - 1];
    problem(
        job, NULL,
        "the parameters of %s take %u bytes, %u with gpujit's hidden ones, but the limit is %zu",
        kernel->symbol.plain, last->offset + last->bytes, kernel->argument_bytes,
        job->notes->max_argument_bytes);
}
