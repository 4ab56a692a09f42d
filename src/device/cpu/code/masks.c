/* A store under a mask takes some processors many times as long as a whole one. */
#include "host.h"

static void add_whole_store(Job *job, IrValue store) {
    IrBuilder b = job->builder;
    Values args = arguments_of(job, store);
    IrValue mask = args.items[args.count - 1];
    IrType bits = llvm.IntTypeInContext(job->context, llvm.GetVectorSize(llvm.TypeOf(mask)));
    IrBlock before = split_before(job, store), after = llvm.GetInstructionParent(store);
    IrBlock whole = llvm.InsertBasicBlockInContext(job->context, after, "");
    IrBlock part = llvm.InsertBasicBlockInContext(job->context, after, "");
    build_at_end(job, before);
    IrValue left_out = llvm.BuildBitCast(b, llvm.BuildNot(b, mask, ""), bits, "");
    llvm.BuildCondBr(b, llvm.BuildIsNotNull(b, left_out, ""), part, whole);
    build_at_end(job, whole);
    llvm.SetAlignment(llvm.BuildStore(b, args.items[0], args.items[1]), 1);
    llvm.BuildBr(b, after);
    build_at_end(job, part);
    move_before(job, store, llvm.BuildBr(b, after));
}

/* Behind a guard such as i < n, nearly all masks are full. */
void skip_full_masks(Job *job, IrValue function) {
    Values stores = {0};
    FOR_INSTRUCTIONS (store, function)
        if (calls_named(store, "llvm.masked.store.v")) PUSH(job->arena, stores, store);
    for (size_t i = 0; i < stores.count; i++) add_whole_store(job, stores.items[i]);
}
