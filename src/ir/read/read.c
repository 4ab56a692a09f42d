/* Reads IR text or bitcode without letting LLVM print, exit or crash.
 *
 * LLVM's parser ends by upgrading old IR and verifying anything with debug information. The first
 * trusts its input and the second prints, or is fatal. Both go by names, so we parse a copy in
 * which those names are disguised, and put back what we need afterwards. */
#include "read.h"

enum { KEEP_POSITIONS = 1, HIDE_INTRINSICS = 2 };

bool is_bitcode(const char *source, size_t length) {
    return length >= 4 &&
           (!memcmp(source, "BC\xC0\xDE", 4) || !memcmp(source, "\xDE\xC0\x17\x0B", 4));
}

static size_t name_length(const char *text) {
    size_t length = 0;
    while (is_letter(text[length]) || is_digit(text[length]) || text[length] == '.') length++;
    return length;
}

/* Every disguise has the length of the name, so columns in messages stay right. */
static void swap_name(char *at, const char *name, const char *disguise) {
    size_t length = strlen(name);
    if (name_length(at) == length && after_prefix(at, name)) memcpy(at, disguise, length);
}

static void disguise_metadata(char *name, int how) {
    swap_name(name, "nvvm.annotations", "nvvm_annotations");
    if (!(how & KEEP_POSITIONS)) return;
    swap_name(name, "dbg", "pos");
    swap_name(name, "llvm.dbg.cu", "llvm.pos.cu");
}

static void disguise_intrinsic(Job *job, char *name, int how) {
    if (!after_prefix(name, "llvm.")) return;
    size_t length = name_length(name);
    if (how & HIDE_INTRINSICS || map_get_name(&job->notes->misdeclared, name, length) ||
        is_retired_access(name, length))
        name[strlen("llvm")] = '_';
}

static const char *disguise(Job *job, const char *source, size_t length, int how) {
    char *text = copy_bytes(job->arena, source, length);
    for (char *at = text; at < text + length; at++) {
        if (after_prefix(at, "!\"Debug Info Version\"")) at[2] = 'd';
        if (*at == ';')
            at += strcspn(at, "\n");
        else if (*at == '"')
            at += strcspn(at + 1, "\"") + 1;
        else if (*at == '!')
            disguise_metadata(at + 1, how);
        else if (*at == '@')
            disguise_intrinsic(job, at + 1 + (at[1] == '"'), how);
    }
    return text;
}

static const char *parse_disguised(Job *job, const char *text, size_t length, int how) {
    return parse_library(job, "ir", disguise(job, text, length, how), length);
}

/* The complaint is "ir:line:column: error: what", the disguised line and a caret. */
static NORETURN void stop_at_syntax_error(Job *job, const char *text, const char *complaint) {
    gj_frame frame = {"", job->name, 0, 0};
    const char *position = after_prefix(complaint, "ir:"), *what = strstr(complaint, "error: ");
    char *end = NULL;
    if (position) frame.line = (int)strtol(position, &end, 10);
    if (!frame.line || !what) stop(job, "%s", complaint);
    frame.column = (int)strtol(end + 1, NULL, 10);
    add_position(&job->notes->problems, &frame);
    text_bytes(&job->notes->problems, what, strcspn(what, "\n"));
    add_excerpt(&job->notes->problems, line_of(job->arena, text, frame.line), frame.column);
    PUSH(job->arena, job->notes->first_trace, frame);
    raise_problems(job);
}

static void restore_subprogram(IrValue function, unsigned kind) {
    size_t count = 0;
    IrMetadata found = NULL;
    IrAttachments attachments = llvm.GlobalCopyAllMetadata(function, &count);
    for (unsigned i = 0; i < count; i++)
        if (llvm.ValueMetadataEntriesGetKind(attachments, i) == kind)
            found = llvm.ValueMetadataEntriesGetMetadata(attachments, i);
    llvm.DisposeValueMetadataEntries(attachments);
    llvm.GlobalClearMetadata(function);
    if (found && llvm.GetMetadataKind(found) == IR_SUBPROGRAM) llvm.SetSubprogram(function, found);
}

static void restore_location(IrValue instruction, unsigned kind) {
    IrValue node = llvm.GetMetadata(instruction, kind);
    if (!node) return;
    llvm.SetMetadata(instruction, kind, NULL);
    if (llvm.GetMetadataKind(llvm.ValueAsMetadata(node)) == IR_LOCATION)
        llvm.InstructionSetDebugLoc(instruction, llvm.ValueAsMetadata(node));
}

static void restore_positions(Job *job) {
    unsigned kind = metadata_kind(job, "pos");
    Values units = named_metadata(job, "llvm.pos.cu");
    for (size_t i = 0; i < units.count; i++)
        llvm.AddNamedMetadataOperand(job->module, "llvm.dbg.cu", units.items[i]);
    FOR_GLOBALS (global, job->module) llvm.GlobalClearMetadata(global);
    FOR_FUNCTIONS (function, job->module) {
        restore_subprogram(function, kind);
        FOR_INSTRUCTIONS (instruction, function) restore_location(instruction, kind);
    }
}

/* In disguise they are ordinary functions, on which the verifier refuses this attribute. */
static void relax_disguised_intrinsics(Job *job) {
    FOR_FUNCTIONS (function, job->module)
        if (after_prefix(name_of(function), DISGUISED_PREFIX))
            for (unsigned i = 1; i <= llvm.CountParams(function); i++)
                remove_attribute(function, i, "immarg");
}

/* Parses into job->module. Returns the verifier's complaint, or NULL. */
static const char *parse_and_verify(Job *job, const char *text, size_t length, int how) {
    const char *complaint = parse_disguised(job, text, length, how);
    if (complaint) stop_at_syntax_error(job, text, complaint);
    job->module = job->library;
    job->library = NULL;
    restore_positions(job);
    relax_disguised_intrinsics(job);
    upgrade_accesses(job);
    char *message = NULL;
    bool invalid = llvm.VerifyModule(job->module, IR_RETURN_STATUS, &message);
    complaint = take_message(job, message);
    return invalid ? complaint : NULL;
}

static void read_text(Job *job, const char *text, size_t length) {
    const char *end = text + length;
    text = after_byte_order_mark(text);
    length = (size_t)(end - text);
    if (!job->request->is_ours && strstr(text, "llvm.") &&
        !parse_disguised(job, text, length, HIDE_INTRINSICS))
        screen_intrinsics(job, job->library);

    const char *complaint = parse_and_verify(job, text, length, KEEP_POSITIONS);
    if (!complaint) return;
    const char *without_positions = parse_and_verify(job, text, length, 0);
    if (without_positions) stop(job, "invalid IR: %s", without_positions);
    text_add(&job->notes->warnings, "%s: warning: ignoring invalid debug information: %.*s\n",
             job->name, (int)strcspn(complaint, "\n"), complaint);
}

/* Loading a function at a time, which an empty pass manager does, skips the fatal verification. */
static const char *bitcode_to_text(Job *job) {
    IrModule module = NULL;
    IrBuffer buffer = llvm.CreateMemoryBufferWithMemoryRange(job->request->source,
                                                             job->request->length, "", false);
    if (llvm.GetBitcodeModuleInContext2(job->context, buffer, &module)) {
        llvm.DisposeMemoryBuffer(buffer);
        stop(job, "cannot read this bitcode with LLVM %u: %s", llvm.version, job->diagnostic);
    }
    IrPassManager loader = llvm.CreateFunctionPassManagerForModule(module);
    FOR_FUNCTIONS (function, module) llvm.RunFunctionPassManager(loader, function);
    llvm.DisposePassManager(loader);
    FOR_FUNCTIONS (function, module)
        if (llvm.IsDeclaration(function) && !llvm.GetFirstUse(function))
            llvm.DeleteFunction(function);
    return take_message(job, llvm.PrintModuleToString(module));
}

void read_module(Job *job) {
    const Request *request = job->request;
    if (is_bitcode(request->source, request->length)) {
        const char *text = bitcode_to_text(job);
        read_text(job, text, strlen(text));
    } else {
        read_text(job, request->source, request->length);
    }
    llvm.SetModuleIdentifier(job->module, "gpujit", strlen("gpujit"));
}
