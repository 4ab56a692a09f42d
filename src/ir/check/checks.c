/* Turns each mark that no proof covers into a branch to a report. */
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
    Bounds bounds = bounds_of(c, x[MARK_ADDRESS]);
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
    Bounds bounds = bounds_of(c, x[MARK_ADDRESS]);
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
    llvm.InstructionEraseFromParent(mark);
}

static void warn_if_unknown(Checker *c, IrValue mark) {
    Values origins = origins_of(c->job, llvm.GetOperand(mark, MARK_ADDRESS));
    for (size_t i = 0; i < origins.count; i++)
        if (!has_known_bounds(c, origins.items[i]))
            warn_once(
                c->job, mark,
                "this access is not checked against bounds: its pointer comes from memory or from an integer");
}

/* Only a module's first compilation proves anything, and only its goals are evaluated at launch. A
 * later one is told what to leave out, so it cannot drop a check on grounds of its own. */
static bool is_omitted(Checker *c, IrValue mark) {
    Job *job = c->job;
    const Program *first = job->request->first;
    uint32_t check = (uint32_t)job->program->omitted.count;
    bool omitted = first ? check < first->omitted.count && job->request->omitted[check]
                         : try_to_prove(c, mark, check);
    PUSH(job->arena, job->program->omitted, omitted);
    /* The module keeps the file for a variant, which may have to show this line. */
    if (omitted && !job->request->is_ours) users_line(job, frames_of(job, mark));
    return omitted;
}

/* Checks and pointers are known by their numbers. */
static void require_same_numbers(Job *job, const Program *first) {
    const Program *own = job->program;
    bool same = own->omitted.count == first->omitted.count;
    for (size_t i = 0; i < first->kernels.count; i++)
        same &= own->kernels.items[i].argument_bytes == first->kernels.items[i].argument_bytes;
    if (!same) stop(job, "this LLVM finds other checks than the one that compiled the module");
}

/* Proofs come first, since a branch changes the graph that they read. */
static Values unproved_marks(Checker *c, bool at_launch) {
    Job *job = c->job;
    Values marks = {0}, unproved = {0};
    FOR_INSTRUCTIONS (mark, c->function)
        if (callee_of(mark) && is_mark_function(callee_of(mark))) PUSH(job->arena, marks, mark);
    for (size_t i = 0; i < marks.count; i++) {
        if (!is_access_mark(marks.items[i])) continue;
        bounds_of(c, llvm.GetOperand(marks.items[i], MARK_ADDRESS));
        warn_if_unknown(c, marks.items[i]);
    }
    if (!job->request->first)
        c->prover = start_proofs(job, c->function, at_launch ? c->kernel : NULL);
    for (size_t i = 0; i < marks.count; i++) {
        if (is_omitted(c, marks.items[i]))
            llvm.InstructionEraseFromParent(marks.items[i]);
        else
            PUSH(job->arena, unproved, marks.items[i]);
    }
    if (!job->request->first) finish_proofs(c->prover);
    return unproved;
}

static void check_function(Checker *c, bool at_launch) {
    Job *job = c->job;
    hand_over_bounds(c);
    if (c->kernel && job->target->defers_reads) choose_deferred_reads(c);
    Values marks = unproved_marks(c, at_launch);
    for (size_t i = 0; i < marks.count; i++) check_mark(c, marks.items[i]);
    if (job->program->stack_bytes) check_stack(c);
    /* Else LLVM could compute an index one way for its check, and another for the access. A proof
     * rules wrapping out. */
    if (marks.count) allow_wrapping(job, c->function, true);
}

/* Aliases of a kernel have rows of their own in the program. */
static void add_extents(Job *job, Entry *entry) {
    Kernel *kernels = job->program->kernels.items, *kernel = &kernels[entry->kernel];
    unsigned first = llvm.CountParams(entry->function);
    kernel->argument_bytes += (uint32_t)(kernel->pointers.count * sizeof(Extent));
    check_argument_bytes(job, kernel);
    entry->function =
        add_params(job, entry->function, job->i64, 2 * (unsigned)kernel->pointers.count);
    FOR_INSTRUCTIONS (call, entry->function)
        if (calls_named(call, "gj.extent"))
            replace_instruction(
                call, llvm.GetParam(entry->function, first + (unsigned)llvm.ConstIntGetZExtValue(
                                                                 llvm.GetOperand(call, 0))));
    for (size_t i = entry->kernel + 1;
         i < job->program->kernels.count && kernels[i].symbol.inside == kernel->symbol.inside;
         i++) {
        Symbol alias = kernels[i].symbol;
        kernels[i] = *kernel;
        kernels[i].symbol = alias;
    }
}

void add_checks(Job *job) {
    if (may_recurse(job)) reserve_stack(job);
    if (job->request->unchecked) return;
    Map handovers = {.arena = job->arena}, kernels = {.arena = job->arena};
    bool at_launch = can_have_variants(job);
    for (size_t i = 0; i < job->notes->entries.count; i++)
        map_put(&kernels, job->notes->entries.items[i].function,
                &job->program->kernels.items[job->notes->entries.items[i].kernel]);
    FOR_BODIES (function, job->module) {
        Checker checker = {job,
                           function,
                           map_get(&kernels, function),
                           {.arena = job->arena},
                           {.arena = job->arena},
                           .handovers = &handovers};
        if (!after_prefix(name_of(function), "gj.")) check_function(&checker, at_launch);
    }
    forget_stored_pointers(job);
    finish_handovers(job, &handovers);
    finish_stack_checks(job);
    for (size_t i = 0; i < job->notes->entries.count; i++)
        add_extents(job, &job->notes->entries.items[i]);
    if (job->notes->problem_count) raise_problems(job);
    if (job->request->first) require_same_numbers(job, job->request->first);
    if (job->request->addresses) share_variables(job);
    inline_runtime(job);
    keep_deferred_checks(job);
}
