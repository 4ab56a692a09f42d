/* Lets device code say where it failed with two numbers: a site, whose frames go as far out as
 * inlining did, and a trail of the calls that were not inlined. The host has the tables. */
#include "ir.h"

static void number_sites(Job *job) {
    Values calls = calls_to(job, find_function(job, "gj.site"));
    for (size_t i = 0; i < calls.count; i++) {
        IrValue call = calls.items[i];
        Site site = {.kind = (uint32_t)llvm.ConstIntGetZExtValue(llvm.GetOperand(call, 0)),
                     .frames = frames_of(job, call)};
        replace_instruction(call, const_i32(job, (int64_t)job->program->sites.count));
        PUSH(job->arena, job->program->sites, site);
    }
}

static bool belongs_in_trail(IrValue call) {
    return calls_module_function(call) && !calls_named(call, "gj.");
}

static uint32_t bits_to_number_calls(Job *job) {
    size_t count = 0;
    uint32_t bits = 1;
    FOR_BODIES (function, job->module)
        FOR_INSTRUCTIONS (instruction, function) count += belongs_in_trail(instruction);
    while (count >> bits) bits++;
    return bits;
}

/* In a very deep chain the outermost calls are shifted out. */
static IrValue extend_trail(Job *job, IrValue call, IrValue trail) {
    Program *program = job->program;
    if (!belongs_in_trail(call)) return trail;
    PUSH(job->arena, program->calls, (Site){.kind = SITE_CALL, .frames = frames_of(job, call)});
    IrValue shifted = llvm.BuildShl(job->builder, trail, const_i64(job, program->call_bits), "");
    return llvm.BuildOr(job->builder, shifted, const_i64(job, (int64_t)program->calls.count), "");
}

/* An entry's last two parameters are the fields of HiddenArgs. */
static void pass_entry_param(Job *job, const char *placeholder, unsigned from_end) {
    Values calls = pass_hidden(job, placeholder, NULL);
    for (size_t i = 0; i < calls.count; i++) {
        IrValue entry = function_of(calls.items[i]);
        replace_instruction(calls.items[i],
                            llvm.GetParam(entry, llvm.CountParams(entry) - from_end));
    }
}

void lower_exceptions(Job *job) {
    number_sites(job);
    job->program->call_bits = bits_to_number_calls(job);
    Values starts = pass_hidden(job, "gj.trail", extend_trail);
    for (size_t i = 0; i < starts.count; i++)
        replace_instruction(starts.items[i], const_i64(job, 0));
    pass_entry_param(job, "gj.channel", 2);
    pass_entry_param(job, "gj.kernel", 1);
}
