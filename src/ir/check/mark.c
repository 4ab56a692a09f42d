/* Marks accesses and divisions before inlining, which would turn some of the bad ones into poison.
 * A mark keeps its variable in memory, so those that turn out to be safe are dropped early. */
#include "../matrix.h"
#include "check.h"

bool is_mark_function(IrValue function) {
    const char *name = after_prefix(name_of(function), "gj.");
    return name && (is_listed(name, "access access.open callee callee.open loop loop.open") ||
                    after_prefix(name, "divide."));
}

bool is_access_mark(IrValue instruction) { return calls_named(instruction, "gj.access"); }

bool is_loop_mark(IrValue instruction) { return calls_named(instruction, "gj.loop"); }

Values marks_in(Job *job, IrValue function) {
    Values marks = {0};
    FOR_INSTRUCTIONS (mark, function)
        if (callee_of(mark) && is_mark_function(callee_of(mark))) PUSH(job->arena, marks, mark);
    return marks;
}

unsigned mark_kind(IrValue mark) {
    return (unsigned)llvm.ConstIntGetZExtValue(llvm.GetOperand(mark, MARK_KIND));
}

IrValue written_address(IrValue instruction, unsigned *kind) {
    bool is_store = opcode_of(instruction) == IR_STORE;
    bool fills = calls_named(instruction, "llvm.memcpy") ||
                 calls_named(instruction, "llvm.memmove") ||
                 calls_named(instruction, "llvm.memset") ||
                 (calls_named(instruction, "llvm.nvvm.wmma.") &&
                  strstr(name_of(callee_of(instruction)), ".store."));
    *kind = is_store || fills ? SITE_WRITE : SITE_ATOMIC;
    if (is_memory_access(instruction) && opcode_of(instruction) != IR_LOAD)
        return address_of(instruction);
    return fills || calls_named(instruction, "llvm.nvvm.atomic.") ? llvm.GetOperand(instruction, 0)
                                                                  : NULL;
}

bool is_plainly_safe(Job *job, IrValue address, IrValue bytes, uint64_t align) {
    int64_t offset = 0;
    uint64_t size = 0;
    IrValue object = strip_constant_offsets(job, address, &offset);
    if (!is_small_constant(bytes) || !object_size(job, object, &size)) return false;
    if ((uint64_t)offset > size || llvm.ConstIntGetZExtValue(bytes) > size - (uint64_t)offset ||
        (uint64_t)offset % align)
        return false;
    if (!llvm.IsAArgument(object) && llvm.GetAlignment(object) < align)
        raise_alignment(job, object, (unsigned)align);
    return true;
}

/* Other threads may race for a variable. */
static bool can_go_unmarked(Job *job, IrValue address, IrValue bytes, uint64_t align) {
    return is_plainly_safe(job, address, bytes, align) &&
           (!is_watched(job->request) ||
            flags_of_origin(strip_constant_offsets(job, address, &(int64_t){0})));
}

static void mark_access(Job *job, IrValue address, IrValue bytes, uint64_t align, unsigned kind) {
    align = min_size(max_size(align, 1), 1 << TAG_ADDRESS_BITS);
    if (can_go_unmarked(job, address, bytes, align)) return;
    build_call(job, "gj.access", job->void_type,
               VALUES(llvm.BuildPointerCast(job->builder, address, job->ptr, ""),
                      llvm.BuildIntCast2(job->builder, bytes, job->i64, false, ""),
                      const_i32(job, (int64_t)align), const_i32(job, kind)));
}

static IrValue stored_bytes(Job *job, IrType type) {
    return const_i64(job, (int64_t)llvm.StoreSizeOfType(job->layout, type));
}

/* One mark spans all its rows or columns. A second, on the next of those, checks the stride. What
 * lies between them must not be watched, so then each lane marks one. */
static void mark_matrix(Job *job, IrValue call, MatrixOperation op) {
    enum { LINE_ALIGNMENT = 16 };
    IrBuilder b = job->builder;
    unsigned bits = matrix_element_bits(op), rows = matrix_rows(op), columns = matrix_columns(op);
    IrValue start = llvm.GetOperand(call, 0);
    IrValue line = const_i64(job, (op.is_by_column ? rows : columns) * bits / 8);
    IrValue stride = llvm.BuildZExt(b, matrix_stride(job, call, op), job->i64, "");
    stride = bits < 8 ? llvm.BuildBinOp(b, IR_UDIV, stride, const_i64(job, 8 / bits), "")
                      : llvm.BuildMul(b, stride, const_i64(job, bits / 8), "");
    IrValue last =
        llvm.BuildMul(b, stride, const_i64(job, (op.is_by_column ? columns : rows) - 1), "");
    unsigned kind = op.part == 'd' ? SITE_WRITE : SITE_READ;
    if (is_watched(job->request)) {
        IrValue lane = llvm.BuildZExt(
            b, build_call(job, "llvm.nvvm.read.ptx.sreg.laneid", job->i32, NULL, 0), job->i64, "");
        IrValue has_line =
            llvm.BuildICmp(b, IR_ULT, lane, const_i64(job, op.is_by_column ? columns : rows), "");
        IrValue own = build_offset(job, start, llvm.BuildMul(b, lane, stride, "")),
                bytes = llvm.BuildSelect(b, has_line, line, const_i64(job, 0), "");
        own = llvm.BuildPointerCast(b, own, job->ptr, "");
        mark_access(job, own, bytes, LINE_ALIGNMENT, kind);
        if (kind == SITE_WRITE && job->request->sanitize)
            build_call(job, "gj.will_set", job->void_type, VALUES(own, bytes));
        return;
    }
    mark_access(job, start, llvm.BuildAdd(b, last, line, ""), LINE_ALIGNMENT, kind);
    mark_access(job, build_offset(job, start, stride), line, LINE_ALIGNMENT, kind);
}

static void mark_call(Job *job, IrValue call) {
    MatrixOperation matrix;
    if (read_matrix_operation(call, &matrix) && matrix.part != '*') mark_matrix(job, call, matrix);
    bool copies = calls_named(call, "llvm.memcpy") || calls_named(call, "llvm.memmove");
    bool is_atomic = calls_named(call, "llvm.nvvm.atomic.");
    const IrValue *x = arguments_of(job, call).items;
    if (copies) mark_access(job, x[1], x[2], promised_alignment(call, 1), SITE_READ);
    if (copies || calls_named(call, "llvm.memset"))
        mark_access(job, x[0], x[2], promised_alignment(call, 0), SITE_WRITE);
    if (is_atomic || calls_named(call, "llvm.nvvm.ldg.") || calls_named(call, "llvm.nvvm.ldu."))
        mark_access(job, x[0], stored_bytes(job, llvm.TypeOf(call)),
                    size_of(job, llvm.TypeOf(call)), is_atomic ? SITE_ATOMIC : SITE_READ);
    for (unsigned i = 0; i < llvm.GetNumArgOperands(call); i++) {
        IrAttribute byval = get_attribute(call, i + 1, "byval");
        if (byval)
            mark_access(job, x[i], stored_bytes(job, llvm.GetTypeAttributeValue(byval)),
                        promised_alignment(call, i), SITE_READ);
    }
    if (calls_module_function(call) && !callee_of(call))
        build_call(
            job, "gj.callee", job->void_type,
            VALUES(llvm.BuildPointerCast(job->builder, llvm.GetCalledValue(call), job->ptr, "")));
}

static void mark_division(Job *job, IrValue dividend, IrValue divisor, bool is_signed) {
    IrType type = llvm.TypeOf(divisor);
    if (kind_of(type) == IR_VECTOR) {
        for (unsigned lane = 0; lane < llvm.GetVectorSize(type); lane++)
            mark_division(
                job, llvm.BuildExtractElement(job->builder, dividend, const_i32(job, lane), ""),
                llvm.BuildExtractElement(job->builder, divisor, const_i32(job, lane), ""),
                is_signed);
    } else if (!is_small_constant(divisor) || llvm.IsNull(divisor) ||
               llvm.ConstIntGetSExtValue(divisor) == -1) {
        build_call(job, format(job->arena, "gj.divide.i%u", llvm.GetIntTypeWidth(type)),
                   job->void_type,
                   VALUES(dividend, divisor, llvm.ConstInt(job->i1, is_signed, false)));
    }
}

static void mark_instruction(Job *job, IrValue instruction) {
    unsigned opcode = opcode_of(instruction);
    build_before(job, instruction);
    if (is_memory_access(instruction)) {
        IrValue value =
            opcode == IR_LOAD ? instruction : llvm.GetOperand(instruction, opcode != IR_STORE);
        unsigned kind = SITE_READ;
        if (opcode != IR_LOAD) written_address(instruction, &kind);
        mark_access(job, address_of(instruction), stored_bytes(job, llvm.TypeOf(value)),
                    llvm.GetAlignment(instruction), kind);
    } else if (is_division(instruction)) {
        mark_division(job, llvm.GetOperand(instruction, 0), llvm.GetOperand(instruction, 1),
                      opcode == IR_SDIV || opcode == IR_SREM);
    } else if (opcode == IR_CALL) {
        mark_call(job, instruction);
    }
}

/* These would let LLVM move a load in front of its check. */
static void drop_promises(IrValue holder, unsigned count) {
    for (unsigned i = 0; i <= count; i++) {
        remove_attribute(holder, i, "dereferenceable");
        remove_attribute(holder, i, "dereferenceable_or_null");
        remove_attribute(holder, i, "nonnull");
    }
}

void mark_instructions(Job *job, IrValue function) {
    FOR_INSTRUCTIONS (instruction, function) mark_instruction(job, instruction);
}

void mark_accesses(Job *job) {
    if (job->request->unchecked) return;
    FOR_BODIES (function, job->module) {
        drop_promises(function, llvm.CountParams(function));
        FOR_INSTRUCTIONS (call, function)
            if (llvm.IsACallInst(call)) drop_promises(call, llvm.GetNumArgOperands(call));
        if (!is_entry(function)) mark_instructions(job, function);
    }
}

/* Each round may free a struct from memory, and so show where the pointers in it lead. */
void drop_safe_marks(Job *job) {
    for (bool changed = !job->request->unchecked; changed;) {
        Values marks = calls_to(job, find_function(job, "gj.access"));
        changed = false;
        for (size_t i = 0; i < marks.count; i++) {
            const IrValue *x = arguments_of(job, marks.items[i]).items;
            if (!can_go_unmarked(job, x[MARK_ADDRESS], x[MARK_BYTES],
                                 llvm.ConstIntGetZExtValue(x[MARK_ALIGNMENT])))
                continue;
            llvm.InstructionEraseFromParent(marks.items[i]);
            changed = true;
        }
        changed = changed || follow_stored_pointers(job);
        if (changed) run_passes(job, "function(sroa)");
    }
}

/* From here on a mark keeps its place, but does not keep a value from being reused. */
void loosen_marks(Job *job) {
    FOR_FUNCTIONS (function, job->module)
        if (is_mark_function(function)) mark_apart(job, function);
}

static bool is_only_read(Map *seen, IrValue pointer) {
    if (!map_add(seen, pointer)) return true;
    FOR_USERS (user, pointer) {
        unsigned opcode = opcode_of(user);
        bool reads = opcode == IR_LOAD || opcode == IR_ICMP || is_access_mark(user) ||
                     (calls_named(user, "llvm.memcpy.") && llvm.GetOperand(user, 0) != pointer);
        if (derived_from(user) || opcode == IR_PHI || opcode == IR_SELECT
                ? !is_only_read(seen, user)
                : !reads)
            return false;
    }
    return true;
}

/* A GPU reads such an array through a faster cache. Once a check looks at the bits of its address,
 * LLVM can no longer tell. */
void mark_unwritten_params(Job *job, IrValue function) {
    for (unsigned i = 0; is_entry(function) && i < llvm.CountParams(function); i++) {
        if (!get_attribute(function, i + 1, "noalias") ||
            get_attribute(function, i + 1, "readnone") ||
            get_attribute(function, i + 1, "writeonly") ||
            !is_only_read(&(Map){.arena = job->arena}, llvm.GetParam(function, i)))
            continue;
        add_attribute(job, function, i + 1, "readonly", 0);
    }
}
