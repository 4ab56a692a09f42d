/* Makes a foreign module ours: finds its kernels and variables, gives everything a name that any
 * assembler accepts, and drops what no kernel reaches. */
#include "read.h"

typedef struct Marks {
    bool is_kernel;
    bool is_streaming;
    uint32_t max_block[3], required_block[3], cluster[3], min_blocks, max_registers;
    Strings names;
} Marks;

static Marks *marks_of(Map *marks, IrValue function) {
    if (!map_get(marks, function)) map_put(marks, function, NEW(marks->arena, Marks, 1));
    return map_get(marks, function);
}

static void check_triple(Job *job) {
    const char *triple = llvm.GetTarget(job->module);
    if (*triple && !after_prefix(triple, "nvptx64"))
        stop(job,
             "this IR is for %s, not nvptx64-nvidia-cuda; with clang, use -x cuda "
             "--cuda-device-only",
             triple);
    llvm.SetTarget(job->module, take_message(job, llvm.GetTargetMachineTriple(job->machine)));
    llvm.SetModuleDataLayout(job->module, job->layout);
}

/* An alias of a kernel becomes one more name for it. */
static void resolve_aliases(Job *job, Map *marks) {
    for (IrValue alias = llvm.GetFirstGlobalAlias(job->module); alias;
         alias = llvm.GetNextGlobalAlias(alias)) {
        IrValue target = llvm.AliasGetAliasee(alias);
        while (llvm.IsAGlobalAlias(target)) target = llvm.AliasGetAliasee(target);
        Marks *found = marks_of(marks, target);
        PUSH(job->arena, found->names, format(job->arena, "%s", name_of(alias)));
        llvm.ReplaceAllUsesWith(alias, target);
        llvm.SetLinkage(alias, IR_INTERNAL_LINKAGE);
        set_name(alias, "");
    }
}

static void set_mark(Marks *marks, const char *key, uint32_t value) {
    static const char *const maximum[] = {"maxntidx", "maxntidy", "maxntidz"};
    static const char *const required[] = {"reqntidx", "reqntidy", "reqntidz"};
    static const char *const cluster[] = {"cluster_dim_x", "cluster_dim_y", "cluster_dim_z"};
    if (equal(key, "kernel") && value) marks->is_kernel = true;
    if (equal(key, "minctasm")) marks->min_blocks = value;
    if (equal(key, "maxnreg")) marks->max_registers = value;
    for (int axis = 0; axis < 3; axis++) {
        if (equal(key, maximum[axis])) marks->max_block[axis] = value;
        if (equal(key, required[axis])) marks->required_block[axis] = value;
        if (equal(key, cluster[axis])) marks->cluster[axis] = value;
    }
}

/* An annotation is a function followed by pairs of key and number. read.c renamed the list. */
static void read_annotations(Job *job, Map *marks) {
    Values nodes = named_metadata(job, "nvvm_annotations");
    for (size_t n = 0; n < nodes.count; n++) {
        Values parts = operands_of_node(job, nodes.items[n]);
        if (!parts.count || !parts.items[0] || !llvm.IsAFunction(parts.items[0])) continue;
        for (size_t i = 1; i < parts.count; i += 2) {
            unsigned length = 0;
            const char *key = parts.items[i] ? llvm.GetMDString(parts.items[i], &length) : NULL;
            IrValue value = i + 1 < parts.count ? parts.items[i + 1] : NULL;
            if (!key || !value)
                problem(job, NULL, "nvvm.annotations for %s must be pairs of a string and a value",
                        name_of(parts.items[0]));
            else if (llvm.IsAConstantInt(value))
                set_mark(marks_of(marks, parts.items[0]), copy_bytes(job->arena, key, length),
                         (uint32_t)llvm.ConstIntGetZExtValue(value));
        }
    }
}

/* Since LLVM 21 launch bounds are attributes, such as "nvvm.maxntid"="16,16". */
static void read_bound(Job *job, IrValue function, const char *key, uint32_t *values, int count) {
    const char *text = get_text_attribute(job, function, IR_FUNCTION_INDEX, key);
    for (int i = 0; text && is_digit(*text) && i < count; i++) {
        char *end = NULL;
        values[i] = (uint32_t)strtoul(text, &end, 10);
        text = end + (*end == ',');
    }
}

static void read_attributes(Job *job, IrValue function, Marks *marks) {
    if (llvm.GetFunctionCallConv(function) == IR_PTX_KERNEL) marks->is_kernel = true;
    marks->is_streaming =
        get_text_attribute(job, function, IR_FUNCTION_INDEX, "gj.streaming") != NULL;
    read_bound(job, function, "nvvm.maxntid", marks->max_block, 3);
    read_bound(job, function, "nvvm.reqntid", marks->required_block, 3);
    read_bound(job, function, "nvvm.cluster_dim", marks->cluster, 3);
    read_bound(job, function, "nvvm.minctasm", &marks->min_blocks, 1);
    read_bound(job, function, "nvvm.maxnreg", &marks->max_registers, 1);
}

/* The number keeps it apart from every other symbol, ours and the device libraries' included. */
static const char *private_name(Job *job, const char *name, size_t number) {
    char *safe = format(job->arena, "_%.100s$%zu", name, number);
    for (char *at = safe; at < strrchr(safe, '$'); at++)
        if (!is_letter(*at) && !is_digit(*at)) *at = '_';
    return safe;
}

/* Profilers and PTX dumps show a kernel's symbol, so it keeps its name where that is safe. */
static const char *entry_name(Job *job, const char *name) {
    bool safe = is_letter(*name) && !after_prefix(name, "__") && !builtin_signature(name) &&
                !is_listed(name, "_ WARP_SZ function_name inlined_at");
    for (const char *at = name; *at; at++) safe = safe && (is_letter(*at) || is_digit(*at));
    return safe ? name
                : format(job->arena, "k%s", private_name(job, name, job->notes->entries.count));
}

static Symbol describe_symbol(Job *job, const char *name, const char *inside) {
    return (Symbol){name, plain_name(job, name), inside};
}

static void adopt_kernel(Job *job, IrValue body, const Marks *marks) {
    const char *name = marks->names.items[0];
    Kernel kernel = {.symbol = describe_symbol(job, name, entry_name(job, name)),
                     .min_blocks = marks->min_blocks,
                     .max_registers = marks->max_registers,
                     .is_streaming = marks->is_streaming};
    Entry entry = {.kernel = job->program->kernels.count};
    for (int axis = 0; axis < 3; axis++) {
        if (marks->required_block[0])
            kernel.required_block[axis] = (uint32_t)max_size(marks->required_block[axis], 1);
        if (marks->cluster[0] || marks->cluster[1] || marks->cluster[2])
            kernel.cluster[axis] = (uint32_t)max_size(marks->cluster[axis], 1);
        if (marks->max_block[axis])
            kernel.max_threads = (uint32_t)max_size(kernel.max_threads, 1) * marks->max_block[axis];
    }
    remove_attribute(body, IR_FUNCTION_INDEX, "noinline");
    add_entry(job, body, &entry, &kernel);
    PUSH(job->arena, job->notes->entries, entry);
    for (size_t i = 0; i < marks->names.count; i++) {
        kernel.symbol = describe_symbol(job, marks->names.items[i], kernel.symbol.inside);
        PUSH(job->arena, job->program->kernels, kernel);
    }
}

static void set_plain_linkage(IrValue global, unsigned linkage) {
    llvm.SetVisibility(global, IR_DEFAULT_VISIBILITY);
    llvm.SetComdat(global, NULL);
    llvm.SetSection(global, "");
    llvm.SetLinkage(global, linkage);
}

/* Promises such as "writes no memory" stop being true once a function can report an exception,
 * and the target named by another compiler is not ours. Anything may contain a barrier. */
static void reset_behaviour(Job *job, IrValue holder) {
    bool keep_apart = has_flag(holder, "noinline") && !has_flag(holder, "optnone");
    clear_attributes(job, holder, IR_FUNCTION_INDEX);
    add_flag(job, holder, "convergent");
    add_flag(job, holder, "nounwind");
    if (keep_apart && llvm.IsAFunction(holder)) add_flag(job, holder, "noinline");
}

static void adopt_function(Job *job, IrValue function, size_t number) {
    if (after_prefix(name_of(function), "llvm.")) return;
    reset_behaviour(job, function);
    llvm.SetFunctionCallConv(function, IR_C_CALL);
    if (llvm.IsDeclaration(function)) return;
    set_name(function, private_name(job, name_of(function), number));
    set_plain_linkage(function, IR_INTERNAL_LINKAGE);
    FOR_INSTRUCTIONS (call, function) {
        if (!llvm.IsACallInst(call) || calls_named(call, "llvm.")) continue;
        reset_behaviour(job, call);
        llvm.SetInstructionCallConv(call, IR_C_CALL);
    }
}

static bool is_parents(const Job *job, const char *name) {
    const Program *parent = job->request->parent;
    for (size_t i = 0; parent && *name && i < parent->globals.count; i++)
        if (equal(parent->globals.items[i].symbol.name, name)) return true;
    return false;
}

static void adopt_variable(Job *job, IrValue variable, size_t number) {
    const char *name = format(job->arena, "%s", name_of(variable));
    if (equal(name, "llvm.used") || equal(name, "llvm.compiler.used")) {
        llvm.DeleteGlobal(variable);
        return;
    }
    if (after_prefix(name, "llvm.")) return;
    bool shared = space_of(variable) == SPACE_SHARED;
    if (llvm.IsDeclaration(variable) && !shared) return;
    Symbol symbol = describe_symbol(job, name, private_name(job, name, number));
    set_name(variable, symbol.inside);
    map_put_name(&job->notes->source_names, symbol.inside, strlen(symbol.inside),
                 (void *)symbol.plain);
    if (llvm.IsDeclaration(variable)) return;
    bool is_private = is_local(variable);
    bool exported = !shared && !(is_private && llvm.IsGlobalConstant(variable));
    set_plain_linkage(variable, exported ? IR_EXTERNAL_LINKAGE : IR_INTERNAL_LINKAGE);
    if (!exported) return;
    /* The host may write it between launches. */
    if (llvm.IsExternallyInitialized(variable)) llvm.SetGlobalConstant(variable, false);
    Global global = {symbol, size_of(job, llvm.GlobalGetValueType(variable)),
                     .is_constant =
                         space_of(variable) == SPACE_CONSTANT || llvm.IsGlobalConstant(variable)};
    if (is_private) global.symbol.name = global.symbol.plain = "";
    global.is_borrowed = !llvm.IsGlobalConstant(variable) && is_parents(job, global.symbol.name);
    if (global.is_borrowed)
        llvm.SetInitializer(variable, llvm.ConstNull(llvm.GlobalGetValueType(variable)));
    PUSH(job->arena, job->program->globals, global);
}

/* A gradient's module has no other kernel. */
static void adopt_gradient(Job *job, IrValue body, Marks marks) {
    for (; marks.names.count; marks.names.count--, marks.names.items++)
        if (equal(*marks.names.items, job->request->differentiated)) break;
    if (!marks.names.count) return;
    marks.names.count = 1;
    adopt_kernel(job, job->request->differentiator->add_adjoints(job, body), &marks);
}

void adopt_module(Job *job) {
    Map marks = {.arena = job->arena};
    Values kernels = {0};
    size_t number = 0;
    check_triple(job);
    name_frames(job);
    FOR_BODIES (function, job->module) {
        Marks *found = marks_of(&marks, function);
        PUSH(job->arena, found->names, format(job->arena, "%s", name_of(function)));
        read_attributes(job, function, found);
    }
    resolve_aliases(job, &marks);
    read_annotations(job, &marks);
    FOR_GLOBALS (variable, job->module) adopt_variable(job, variable, number++);
    FOR_FUNCTIONS (function, job->module) {
        if (!llvm.IsDeclaration(function) && marks_of(&marks, function)->is_kernel)
            PUSH(job->arena, kernels, function);
        adopt_function(job, function, number++);
    }
    for (size_t i = 0; i < kernels.count; i++) {
        const Marks *own = marks_of(&marks, kernels.items[i]);
        if (job->request->differentiator)
            adopt_gradient(job, kernels.items[i], *own);
        else
            adopt_kernel(job, kernels.items[i], own);
    }
    run_passes(job, "globaldce");
}

/* Each has a row of its own, which lacks what was learnt of its kernel since. */
void describe_aliases(Job *job) {
    Kernel *kernels = job->program->kernels.items;
    for (size_t i = 1; i < job->program->kernels.count; i++) {
        Symbol alias = kernels[i].symbol;
        if (alias.inside != kernels[i - 1].symbol.inside) continue;
        kernels[i] = kernels[i - 1];
        kernels[i].symbol = alias;
    }
}
