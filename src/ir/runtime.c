/* Links the pieces of a runtime that a module reaches. Parsing all of it would cost more than
 * compiling a small kernel. */
#include "ir.h"

/* runtime_ptx.ll, a line to each string because C99 limits their length. */
static const char *const runtime_ptx[] = {
#include "runtime_ptx.inc"
    "",
#include "runtime_objects.inc"
    NULL};

typedef struct Piece {
    const char *const *lines; /* up to the next empty one */
    bool is_definition, taken;
} Piece;

typedef struct Selection {
    Map pieces; /* by name, with its @ or % */
    Text text;
    Strings defined;
} Selection;

static size_t symbol_length(const char *sigil) { return strcspn(sigil + 1, " ,()[]") + 1; }

static void index_pieces(Selection *selection, const char *const *lines) {
    for (bool at_start = true; *lines; lines++) {
        const char *line = *lines;
        if (!*line) at_start = true;
        if (!at_start || !*line || *line == ';') continue;
        const char *name = *line == '%' ? line : strchr(line, '@');
        Piece *piece = NEW(selection->text.arena, Piece, 1);
        *piece = (Piece){lines, after_prefix(line, "define ") != NULL, false};
        map_put_name(&selection->pieces, name, symbol_length(name), piece);
        at_start = false;
    }
}

static void take_piece(Selection *selection, const char *name) {
    Arena *arena = selection->text.arena;
    Piece *piece = map_get_name(&selection->pieces, name, symbol_length(name));
    if (!piece || piece->taken) return;
    piece->taken = true;
    if (piece->is_definition)
        PUSH(arena, selection->defined, copy_bytes(arena, name + 1, symbol_length(name) - 1));
    for (const char *const *line = piece->lines; *line && **line; line++)
        for (const char *at = *line; (at = strpbrk(at, "@%")) != NULL; at++)
            take_piece(selection, at);
    for (const char *const *line = piece->lines; *line && **line; line++)
        text_add(&selection->text, "%s\n", *line);
}

bool link_pieces(Job *job, const char *const *lines) {
    Selection selection = {.pieces = {.arena = job->arena}, .text = {.arena = job->arena}};
    index_pieces(&selection, lines);
    text_add(&selection.text, IR_LAYOUT_LINE);
    FOR_FUNCTIONS (function, job->module)
        if (llvm.IsDeclaration(function) && llvm.GetFirstUse(function))
            take_piece(&selection, format(job->arena, "@%s", name_of(function)));
    if (!selection.defined.count) return false;

    IrModule waiting = job->library;
    const char *complaint =
        parse_library(job, "runtime", selection.text.data, selection.text.length);
    if (complaint) stop(job, "LLVM %u cannot read gpujit's runtime: %s", llvm.version, complaint);
    link_library(job);
    job->library = waiting;
    for (size_t i = 0; i < selection.defined.count; i++) {
        IrValue function = find_function(job, selection.defined.items[i]);
        llvm.SetLinkage(function, IR_INTERNAL_LINKAGE);
        add_flag(job, function, "convergent");
        add_flag(job, function, "nounwind");
        if (!has_flag(function, "noinline")) add_flag(job, function, "alwaysinline");
    }
    return true;
}

void link_runtime(Job *job) { link_pieces(job, runtime_ptx); }

void inline_runtime(Job *job) {
    if (link_pieces(job, runtime_ptx)) run_passes(job, "always-inline,globaldce");
}
