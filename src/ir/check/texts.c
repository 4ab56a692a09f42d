/* Checks the strings that printf and gj_throw will read. This comes after inlining, when most
 * formats are plainly literals. */
#include "check.h"

/* A back end may have put its own in place of vprintf. */
IrValue printed_format(IrValue instruction, IrValue *packed) {
    const char *name = callee_of(instruction) ? name_of(callee_of(instruction)) : "";
    bool throws = equal(name, "gj.report_formatted");
    if (!throws && !equal(name, "vprintf") && !ends_with(name, ".vprintf")) return NULL;
    *packed = llvm.GetOperand(instruction, 1 + throws);
    return llvm.GetOperand(instruction, throws);
}

static void build_text_read(Job *job, IrValue text, IrValue limit) {
    build_call(job, "gj.read_text", job->void_type, VALUES(text, limit));
}

static IrValue load_packed(Job *job, IrValue packed, size_t offset, IrType type) {
    return llvm.BuildLoad2(job->builder, type, build_field(job, packed, offset), "");
}

/* Where the format is one of several, a string that this one does not print has a limit of zero. */
static void read_texts(Job *job, IrValue format, IrValue literal, IrValue packed) {
    const char *pattern = constant_string(job, literal);
    size_t used = 0;
    for (Conversion c; find_conversion(pattern, &c); pattern = c.end) {
        if (!value_bytes(&c)) continue;
        if (c.width == AMOUNT_IN_ARGUMENT) next_packed(&used, 4);
        size_t precision = c.precision == AMOUNT_IN_ARGUMENT ? next_packed(&used, 4) : 0;
        size_t offset = next_packed(&used, value_bytes(&c));
        if (c.letter != 's') continue;
        IrValue limit = c.precision == AMOUNT_IN_ARGUMENT
                            ? load_packed(job, packed, precision, job->i32)
                            : const_i32(job, c.precision);
        if (format != literal)
            limit = llvm.BuildSelect(job->builder,
                                     llvm.BuildICmp(job->builder, IR_EQ, format, literal, ""),
                                     limit, const_i32(job, 0), "");
        build_text_read(job, load_packed(job, packed, offset, job->ptr), limit);
    }
}

static void mark_texts_of(Job *job, IrValue call, IrValue format, IrValue packed) {
    Values literals = literal_formats(job, format);
    bool has_arguments = !llvm.IsAConstant(packed) || !llvm.IsNull(packed);
    if (!literals.count && has_arguments)
        warn_once(
            job, call,
            "this format is not a literal, so its strings are not checked, and a GPU's printf "
            "misreads z, t, j, hh, L and .*");
    if (job->request->unchecked) return;
    build_before(job, call);
    if (!literals.count) build_text_read(job, format, const_i32(job, AMOUNT_ABSENT));
    for (size_t i = 0; has_arguments && i < literals.count; i++)
        read_texts(job, format, literals.items[i], packed);
}

/* Most strings turn out to be literals too, once they are followed through the packed arguments. */
static void skip_literal_texts(Job *job) {
    if (follow_stored_pointers(job)) run_passes(job, "function(sroa)");
    Values reads = calls_to(job, find_function(job, "gj.read_text"));
    for (size_t i = 0; i < reads.count; i++)
        if (literal_formats(job, llvm.GetOperand(reads.items[i], 0)).count)
            llvm.InstructionEraseFromParent(reads.items[i]);
}

void mark_printed_texts(Job *job) {
    FOR_BODIES (function, job->module) {
        FOR_INSTRUCTIONS (call, function) {
            IrValue packed = NULL, format = printed_format(call, &packed);
            if (format) mark_texts_of(job, call, format, packed);
        }
    }
    if (!find_function(job, "gj.read_text")) return;
    skip_literal_texts(job);
    inline_runtime(job);
}
