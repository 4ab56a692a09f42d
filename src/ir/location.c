/* From instructions to source frames. */
#include "ir.h"

enum { SCOPE_PARENT_OPERAND = 1, SUBPROGRAM_NAME_OPERAND = 2 };

/* Reads just the names in an Itanium C++ symbol: _ZN4blas5scaleIfEEvPT_ gives blas::scale. */
const char *plain_name(Job *job, const char *mangled) {
    Text plain = {.arena = job->arena};
    const char *at = after_prefix(mangled, "_Z");
    if (!at) return format(job->arena, "%s", mangled);
    bool nested = *at == 'N';
    const char *local = *at == 'Z' ? strrchr(at, 'E') : NULL; /* a variable of a function */
    for (; local && local > at; local--) {
        char *name = NULL;
        size_t length = *local == 'E' && is_digit(local[1]) ? strtoul(local + 1, &name, 10) : 0;
        if (length && length <= strlen(name)) return copy_bytes(job->arena, name, length);
    }
    at += strspn(at, "NKL");
    while (is_digit(*at) && (nested || !plain.length)) {
        char *name = NULL;
        size_t length = strtoul(at, &name, 10);
        if (length > strlen(name)) break;
        if (!after_prefix(name, "_GLOBAL__N"))
            text_add(&plain, "%s%.*s", plain.length ? "::" : "", (int)length, name);
        at = name + length + (name[length] == 'L');
    }
    return plain.length ? plain.data : format(job->arena, "%s", mangled);
}

const char *source_name(Job *job, IrValue variable) {
    const char *name = name_of(variable);
    const char *original = map_get_name(&job->notes->source_names, name, strlen(name));
    return original ? original : name;
}

/* Front ends and inlining add their suffixes after a dot. */
const char *name_in_source(Job *job, IrValue origin) {
    const char *name = llvm.IsAGlobalVariable(origin) ? source_name(job, origin) : name_of(origin);
    if (strrchr(name, ':')) name = strrchr(name, ':') + 1;
    return *name && *name != '.' ? copy_bytes(job->arena, name, strcspn(name, ".")) : "memory";
}

static IrMetadata invent_subprogram(Job *job, IrValue function) {
    const char *name = plain_name(job, name_of(function)), *path = job->name;
    IrDebugBuilder builder = llvm.CreateDIBuilder(job->module);
    IrMetadata file = llvm.DIBuilderCreateFile(builder, path, strlen(path), "", 0);
    IrMetadata subprogram = llvm.DIBuilderCreateFunction(builder, file, name, strlen(name), "", 0,
                                                         file, 0, NULL, true, true, 0, 0, true);
    llvm.DIBuilderFinalizeSubprogram(builder, subprogram);
    llvm.DisposeDIBuilder(builder);
    llvm.SetSubprogram(function, subprogram);
    return subprogram;
}

/* Gives line 0 to code without a position, so that traces still name its function after it has
 * been inlined. */
void name_frames(Job *job) {
    FOR_BODIES (function, job->module) {
        IrMetadata subprogram = llvm.GetSubprogram(function);
        bool invented = !subprogram;
        if (invented) subprogram = invent_subprogram(job, function);
        IrMetadata nowhere =
            llvm.DIBuilderCreateDebugLocation(job->context, 0, 0, subprogram, NULL);
        FOR_INSTRUCTIONS (instruction, function)
            if (invented || !llvm.InstructionGetDebugLoc(instruction))
                llvm.InstructionSetDebugLoc(instruction, nowhere);
    }
}

static IrValue scope_operand(Job *job, IrMetadata scope, size_t index) {
    return operands_of_node(job, llvm.MetadataAsValue(job->context, scope)).items[index];
}

static const char *function_of_scope(Job *job, IrMetadata scope) {
    while (llvm.GetMetadataKind(scope) != IR_SUBPROGRAM)
        scope = llvm.ValueAsMetadata(scope_operand(job, scope, SCOPE_PARENT_OPERAND));
    IrValue name = scope_operand(job, scope, SUBPROGRAM_NAME_OPERAND);
    unsigned length = 0;
    const char *bytes = name ? llvm.GetMDString(name, &length) : "";
    return copy_bytes(job->arena, bytes, length);
}

static const char *file_of_scope(Job *job, IrMetadata scope) {
    IrMetadata file = llvm.DIScopeGetFile(scope);
    if (!file) return job->name;
    unsigned length = 0;
    const char *bytes = llvm.DIFileGetFilename(file, &length);
    return copy_bytes(job->arena, bytes, length);
}

Frames frames_of(Job *job, IrValue instruction) {
    Frames frames = {0};
    for (IrMetadata at = llvm.InstructionGetDebugLoc(instruction); at;
         at = llvm.DILocationGetInlinedAt(at)) {
        IrMetadata scope = llvm.DILocationGetScope(at);
        gj_frame frame = {function_of_scope(job, scope), file_of_scope(job, scope),
                          (int)llvm.DILocationGetLine(at), (int)llvm.DILocationGetColumn(at)};
        PUSH(job->arena, frames, frame);
    }
    return frames;
}

/* Our front end has its files at hand. Another compiler's may still be where it found them, and
 * are read only once. */
static const char *source_text(Job *job, const char *path) {
    enum { MOST_BYTES = 1 << 24 };
    const Request *request = job->request;
    const SourceFiles *files = &(request->first ? request->first : job->program)->files;
    for (size_t i = 0; i < files->count; i++)
        if (files->items[i].kind != FILE_LIBRARY && equal(files->items[i].path, path))
            return files->items[i].is_renumbered ? NULL : files->items[i].text;
    if (request->is_ours || request->first) return NULL;
    Text text = {.arena = job->arena};
    FileFacts facts = facts_of_file(path);
    bool is_there = facts.is_regular;
    if (is_there && (facts.bytes > MOST_BYTES || !read_file(path, &text))) return NULL;
    PUSH(job->arena, job->program->files,
         (SourceFile){path, text_string(&text), text.length, is_there ? FILE_READ : FILE_ABSENT,
                      false});
    return text.data;
}

static const char *source_line(Job *job, const gj_frame *frame) {
    enum { LONGEST_LINE = 2000 };
    if (frame->line <= 0) return "";
    Strings *lines = map_get_name(&job->notes->source_lines, frame->file, strlen(frame->file));
    if (!lines) {
        map_put_name(&job->notes->source_lines, frame->file, strlen(frame->file),
                     lines = NEW(job->arena, Strings, 1));
        const char *at = source_text(job, frame->file);
        if (at) at = after_byte_order_mark(at);
        while (at && *at) {
            size_t length = strcspn(at, "\r\n");
            PUSH(job->arena, *lines,
                 length > LONGEST_LINE ? "" : copy_bytes(job->arena, at, length));
            at += length + (at[length] != 0) + (after_prefix(at + length, "\r\n") != NULL);
        }
    }
    return (size_t)frame->line <= lines->count ? lines->items[frame->line - 1] : "";
}

const char *users_line(Job *job, Frames frames) {
    const gj_frame *own = users_frame(frames);
    return own ? source_line(job, own) : "";
}

/* Whatever can fail is a call by now. */
void keep_sources(Job *job) {
    if (job->request->is_ours) return;
    FOR_BODIES (function, job->module)
        FOR_INSTRUCTIONS (call, function)
            if (calls_named(call, "gj.") || calls_module_function(call))
                users_line(job, frames_of(job, call));
}

IrValue add_site(Job *job, IrValue at, Site site) {
    if (!site.name) site.name = "";
    site.frames = frames_of(job, at);
    site.line = users_line(job, site.frames);
    PUSH(job->arena, job->code->sites, site);
    return const_i32(job, (int64_t)job->code->sites.count - 1);
}

void depend_on(Job *job, const char *library) {
    if (job->request->first) return;
    const char *stamp = file_stamp(job->arena, library);
    PUSH(job->arena, job->program->files,
         (SourceFile){library, stamp, strlen(stamp), FILE_LIBRARY, false});
}
