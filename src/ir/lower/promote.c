/* A function that was not inlined often gets a pointer to a small variable of its caller: a struct
 * argument, a result, a random seed. Where nothing else can see that variable, its value is passed
 * instead, and returned if it may have changed. It then stays in registers, and needs no check. */
#include "lower.h"

enum { WORD_BYTES = 4, MOST_PROMOTED_BYTES = 64, MOST_BYTES_IN_CALL = 192 };

/* What happens through a pointer, also in the functions that it is passed to. */
typedef struct Reach {
    uint64_t bytes, align;
    bool writes, varies /* in its offset or length */, escapes;
} Reach;

typedef struct Promoter {
    Job *job;
    Map reaches; /* of the parameters that may be promoted */
} Promoter;

static Reach *promoted_reach(const Promoter *p, IrValue function, unsigned index) {
    Reach *reach = function && index < llvm.CountParams(function)
                       ? map_get(&p->reaches, llvm.GetParam(function, index))
                       : NULL;
    return reach && !reach->escapes ? reach : NULL;
}

static Reach reach_of_length(IrValue bytes, uint64_t align, bool writes) {
    bool varies =
        !is_small_constant(bytes) || llvm.ConstIntGetZExtValue(bytes) > MOST_PROMOTED_BYTES;
    return (Reach){varies ? 0 : llvm.ConstIntGetZExtValue(bytes), align, writes, varies, false};
}

static Reach reach_in_call(const Promoter *p, IrValue call, IrValue pointer) {
    if (calls_named(call, "llvm.lifetime.")) return (Reach){0};
    if (calls_named(call, "gj.access"))
        return reach_of_length(llvm.GetOperand(call, 1),
                               llvm.ConstIntGetZExtValue(llvm.GetOperand(call, 2)), false);
    if (calls_named(call, "llvm.mem"))
        return reach_of_length(llvm.GetOperand(call, 2), 1, llvm.GetOperand(call, 0) == pointer);
    for (unsigned i = 0; i < llvm.GetNumArgOperands(call); i++)
        if (llvm.GetOperand(call, i) == pointer && promoted_reach(p, callee_of(call), i))
            return *promoted_reach(p, callee_of(call), i);
    return (Reach){.escapes = true};
}

static Reach reach_in(const Promoter *p, IrValue user, IrValue pointer) {
    if (llvm.IsACallInst(user)) return reach_in_call(p, user, pointer);
    bool writes = opcode_of(user) == IR_STORE;
    IrValue value = writes ? llvm.GetOperand(user, 0) : user;
    if (!(writes || opcode_of(user) == IR_LOAD) || value == pointer || !is_plain_access(user))
        return (Reach){.escapes = true};
    return (Reach){size_of(p->job, llvm.TypeOf(value)), llvm.GetAlignment(user), writes, false,
                   false};
}

static void add_reach(const Promoter *p, IrValue object, IrValue pointer, Reach *total) {
    int64_t offset = 0;
    total->varies |= strip_constant_offsets(p->job, pointer, &offset) != object || offset < 0;
    FOR_USERS (user, pointer) {
        if (total->escapes) return;
        if (derived_from(user)) {
            add_reach(p, object, user, total);
            continue;
        }
        Reach reach = reach_in(p, user, pointer);
        total->bytes = max_size(total->bytes, (uint64_t)offset + reach.bytes);
        total->align = max_size(total->align, reach.align);
        total->writes |= reach.writes;
        total->varies |= reach.varies;
        total->escapes |= reach.escapes;
    }
}

static IrValue object_behind(IrValue pointer) {
    while (derived_from(pointer)) pointer = derived_from(pointer);
    return pointer;
}

static bool passes_private(const Promoter *p, IrValue call, unsigned index, Reach needed) {
    int64_t offset = 0;
    IrValue object = strip_constant_offsets(p->job, llvm.GetOperand(call, index), &offset);
    if (offset < 0 || (uint64_t)offset % needed.align) return false;
    for (unsigned i = 0; i < llvm.GetNumArgOperands(call); i++)
        if (i != index && object_behind(llvm.GetOperand(call, i)) == object) return false;
    if (llvm.IsAArgument(object))
        return promoted_reach(p, function_of(call), (unsigned)param_index(object));
    if (opcode_of(object) != IR_ALLOCA ||
        (uint64_t)offset + needed.bytes > local_size(p->job, object))
        return false;
    Reach own = {0};
    add_reach(p, object, object, &own);
    return !own.escapes;
}

/* Each starts as harmless, and grows until all agree. */
static bool widen_reaches(Promoter *p, IrValue function) {
    Values calls = calls_to(p->job, function);
    uint64_t bytes_in_call = 0;
    bool changed = false;
    for (unsigned i = 0; i < llvm.CountParams(function); i++) {
        Reach *known = promoted_reach(p, function, i);
        if (!known) continue;
        Reach now = *known;
        add_reach(p, llvm.GetParam(function, i), llvm.GetParam(function, i), &now);
        now.bytes = round_up(now.bytes, WORD_BYTES);
        now.escapes |= now.varies || now.bytes > MOST_PROMOTED_BYTES ||
                       (bytes_in_call += now.bytes) > MOST_BYTES_IN_CALL;
        for (size_t c = 0; c < calls.count && !now.escapes; c++)
            now.escapes = !passes_private(p, calls.items[c], i, now);
        changed |= now.escapes || now.bytes != known->bytes || now.align != known->align ||
                   now.writes != known->writes;
        *known = now;
    }
    return changed;
}

/* Rewriting */

typedef struct Promotion {
    IrValue function;
    Reach **reaches; /* by parameter; NULL for those that stay */
    IrType *types, result;
    bool has_value, returns_more;
} Promotion;

static Promotion plan_promotion(const Promoter *p, IrValue function) {
    Job *job = p->job;
    unsigned count = llvm.CountParams(function), results = 0;
    Promotion plan = {function, NEW(job->arena, Reach *, count), NEW(job->arena, IrType, count),
                      .result = llvm.GetReturnType(llvm.GlobalGetValueType(function))};
    IrType *parts = NEW(job->arena, IrType, count + 1);
    plan.has_value = plan.result != job->void_type;
    if (plan.has_value) parts[results++] = plan.result;
    for (unsigned i = 0; i < count; i++) {
        Reach *reach = plan.reaches[i] = promoted_reach(p, function, i);
        plan.types[i] = reach ? llvm.ArrayType(job->i32, (unsigned)reach->bytes / WORD_BYTES)
                              : llvm.TypeOf(llvm.GetParam(function, i));
        if (!reach || !reach->writes) continue;
        parts[results++] = plan.types[i];
        plan.returns_more = true;
    }
    if (plan.returns_more)
        plan.result = llvm.StructTypeInContext(job->context, parts, results, false);
    return plan;
}

static IrValue load_words(Job *job, IrType type, IrValue address) {
    IrValue words = llvm.BuildLoad2(job->builder, type, address, "");
    llvm.SetAlignment(words, 1);
    return words;
}

static void pass_values(Job *job, const Promotion *plan, IrType type, IrValue old) {
    Values addresses = arguments_of(job, old), args = arguments_of(job, old);
    build_before(job, old);
    for (size_t i = 0; i < args.count; i++)
        if (plan->reaches[i]) args.items[i] = load_words(job, plan->types[i], addresses.items[i]);
    IrValue call = build_retyped_call(job, old, type, args), value = plan->has_value ? call : NULL;
    if (value && plan->returns_more) value = llvm.BuildExtractValue(job->builder, call, 0, "");
    for (unsigned i = 0, part = plan->has_value; i < args.count; i++)
        if (plan->reaches[i] && plan->reaches[i]->writes)
            llvm.SetAlignment(
                llvm.BuildStore(job->builder,
                                llvm.BuildExtractValue(job->builder, call, part++, ""),
                                addresses.items[i]),
                1);
    replace_instruction(old, value);
}

static void return_values(Job *job, const Promotion *plan, const IrValue *copies, IrValue ret) {
    IrValue all = llvm.GetUndef(plan->result);
    build_before(job, ret);
    if (plan->has_value)
        all = llvm.BuildInsertValue(job->builder, all, llvm.GetOperand(ret, 0), 0, "");
    for (unsigned i = 0, part = plan->has_value; i < llvm.CountParams(function_of(ret)); i++)
        if (plan->reaches[i] && plan->reaches[i]->writes)
            all = llvm.BuildInsertValue(job->builder, all,
                                        load_words(job, plan->types[i], copies[i]), part++, "");
    llvm.BuildRet(job->builder, all);
    llvm.InstructionEraseFromParent(ret);
}

static void apply_promotion(Job *job, const Promotion *plan) {
    unsigned count = llvm.CountParams(plan->function);
    IrType type = llvm.FunctionType(plan->result, plan->types, count, false);
    if (type == llvm.GlobalGetValueType(plan->function)) return;
    IrValue *copies = NEW(job->arena, IrValue, count), start = first_instruction(plan->function);
    Values calls = calls_to(job, plan->function);
    build_before(job, start);
    for (unsigned i = 0; i < count; i++) {
        if (!plan->reaches[i]) continue;
        copies[i] = build_local(job, plan->types[i]);
        raise_alignment(job, copies[i], (unsigned)plan->reaches[i]->align);
        llvm.ReplaceAllUsesWith(llvm.GetParam(plan->function, i), copies[i]);
    }
    IrValue function = retype_function(job, plan->function, type);
    build_before(job, start);
    for (unsigned i = 0; i < count; i++)
        if (copies[i]) llvm.BuildStore(job->builder, llvm.GetParam(function, i), copies[i]);
    FOR_INSTRUCTIONS (ret, function)
        if (plan->returns_more && opcode_of(ret) == IR_RET) return_values(job, plan, copies, ret);
    for (size_t i = 0; i < calls.count; i++) pass_values(job, plan, type, calls.items[i]);
}

static void add_candidates(Promoter *p, IrValue function) {
    for (unsigned i = 0; i < llvm.CountParams(function); i++)
        if (llvm.TypeOf(llvm.GetParam(function, i)) == p->job->ptr &&
            !get_attribute(function, i + 1, "byval"))
            map_put(&p->reaches, llvm.GetParam(function, i),
                    COPY_OF(p->job->arena, Reach, (&(Reach){.bytes = WORD_BYTES, .align = 1})));
}

void promote_pointers(Job *job) {
    Promoter p = {job, {.arena = job->arena}};
    Values functions = {0};
    if (job->request->sanitize) return; /* to pass an unset value is to use it */
    FOR_BODIES (function, job->module)
        if (!is_entry(function) && !after_prefix(name_of(function), "gj.") &&
            !has_address_taken(function))
            PUSH(job->arena, functions, function);
    for (size_t i = 0; i < functions.count; i++) add_candidates(&p, functions.items[i]);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < functions.count; i++)
            changed |= widen_reaches(&p, functions.items[i]);
    }
    Promotion *plans = NEW(job->arena, Promotion, functions.count);
    for (size_t i = 0; i < functions.count; i++) plans[i] = plan_promotion(&p, functions.items[i]);
    for (size_t i = 0; i < functions.count; i++) apply_promotion(job, &plans[i]);
    if (p.reaches.count) run_passes(job, "function(sroa)");
}
