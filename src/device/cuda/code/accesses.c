/* The forms of loads, stores and atomics that LLVM cannot ask for: scopes and cache operators. */
#include "ptx.h"

static unsigned space_of_origin(IrValue origin) {
    bool is_from_host = llvm.IsAArgument(origin) && is_entry(llvm.GetParamParent(origin));
    return is_from_host ? SPACE_GLOBAL : space_of(origin);
}

unsigned known_space(Job *job, IrValue pointer) {
    Values origins = origins_of(job, pointer);
    unsigned space = origins.count ? space_of_origin(origins.items[0]) : SPACE_GENERIC;
    for (size_t i = 1; i < origins.count; i++)
        if (space_of_origin(origins.items[i]) != space) return SPACE_GENERIC;
    return space;
}

/* The C API has no getter for scopes before LLVM 20. A copy that is in no function prints quickly.
 */
const char *scope_of(Job *job, IrValue atomic) {
    IrValue copy = llvm.InstructionClone(atomic);
    char *printed = llvm.PrintValueToString(copy);
    llvm.DeleteInstruction(copy);
    const char *text = take_message(job, printed);
    if (strstr(text, "syncscope(\"block\")") || strstr(text, "syncscope(\"singlethread\")"))
        return "cta";
    return strstr(text, "syncscope(\"device\")") ? "gpu" : "sys";
}

/* An address as an instruction takes it, and the space that goes in its name. */
static IrValue build_placed_address(Job *job, IrValue access, const char **space_name) {
    unsigned space = known_space(job, address_of(access));
    *space_name = space == SPACE_SHARED ? ".shared" : space == SPACE_GLOBAL ? ".global" : "";
    IrValue generic = llvm.BuildPointerCast(job->builder, address_of(access), job->ptr, "");
    return llvm.BuildPointerCast(job->builder, generic,
                                 llvm.PointerTypeInContext(job->context, **space_name ? space : 0),
                                 "");
}

static char register_letter(Job *job, IrType type) {
    if (type == job->f32 || type == job->f64) return type == job->f32 ? 'f' : 'd';
    return (char)(size_of(job, type) == 8 ? 'l' : size_of(job, type) == 4 ? 'r' : 'h');
}

/* Cache operators */

static IrValue build_cached_vector(Job *job, IrValue access, IrValue address, const char *how) {
    IrBuilder b = job->builder;
    IrValue parts[5] = {address};
    if (opcode_of(access) == IR_STORE) {
        for (int i = 0; i < 4; i++)
            parts[i + 1] =
                llvm.BuildExtractElement(b, llvm.GetOperand(access, 0), const_i32(job, i), "");
        return build_assembly(job, format(job->arena, "st%s.v4.b32 [$0], {$1, $2, $3, $4};", how),
                              "l,r,r,r,r,~{memory}", job->void_type, parts, 5);
    }
    IrType four = llvm.StructTypeInContext(
        job->context, (IrType[]){job->i32, job->i32, job->i32, job->i32}, 4, false);
    IrValue whole = llvm.GetUndef(llvm.TypeOf(access));
    IrValue read =
        build_assembly(job, format(job->arena, "ld%s.v4.b32 {$0, $1, $2, $3}, [$4];", how),
                       "=r,=r,=r,=r,l,~{memory}", four, parts, 1);
    for (unsigned i = 0; i < 4; i++)
        whole = llvm.BuildInsertElement(b, whole, llvm.BuildExtractValue(b, read, i, ""),
                                        const_i32(job, i), "");
    return whole;
}

static IrValue build_cached_scalar(Job *job, IrValue access, IrValue address, const char *how) {
    bool stores = opcode_of(access) == IR_STORE;
    IrType type = llvm.TypeOf(stores ? llvm.GetOperand(access, 0) : access),
           held = type == job->i8 ? job->i16 : type;
    const char *name = format(job->arena, "%s.u%u", how, llvm.GetIntTypeWidth(type));
    char letter = register_letter(job, held);
    if (stores)
        return build_assembly(
            job, format(job->arena, "st%s [$0], $1;", name),
            format(job->arena, "l,%c,~{memory}", letter), job->void_type,
            VALUES(address,
                   llvm.BuildZExtOrBitCast(job->builder, llvm.GetOperand(access, 0), held, "")));
    IrValue read = build_assembly(job, format(job->arena, "ld%s $0, [$1];", name),
                                  format(job->arena, "=%c,l,~{memory}", letter), held, &address, 1);
    return llvm.BuildTruncOrBitCast(job->builder, read, type, "");
}

void choose_cache_operators(Job *job, IrValue function) {
    unsigned kind = metadata_kind(job, "gj.cache"), length = 0;
    FOR_INSTRUCTIONS (access, function) {
        IrValue node = job->request->is_ours ? llvm.GetMetadata(access, kind) : NULL;
        if (!node) continue;
        const char *space = "",
                   *operator_name = llvm.GetMDString(operands_of_node(job, node).items[0], &length);
        IrValue value = opcode_of(access) == IR_STORE ? llvm.GetOperand(access, 0) : access;
        build_before(job, access);
        IrValue address = build_placed_address(job, access, &space);
        const char *how = format(job->arena, "%s.%.*s", space, (int)length, operator_name);
        replace_instruction(access, (kind_of(llvm.TypeOf(value)) == IR_VECTOR
                                         ? build_cached_vector
                                         : build_cached_scalar)(job, access, address, how));
    }
}

/* Atomics */

/* Such as "min.s32", or NULL if PTX has no such instruction. */
static const char *atomic_name(Job *job, IrValue atomic, IrType type) {
    static const char *const names[] = {
        [IR_RMW_XCHG] = "exch.b", [IR_RMW_ADD] = "add.u", [IR_RMW_SUB] = "add.u",
        [IR_RMW_AND] = "and.b",   [IR_RMW_OR] = "or.b",   [IR_RMW_XOR] = "xor.b",
        [IR_RMW_MAX] = "max.s",   [IR_RMW_MIN] = "min.s", [IR_RMW_UMAX] = "max.u",
        [IR_RMW_UMIN] = "min.u",  [IR_RMW_FADD] = "add.f"};
    uint64_t bits = llvm.SizeOfTypeInBits(job->layout, type);
    if (opcode_of(atomic) == IR_CMPXCHG)
        return bits >= (job->notes->sm >= 70 ? 16 : 32) && bits <= 64
                   ? format(job->arena, "cas.b%" PRIu64, bits)
                   : NULL;
    unsigned operation = llvm.GetAtomicRMWBinOp(atomic);
    if (kind_of(type) == IR_HALF && operation == IR_RMW_FADD) return "add.noftz.f16";
    if (operation >= COUNT_OF(names) || !names[operation] || (bits != 32 && bits != 64) ||
        kind_of(type) == IR_VECTOR)
        return NULL;
    return format(job->arena, "%s%" PRIu64, names[operation], bits);
}

static IrValue build_atomic(Job *job, IrValue old, const char *scope, const char *name) {
    IrBuilder b = job->builder;
    bool compares = opcode_of(old) == IR_CMPXCHG;
    const char *space = "";
    IrType type = llvm.TypeOf(llvm.GetOperand(old, 1)),
           held = kind_of(type) == IR_HALF ? job->i16 : type;
    IrValue operands[] = {build_placed_address(job, old, &space),
                          llvm.BuildBitCast(b, llvm.GetOperand(old, 1), held, ""),
                          compares ? llvm.GetOperand(old, 2) : NULL};
    if (!compares && llvm.GetAtomicRMWBinOp(old) == IR_RMW_SUB)
        operands[1] = llvm.BuildNeg(b, operands[1], "");
    char letter = register_letter(job, held);
    const char *text = format(job->arena, "atom.%s%s.%s $0, [$1], $2%s;", scope, space, name,
                              compares ? ", $3" : "");
    const char *constraints = format(job->arena, "=%c,l,%c,%.*s~{memory}", letter, letter,
                                     2 * compares, (const char[]){letter, ',', 0});
    IrValue was = llvm.BuildBitCast(
        b, build_assembly(job, text, constraints, held, operands, 2 + compares), type, "");
    if (!compares) return was;
    IrValue pair = llvm.BuildInsertValue(b, llvm.GetUndef(llvm.TypeOf(old)), was, 0, "");
    return llvm.BuildInsertValue(b, pair, llvm.BuildICmp(b, IR_EQ, was, operands[1], ""), 1, "");
}

/* LLVM gives most atomics the device's scope, whatever they ask for. Up to version 18 it also makes
 * a loop of a half's sum. */
void choose_atomics(Job *job, IrValue function) {
    FOR_INSTRUCTIONS (old, function) {
        if (opcode_of(old) != IR_ATOMIC_RMW && opcode_of(old) != IR_CMPXCHG) continue;
        IrType type = llvm.TypeOf(llvm.GetOperand(old, 1));
        const char *name = atomic_name(job, old, type),
                   *scope = is_cuda_atomic(job, old) ? "gpu" : scope_of(job, old);
        bool adds_half = name && kind_of(type) == IR_HALF;
        if (!name || job->notes->sm < 60 || (equal(scope, "gpu") && !adds_half)) continue;
        build_before(job, old);
        replace_instruction(old, build_atomic(job, old, scope, name));
    }
}
