/* Line tables for profilers and debuggers. Passes move code between functions without regard for
 * its scope, which LLVM's writer of DWARF cannot bear. So at the end the positions are read, and
 * the debug information is made anew from them. */
#include "ir.h"

/* The C API has no name for the kind that keeps PTX's target from becoming `debug`. */
enum { EMITS_DIRECTIVES_ONLY = 3 };

typedef struct Placed {
    IrValue instruction;
    Frames frames; /* the user's own */
} Placed;

typedef struct LineTable {
    Job *job;
    IrDebugBuilder builder;
    IrMetadata signature;
    Map inlined; /* subprograms, by function and file */
    bool is_for_ptx;
} LineTable;

void strip_unless_wanted(Job *job) {
    if (!job->request->line_info) strip_positions(job);
}

static Frames own_frames(Job *job, IrValue instruction) {
    Frames all = frames_of(job, instruction), own = {0};
    for (size_t i = 0; i < all.count; i++)
        if (users_frame((Frames){all.items + i, 1, 1})) PUSH(job->arena, own, all.items[i]);
    return own;
}

/* PTX has no way to write a quotation mark in a path. */
static IrMetadata new_file(LineTable *table, const char *path) {
    char *copy = copy_bytes(table->job->arena, path, strlen(path));
    for (char *at = copy; table->is_for_ptx && (at = strchr(at, '"')) != NULL;) *at = '?';
    return llvm.DIBuilderCreateFile(table->builder, copy, strlen(copy), "", 0);
}

static IrMetadata new_subprogram(LineTable *table, const gj_frame *frame) {
    IrMetadata file = new_file(table, frame->file);
    return llvm.DIBuilderCreateFunction(table->builder, file, frame->function,
                                        strlen(frame->function), "", 0, file, 0, table->signature,
                                        false, true, 0, 0, true);
}

static IrMetadata inlined_subprogram(LineTable *table, const gj_frame *frame) {
    const char *key = format(table->job->arena, "%s\n%s", frame->function, frame->file);
    IrMetadata found = map_get_name(&table->inlined, key, strlen(key));
    if (!found)
        map_put_name(&table->inlined, key, strlen(key), found = new_subprogram(table, frame));
    return found;
}

static const gj_frame *outermost(Frames frames) { return &frames.items[frames.count - 1]; }

/* Code that came from another function than `host` counts as inlined there, at no line. */
static IrMetadata location_in(LineTable *table, IrMetadata subprogram, const gj_frame *host,
                              Frames frames) {
    IrContext context = table->job->context;
    bool is_own = equal(outermost(frames)->function, host->function) &&
                  equal(outermost(frames)->file, host->file);
    IrMetadata at =
        is_own ? NULL : llvm.DIBuilderCreateDebugLocation(context, 0, 0, subprogram, NULL);
    for (const gj_frame *frame = frames.items + frames.count; frame-- > frames.items;)
        at = llvm.DIBuilderCreateDebugLocation(
            context, (unsigned)frame->line, (unsigned)frame->column,
            at ? inlined_subprogram(table, frame) : subprogram, at);
    return at;
}

void write_line_table(Job *job, bool is_for_ptx) {
    if (!job->request->line_info) return;
    LIST(Placed) all = {0};
    FOR_BODIES (function, job->module)
        FOR_INSTRUCTIONS (instruction, function) {
            Placed placed = {instruction, own_frames(job, instruction)};
            if (placed.frames.count && placed.frames.items->line) PUSH(job->arena, all, placed);
        }
    strip_positions(job);
    LineTable table = {job, job->debug_builder = llvm.CreateDIBuilder(job->module),
                       .inlined.arena = job->arena, .is_for_ptx = is_for_ptx};
    IrMetadata file = new_file(&table, job->name);
    llvm.DIBuilderCreateCompileUnit(
        table.builder, IR_LANGUAGE_C99, file, "gpujit", strlen("gpujit"), true, "", 0, 0, "", 0,
        is_for_ptx ? EMITS_DIRECTIVES_ONLY : IR_EMITS_ALL, 0, false, false, "", 0, "", 0);
    table.signature = llvm.DIBuilderCreateSubroutineType(table.builder, file, NULL, 0, 0);
    const gj_frame *host = NULL;
    for (size_t i = 0; i < all.count; i++) {
        Placed placed = all.items[i];
        IrValue function = llvm.GetBasicBlockParent(llvm.GetInstructionParent(placed.instruction));
        if (!host || !llvm.GetSubprogram(function))
            llvm.SetSubprogram(function, new_subprogram(&table, host = outermost(placed.frames)));
        llvm.InstructionSetDebugLoc(
            placed.instruction,
            location_in(&table, llvm.GetSubprogram(function), host, placed.frames));
    }
    llvm.DIBuilderFinalize(table.builder);
}
