/* Gives a value to what C leaves undefined. LLVM would take it for something that cannot happen,
 * and delete the code around it. The values are a GPU's. Conversions are each target's own work. */
#include "lower.h"

/* PTX takes the low 32 bits of a count, and stops shifting at the width. */
static void define_shift(Job *job, IrValue shift) {
    IrBuilder b = job->builder;
    IrValue x = llvm.GetOperand(shift, 0), count = llvm.GetOperand(shift, 1);
    IrType type = llvm.TypeOf(x);
    unsigned width = llvm.GetIntTypeWidth(scalar_type(type)), opcode = opcode_of(shift);
    if (is_small_constant(count) && llvm.ConstIntGetZExtValue(count) < width) return;
    if (width > 32) count = llvm.BuildAnd(b, count, splat(job, type, UINT32_MAX), "");
    if (opcode == IR_ASHR) {
        count = build_intrinsic(job, "llvm.umin", VALUES(count, splat(job, type, width - 1)));
        replace_instruction(shift, llvm.BuildBinOp(b, opcode, x, count, ""));
        return;
    }
    IrValue is_short = llvm.BuildICmp(b, IR_ULT, count, splat(job, type, width), "");
    replace_instruction(shift,
                        llvm.BuildSelect(b, is_short, llvm.BuildBinOp(b, opcode, x, count, ""),
                                         llvm.ConstNull(type), ""));
}

static IrValue before_widening(IrValue value) {
    return llvm.GetInstructionOpcode(value) == IR_ZEXT ? llvm.GetOperand(value, 0) : value;
}

/* The optimiser may have turned the test round, or narrowed it. */
IrValue guarded_shift(IrValue select) {
    if (llvm.GetInstructionOpcode(select) != IR_SELECT) return NULL;
    IrValue test = llvm.GetOperand(select, 0);
    if (llvm.GetInstructionOpcode(test) != IR_ICMP || !is_small_constant(llvm.GetOperand(test, 1)))
        return NULL;
    bool is_turned = llvm.GetICmpPredicate(test) == IR_UGT;
    IrValue shift = llvm.GetOperand(select, 1 + is_turned),
            other = llvm.GetOperand(select, 2 - is_turned);
    bool fits =
        (is_turned || llvm.GetICmpPredicate(test) == IR_ULT) && llvm.IsAInstruction(shift) &&
        is_shift(shift) && opcode_of(shift) != IR_ASHR && is_small_constant(other) &&
        llvm.IsNull(other) &&
        before_widening(llvm.GetOperand(shift, 1)) == before_widening(llvm.GetOperand(test, 0)) &&
        llvm.ConstIntGetZExtValue(llvm.GetOperand(test, 1)) + is_turned ==
            llvm.GetIntTypeWidth(llvm.TypeOf(shift));
    return fits ? shift : NULL;
}

static bool is_rest_of(Job *job, IrValue rest, IrValue count) {
    return llvm.GetInstructionOpcode(rest) == IR_SUB &&
           llvm.GetOperand(rest, 0) == const_i32(job, 32) && llvm.GetOperand(rest, 1) == count;
}

/* nvcc takes `x << n | x >> (32 - n)` for a rotation, whatever n is. */
static void find_rotations(Job *job, IrValue function) {
    FOR_INSTRUCTIONS (old, function) {
        if ((opcode_of(old) != IR_OR && opcode_of(old) != IR_ADD) || llvm.TypeOf(old) != job->i32)
            continue;
        IrValue first = guarded_shift(llvm.GetOperand(old, 0)),
                second = guarded_shift(llvm.GetOperand(old, 1));
        if (!first || !second || opcode_of(first) == opcode_of(second)) continue;
        if (is_rest_of(job, llvm.GetOperand(first, 1), llvm.GetOperand(second, 1))) {
            IrValue other = first;
            first = second;
            second = other;
        }
        IrValue x = llvm.GetOperand(first, 0), count = llvm.GetOperand(first, 1);
        if (x != llvm.GetOperand(second, 0) || !is_rest_of(job, llvm.GetOperand(second, 1), count))
            continue;
        build_before(job, old);
        replace_instruction(
            old, build_intrinsic(job, opcode_of(first) == IR_SHL ? "llvm.fshl" : "llvm.fshr",
                                 VALUES(x, x, count)));
    }
}

/* x / 0 and x % 0 have every bit set, and the lowest value divided by -1 is itself. */
void define_division(Job *job, IrValue division) {
    IrBuilder b = job->builder;
    IrValue x = llvm.GetOperand(division, 0), y = llvm.GetOperand(division, 1);
    IrType type = llvm.TypeOf(y);
    IrValue one = splat(job, type, 1), ones = llvm.ConstAllOnes(type);
    unsigned opcode = opcode_of(division);
    if (llvm.IsAConstantInt(y) && !llvm.IsNull(y) && y != ones) return;
    build_before(job, division);
    IrValue by_zero = llvm.BuildIsNull(b, y, ""), traps = by_zero;
    if (opcode == IR_SDIV || opcode == IR_SREM) {
        IrValue top = splat(job, type, llvm.GetIntTypeWidth(scalar_type(type)) - 1);
        IrValue is_lowest = llvm.BuildICmp(b, IR_EQ, x, llvm.BuildShl(b, one, top, ""), "");
        IrValue negates = llvm.BuildICmp(b, IR_EQ, y, ones, "");
        traps = llvm.BuildOr(b, traps, llvm.BuildAnd(b, is_lowest, negates, ""), "");
    }
    IrValue result = llvm.BuildBinOp(b, opcode, x, llvm.BuildSelect(b, traps, one, y, ""), "");
    replace_instruction(division, llvm.BuildSelect(b, by_zero, ones, result, ""));
}

/* Where the instruction itself gives those values, LLVM need only be kept from knowing what it is.
 */
static const struct {
    unsigned opcode;
    const char *name;
} hidden_divisions[] = {
    {IR_SDIV, "gj.sdiv"}, {IR_UDIV, "gj.udiv"}, {IR_SREM, "gj.srem"}, {IR_UREM, "gj.urem"}};

static void hide_division(Job *job, IrValue division) {
    IrValue x = llvm.GetOperand(division, 0), y = llvm.GetOperand(division, 1);
    if (llvm.TypeOf(y) != job->i32 || llvm.IsAConstant(y)) {
        define_division(job, division);
        return;
    }
    size_t kind = 0;
    while (hidden_divisions[kind].opcode != opcode_of(division)) kind++;
    IrValue result = build_call(job, hidden_divisions[kind].name, job->i32, VALUES(x, y));
    mark_pure(job, callee_of(result));
    add_flag(job, callee_of(result), "speculatable");
    replace_instruction(division, result);
}

void reveal_divisions(Job *job, bool by_constants_only) {
    for (size_t kind = 0; kind < COUNT_OF(hidden_divisions); kind++) {
        Values calls = calls_to(job, find_function(job, hidden_divisions[kind].name));
        for (size_t i = 0; i < calls.count; i++) {
            IrValue call = calls.items[i], y = llvm.GetOperand(call, 1);
            if (by_constants_only && !llvm.IsAConstant(y)) continue;
            build_before(job, call);
            /* The builder would fold a zero away. */
            IrValue x = llvm.BuildFreeze(job->builder, llvm.GetOperand(call, 0), "");
            IrValue division =
                llvm.BuildBinOp(job->builder, hidden_divisions[kind].opcode, x, y, "");
            replace_instruction(x, llvm.GetOperand(x, 0));
            replace_instruction(call, division);
            if (llvm.IsAConstant(y)) define_division(job, division);
        }
    }
}

/* What the runtime provides may really never return. */
static void define_unreachable(Job *job, IrValue unreachable) {
    IrValue before = llvm.GetPreviousInstruction(unreachable);
    if (!before || !llvm.IsACallInst(before) || calls_module_function(before))
        build_call(job, "llvm.trap", job->void_type, NULL, 0);
}

static void forget_noundef(IrValue holder, unsigned count) {
    for (unsigned i = 0; i <= count; i++) remove_attribute(holder, i, "noundef");
}

static void define_call(Job *job, IrValue call) {
    forget_noundef(call, llvm.GetNumArgOperands(call));
    if (calls_named(call, "llvm.ctlz.") || calls_named(call, "llvm.cttz.") ||
        calls_named(call, "llvm.abs."))
        llvm.SetOperand(call, 1, llvm.ConstNull(job->i1));
}

static void define_instruction(Job *job, IrValue instruction) {
    unsigned opcode = opcode_of(instruction);
    build_before(job, instruction);
    if (is_shift(instruction))
        define_shift(job, instruction);
    else if (is_division(instruction) && job->request->unchecked)
        (job->target->divides_by_zero ? hide_division : define_division)(job, instruction);
    else if (opcode == IR_GETELEMENTPTR)
        llvm.SetIsInBounds(instruction, false); /* forming a pointer outside its object is fine */
    else if (opcode == IR_UNREACHABLE)
        define_unreachable(job, instruction);
    else if (opcode == IR_CALL)
        define_call(job, instruction);
    else if (opcode == IR_LOAD)
        llvm.SetMetadata(instruction, metadata_kind(job, "noundef"), NULL);
}

void define_operations(Job *job) {
    FOR_BODIES (function, job->module) {
        if (!is_entry(function)) forget_noundef(function, llvm.CountParams(function));
        FOR_INSTRUCTIONS (instruction, function) define_instruction(job, instruction);
    }
}

/* Variables that were never set */

static bool is_whole_value(IrValue user, IrValue operand) {
    unsigned kind = kind_of(llvm.TypeOf(operand));
    if (kind == IR_VECTOR)
        return opcode_of(user) != IR_SHUFFLEVECTOR && opcode_of(user) != IR_INSERTELEMENT;
    return kind != IR_STRUCT && kind != IR_ARRAY;
}

/* One that is in a register by now is zero. */
void define_unset_values(Job *job) {
    FOR_BODIES (function, job->module) {
        FOR_INSTRUCTIONS (user, function) {
            for (unsigned i = 0; i < (unsigned)llvm.GetNumOperands(user); i++) {
                IrValue operand = llvm.GetOperand(user, i);
                if (llvm.IsUndef(operand) && is_whole_value(user, operand))
                    llvm.SetOperand(user, i, llvm.ConstNull(llvm.TypeOf(operand)));
            }
        }
    }
}

static bool may_read_local(Job *job, IrValue load) {
    Values origins = origins_of(job, address_of(load));
    for (size_t i = 0; i < origins.count; i++)
        if (opcode_of(origins.items[i]) == IR_ALLOCA) return true;
    return false;
}

/* Clearing an array would cost time, so one that is still in memory holds just some value. */
void freeze_local_reads(Job *job) {
    FOR_BODIES (function, job->module) {
        FOR_INSTRUCTIONS (load, function) {
            if (opcode_of(load) != IR_LOAD || !may_read_local(job, load)) continue;
            build_after(job, load);
            IrValue frozen = llvm.BuildFreeze(job->builder, load, "");
            llvm.ReplaceAllUsesWith(load, frozen);
            llvm.SetOperand(frozen, 0, load);
        }
    }
}

/* Signed overflow */

static bool can_overflow(IrValue value) {
    unsigned opcode = llvm.GetInstructionOpcode(value);
    return opcode == IR_ADD || opcode == IR_SUB || opcode == IR_MUL || opcode == IR_SHL;
}

/* The indices, and all that they are sums and products of. */
static Map terms_of_indices(Job *job, IrValue function) {
    Map terms = {.arena = job->arena};
    Values open = {0};
    FOR_INSTRUCTIONS (address, function)
        if (opcode_of(address) == IR_GETELEMENTPTR) PUSH(job->arena, open, address);
    while (open.count) {
        IrValue user = open.items[--open.count];
        for (unsigned i = 0; i < (unsigned)llvm.GetNumOperands(user); i++) {
            IrValue term = llvm.GetOperand(user, i);
            unsigned opcode = llvm.GetInstructionOpcode(term);
            bool is_linear = can_overflow(term) || opcode == IR_SEXT || opcode == IR_PHI;
            if (is_linear && map_add(&terms, term)) PUSH(job->arena, open, term);
        }
    }
    return terms;
}

/* Only an index keeps its promise not to overflow, which lets LLVM step through an array with a
 * pointer. The C API drops the promise only by remaking the instruction. */
void allow_wrapping(Job *job, IrValue function, bool in_indices) {
    Map kept = in_indices ? (Map){0} : terms_of_indices(job, function);
    Values others = {0};
    FOR_INSTRUCTIONS (old, function)
        if (can_overflow(old) && !map_get(&kept, old)) PUSH(job->arena, others, old);
    for (size_t i = 0; i < others.count; i++) {
        IrValue old = others.items[i];
        build_before(job, old);
        replace_instruction(old,
                            llvm.BuildBinOp(job->builder, opcode_of(old), llvm.GetOperand(old, 0),
                                            llvm.GetOperand(old, 1), ""));
    }
}

/* Then a guard and an index share their terms, and a product that is written twice is one. */
void merge_equal_values(Job *job) {
    FOR_BODIES (function, job->module) {
        find_rotations(job, function); /* before constants are folded */
        allow_wrapping(job, function, false);
    }
    run_passes(job, "function(early-cse<memssa>,dce)");
    FOR_BODIES (function, job->module) find_rotations(job, function);
}
