/* Lets device code say where it failed with two numbers: a site, whose frames go as far out as
 * inlining did, and a trail of the calls that were not inlined. The host has the tables. */
#include "lower.h"

static void number_sites(Job *job) {
    Values calls = calls_to(job, find_function(job, "gj.site"));
    for (size_t i = 0; i < calls.count; i++) {
        IrValue call = calls.items[i];
        Site site = {.kind = (uint32_t)llvm.ConstIntGetZExtValue(llvm.GetOperand(call, 0))};
        replace_instruction(call, add_site(job, call, site));
    }
}

static uint32_t bits_to_number_calls(Job *job) {
    size_t count = 0;
    uint32_t bits = 1;
    FOR_BODIES (function, job->module)
        FOR_INSTRUCTIONS (instruction, function) count += calls_users_function(instruction);
    while (count >> bits) bits++;
    return bits;
}

/* In a very deep chain the outermost calls are shifted out. */
static IrValue extend_trail(Job *job, IrValue call, IrValue trail) {
    Code *code = job->code;
    if (!calls_users_function(call)) return trail;
    PUSH(job->arena, code->calls,
         (Site){.kind = SITE_CALL, .name = "", .line = "", .frames = frames_of(job, call)});
    IrValue shifted = llvm.BuildShl(job->builder, trail, const_i64(job, code->call_bits), "");
    return llvm.BuildOr(job->builder, shifted, const_i64(job, (int64_t)code->calls.count), "");
}

/* The fields of HiddenArgs follow a kernel's own parameters. */
static void pass_entry_param(Job *job, const char *placeholder, unsigned field) {
    Values calls = pass_hidden(job, placeholder, NULL);
    for (size_t i = 0; i < calls.count; i++) {
        const Entry *entry = entry_of(job, function_of(calls.items[i]));
        size_t own = kernel_of_entry(job, entry)->params.count;
        replace_instruction(calls.items[i], llvm.GetParam(entry->function, (unsigned)own + field));
    }
}

/* Recursion saves each hidden parameter at every level, so there one of 32 bits stands for three:
 * the local address at which the entry keeps its HiddenArgs, and where its stack begins. */
static void read_from_frame(Job *job, const char *placeholder, size_t offset) {
    IrType local = llvm.PointerTypeInContext(job->context, SPACE_LOCAL);
    Values calls = calls_to(job, find_function(job, placeholder));
    for (size_t i = 0; i < calls.count; i++) {
        IrValue call = calls.items[i];
        if (is_entry(function_of(call))) continue;
        build_before(job, call);
        IrValue frame = llvm.BuildCast(job->builder, IR_INTTOPTR,
                                       build_call(job, "gj.frame", job->i32, NULL, 0), local, "");
        replace_instruction(call, llvm.BuildLoad2(job->builder, llvm.TypeOf(call),
                                                  build_field(job, frame, offset), ""));
    }
}

IrValue build_local_address(Job *job, IrValue variable) {
    IrType local = llvm.PointerTypeInContext(job->context, SPACE_LOCAL);
    return llvm.BuildPtrToInt(
        job->builder, llvm.BuildPointerCast(job->builder, variable, local, ""), job->i32, "");
}

static IrValue build_frame(Job *job, IrValue entry) {
    build_before(job, first_instruction(entry));
    IrValue frame = build_local(job, llvm.ArrayType(job->i64, 2));
    llvm.BuildStore(job->builder, build_call(job, "gj.channel", job->ptr, NULL, 0), frame);
    llvm.BuildStore(job->builder, build_call(job, "gj.kernel", job->i64, NULL, 0),
                    build_field(job, frame, offsetof(HiddenArgs, kernel)));
    return build_local_address(job, frame);
}

static void share_frames(Job *job) {
    Map frames = {.arena = job->arena};
    read_from_frame(job, "gj.channel", offsetof(HiddenArgs, channel));
    read_from_frame(job, "gj.kernel", offsetof(HiddenArgs, kernel));
    Values calls = pass_hidden(job, "gj.frame", NULL);
    for (size_t i = 0; i < calls.count; i++)
        if (!map_get(&frames, function_of(calls.items[i])))
            map_put(&frames, function_of(calls.items[i]),
                    build_frame(job, function_of(calls.items[i])));
    for (size_t i = 0; i < calls.count; i++)
        replace_instruction(calls.items[i], map_get(&frames, function_of(calls.items[i])));
}

void lower_exceptions(Job *job) {
    number_sites(job);
    job->code->call_bits = bits_to_number_calls(job);
    Values starts = pass_hidden(job, "gj.trail", extend_trail);
    for (size_t i = 0; i < starts.count; i++)
        replace_instruction(starts.items[i], const_i64(job, 0));
    if (job->code->stack_bytes && job->target->measures_stack) share_frames(job);
    pass_entry_param(job, "gj.channel", 0);
    pass_entry_param(job, "gj.kernel", 1);
}
