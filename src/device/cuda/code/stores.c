/* Works around a fault of NVIDIA's assembler, seen in CUDA 13.0. A store may take the low bits of a
 * wider register. If a floating instruction wrote that register, the assembler stores the value
 * converted to an integer. So each such store gets its bits from an `and`. */
#include "ptx.h"

static unsigned register_bits(const char *name) {
    if (after_prefix(name, "%rs")) return 16;
    if (after_prefix(name, "%rd")) return 64;
    return name[1] == 'r' && is_digit(name[2]) ? 32 : 0;
}

/* As in "\tst.global.v2.b8 \t[%rd1+4], {%rs1, %rs2};". Returns false for any other line. */
static bool add_narrow_store(Text *out, const char *line) {
    const char *end_of_name = line + strcspn(line, " "), *values = strstr(line, "], ");
    const char *type = NULL;
    for (const char *at = line; at < end_of_name; at++)
        if (*at == '.') type = at;
    if (!type || !values || strchr(line, ';') != strrchr(line, ';') || !ends_with(line, ";"))
        return false;
    unsigned stored = (unsigned)strtoul(type + 2, NULL, 10), count = 0;
    Text masks = {.arena = out->arena}, operands = {.arena = out->arena};
    for (const char *at = values; *at;) {
        unsigned held = *at == '%' ? register_bits(at) : 0;
        int length = 1 + (int)strcspn(at + 1, *at == '%' ? ",};" : "%");
        if (stored && held > stored) {
            text_add(&masks, ".reg .b%u %%low%u; and.b%u %%low%u, %.*s, %" PRIu64 "; ", held, count,
                     held, count, length, at, ((uint64_t)1 << stored) - 1);
            text_add(&operands, "%%low%u", count++);
        } else {
            text_bytes(&operands, at, (size_t)length);
        }
        at += length;
    }
    if (count)
        text_add(out, "\t{ %s%.*s%s }", masks.data, (int)(values - line) - 1, line + 1,
                 operands.data);
    return count != 0;
}

/* Inline PTX is left as it was written. */
static const char *next_own_store(const char *at) {
    while (at && (at = strchr(at, '\n')) != NULL) {
        if (after_prefix(at, "\n\tst.")) return at;
        at = after_prefix(at, "\n\t// begin inline asm") ? strstr(at, "// end inline asm") : at + 1;
    }
    return NULL;
}

void mask_narrow_stores(Job *job) {
    Text out = {.arena = job->arena};
    const char *copied = job->code->bytes.start;
    for (const char *at = copied; (at = next_own_store(at)) != NULL;) {
        const char *line = copy_bytes(job->arena, at + 1, strcspn(at + 1, "\n"));
        text_bytes(&out, copied, (size_t)(at + 1 - copied));
        if (after_prefix(line, "\tst.param") || !add_narrow_store(&out, line))
            text_add(&out, "%s", line);
        copied = at += 1 + strlen(line);
    }
    text_add(&out, "%s", copied);
    job->code->bytes = bytes_of(&out);
}
