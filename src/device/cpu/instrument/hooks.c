/* Tools for the passes of this folder. */
#include "instrument.h"

IrValue build_hook(Job *job, const char *name, IrType result, const IrValue *args, size_t count) {
    Values all = {0};
    PUSH(job->arena, all, build_constant_call(job, "gj.worker"));
    for (size_t i = 0; i < count; i++) PUSH(job->arena, all, args[i]);
    IrValue call =
        build_call(job, format(job->arena, "gj.host.watch_%s", name), result, all.items, all.count);
    add_flag(job, callee_of(call), "nounwind");
    return call;
}

bool is_hook(IrValue instruction) { return calls_named(instruction, "gj.host.watch_"); }

IrValue build_trail(Job *job) { return build_call(job, "gj.trail", job->i64, NULL, 0); }

IrValue build_generic(Job *job, IrValue pointer) {
    return llvm.BuildPointerCast(job->builder, pointer, job->ptr, "");
}

uint32_t add_watched_site(Job *job, IrValue at, Site site) {
    site.kind = SITE_WATCHED;
    if (job->code->sites.count >= MAX_WATCHED_SITES)
        stop(job, "this kernel is too long to be sanitized or profiled");
    return (uint32_t)llvm.ConstIntGetZExtValue(add_site(job, at, site));
}

Site *site_of_watch(Job *job, IrValue watch) {
    return &job->code->sites.items[llvm.ConstIntGetZExtValue(llvm.GetOperand(watch, WATCH_SITE))];
}

bool is_watch(IrValue instruction) { return calls_named(instruction, "gj.watch"); }

unsigned kind_of_watch(IrValue watch) {
    return (unsigned)llvm.ConstIntGetZExtValue(llvm.GetOperand(watch, WATCH_KIND));
}

/* A copy has two announcements, and a struct's read may have become several loads. */
IrValue access_of_watch(Job *job, IrValue watch) {
    IrValue base =
        strip_constant_offsets(job, llvm.GetOperand(watch, WATCH_ADDRESS), &(int64_t){0});
    bool reads = kind_of_watch(watch) == SITE_READ;
    for (IrValue at = llvm.GetNextInstruction(watch); at; at = llvm.GetNextInstruction(at)) {
        bool is_access = is_memory_access(at);
        if (is_watch(at) && kind_of_watch(at) == kind_of_watch(watch)) return NULL;
        if (is_access && (opcode_of(at) == IR_LOAD) == reads &&
            strip_constant_offsets(job, address_of(at), &(int64_t){0}) == base)
            return at;
        if (calls_named(at, "llvm.mem") || calls_named(at, "gj.copy") ||
            calls_named(at, "llvm.nvvm.atomic.") || calls_named(at, "llvm.nvvm.ld"))
            return at;
    }
    return NULL;
}

bool is_private_or_constant(Job *job, IrValue address) {
    Values origins = origins_of(job, address);
    for (size_t i = 0; i < origins.count; i++)
        if (!flags_of_origin(origins.items[i])) return false;
    return true;
}
