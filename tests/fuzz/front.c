/* A libFuzzer target for the front end: `make fuzz`. Any text must give IR that LLVM accepts, or a
 * compile error. */
#include "../../gpujit.c" /* NOLINT(bugprone-suspicious-include) */

typedef struct FuzzInput {
    Arena arena;
    Unit unit;
} FuzzInput;

static void translate_and_verify(void *data) {
    FuzzInput *input = data;
    Translation c = translate(&input->arena, &input->unit);
    IrContext context = llvm.ContextCreate();
    IrModule module = NULL;
    char *message = NULL;
    if (llvm.ContextSetOpaquePointers) llvm.ContextSetOpaquePointers(context, true);
    IrBuffer buffer = llvm.CreateMemoryBufferWithMemoryRange(c.ir.data, c.ir.length, "", true);
    if (llvm.ParseIRInContext(context, buffer, &module, &message) ||
        llvm.VerifyModule(module, IR_RETURN_STATUS, &message)) {
        fprintf(stderr, "%s\n", message);
        abort();
    }
    llvm.DisposeMessage(message);
    llvm.ContextDispose(context);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    char *source = memcpy(calloc(1, length + 1), bytes, length);
    FuzzInput input = {.unit = {.name = "fuzz.cu", .source = source, .length = length, .sm = 80}};
    if (load_llvm()) abort();
    gj_status status = arena_run(&input.arena, translate_and_verify, &input);
    if (status && status != GJ_ERROR_COMPILE) abort();
    arena_free(&input.arena);
    free(source);
    return 0;
}
