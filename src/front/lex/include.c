/* Finds headers. Everything that the built-in ones declare is always there, so they are empty. */
#include "lex.h"

static const char *const builtin_headers =
    "assert.h ctype.h endian.h errno.h fenv.h float.h inttypes.h iso646.h ciso646 "
    "limits.h locale.h malloc.h math.h memory.h "
    "setjmp.h signal.h stdalign.h stdarg.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h "
    "strings.h tgmath.h time.h unistd.h wchar.h sys/time.h sys/types.h cassert cfloat cinttypes "
    "climits cmath cstdarg cstddef cstdint cstdio cstdlib cstring ctime cuda.h cuda_runtime.h "
    "cuda_runtime_api.h cuda_device_runtime_api.h cuda_profiler_api.h builtin_types.h "
    "device_atomic_functions.h device_functions.h device_launch_parameters.h device_types.h "
    "driver_types.h host_defines.h crt/host_defines.h math_constants.h math_functions.h "
    "sm_20_atomic_functions.h sm_30_intrinsics.h sm_32_intrinsics.h sm_35_intrinsics.h "
    "sm_60_atomic_functions.h sm_61_intrinsics.h vector_functions.h vector_types.h cuda_fp16.h cuda_bf16.h mma.h "
    "algorithm array functional limits new type_traits utility cuda/std/array cuda/std/cassert cuda/std/cfloat "
    "cuda/std/climits cuda/std/cmath cuda/std/cstddef cuda/std/cstdint cuda/std/functional cuda/std/limits cuda/std/type_traits cuda/std/utility "
    "cooperative_groups.h cooperative_groups/memcpy_async.h cooperative_groups/reduce.h cooperative_groups/scan.h "
    "channel_descriptor.h cuda_surface_types.h cuda_texture_types.h surface_types.h texture_types.h surface_indirect_functions.h texture_fetch_functions.h texture_indirect_functions.h "
    "cuComplex.h cuda_pipeline.h cuda_pipeline_primitives.h curand.h curand_kernel.h";

static const Source absent_file, builtin_file;

typedef struct Header {
    const char *name;
    bool is_quoted;
} Header;

static Header read_header_name(Lexer *lx, const Token *directive, Tokens line) {
    if (line.count && line.items[0].kind == TOKEN_WORD) line = expand_tokens(line, directive);
    if (!line.count) error_at(directive, "expected \"file\" or <file>");
    const Name *first = line.items[0].name;
    if (line.items[0].kind == TOKEN_STRING && *first->text == '"')
        return (Header){copy_bytes(lx->arena, first->text + 1, first->length - 2), true};
    Text name = {.arena = lx->arena};
    for (size_t i = 1; i < line.count && spelt(line.items, "<"); i++) {
        if (spelt(&line.items[i], ">")) return (Header){text_string(&name), false};
        text_add(&name, "%s%s", i > 1 && line.items[i].after_space ? " " : "",
                 line.items[i].name->text);
    }
    error_at(directive, "expected \"file\" or <file>");
}

/* Only a regular file: reading a device or a pipe might never end. */
static SourceFile read_header(Lexer *lx, const Token *at, const char *path) {
    Text bytes = {.arena = lx->arena};
    for (size_t i = 0; i < lx->unit->known.count; i++)
        if (equal(lx->unit->known.items[i].path, path)) return lx->unit->known.items[i];
    FileFacts facts = facts_of_file(path);
    if (facts.is_regular && facts.bytes > MAX_SOURCE_BYTES)
        limit_at(at, "this header has too many bytes", MAX_SOURCE_BYTES);
    if (facts.is_regular && !read_file(path, &bytes)) error_at(at, "cannot read %s", path);
    return (SourceFile){.path = path,
                        .text = text_string(&bytes),
                        .length = bytes.length,
                        .kind = facts.is_regular ? FILE_READ : FILE_ABSENT};
}

static const SourceFile *given_header(const Lexer *lx, const char *path) {
    for (size_t i = 0; i < lx->unit->headers.count; i++)
        if (equal(lx->unit->headers.items[i].path, path)) return &lx->unit->headers.items[i];
    return NULL;
}

static const Source *open_source(Lexer *lx, const Token *at, const char *path) {
    const Source *source = map_get_name(&lx->sources, path, strlen(path));
    if (!source) {
        SourceFile file =
            given_header(lx, path) ? *given_header(lx, path) : read_header(lx, at, path);
        PUSH(lx->arena, lx->files_seen, file);
        source =
            file.kind != FILE_ABSENT ? new_source(lx, path, file.text, file.length) : &absent_file;
        map_put_name(&lx->sources, path, strlen(path), (void *)source);
    }
    return source == &absent_file ? NULL : source;
}

static const char *beside(Lexer *lx, const char *path, const char *name) {
    const char *slash = strrchr(path, '/');
    return format(lx->arena, "%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, name);
}

static const Source *find_header(Lexer *lx, const Token *at, Header header) {
    const char *includer = lx->files.items[lx->files.count - 1].source->path,
               *neighbour = beside(lx, includer, header.name);
    if (header.is_quoted && given_header(lx, neighbour)) return open_source(lx, at, neighbour);
    if (*header.name == '/' || given_header(lx, header.name))
        return open_source(lx, at, header.name);
    bool is_builtin = is_listed(header.name, builtin_headers);
    bool in_toolkit = is_builtin && is_readable_file(beside(lx, includer, "cuda_runtime_api.h"));
    const Source *found = NULL;
    if (header.is_quoted && !in_toolkit) found = open_source(lx, at, neighbour);
    if (!found && is_builtin) return &builtin_file;
    for (size_t i = 0; !found && i < lx->unit->include_dirs.count; i++)
        found = open_source(
            lx, at, format(lx->arena, "%s/%s", lx->unit->include_dirs.items[i], header.name));
    return found;
}

bool has_header(const Token *at, Tokens line) {
    Lexer *lx = lexer_of(at);
    return find_header(lx, at, read_header_name(lx, at, line)) != NULL;
}

/* The same for every path to one file. */
static const char *file_identity(Lexer *lx, const Source *source) {
    FileFacts facts = facts_of_file(source->path);
    if (!facts.is_regular) return source->path;
    return format(lx->arena, "%" PRIu64 ":%" PRIu64, facts.device, facts.number);
}

void include_only_once(const Source *source) {
    Lexer *lx = source->lexer;
    const char *identity = file_identity(lx, source);
    map_put_name(&lx->included_once, identity, strlen(identity), lx);
}

void enter_file(const Source *source) {
    Lexer *lx = source->lexer;
    PUSH(lx->arena, lx->files,
         (Cursor){.source = source,
                  .at = source->text,
                  .at_line_start = true,
                  .open_conditions = lx->conditions.count});
}

void include_header(const Token *directive, Tokens line) {
    enum { BYTES_FOR_OPENING = 2048 }; /* so that tiny files cannot include each other for ever */
    Lexer *lx = lexer_of(directive);
    Header header = read_header_name(lx, directive, line);
    const Source *found = find_header(lx, directive, header);
    if (!found) {
        warn_at(line.items, "the header %s was not found, and is skipped", header.name);
        if (lx->missing_headers.length < 1000) text_add(&lx->missing_headers, " %s", header.name);
    }
    if (!found || found == &builtin_file) return;
    const char *identity = lx->included_once.count ? file_identity(lx, found) : "";
    if (map_get_name(&lx->included_once, identity, strlen(identity))) return;
    if (lx->files.count > MAX_INCLUDE_DEPTH)
        limit_at(directive, "includes are nested too deeply", MAX_INCLUDE_DEPTH);
    lx->bytes_read += strlen(found->text) + BYTES_FOR_OPENING;
    if (lx->bytes_read > MAX_BYTES_READ)
        limit_at(directive, "too many bytes are included", MAX_BYTES_READ);
    Source *source = COPY_OF(lx->arena, Source, found);
    source->included_at = directive;
    enter_file(source);
}
