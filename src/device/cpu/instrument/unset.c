/* Follows values that were never set: through registers here, and through memory in watch/unset.c.
 * To compute with one is no fault. To decide, address, call or store a result with it is. */
#include "instrument.h"

enum { SHUFFLED_SOURCE_SHIFT = 33 };

typedef struct Use {
    IrValue at;
    Shadow shadow;
    Finding finding;
} Use;

typedef struct Follower {
    Job *job;
    const Kernel *kernel; /* if the function is an entry */
    Map suspects, shadows;
    Values phis;
    LIST(Use) uses;
} Follower;

/* Device memory and arguments count as set, and nothing keeps track of them. */
static bool may_be_unset(const Follower *f, IrValue address) {
    Values origins = origins_of(f->job, address);
    for (size_t i = 0; i < origins.count; i++) {
        IrValue origin = origins.items[i];
        bool is_set =
            opcode_of(origin) == IR_ALLOCA
                ? llvm.GetMetadata(origin, metadata_kind(f->job, "gj.for_host")) != NULL
            : llvm.IsAConstant(origin)
                ? space_of(origin) != SPACE_SHARED
                : flags_of_origin(origin) || argument_offset_of(f->job, f->kernel, origin) >= 0 ||
                      calls_named(origin, "gj.channel") || calls_named(origin, "gj.handover");
        if (!is_set) return true;
    }
    return false;
}

static bool is_shuffle(IrValue call) {
    uint64_t kind = calls_named(call, "gj.meet") && llvm.GetNumArgOperands(call)
                        ? llvm.ConstIntGetZExtValue(llvm.GetOperand(call, MEETING_KIND))
                        : 0;
    return kind >= MEET_SHUFFLE && kind <= MEET_SHUFFLE_XOR;
}

static bool is_read(IrValue at) {
    return opcode_of(at) == IR_LOAD || calls_named(at, "llvm.nvvm.ldg.") ||
           calls_named(at, "llvm.nvvm.ldu.");
}

static void find_suspects(Follower *f, IrValue function) {
    Values open = {0};
    FOR_INSTRUCTIONS (at, function)
        if (calls_named(at, "gj.unset") || is_shuffle(at) ||
            (is_read(at) && may_be_unset(f, llvm.GetOperand(at, 0))))
            PUSH(f->job->arena, open, at);
    while (open.count) {
        IrValue value = open.items[--open.count];
        if (!map_add(&f->suspects, value)) continue;
        FOR_USERS (user, value)
            if (passes_shadow_on(user)) PUSH(f->job->arena, open, user);
    }
}

static void add_use(Follower *f, IrValue at, Shadow shadow, Finding finding) {
    if (shadow.bits) PUSH(f->job->arena, f->uses, (Use){at, shadow, finding});
}

/* Memory */

/* Names the element of a variable that is read, for the case that it is unset. */
static IrValue build_source(Job *job, IrValue at, IrValue address) {
    IrBuilder b = job->builder;
    Values origins = origins_of(job, address);
    IrValue origin = origins.count == 1 ? *origins.items : NULL,
            element = const_i64(job, NO_ELEMENT);
    IrType type = !origin                          ? NULL
                  : opcode_of(origin) == IR_ALLOCA ? llvm.GetAllocatedType(origin)
                  : llvm.IsAGlobalVariable(origin) ? llvm.GlobalGetValueType(origin)
                                                   : NULL;
    Site site = {.name = type ? name_in_source(job, origin) : "", .element_bytes = 1};
    if (type && kind_of(type) == IR_ARRAY) {
        type = llvm.GetElementType(type);
        for (size_t i = 0; i < MAX_ROWS && kind_of(type) == IR_ARRAY;
             type = llvm.GetElementType(type))
            site.rows[i++] = llvm.GetArrayLength(type);
        IrValue offset =
            llvm.BuildSub(b, llvm.BuildPtrToInt(b, build_generic(job, address), job->i64, ""),
                          llvm.BuildPtrToInt(b, build_generic(job, origin), job->i64, ""), "");
        IrValue index = llvm.BuildBinOp(
            b, IR_UDIV, offset, const_i64(job, (int64_t)max_size(size_of(job, type), 1)), "");
        element = build_intrinsic(job, "llvm.umin", VALUES(index, element));
    }
    IrValue high = llvm.BuildShl(b, llvm.BuildTrunc(b, element, job->i32, ""),
                                 const_i32(job, SOURCE_ELEMENT_SHIFT), "");
    return llvm.BuildOr(b, high, const_i32(job, add_watched_site(job, at, site) + 1), "");
}

static bool is_aggregate_type(IrType type) {
    return kind_of(type) == IR_STRUCT || kind_of(type) == IR_ARRAY;
}

/* Eight bytes at a time. An aggregate may have padding, so it counts as set. */
static Shadow load_shadow(Job *job, IrValue at, IrValue address, IrType type) {
    IrBuilder b = job->builder;
    if (is_aggregate_type(type)) return (Shadow){0};
    uint64_t bytes = llvm.StoreSizeOfType(job->layout, type);
    IrType whole =
        llvm.IntTypeInContext(job->context, (unsigned)llvm.SizeOfTypeInBits(job->layout, type));
    IrType pair = llvm.StructTypeInContext(job->context, (IrType[]){job->i64, job->i64}, 2, false);
    Shadow shadow = {llvm.ConstNull(whole), build_source(job, at, address)};
    for (uint64_t done = 0; done < bytes; done += sizeof(uint64_t)) {
        IrValue both =
            build_hook(job, "load", pair,
                       VALUES(build_field(job, build_generic(job, address), done),
                              const_i32(job, (int64_t)min_size(bytes - done, sizeof(uint64_t))),
                              shadow.source));
        IrValue part =
            llvm.BuildIntCast2(b, llvm.BuildExtractValue(b, both, 0, ""), whole, false, "");
        shadow.bits = llvm.BuildOr(
            b, shadow.bits, llvm.BuildShl(b, part, llvm.ConstInt(whole, 8 * done, false), ""), "");
        shadow.source = llvm.BuildTrunc(b, llvm.BuildExtractValue(b, both, 1, ""), job->i32, "");
    }
    shadow.bits = llvm.BuildBitCast(b, shadow.bits, shadow_type(job, type), "");
    return shadow;
}

static IrValue own_site(Job *job, IrValue at) {
    return const_i32(job, add_watched_site(job, at, (Site){0}));
}

static void fill_shadow(Job *job, IrValue at, IrValue address, IrValue bytes, Shadow byte) {
    IrValue bits = llvm.BuildZExt(job->builder, bits_or_zero(job, byte, job->i8), job->i32, "");
    build_hook(job, "fill", job->void_type,
               VALUES(build_generic(job, address),
                      llvm.BuildIntCast2(job->builder, bytes, job->i64, false, ""), bits,
                      byte.source ? byte.source : const_i32(job, 0), own_site(job, at),
                      build_trail(job)));
}

static void store_shadow(Follower *f, IrValue store) {
    Job *job = f->job;
    IrBuilder b = job->builder;
    IrValue address = address_of(store);
    IrType type = llvm.TypeOf(llvm.GetOperand(store, 0));
    Shadow shadow =
        is_aggregate_type(type) ? (Shadow){0} : shadow_of(&f->shadows, llvm.GetOperand(store, 0));
    uint64_t bytes = llvm.StoreSizeOfType(job->layout, type);
    if (!may_be_unset(f, address)) {
        add_use(f, store, shadow,
                is_private_or_constant(job, address) ? FOUND_UNSET_USE : FOUND_UNSET_RESULT);
        return;
    }
    if (is_aggregate_type(type)) {
        fill_shadow(job, store, address, const_i64(job, (int64_t)bytes), shadow);
        return;
    }
    IrType whole =
        llvm.IntTypeInContext(job->context, (unsigned)llvm.SizeOfTypeInBits(job->layout, type));
    IrValue bits = llvm.BuildBitCast(b, bits_or_zero(job, shadow, type), whole, ""),
            site = shadow.bits ? own_site(job, store) : const_i32(job, 0);
    for (uint64_t done = 0; done < bytes; done += sizeof(uint64_t)) {
        IrValue part = llvm.BuildIntCast2(
            b, llvm.BuildLShr(b, bits, llvm.ConstInt(whole, 8 * done, false), ""), job->i64, false,
            "");
        build_hook(job, "store", job->void_type,
                   VALUES(build_field(job, build_generic(job, address), done),
                          const_i32(job, (int64_t)min_size(bytes - done, sizeof(uint64_t))), part,
                          shadow.bits ? shadow.source : const_i32(job, 0), site, build_trail(job)));
    }
}

/* All but an exchange use the old value. */
static void follow_atomic(Follower *f, IrValue atomic) {
    Job *job = f->job;
    IrValue address = llvm.GetOperand(atomic, 0);
    IrType type = llvm.TypeOf(llvm.GetOperand(atomic, 1));
    bool exchanges =
        opcode_of(atomic) == IR_ATOMIC_RMW && llvm.GetAtomicRMWBinOp(atomic) == IR_RMW_XCHG;
    if (!may_be_unset(f, address)) return;
    if (!exchanges) add_use(f, atomic, load_shadow(job, atomic, address, type), FOUND_UNSET_USE);
    fill_shadow(job, atomic, address, const_i64(job, (int64_t)size_of(job, type)), (Shadow){0});
}

static void follow_copy(Follower *f, IrValue copy) {
    Job *job = f->job;
    const IrValue *x = arguments_of(job, copy).items;
    if (!may_be_unset(f, x[0]) && !may_be_unset(f, x[1])) return;
    build_hook(job, "copy", job->void_type,
               VALUES(build_generic(job, x[0]), build_generic(job, x[1]),
                      llvm.BuildIntCast2(job->builder, x[2], job->i64, false, ""),
                      const_i32(job, calls_named(copy, "gj.copy")), build_source(job, copy, x[1]),
                      build_trail(job)));
}

/* Calls */

/* The source of an unset value travels in the upper bits of the value. */
static Shadow follow_shuffle(Follower *f, IrValue call) {
    Job *job = f->job;
    IrBuilder b = job->builder;
    IrValue value = llvm.GetOperand(call, MEETING_VALUE),
            shift = const_i64(job, SHUFFLED_SOURCE_SHIFT);
    Shadow sent = shadow_of(&f->shadows, value);
    if (sent.bits) {
        IrValue source =
            llvm.BuildSelect(b, build_any(job, sent.bits), sent.source, const_i32(job, 0), "");
        llvm.SetOperand(
            call, MEETING_VALUE,
            llvm.BuildOr(b, value,
                         llvm.BuildShl(b, llvm.BuildZExt(b, source, job->i64, ""), shift, ""), ""));
    }
    build_after(job, call);
    IrValue source = llvm.BuildTrunc(b, llvm.BuildLShr(b, call, shift, ""), job->i32, "");
    return (Shadow){llvm.BuildSelect(b, llvm.BuildIsNotNull(b, source, ""),
                                     const_i64(job, UINT32_MAX), const_i64(job, 0), ""),
                    source};
}

static bool uses_operand(IrValue at, unsigned operand) {
    if (opcode_of(at) == IR_STORE) return operand == 1;
    if (is_shuffle(at)) return operand != MEETING_VALUE;
    if (calls_named(at, "llvm.memset")) return operand != 1;
    if (calls_named(at, "gj.divide.")) return operand == 1;
    if (calls_named(at, "gj.access")) return operand < 2;
    return !is_hook(at) && !calls_named(at, "gj.overflow") && !calls_named(at, "llvm.assume");
}

static Shadow name_variable(Job *job, IrValue call) {
    Site site = {
        .name = job->program->names.items[llvm.ConstIntGetZExtValue(llvm.GetOperand(call, 0))]};
    return (Shadow){llvm.ConstAllOnes(job->i8),
                    const_i32(job, add_watched_site(job, call, site) + 1)};
}

/* Of an instruction that does more than compute. Returns the shadow of its result. */
static Shadow follow_effect(Follower *f, IrValue at) {
    Job *job = f->job;
    for (unsigned i = 0; i < (unsigned)llvm.GetNumOperands(at); i++)
        if (uses_operand(at, i))
            add_use(f, at, shadow_of(&f->shadows, llvm.GetOperand(at, i)), FOUND_UNSET_USE);
    if (is_shuffle(at)) return follow_shuffle(f, at);
    if (is_read(at))
        return map_get(&f->suspects, at)
                   ? load_shadow(job, at, llvm.GetOperand(at, 0), llvm.TypeOf(at))
                   : (Shadow){0};
    if (opcode_of(at) == IR_STORE) {
        store_shadow(f, at);
    } else if (is_memory_access(at) || calls_named(at, "llvm.nvvm.atomic.")) {
        follow_atomic(f, at);
    } else if (calls_named(at, "llvm.memset")) {
        Shadow byte = shadow_of(&f->shadows, llvm.GetOperand(at, 1));
        if (calls_named(llvm.GetOperand(at, 1), "gj.unset"))
            byte.source = NULL; /* its readers name it */
        fill_shadow(job, at, llvm.GetOperand(at, 0), llvm.GetOperand(at, 2), byte);
    } else if (calls_named(at, "gj.will_set")) {
        fill_shadow(job, at, llvm.GetOperand(at, 0), llvm.GetOperand(at, 1), (Shadow){0});
    } else if (calls_named(at, "llvm.mem") || calls_named(at, "gj.copy")) {
        follow_copy(f, at);
    } else if (callee_of(at) && is_listed(name_of(callee_of(at)), "malloc gj.host.malloc")) {
        build_after(job, at);
        build_hook(job, "malloc", job->void_type,
                   VALUES(at, llvm.GetOperand(at, llvm.GetNumArgOperands(at) - 1)));
    }
    return (Shadow){0};
}

/* Functions */

static bool only_yields_value(IrValue at) {
    return passes_shadow_on(at) ||
           (!llvm.GetFirstUse(at) && !has_effect(at) && !llvm.IsATerminatorInst(at));
}

static void follow_instruction(Follower *f, IrValue at) {
    Job *job = f->job;
    Shadow shadow = {0};
    build_before(job, at);
    if (calls_named(at, "gj.unset")) {
        shadow = name_variable(job, at);
    } else if (!only_yields_value(at)) {
        shadow = follow_effect(f, at);
    } else if (map_get(&f->suspects, at) && opcode_of(at) == IR_PHI) {
        shadow = (Shadow){llvm.BuildPhi(job->builder, shadow_type(job, llvm.TypeOf(at)), ""),
                          llvm.BuildPhi(job->builder, job->i32, "")};
        PUSH(job->arena, f->phis, at);
    } else if (map_get(&f->suspects, at)) {
        shadow = build_shadow(job, &f->shadows, at);
    }
    if (shadow.bits) map_put(&f->shadows, at, COPY_OF(job->arena, Shadow, &shadow));
}

static void complete_phi(Follower *f, IrValue phi) {
    Shadow own = shadow_of(&f->shadows, phi);
    for (unsigned i = 0; i < llvm.CountIncoming(phi); i++) {
        Shadow incoming = shadow_of(&f->shadows, llvm.GetIncomingValue(phi, i));
        IrBlock from = llvm.GetIncomingBlock(phi, i);
        llvm.AddIncoming(own.bits, &(IrValue){bits_or_zero(f->job, incoming, llvm.TypeOf(phi))},
                         &from, 1);
        llvm.AddIncoming(own.source,
                         &(IrValue){incoming.bits ? incoming.source : const_i32(f->job, 0)}, &from,
                         1);
    }
}

static void check_use(Job *job, Use use) {
    build_before(job, use.at);
    build_aside(job, use.at, llvm.BuildNot(job->builder, build_any(job, use.shadow.bits), ""));
    build_hook(job, "unset", job->void_type,
               VALUES(const_i32(job, use.finding), use.shadow.source, own_site(job, use.at),
                      build_trail(job)));
}

static void follow_in(Job *job, IrValue function) {
    Follower f = {job,
                  is_entry(function) ? kernel_of_entry(job, entry_of(job, function)) : NULL,
                  {.arena = job->arena},
                  .shadows = {.arena = job->arena}};
    Graph graph = graph_of(job, function);
    find_suspects(&f, function);
    for (size_t i = 0; i < graph.order.count; i++)
        FOR_IN_BLOCK (at, graph.order.items[i]->block) follow_instruction(&f, at);
    for (size_t i = 0; i < f.phis.count; i++) complete_phi(&f, f.phis.items[i]);
    for (size_t i = 0; i < f.uses.count; i++) check_use(job, f.uses.items[i]);
}

/* What events.c left for this pass to see. */
static void lower_announcement(Job *job, IrValue call) {
    const IrValue *x = arguments_of(job, call).items;
    build_before(job, call);
    if (calls_named(call, "gj.copy")) llvm.BuildMemMove(job->builder, x[0], 1, x[1], 1, x[2]);
    if (calls_named(call, "gj.overflow")) {
        build_aside(job, call, llvm.BuildNot(job->builder, x[0], ""));
        build_hook(job, "overflow", job->void_type,
                   VALUES(add_site(job, call, (Site){.kind = SITE_OVERFLOW})));
    }
    replace_instruction(call, llvm.ConstNull(job->i8));
}

void follow_unset_values(Job *job) {
    static const char *const announcements[] = {"gj.unset", "gj.copy", "gj.overflow",
                                                "gj.will_set"};
    if (!job->request->sanitize) return;
    FOR_BODIES (function, job->module)
        if (!after_prefix(name_of(function), "gj.")) follow_in(job, function);
    for (size_t i = 0; i < COUNT_OF(announcements); i++) {
        Values calls = calls_to(job, find_function(job, announcements[i]));
        for (size_t c = 0; c < calls.count; c++) lower_announcement(job, calls.items[c]);
    }
    IrValue meet = find_function(job, "gj.meet");
    if (!meet) return;
    remove_attribute(meet, IR_FUNCTION_INDEX, "noinline");
    add_flag(job, meet, "alwaysinline");
    run_passes(job, "always-inline,globaldce");
}
