/* Repeats the arithmetic of a pointer on another base. That gives the address of an adjoint, and
 * lets each access belong to one storage, where a kernel chooses between buffers. */
#include "gradient.h"

/* With a map of numbers, the result is the number of the pointer's origin instead. */
typedef struct Rebasing {
    Job *job;
    Map *made;
    IrValue base;
    const Map *numbers;
} Rebasing;

static IrValue rebase(const Rebasing *r, IrValue pointer);

static IrValue rebase_phi(const Rebasing *r, IrValue old) {
    build_before(r->job, old);
    IrValue phi = llvm.BuildPhi(r->job->builder, llvm.TypeOf(r->base), "");
    map_put(r->made, old, phi);
    for (unsigned i = 0; i < llvm.CountIncoming(old); i++)
        llvm.AddIncoming(phi, &(IrValue){rebase(r, llvm.GetIncomingValue(old, i))},
                         &(IrBlock){llvm.GetIncomingBlock(old, i)}, 1);
    return phi;
}

static IrValue rebase_step(const Rebasing *r, IrValue old) {
    Job *job = r->job;
    bool selects = opcode_of(old) == IR_SELECT;
    Values x = operands_of(job, old);
    for (size_t i = selects; i < (selects ? 3 : 1); i++) x.items[i] = rebase(r, x.items[i]);
    if (map_get(r->made, old)) return map_get(r->made, old); /* by way of a loop */
    if (!selects && (r->numbers || opcode_of(old) != IR_GETELEMENTPTR)) return *x.items;
    build_before(job, llvm.IsAInstruction(old) ? old
                      : llvm.IsAInstruction(*x.items)
                          ? llvm.GetNextInstruction(*x.items)
                          : first_instruction(job->notes->entries.items->function));
    return selects ? llvm.BuildSelect(job->builder, x.items[0], x.items[1], x.items[2], "")
                   : llvm.BuildGEP2(job->builder, llvm.GetGEPSourceElementType(old), *x.items,
                                    x.items + 1, (unsigned)x.count - 1, "");
}

static IrValue rebase(const Rebasing *r, IrValue pointer) {
    IrValue made = map_get(r->made, pointer);
    if (made) return made;
    if (opcode_of(pointer) == IR_PHI) return rebase_phi(r, pointer);
    if (!derived_from(pointer) && opcode_of(pointer) != IR_SELECT)
        return r->numbers && map_get(r->numbers, pointer) ? map_get(r->numbers, pointer) : r->base;
    map_put(r->made, pointer, made = rebase_step(r, pointer));
    return made;
}

IrValue rebase_pointer(Job *job, Map *made, IrValue pointer, IrValue base) {
    if (space_of(base))
        base = llvm.BuildPointerCast(job->builder, base, job->ptr, ""); /* a constant */
    return rebase(&(Rebasing){job, made, base, NULL}, pointer);
}

typedef struct Separator {
    Gradient *g;
    Map numbers, numbered; /* of origins, and of pointers */
} Separator;

static void separate_access(Separator *s, IrValue access, Values origins) {
    Job *job = s->g->job;
    for (size_t i = 0; i < origins.count; i++)
        if (!map_get(&s->numbers, origins.items[i]))
            map_put(&s->numbers, origins.items[i], const_i32(job, (int64_t)s->numbers.count));
    IrValue pointer = address_of(access),
            number =
                rebase(&(Rebasing){job, &s->numbered, const_i32(job, -1), &s->numbers}, pointer);
    gather_locals(job, s->g->function);
    build_at_end(job, split_before(job, access));
    IrBlock join = llvm.GetInstructionParent(access), first = add_block(job, s->g->function, "");
    IrValue choice = llvm.BuildSwitch(job->builder, number, first, 0);
    build_before(job, access);
    IrValue result =
        llvm.GetFirstUse(access) ? llvm.BuildPhi(job->builder, llvm.TypeOf(access), "") : NULL;
    for (size_t i = 0; i < origins.count; i++) {
        IrValue origin = origins.items[i];
        IrValue address =
            rebase_pointer(job, &storage_behind(s->g, origin)->shadows, pointer, origin);
        IrBlock block = i ? add_block(job, s->g->function, "") : first;
        if (i) llvm.AddCase(choice, map_get(&s->numbers, origin), block);
        build_at_end(job, block);
        IrValue copy = llvm.InstructionClone(access);
        llvm.InsertIntoBuilder(job->builder, copy);
        llvm.SetOperand(copy, opcode_of(access) == IR_STORE, address);
        llvm.BuildBr(job->builder, join);
        if (result) llvm.AddIncoming(result, &copy, &block, 1);
    }
    replace_instruction(access, result);
}

/* None if one of them is not known. */
static Values known_origins(Gradient *g, IrValue pointer) {
    Values all = origins_of(g->job, pointer), known = {0};
    for (size_t i = 0; i < all.count; i++) {
        IrValue origin = all.items[i];
        if (llvm.IsUndef(origin) || (llvm.IsAConstant(origin) && llvm.IsNull(origin))) continue;
        if (storage_behind(g, origin)->home == HOME_UNKNOWN ||
            (space_of(origin) && !llvm.IsAConstant(origin)))
            return (Values){0};
        PUSH(g->job->arena, known, origin);
    }
    return known;
}

void separate_storages(Gradient *g) {
    Separator s = {g, {.arena = g->job->arena}, {.arena = g->job->arena}};
    Values accesses = {0};
    find_reals(g);
    FOR_INSTRUCTIONS (access, g->function)
        if (is_memory_access(access)) PUSH(g->job->arena, accesses, access);
    for (size_t i = 0; i < accesses.count; i++) {
        Values origins = known_origins(g, address_of(accesses.items[i]));
        if (origins.count > 1) separate_access(&s, accesses.items[i], origins);
    }
}
