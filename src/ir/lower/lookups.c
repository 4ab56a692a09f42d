/* While LLVM optimises, a lookup counts as pure, so that it is shared and leaves loops. Afterwards
 * the scopes are put in memory, and a lookup that is still in a loop remembers its last object. */
#include "../../llvm/graph.h"
#include "lower.h"

void keep_lookups_pure(Job *job) {
    IrValue find = find_function(job, "gj.find");
    if (!find) return;
    remove_attribute(find, IR_FUNCTION_INDEX, "convergent");
    add_flag(job, find, "speculatable");
    mark_pure(job, find);
}

/* The operands after the first are laid out as an ObjectScope is, but for its count. */
static void store_scope(Job *job, IrValue call) {
    IrBuilder b = job->builder;
    Values args = arguments_of(job, call);
    IrValue is_wanted = args.items[0], outer = args.items[1];
    args.items[0] = outer;
    args.items[1] = const_i64(job, (int64_t)args.count / 2 - 1);
    build_before(job, call);
    IrValue scope = build_local(job, llvm.ArrayType(job->i64, (unsigned)args.count));
    llvm.SetAlignment(scope, OBJECTS_ALIGNMENT);
    IrValue flags =
        llvm.BuildOr(b, llvm.BuildAnd(b, outer, const_i64(job, OBJECTS_ALIGNMENT - 1), ""),
                     const_i64(job, OBJECTS_IN_SCOPE), "");
    IrValue inner = llvm.BuildOr(b, llvm.BuildPtrToInt(b, scope, job->i64, ""), flags, "");
    IrValue objects = llvm.BuildSelect(b, is_wanted, inner, outer, "");
    if (!llvm.IsAConstant(is_wanted)) build_aside(job, call, llvm.BuildNot(b, is_wanted, ""));
    for (size_t i = 0; i < args.count; i++)
        llvm.BuildStore(b, args.items[i], build_field(job, scope, i * sizeof(uint64_t)));
    replace_instruction(call, objects);
}

static void remember_object(Job *job, IrValue call) {
    IrBuilder b = job->builder;
    IrType type = llvm.TypeOf(call);
    build_before(job, call);
    IrValue memory = build_local(job, type), last = llvm.BuildLoad2(b, type, memory, "");
    IrValue facts = llvm.BuildExtractValue(b, last, 1, "");
    IrValue place =
        llvm.BuildSub(b, llvm.GetOperand(call, 1), llvm.BuildExtractValue(b, last, 0, ""), "");
    IrValue is_inside = llvm.BuildICmp(
        b, IR_ULT, place, llvm.BuildLShr(b, facts, const_i64(job, FACT_SIZE_SHIFT), ""), "");
    IrValue is_live =
        llvm.BuildIsNotNull(b, llvm.BuildAnd(b, facts, const_i64(job, OBJECT_LIVE), ""), "");
    IrValue is_same = llvm.BuildAnd(b, is_inside, is_live, ""),
            object = llvm.BuildLoad2(b, type, memory, "");
    llvm.ReplaceAllUsesWith(call, object);
    build_aside(job, object, is_same);
    IrValue end = llvm.GetBasicBlockTerminator(llvm.GetInsertBlock(b));
    move_before(job, call, end);
    llvm.BuildStore(b, call, memory);
    build_after(job, memory);
    llvm.BuildStore(b, llvm.ConstNull(type), memory);
}

/* Once a block may be freed, nothing can be remembered. */
static bool remember_objects(Job *job, IrValue function, IrValue find) {
    Values calls = {0};
    Graph graph = {0};
    FOR_INSTRUCTIONS (call, function) {
        if (callee_of(call) != find || find_function(job, "gj.forget_block")) continue;
        if (!graph.order.count) graph = graph_of(job, function);
        if (node_of(&graph, call) && node_of(&graph, call)->loop) PUSH(job->arena, calls, call);
    }
    for (size_t i = 0; i < calls.count; i++) remember_object(job, calls.items[i]);
    return calls.count != 0;
}

void settle_lookups(Job *job) {
    IrValue find = find_function(job, "gj.find");
    bool remembers = false;
    FOR_FUNCTIONS (function, job->module) {
        Values scopes =
            after_prefix(name_of(function), "gj.scope.") ? calls_to(job, function) : (Values){0};
        for (size_t i = 0; i < scopes.count; i++) store_scope(job, scopes.items[i]);
    }
    if (!find) return;
    clear_attributes(job, find, IR_FUNCTION_INDEX);
    add_flag(job, find, "noinline");
    add_flag(job, find, "nounwind");
    FOR_BODIES (function, job->module) remembers |= remember_objects(job, function, find);
    if (remembers) run_passes(job, "function(sroa,instsimplify)");
}
