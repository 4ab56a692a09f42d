/* Turns each mark that the variant keeps into a branch to a report. */
#include "check.h"

enum { FAULT_WORDS = 6 }; /* the site and five values */

static void build_fault(Job *job, const IrValue *words) {
    build_call(job, job->target->shares_faults ? "gj.fail" : "gj.fail_apart", job->void_type, words,
               FAULT_WORDS);
    build_call(job, "gj.exit", job->void_type, NULL, 0);
    llvm.BuildUnreachable(job->builder);
}

static IrBlock fault_block(Checker *c, IrBlock from, IrValue *words) {
    Job *job = c->job;
    if (!c->fault || !job->target->shares_faults) {
        IrValue phis[FAULT_WORDS];
        build_at_end(job, c->fault = add_block(job, c->function, "fault"));
        for (int i = 0; i < FAULT_WORDS; i++)
            phis[i] = llvm.BuildPhi(job->builder, llvm.TypeOf(words[i]), "");
        build_fault(job, phis);
    }
    IrValue phi = llvm.GetFirstInstruction(c->fault);
    for (int i = 0; i < FAULT_WORDS; i++, phi = llvm.GetNextInstruction(phi))
        llvm.AddIncoming(phi, &words[i], &from, 1);
    return c->fault;
}

void add_check(Checker *c, IrValue at, IrValue ok, Site site, const IrValue *values, size_t count) {
    Job *job = c->job;
    IrValue words[FAULT_WORDS] = {add_site(job, at, site)};
    for (size_t i = 1; i < FAULT_WORDS; i++)
        words[i] = i <= count ? values[i - 1] : llvm.GetUndef(job->i64);
    IrBlock before = split_before(job, at), fault = fault_block(c, before, words);
    build_at_end(job, before);
    llvm.BuildCondBr(job->builder, ok, llvm.GetInstructionParent(at), fault);
}

/* What the source indexes: a whole struct for p[i].x, but a float for a[i][j]. */
static uint32_t element_bytes(Job *job, IrValue mark) {
    IrValue address = llvm.GetOperand(mark, MARK_ADDRESS),
            bytes = llvm.GetOperand(mark, MARK_BYTES);
    uint64_t accessed = is_small_constant(bytes) ? llvm.ConstIntGetZExtValue(bytes) : 1,
             element = 0;
    for (; derived_from(address); address = derived_from(address)) {
        if (opcode_of(address) != IR_GETELEMENTPTR) continue;
        IrType type = llvm.GetGEPSourceElementType(address);
        while (kind_of(type) == IR_ARRAY) type = llvm.GetElementType(type);
        if (!element || kind_of(type) == IR_STRUCT)
            element = size_of(job, type) > 1 ? size_of(job, type) : element;
    }
    bool is_whole = accessed <= 16 &&
                    accessed == llvm.ConstIntGetZExtValue(llvm.GetOperand(mark, MARK_ALIGNMENT));
    return (uint32_t)max_size(is_whole ? max_size(element, accessed) : element, 1);
}

/* From the index that is nearest to the object. clang's has the whole array's type, and a zero. */
static void find_rows(Job *job, IrValue address, Site *site) {
    IrValue first = NULL;
    for (; derived_from(address); address = derived_from(address))
        if (opcode_of(address) == IR_GETELEMENTPTR) first = address;
    if (!first) return;
    IrType type = llvm.GetGEPSourceElementType(first);
    if (kind_of(type) == IR_ARRAY && llvm.GetNumOperands(first) > 2 &&
        llvm.IsNull(llvm.GetOperand(first, 1)))
        type = llvm.GetElementType(type);
    for (size_t i = 0; i < MAX_ROWS && kind_of(type) == IR_ARRAY; type = llvm.GetElementType(type))
        site->rows[i++] = llvm.GetArrayLength(type);
    if (kind_of(type) == IR_ARRAY || size_of(job, type) != site->element_bytes)
        memset(site->rows, 0, sizeof site->rows);
}

static IrValue build_lacks(Job *job, IrValue value, uint64_t bits) {
    IrValue found = llvm.BuildAnd(job->builder, value, const_i64(job, (int64_t)bits), "");
    return llvm.BuildIsNull(job->builder, found, "");
}

/* All but one comparison is the same for every index, so LLVM moves it out of loops. */
static IrValue build_access_test(Checker *c, IrValue mark) {
    Job *job = c->job;
    IrBuilder b = job->builder;
    const IrValue *x = arguments_of(job, mark).items;
    Bounds bounds = bounds_in_mark(mark);
    const IrValue *part = bounds.parts;
    uint64_t align = llvm.ConstIntGetZExtValue(x[MARK_ALIGNMENT]);
    build_before(job, mark);
    IrValue beyond = llvm.BuildAdd(b, part[BOUNDS_SIZE], const_i64(job, 1), "");
    IrValue limit = build_intrinsic(job, "llvm.usub.sat", VALUES(beyond, x[MARK_BYTES]));
    IrValue skew = bounds.unit >= align
                       ? part[BOUNDS_TAG]
                       : llvm.BuildAdd(b, part[BOUNDS_TAG], part[BOUNDS_OFFSET], "");
    IrValue is_allowed =
        llvm.BuildAnd(b, build_lacks(job, skew, align - 1),
                      build_lacks(job, part[BOUNDS_TAG], forbidding_flags(mark_kind(mark))), "");
    limit = llvm.BuildSelect(b, is_allowed, limit, const_i64(job, 0), "");
    IrValue ok = llvm.BuildICmp(
        b, IR_ULT, llvm.BuildAdd(b, part[BOUNDS_OFFSET], part[BOUNDS_BEFORE], ""), limit, "");
    return llvm.BuildOr(b, ok, llvm.BuildIsNull(b, x[MARK_BYTES], ""), "");
}

static void check_access(Checker *c, IrValue mark) {
    const IrValue *x = arguments_of(c->job, mark).items;
    IrValue ok = build_access_test(c, mark);
    Bounds bounds = bounds_in_mark(mark);
    Site site = {.kind = mark_kind(mark),
                 .element_bytes = element_bytes(c->job, mark),
                 .align = (uint32_t)llvm.ConstIntGetZExtValue(x[MARK_ALIGNMENT])};
    find_rows(c->job, x[MARK_ADDRESS], &site);
    (map_get(&c->deferred, mark) ? defer_check : add_check)(
        c, mark, ok, site,
        VALUES(bounds.parts[0], bounds.parts[1], bounds.parts[2], bounds.parts[3], x[MARK_BYTES]));
}

static void check_division(Checker *c, IrValue mark) {
    Job *job = c->job;
    IrBuilder b = job->builder;
    const IrValue *x = arguments_of(job, mark).items;
    IrType type = llvm.TypeOf(x[MARK_DIVISOR]);
    build_before(job, mark);
    IrValue nonzero = llvm.BuildIsNotNull(b, x[MARK_DIVISOR], ""), ok = nonzero;
    if (!llvm.IsNull(x[MARK_IS_SIGNED])) {
        IrValue lowest =
            llvm.BuildShl(b, llvm.ConstInt(type, 1, false),
                          llvm.ConstInt(type, llvm.GetIntTypeWidth(type) - 1, false), "");
        IrValue fits = llvm.BuildOr(
            b, llvm.BuildICmp(b, IR_NE, x[MARK_DIVIDEND], lowest, ""),
            llvm.BuildICmp(b, IR_NE, x[MARK_DIVISOR], llvm.ConstAllOnes(type), ""), "");
        ok = llvm.BuildAnd(b, ok, fits, "");
    }
    add_check(c, mark, ok, (Site){.kind = SITE_DIVIDE},
              VALUES(llvm.BuildZExt(b, nonzero, job->i64, "")));
}

static void check_callee(Checker *c, IrValue mark) {
    build_before(c->job, mark);
    add_check(c, mark, llvm.BuildIsNotNull(c->job->builder, llvm.GetOperand(mark, 0), ""),
              (Site){.kind = SITE_NULL_CALL}, NULL, 0);
}

static void check_mark(Checker *c, IrValue mark) {
    if (is_access_mark(mark))
        check_access(c, mark);
    else if (calls_named(mark, "gj.callee"))
        check_callee(c, mark);
    else
        check_division(c, mark);
}

/* Only the first half proves anything, and a launch evaluates all the goals that it leaves. So no
 * variant can drop a check on grounds of its own. */
static bool is_kept(const Checker *c, const Entry *entry, IrValue mark) {
    if (!is_open(mark) || check_number(mark) < 0) return is_open(mark);
    const bool *kept = c->job->request->variant->kept;
    return kept && is_variant_s_own(c->job, entry) && kept[check_number(mark)];
}

static void check_function(Job *job, IrValue function) {
    const Entry *entry = is_entry(function) ? entry_of(job, function) : NULL;
    Checker c = {job, function, entry ? kernel_of_entry(job, entry) : NULL,
                 .deferred = {.arena = job->arena}};
    Values marks = marks_in(job, function), kept = {0};
    for (size_t i = 0; i < marks.count; i++)
        if (is_kept(&c, entry, marks.items[i])) PUSH(job->arena, kept, marks.items[i]);
    if (kept.count && entry && job->target->defers_reads) choose_deferred_reads(&c);
    for (size_t i = 0; i < kept.count; i++) check_mark(&c, kept.items[i]);
    for (size_t i = 0; i < marks.count; i++) llvm.InstructionEraseFromParent(marks.items[i]);
    if (job->code->stack_bytes) check_stack(&c);
    /* Else LLVM could compute an index one way for its check, and another for the access. A proof
     * rules wrapping out. */
    if (kept.count) allow_wrapping(job, function, true);
}

void add_checks(Job *job) {
    if (may_recurse(job)) reserve_stack(job);
    if (job->request->unchecked) return;
    FOR_BODIES (function, job->module)
        if (!after_prefix(name_of(function), "gj.")) check_function(job, function);
    finish_stack_checks(job);
    inline_runtime(job);
    keep_deferred_checks(job);
}
