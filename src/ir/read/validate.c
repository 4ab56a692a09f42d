/* Refuses what LLVM's verifier accepts but a device cannot run. Left alone, most of it would abort
 * in code generation or come back from the assembler without a source line. */
#include "read.h"

typedef struct Validation {
    Job *job;
    Map seen; /* constants and types that need no second look */
} Validation;

/* A breadth-first walk from the kernels, so that each message shows a shortest call chain. */
void find_callers(Job *job, const Entry *entries, size_t count) {
    Values queue = {0};
    job->notes->callers = (Map){.arena = job->arena};
    for (size_t i = 0; i < count; i++) PUSH(job->arena, queue, entries[i].function);
    for (size_t i = 0; i < queue.count; i++) {
        FOR_INSTRUCTIONS (user, queue.items[i]) {
            for (int n = 0; n < llvm.GetNumOperands(user); n++) {
                IrValue used = llvm.IsAFunction(llvm.GetOperand(user, (unsigned)n));
                if (!used || map_get(&job->notes->callers, used)) continue;
                map_put(&job->notes->callers, used, user);
                PUSH(job->arena, queue, used);
            }
        }
    }
}

static bool is_known_space(unsigned space) {
    enum { SPACE_CLUSTER = 7, SPACE_PARAM = 101 };
    return (space <= SPACE_CLUSTER && space != 2) || space == SPACE_PARAM;
}

static void check_type(Validation *v, IrValue at, IrType type) {
    if (!map_add(&v->seen, type)) return;
    unsigned kind = kind_of(type);
    if (kind == IR_X86_FP80 || kind == IR_FP128 || kind == IR_PPC_FP128 ||
        kind == IR_SCALABLE_VECTOR ||
        (kind == IR_POINTER && !is_known_space(llvm.GetPointerAddressSpace(type))))
        problem(v->job, at, "the type %s does not exist on a GPU", show_type(v->job, type));
    if (kind == IR_VECTOR || kind == IR_ARRAY) check_type(v, at, llvm.GetElementType(type));
    if (kind == IR_STRUCT)
        for (unsigned i = 0; i < llvm.CountStructElementTypes(type); i++)
            check_type(v, at, llvm.StructGetTypeAtIndex(type, i));
}

static void check_cast(Job *job, IrValue at, IrValue cast) {
    if (opcode_of(cast) != IR_ADDRSPACECAST) return;
    unsigned from = space_of(llvm.GetOperand(cast, 0)), to = space_of(cast);
    if (from != SPACE_GENERIC && to != SPACE_GENERIC)
        problem(job, at,
                "illegal address space cast from addrspace(%u) to addrspace(%u); one side must "
                "be generic",
                from, to);
}

/* The type that a function declared in the module really has, or NULL if nothing defines it. */
static IrType provided_type(Job *job, const char *name) {
    const char *signature = builtin_signature(name);
    if (!signature) signature = native_maths_signature(job, name);
    if (signature) return signature_type(job, signature);
    return after_prefix(name, "__nv_") ? job->target->maths_type(job, name) : NULL;
}

static const char *intrinsic_fault(Job *job, IrValue function, const char *family) {
    const char *name = name_of(function);
    if (!llvm.GetIntrinsicID(function))
        return format(job->arena, "LLVM %u has no intrinsic %s", llvm.version, name);
    if (is_listed(copy_bytes(job->arena, family, strcspn(family, ".")),
                  "aarch64 amdgcn arm bpf coro dx eh hexagon loongarch mips ppc r600 riscv s390 "
                  "spv va_copy va_end va_start ve wasm x86 xcore"))
        return format(job->arena, "the intrinsic %s does not exist on a GPU", name);
    return NULL;
}

static const char *external_fault(Job *job, IrValue function) {
    const char *name = name_of(function), *rest = after_prefix(name, DISGUISED_PREFIX);
    const char *family = after_prefix(name, "llvm.");
    if (family) return intrinsic_fault(job, function, family);
    if (rest) {
        const char *real = format(job->arena, "llvm.%s", rest);
        const char *fault = map_get_name(&job->notes->misdeclared, real, strlen(real));
        if (fault) return fault;
    }
    IrType declared = llvm.GlobalGetValueType(function), real = provided_type(job, name);
    if (real) return real == declared ? NULL : wrong_declaration(job, name, declared, real);
    const char *plain = plain_name(job, name);
    if (equal(plain, name)) return format(job->arena, "undefined function %s", name);
    return format(job->arena, "undefined function %s (%s)", plain, name);
}

static bool check_external(Job *job, IrValue at, IrValue global) {
    const char *fault = NULL;
    if (llvm.IsAFunction(global))
        fault = external_fault(job, global);
    else if (space_of(global) != SPACE_SHARED)
        fault = format(job->arena, "undefined variable %s", name_of(global));
    if (fault) problem(job, at, "%s", fault);
    return !fault;
}

static void check_constant(Validation *v, IrValue at, IrValue constant) {
    if (llvm.IsAGlobalValue(constant)) {
        if (llvm.IsDeclaration(constant)) check_external(v->job, at, constant);
        return;
    }
    if (!map_add(&v->seen, constant)) return;
    check_type(v, at, llvm.TypeOf(constant));
    check_cast(v->job, at, constant);
    if (llvm.IsABlockAddress(constant))
        problem(v->job, at, "the address of a label cannot be taken on a GPU");
    else
        for (int i = 0; i < llvm.GetNumOperands(constant); i++)
            check_constant(v, at, llvm.GetOperand(constant, (unsigned)i));
}

static size_t count_conversions(const char *pattern) {
    size_t count = 0;
    for (Conversion c; find_conversion(pattern, &c); pattern = c.end) count += value_bytes(&c) != 0;
    return count;
}

/* The driver prints garbage for further arguments. */
static void check_printf(Job *job, IrValue call) {
    const char *pattern = constant_string(job, llvm.GetOperand(call, 0));
    size_t count = llvm.GetNumArgOperands(call) - 1;
    if (pattern) count = max_size(count, count_conversions(pattern));
    if (count > MAX_FORMAT_ARGUMENTS)
        problem(job, call, "printf takes at most %d arguments after its format, not %zu",
                MAX_FORMAT_ARGUMENTS, count);
}

static const char *function_name(Job *job, IrValue function) {
    if (llvm.IsDeclaration(function)) {
        const char *rest = after_prefix(name_of(function), DISGUISED_PREFIX);
        return rest ? format(job->arena, "llvm.%s", rest) : name_of(function);
    }
    Frames frames = frames_of(job, first_instruction(function));
    return frames.items[frames.count - 1].function;
}

static bool check_on_target(Job *job, IrValue call) {
    const char *refusal = lacking_on_target(job, call);
    if (refusal) problem(job, call, "%s", refusal);
    return !refusal;
}

static void check_direct_call(Job *job, IrValue call, IrValue callee) {
    IrType called = llvm.GetCalledFunctionType(call), real = llvm.GlobalGetValueType(callee);
    if (called != real) {
        problem(job, call, "%s is called as `%s`, but its type is `%s`", function_name(job, callee),
                show_type(job, called), show_type(job, real));
    } else if (calls_named(call, "llvm.")) {
        if (check_external(job, call, callee)) check_on_target(job, call);
    } else if (llvm.IsDeclaration(callee) && check_on_target(job, call) &&
               check_external(job, call, callee) && is_listed(name_of(callee), "printf vprintf")) {
        check_printf(job, call);
    }
}

static bool is_fixed_address(IrValue callee) {
    while (opcode_of(callee) == IR_INTTOPTR || opcode_of(callee) == IR_ADDRSPACECAST ||
           opcode_of(callee) == IR_BITCAST)
        callee = llvm.GetOperand(callee, 0);
    return llvm.IsAConstant(callee) && !llvm.IsAFunction(callee);
}

static void check_call(Job *job, IrValue call) {
    IrValue callee = llvm.GetCalledValue(call);
    if (llvm.IsAFunction(callee))
        check_direct_call(job, call, callee);
    else if (llvm.IsAInlineAsm(callee))
        check_on_target(job, call);
    else if (is_fixed_address(callee))
        problem(job, call, "call through the constant address `%s`; a kernel cannot call host code",
                show_value(job, callee));
}

static const char *instruction_fault(IrValue instruction) {
    switch (opcode_of(instruction)) {
    case IR_INVOKE:
    case IR_LANDINGPAD:
    case IR_RESUME: return "C++ exceptions do not exist on a GPU";
    case IR_INDIRECTBR:
    case IR_CALLBR: return "a computed goto cannot run on a GPU";
    case IR_VAARG: return "variable arguments do not exist on a GPU";
    case IR_ALLOCA:
        return llvm.IsAConstantInt(llvm.GetOperand(instruction, 0))
                   ? NULL
                   : "the size of a local array must be a constant";
    case IR_STORE:
        return space_of(llvm.GetOperand(instruction, 1)) == SPACE_CONSTANT
                   ? "a kernel cannot write to constant memory"
                   : NULL;
    default: return NULL;
    }
}

static void check_instruction(Validation *v, IrValue instruction) {
    const char *fault = instruction_fault(instruction);
    int operands = llvm.GetNumOperands(instruction);
    if (fault) problem(v->job, instruction, "%s", fault);
    check_type(v, instruction, llvm.TypeOf(instruction));
    check_cast(v->job, instruction, instruction);
    if (llvm.IsACallInst(instruction)) {
        check_call(v->job, instruction);
        operands--; /* the last one is the callee */
    }
    for (int i = 0; i < operands; i++) {
        IrValue operand = llvm.GetOperand(instruction, (unsigned)i);
        if (llvm.IsAConstant(operand)) check_constant(v, instruction, operand);
    }
}

static void check_variable(Validation *v, IrValue variable) {
    IrValue value = llvm.GetInitializer(variable);
    const char *name = source_name(v->job, variable);
    if (!value) return;
    if (is_listed(name_of(variable), "llvm.global_ctors llvm.global_dtors") && !llvm.IsNull(value))
        problem(v->job, NULL, "a device variable cannot have a constructor or destructor");
    else if (llvm.IsThreadLocal(variable) || space_of(variable) > SPACE_CONSTANT)
        problem(v->job, NULL, "%s must be in global, shared or constant memory", name);
    else if (space_of(variable) == SPACE_SHARED && !llvm.IsUndef(value) && !llvm.IsNull(value))
        problem(v->job, NULL, "the shared variable %s cannot have an initial value", name);
    check_type(v, NULL, llvm.TypeOf(variable));
    check_constant(v, NULL, value);
}

void validate_module(Job *job) {
    Validation validation = {job, {.arena = job->arena}};
    find_callers(job, job->notes->entries.items, job->notes->entries.count);
    if (llvm.GetFirstGlobalIFunc(job->module)) problem(job, NULL, "a GPU has no ifunc");
    FOR_GLOBALS (variable, job->module) check_variable(&validation, variable);
    FOR_BODIES (function, job->module) {
        if (is_entry(function)) continue;
        if (llvm.IsFunctionVarArg(llvm.GlobalGetValueType(function)))
            problem(job, first_instruction(function), "variable arguments do not exist on a GPU");
        FOR_INSTRUCTIONS (instruction, function) check_instruction(&validation, instruction);
    }
    if (job->notes->problem_count) raise_problems(job);
    job->notes->callers = (Map){.arena = job->arena}; /* inlining is about to delete them */
}
