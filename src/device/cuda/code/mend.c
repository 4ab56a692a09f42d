/* Works around faults of NVIDIA's assembler, seen in CUDA 13.0, by changing lines of the PTX. */
#include "ptx.h"

static unsigned register_bits(const char *name) {
    if (after_prefix(name, "%rs")) return 16;
    if (after_prefix(name, "%rd")) return 64;
    return name[1] == 'r' && is_digit(name[2]) ? 32 : 0;
}

/* A store may take the low bits of a wider register, as in "\tst.global.v2.b8 \t[%rd1+4], {%rs1,
 * %rs2};". If a floating instruction wrote that register, the assembler stores the value converted
 * to an integer. So it gets its bits from an `and`. */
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

/* The assembler lets the negation of -32768 be 32768 where it is widened or compared. */
static bool add_short_negation(Text *out, const char *line) {
    const char *operands = after_prefix(line, "\tneg.s16 \t"),
               *of_absolute = after_prefix(line, "\tabs.s16 \t");
    if (operands) text_add(out, "\tmul.lo.s16 \t%.*s, -1;", (int)strcspn(operands, ";"), operands);
    if (of_absolute)
        text_add(
            out,
            "\t{ .reg .b32 %%wide; cvt.s32.s16 %%wide%s abs.s32 %%wide, %%wide; cvt.u16.u32 %.*s, %%wide; }",
            strchr(of_absolute, ','), (int)strcspn(of_absolute, ","), of_absolute);
    return operands || of_absolute;
}

/* Inline PTX is left as it was written. */
static const char *next_suspect_line(const char *at) {
    while (at && (at = strchr(at, '\n')) != NULL) {
        if (after_prefix(at, "\n\tst.") || after_prefix(at, "\n\tneg.s16") ||
            after_prefix(at, "\n\tabs.s16"))
            return at;
        at = after_prefix(at, "\n\t// begin inline asm") ? strstr(at, "// end inline asm") : at + 1;
    }
    return NULL;
}

void avoid_assembler_faults(Job *job) {
    Text out = {.arena = job->arena};
    const char *copied = job->code->bytes.start;
    for (const char *at = copied; (at = next_suspect_line(at)) != NULL;) {
        const char *line = copy_bytes(job->arena, at + 1, strcspn(at + 1, "\n"));
        text_bytes(&out, copied, (size_t)(at + 1 - copied));
        if (after_prefix(line, "\tst.param") ||
            !(add_short_negation(&out, line) || add_narrow_store(&out, line)))
            text_add(&out, "%s", line);
        copied = at += 1 + strlen(line);
    }
    text_add(&out, "%s", copied);
    job->code->bytes = bytes_of(&out);
}
