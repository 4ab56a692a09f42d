/* Tells from its first bytes what a source is. */
#include "api.h"

/* No C file begins in any of these ways. */
static bool is_ir_text(const char *source) {
    source += strspn(source, " \t\r\n\f");
    if (*source && strchr(";@%!$^", *source)) return true;
    char word[20] = "";
    size_t length = strspn(source, "abcdefghijklmnopqrstuvwxyz_");
    if (length >= sizeof word || !strchr(" \t\r\n=", source[length])) return false;
    return is_listed(memcpy(word, source, length),
                     "define declare target source_filename attributes module");
}

static const char *past_comments(const char *text) {
    for (;;) {
        text += strspn(text, " \t\r\n\f");
        const char *end = after_prefix(text, "/*") ? strstr(text + 2, "*/") : NULL;
        if (end)
            text = end + 2;
        else if (after_prefix(text, "//"))
            text += strcspn(text, "\r\n");
        else
            return text;
    }
}

/* What it is, if it is past the stage at which checks can be added; else NULL. */
static const char *compiled_kind(const char *source) {
    static const char *const directives[] = {".version", ".target", ".visible",
                                             ".entry",   ".func",   ".address_size"};
    if (after_prefix(source, "\177ELF")) return "a cubin or another object file";
    if (after_prefix(source, "\x50\xED\x55\xBA")) return "a fatbin";
    source = past_comments(source);
    for (size_t i = 0; i < COUNT_OF(directives); i++)
        if (after_prefix(source, directives[i])) return "PTX";
    return NULL;
}

bool is_cuda_source(Arena *arena, const char *name, const Text *source) {
    const char *text = after_byte_order_mark(text_string(source)), *compiled = compiled_kind(text);
    if (compiled)
        arena_escape(
            arena,
            fail(
                GJ_ERROR_COMPILE,
                "%s: error: this is %s, which is compiled already; gpujit takes CUDA source or LLVM IR",
                name ? name : "the source", compiled));
    return !is_bitcode(text_string(source), source->length) && !is_ir_text(text);
}
