/* Loads object code with ORC. Each image has a JIT of its own, so that unloading it
 * frees everything. */
#include "cpu.h"

typedef struct Jit {
    IrJit jit;
    CpuKernel *kernels;
    struct Jit *next_stranded;
    char complaint[512]; /* the cause of a failed lookup arrives separately */
} Jit;

static gj_status check_jit(Jit *image, IrError error) {
    if (!error) return GJ_OK;
    char reason[512];
    describe_llvm_error(error, reason, sizeof reason);
    return fail(GJ_ERROR_DEVICE, "loading the module: %s",
                *image->complaint ? image->complaint : reason);
}

/* ORC would print these. */
static void on_jit_error(void *data, IrError error) {
    Jit *image = data;
    describe_llvm_error(error, image->complaint, sizeof image->complaint);
}

/* The default linker changes with the version, and some look for parts of libLLVM among the
 * process's global symbols, where we have not put them. */
static IrLinker create_linker(void *code, IrSession session, const char *triple) {
    (void)triple;
    IrLinker linker = llvm.OrcCreateRTDyldObjectLinkingLayerWithSectionMemoryManager(session);
    if (((const Code *)code)->has_lines)
        llvm.OrcRTDyldObjectLinkingLayerRegisterJITEventListener(
            linker, llvm.CreateGDBRegistrationListener());
    return linker;
}

static IrError add_system_library(IrJit jit, const char *path) {
    IrGenerator generator = NULL;
    IrError error =
        llvm.OrcCreateDynamicLibrarySearchGeneratorForPath(&generator, path, 0, NULL, NULL);
    if (!error) llvm.OrcJITDylibAddGenerator(llvm.OrcLLJITGetMainJITDylib(jit), generator);
    return error;
}

static IrSymbol symbol_of_helper(IrJit jit, const Helper *helper) {
    char name[64];
    bool is_named_by_llvm = after_prefix(helper->name, "__") != NULL;
    snprintf(name, sizeof name, "%s%s", is_named_by_llvm ? "" : "gj.host.", helper->name);
    return (IrSymbol){llvm.OrcLLJITMangleAndIntern(jit, name), (uintptr_t)helper->function,
                      IR_JIT_SYMBOL_GENERIC_FLAGS_EXPORTED, 0};
}

static IrError add_helpers(IrJit jit, const Helper *more) {
    IrSymbol symbols[MAX_HELPERS];
    size_t count = 0;
    for (; helper_at(count); count++) symbols[count] = symbol_of_helper(jit, helper_at(count));
    while (more->name) symbols[count++] = symbol_of_helper(jit, more++);
    return llvm.OrcJITDylibDefine(llvm.OrcLLJITGetMainJITDylib(jit),
                                  llvm.OrcAbsoluteSymbols(symbols, count));
}

static IrError start_jit(Jit *image, const Code *code, const Helper *more) {
    IrJitBuilder builder = llvm.OrcCreateLLJITBuilder();
    llvm.OrcLLJITBuilderSetObjectLinkingLayerCreator(builder, create_linker, (void *)code);
    IrError error = llvm.OrcCreateLLJIT(&image->jit, builder);
    if (error) return error;
    IrJit jit = image->jit;
    llvm.OrcExecutionSessionSetErrorReporter(llvm.OrcLLJITGetExecutionSession(jit), on_jit_error,
                                             image);
    error = add_helpers(jit, more);
    if (!error) error = add_system_library(jit, MATHS_LIBRARY);
    if (!error) error = add_system_library(jit, "libgcc_s.so.1"); /* such as 128-bit division */
    if (error) return error;
    IrBuffer object =
        llvm.CreateMemoryBufferWithMemoryRangeCopy(code->bytes.start, code->bytes.length, "");
    return llvm.OrcLLJITAddObjectFile(jit, llvm.OrcLLJITGetMainJITDylib(jit), object);
}

gj_status jit_load(const Code *code, const Helper *more, void **image) {
    gj_status status = load_libm();
    if (!status) status = begin_using_llvm();
    if (status) return status;
    *image = calloc(1, sizeof(Jit));
    status = *image ? check_jit(*image, start_jit(*image, code, more)) : fail_out_of_memory();
    end_using_llvm();
    return status;
}

/* Once LLVM has ended, nothing can free these. In a list they are no leak to a leak checker. */
static Jit *stranded_images;

void jit_unload(Device *device, void *loaded) {
    (void)device;
    Jit *image = loaded;
    if (image->jit && begin_using_llvm()) {
        image->next_stranded = __atomic_exchange_n(&stranded_images, image, __ATOMIC_RELAXED);
        return;
    }
    if (image->jit) {
        IrError error = llvm.OrcDisposeLLJIT(image->jit);
        if (error) on_jit_error(image, error);
        end_using_llvm();
    }
    for (CpuKernel *next; image->kernels; image->kernels = next) {
        next = image->kernels->next;
        free(image->kernels);
    }
    free(image);
}

/* Stores a pointer of either kind. */
static gj_status look_up(Jit *image, const char *prefix, const char *name, void *pointer) {
    char *symbol = join_strings(prefix, name);
    uint64_t address = 0;
    gj_status status = symbol ? begin_using_llvm() : fail_out_of_memory();
    if (!status) {
        status = check_jit(image, llvm.OrcLLJITLookup(image->jit, &address, symbol));
        end_using_llvm();
    }
    free(symbol);
    memcpy(pointer, &address, sizeof(void *));
    return status;
}

gj_status jit_find_kernel(Device *device, void *loaded, const Kernel *kernel, Function *function) {
    Jit *image = loaded;
    CpuKernel found = {.next = image->kernels};
    const void *plan = NULL;
    gj_status status = look_up(image, "run.", kernel->symbol.inside, &found.run);
    if (!status) status = look_up(image, "plan.", kernel->symbol.inside, &plan);
    if (status || !plan) return status;
    memcpy(&found.plan, plan, sizeof found.plan);
    CpuKernel *kept = malloc(sizeof *kept);
    if (!kept) return fail_out_of_memory();
    *kept = found;
    image->kernels = kept;
    *function = (Function){kept, device->info.max_threads, found.plan.static_shared_bytes, 0};
    return GJ_OK;
}

gj_status jit_find_global(Device *device, void *image, const char *name, void **address) {
    (void)device;
    return look_up(image, "", name, address);
}
