/* Turns each mark that the variant keeps into a branch to a report. */
#include "check.h"

void add_check(Checker *c, IrValue at, IrValue ok, Site site, const IrValue *values, size_t count) {
    Job *job = c->job;
    IrValue words[REQUIRE_OPERANDS] = {[REQUIRE_OK] = ok, [REQUIRE_SITE] = add_site(job, at, site)};
    for (size_t i = 0; i < REQUIRE_OPERANDS - REQUIRE_VALUES; i++)
        words[REQUIRE_VALUES + i] = i < count ? values[i] : const_i64(job, 0);
    if (job->target->branches_late) {
        build_before(job, at);
        IrValue call = build_call(job, "gj.require", job->void_type, words, REQUIRE_OPERANDS);
        if (map_get(&c->deferred, at)) defer_check(c, at, call);
        return;
    }
    IrBlock before = split_before(job, at), fault = add_block(job, c->function, "fault");
    build_at_end(job, before);
    llvm.BuildCondBr(job->builder, ok, llvm.GetInstructionParent(at), fault);
    build_at_end(job, fault);
    build_call(job, "gj.fail_apart", job->void_type, words + REQUIRE_SITE,
               REQUIRE_OPERANDS - REQUIRE_SITE);
    build_call(job, "gj.exit", job->void_type, NULL, 0);
    llvm.BuildUnreachable(job->builder);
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

static void set_rows(Job *job, IrType type, Site *site) {
    for (size_t i = 0; i < MAX_ROWS && kind_of(type) == IR_ARRAY; type = llvm.GetElementType(type))
        site->rows[i++] = llvm.GetArrayLength(type);
    if (kind_of(type) == IR_ARRAY || size_of(job, type) != site->element_bytes)
        memset(site->rows, 0, sizeof site->rows);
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
    set_rows(job, type, site);
}

/* Where the bounds are surely a guess, they need not be kept for the second look. */
static void add_recheck(Checker *c, IrValue mark, IrValue ok, Site site, Bounds bounds) {
    Job *job = c->job;
    const IrValue *x = arguments_of(job, mark).items;
    IrValue *part = bounds.parts;
    if (opcode_of(part[BOUNDS_SIZE]) == IR_LSHR) {
        part[BOUNDS_BEFORE] = part[BOUNDS_SIZE] = const_i64(job, 0);
        part[BOUNDS_TAG] = const_i64(job, TAG_GUESSED);
    }
    IrValue number = add_site(job, mark, site), address = build_address(job, x[MARK_ADDRESS]);
    if (!job->target->branches_late) {
        build_aside(job, mark, ok);
        ok = llvm.ConstNull(job->i1);
    }
    build_call(job, "gj.recheck", job->void_type,
               VALUES(ok, number, part[0], part[1], part[2], part[3], x[MARK_BYTES], address,
                      const_i64(job, (site.align - 1) | forbidding_flags(site.kind)),
                      x[MARK_OBJECTS]));
}

static Site site_of_mark(Job *job, IrValue mark) {
    Site site = {.kind = mark_kind(mark),
                 .element_bytes = element_bytes(job, mark),
                 .align =
                     (uint32_t)llvm.ConstIntGetZExtValue(llvm.GetOperand(mark, MARK_ALIGNMENT))};
    find_rows(job, llvm.GetOperand(mark, MARK_ADDRESS), &site);
    return site;
}

/* A variable's type has rows that a constant index hides, and only its tag still has its name. */
static void describe_variable(Job *job, IrValue mark, Site *site) {
    Values origins = origins_of(job, llvm.GetOperand(mark, MARK_ADDRESS));
    IrValue tag = llvm.GetOperand(mark, MARK_BOUNDS + BOUNDS_TAG);
    if (origins.count != 1 || !llvm.IsAGlobalVariable(*origins.items) || !is_small_constant(tag))
        return;
    const char *inside = format(job->arena, "%s", name_of(*origins.items));
    map_put_name(
        &job->notes->source_names, inside, strlen(inside),
        (char *)job->program->names.items[llvm.ConstIntGetZExtValue(tag) >> TAG_NAME_SHIFT]);
    IrType type = llvm.GlobalGetValueType(*origins.items);
    if (!site->rows[0] && kind_of(type) == IR_ARRAY) set_rows(job, llvm.GetElementType(type), site);
}

void expose_accesses(Job *job, IrValue function) {
    Values marks = is_watched(job->request) ? marks_in(job, function) : (Values){0};
    for (size_t i = 0; i < marks.count; i++) {
        IrValue mark = marks.items[i];
        if (!is_access_mark(mark) || !is_open(mark)) continue;
        const IrValue *x = arguments_of(job, mark).items, *part = x + MARK_BOUNDS;
        Site site = site_of_mark(job, mark);
        IrValue kind = const_i32(job, site.kind);
        site.kind = SITE_WATCHED;
        describe_variable(job, mark, &site);
        build_before(job, mark);
        IrValue call =
            build_call(job, "gj.watch", job->void_type,
                       VALUES(x[MARK_ADDRESS], x[MARK_BYTES], kind, add_site(job, mark, site),
                              part[0], part[1], part[2], part[3]));
        move_before(job, mark, call);
    }
}

static void check_access(Checker *c, IrValue mark) {
    const IrValue *x = arguments_of(c->job, mark).items;
    IrValue ok = build_access_test(c->job, mark);
    Bounds bounds = bounds_in_mark(mark);
    Site site = site_of_mark(c->job, mark);
    IrValue *part = bounds.parts;
    part[BOUNDS_TAG] = llvm.BuildAnd(c->job->builder, part[BOUNDS_TAG],
                                     const_i64(c->job, -(1 << TAG_ADDRESS_BITS)), "");
    if (llvm.IsAConstant(x[MARK_OBJECTS]))
        add_check(c, mark, ok, site, VALUES(part[0], part[1], part[2], part[3], x[MARK_BYTES]));
    else
        add_recheck(c, mark, ok, site, bounds);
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

static void check_mark(Checker *c, IrValue mark) {
    if (is_access_mark(mark))
        check_access(c, mark);
    else if (calls_named(mark, "gj.callee"))
        check_callee(c, mark);
    else if (is_loop_mark(mark))
        add_poll(c, mark);
    else
        check_division(c, mark);
}

/* Only the first half proves anything, and a launch evaluates all the goals that it leaves. So no
 * variant can drop a check on grounds of its own. */
static bool is_kept(const Checker *c, const Entry *entry, IrValue mark) {
    if (!is_open(mark) || check_number(mark) < 0) return is_open(mark);
    const bool *kept = c->job->request->variant->kept;
    return kept && entry && is_variant_s_own(c->job, entry) && kept[check_number(mark)];
}

static void check_function(Job *job, IrValue function) {
    const Entry *entry = is_entry(function) ? entry_of(job, function) : NULL;
    Checker c = {job, function, entry ? kernel_of_entry(job, entry) : NULL,
                 .deferred = {.arena = job->arena}};
    Values marks = marks_in(job, function), kept = {0};
    bool has_checks = false;
    for (size_t i = 0; i < marks.count; i++) {
        if (!is_kept(&c, entry, marks.items[i])) continue;
        PUSH(job->arena, kept, marks.items[i]);
        has_checks |= !is_loop_mark(marks.items[i]);
    }
    if (has_checks && entry && job->target->branches_late) choose_deferred_reads(&c);
    if (has_checks) load_pointers_early(job, function, kept);
    for (size_t i = 0; i < kept.count; i++) check_mark(&c, kept.items[i]);
    for (size_t i = 0; i < marks.count; i++) llvm.InstructionEraseFromParent(marks.items[i]);
    if (!job->target->branches_late) count_rounds_in(job, function);
    if (job->code->stack_bytes && !job->request->unchecked) check_stack(&c);
    /* Else LLVM could compute an index one way for its check, and another for the access. A proof
     * rules wrapping out. */
    if (has_checks) allow_wrapping(job, function, true);
}

void add_checks(Job *job) {
    if (may_recurse(job)) reserve_stack(job);
    FOR_BODIES (function, job->module)
        if (!after_prefix(name_of(function), "gj.")) check_function(job, function);
    finish_stack_checks(job);
    inline_runtime(job);
    keep_requirements(job);
    keep_polls(job);
    keep_lookups_pure(job);
}
