/* The start of the compiler's second half: takes from a program's bitcode what one variant needs.
 */
#include "ir.h"

/* An alias has the entry of the kernel before it. */
static bool is_entry_taken(const Job *job, const Kernel *kernel) {
    const Notes *notes = job->notes;
    const Entry *last =
        notes->entries.count ? &notes->entries.items[notes->entries.count - 1] : NULL;
    return last && equal(kernel_of_entry(job, last)->symbol.inside, kernel->symbol.inside);
}

/* The linker reads an internal function only if something refers to it. */
static void choose_entries(Job *job) {
    const Program *program = job->program;
    for (size_t i = 0; i < program->kernels.count; i++) {
        const Kernel *kernel = &program->kernels.items[i];
        if (is_entry_taken(job, kernel)) continue;
        bool is_chosen = has_kernel(program, job->request->variant, i);
        llvm.SetLinkage(llvm.GetNamedFunction(job->library, kernel->symbol.inside),
                        is_chosen ? IR_EXTERNAL_LINKAGE : IR_INTERNAL_LINKAGE);
        if (is_chosen) PUSH(job->arena, job->notes->entries, (Entry){.kernel = i});
    }
}

void read_lowered(Job *job) {
    job->module = llvm.ModuleCreateWithNameInContext("gpujit", job->context);
    llvm.SetTarget(job->module, take_message(job, llvm.GetTargetMachineTriple(job->machine)));
    llvm.SetModuleDataLayout(job->module, job->layout);
    if (!open_bitcode(job, job->program->lowered))
        stop(job, "LLVM %u cannot read the module again: %s", llvm.version, job->diagnostic);
    choose_entries(job);
    FOR_GLOBALS (variable, job->library)
        if (is_home_variable(variable) &&
            (!job->request->variant->is_home || is_borrowed(job, variable)))
            llvm.SetInitializer(variable, NULL);
    link_library(job);
    for (size_t i = 0; i < job->notes->entries.count; i++) {
        Entry *entry = &job->notes->entries.items[i];
        entry->function = find_function(job, kernel_of_entry(job, entry)->symbol.inside);
    }
}

/* Variables that are at home */

/* Constants stay so, though they are reached as global memory. */
static void mark_reads_invariant(Job *job, IrValue pointer) {
    FOR_USERS (user, pointer) {
        if (derived_from(user)) mark_reads_invariant(job, user);
        if (opcode_of(user) == IR_LOAD) set_empty_metadata(job, user, "invariant.load");
    }
}

static void load_import(Job *job, IrValue table, size_t place, IrValue variable) {
    unsigned space = space_of(variable) == SPACE_CONSTANT ? SPACE_GLOBAL : space_of(variable);
    Values users = users_of(job, variable);
    for (size_t i = 0; i < users.count; i++) {
        IrValue freeze = users.items[i];
        if (!llvm.IsAInstruction(freeze)) continue;
        build_before(job, freeze);
        IrValue address =
            llvm.BuildLoad2(job->builder, llvm.PointerTypeInContext(job->context, space),
                            build_field(job, table, place * sizeof(void *)), "");
        set_empty_metadata(job, address, "invariant.load");
        set_number_metadata(job, address, "align",
                            const_i64(job, (int64_t)variable_alignment(job, variable)));
        if (space != space_of(variable)) mark_reads_invariant(job, freeze);
        Values casts = space == space_of(variable) ? (Values){0} : users_of(job, freeze);
        for (size_t c = 0; c < casts.count; c++) llvm.SetOperand(casts.items[c], 0, address);
        replace_instruction(freeze, address);
    }
    llvm.ReplaceAllUsesWith(variable, llvm.GetUndef(llvm.TypeOf(variable)));
    llvm.DeleteGlobal(variable);
}

static bool is_imported(IrValue global) {
    return is_home_variable(global) && llvm.IsDeclaration(global);
}

void import_variables(Job *job) {
    Values imported = {0};
    for (uint32_t i = 0; i < job->program->globals.count; i++) {
        IrValue variable =
            llvm.GetNamedGlobal(job->module, job->program->globals.items[i].symbol.inside);
        if (!variable || !llvm.IsDeclaration(variable)) continue;
        PUSH(job->arena, imported, variable);
        PUSH(job->arena, job->code->imports, i);
    }
    if (!imported.count) return;
    FOR_BODIES (function, job->module) expand_constants(job, function, is_imported);
    IrType type = llvm.ArrayType(job->i64, (unsigned)imported.count);
    IrValue table = llvm.AddGlobalInAddressSpace(job->module, type, IMPORTS_NAME, SPACE_CONSTANT);
    llvm.SetInitializer(table, llvm.ConstNull(type));
    llvm.SetExternallyInitialized(table, true);
    for (size_t i = 0; i < imported.count; i++) load_import(job, table, i, imported.items[i]);
}

/* gj_fixed */

static void fix_block(Job *job, IrValue entry, const uint32_t block[3], bool is_alone) {
    for (int axis = 0; axis < 3; axis++) {
        const char *name = format(job->arena, "llvm.nvvm.read.ptx.sreg.ntid.%c", 'x' + axis);
        Values reads = calls_to(job, find_function(job, name));
        for (size_t i = 0; i < reads.count; i++)
            if (is_alone || function_of(reads.items[i]) == entry)
                replace_instruction(reads.items[i], const_i32(job, block[axis]));
    }
}

void fix_values(Job *job) {
    const Variant *variant = job->request->variant;
    for (size_t e = 0; variant->fixed.count && e < job->notes->entries.count; e++) {
        const Entry *entry = &job->notes->entries.items[e];
        if (!is_variant_s_own(job, entry)) continue;
        fix_block(job, entry->function, variant->fixed.block, job->notes->entries.count == 1);
        for (size_t i = 0; i < variant->fixed.count; i++) {
            struct FixedValue value = variant->fixed.values[i];
            IrValue param = llvm.GetParam(entry->function, (unsigned)value.param);
            IrValue bits = size_of(job, llvm.TypeOf(param)) == 8
                               ? const_i64(job, (int64_t)value.bits)
                               : const_i32(job, (int64_t)value.bits);
            llvm.ReplaceAllUsesWith(param,
                                    llvm.BuildBitCast(job->builder, bits, llvm.TypeOf(param), ""));
        }
    }
}
