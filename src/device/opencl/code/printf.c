/* OpenCL's printf has other rules than CUDA's. So a kernel copies its format, arguments and strings
 * into the stream's memory, and the host prints those after each wait. */
#include "steps.h"

typedef struct PrintedText {
    IrValue start, bytes; /* with its NUL; none if it belongs to another format */
} PrintedText;

typedef struct Printout {
    Job *job;
    IrValue packed, argument_bytes, count;
    LIST(PrintedText) texts;
} Printout;

static void add_printed_text(Printout *p, IrValue is_wanted, IrValue text, IrValue limit) {
    Job *job = p->job;
    IrBuilder b = job->builder;
    IrValue none = const_i32(job, 0);
    text =
        llvm.BuildSelect(b, llvm.BuildIsNull(b, text, ""), build_literal(job, "(null)"), text, "");
    IrValue bytes = build_call(job, "gj.text_bytes", job->i32,
                               VALUES(text, llvm.BuildSelect(b, is_wanted, limit, none, "")));
    PUSH(job->arena, p->texts,
         (PrintedText){text, llvm.BuildSelect(b, is_wanted, bytes, none, "")});
}

static IrValue load_printed(const Printout *p, size_t offset, IrType type) {
    return llvm.BuildLoad2(p->job->builder, type, build_field(p->job, p->packed, offset), "");
}

static void survey_format(Printout *p, IrValue is_this, const char *pattern) {
    Job *job = p->job;
    size_t used = 0;
    int64_t count = 0;
    for (Conversion c; !llvm.IsAConstant(p->packed) && find_conversion(pattern, &c);
         pattern = c.end) {
        if (!value_bytes(&c)) continue;
        count += 1 + (c.width == AMOUNT_IN_ARGUMENT) + (c.precision == AMOUNT_IN_ARGUMENT);
        if (c.width == AMOUNT_IN_ARGUMENT) next_packed(&used, 4);
        IrValue limit = c.precision == AMOUNT_IN_ARGUMENT
                            ? load_printed(p, next_packed(&used, 4), job->i32)
                            : const_i32(job, c.precision);
        size_t offset = next_packed(&used, value_bytes(&c));
        if (c.letter == 's') add_printed_text(p, is_this, load_printed(p, offset, job->ptr), limit);
    }
    p->argument_bytes = llvm.BuildSelect(job->builder, is_this, const_i32(job, (int64_t)used),
                                         p->argument_bytes, "");
    p->count = llvm.BuildSelect(job->builder, is_this, const_i32(job, count), p->count, "");
}

/* The room is zeroed, so a text's NUL needs no copying. */
static void build_printout(const Printout *p, IrValue call) {
    Job *job = p->job;
    IrBuilder b = job->builder;
    const Entry *entry = entry_of(job, function_of(call));
    IrValue channel =
        llvm.GetParam(entry->function, (unsigned)kernel_of_entry(job, entry)->params.count);
    IrValue bytes =
        llvm.BuildAdd(b, p->argument_bytes, const_i32(job, sizeof(PrintedHead) + 7), "");
    for (size_t i = 0; i < p->texts.count; i++)
        bytes = llvm.BuildAdd(b, bytes, p->texts.items[i].bytes, "");
    IrValue head = build_call(
        job, "gj.begin_printing", job->ptr,
        VALUES(channel, llvm.BuildAnd(b, bytes, const_i32(job, -8), ""), p->argument_bytes));
    build_aside(job, call, llvm.BuildIsNull(b, head, ""));
    IrValue to = build_field(job, head, sizeof(PrintedHead));
    if (!llvm.IsAConstant(p->packed)) llvm.BuildMemCpy(b, to, 4, p->packed, 4, p->argument_bytes);
    to = build_offset(job, to, p->argument_bytes);
    for (size_t i = 0; i < p->texts.count; i++) {
        PrintedText text = p->texts.items[i];
        llvm.BuildMemCpy(
            b, to, 1, text.start, 1,
            build_intrinsic(job, "llvm.usub.sat", VALUES(text.bytes, const_i32(job, 1))));
        to = build_offset(job, to, text.bytes);
    }
}

void lower_printing(Job *job) {
    Values calls = calls_to(job, find_function(job, "vprintf"));
    for (size_t i = 0; i < calls.count; i++) {
        IrValue call = calls.items[i], pattern = llvm.GetOperand(call, 0),
                yes = llvm.ConstAllOnes(job->i1);
        Printout p = {job, llvm.GetOperand(call, 1), const_i32(job, 0), .count = const_i32(job, 0)};
        Values literals = literal_formats(job, pattern);
        build_before(job, call);
        add_printed_text(&p, yes, pattern, const_i32(job, AMOUNT_ABSENT));
        for (size_t n = 0; n < literals.count; n++)
            survey_format(&p,
                          literals.count == 1
                              ? yes
                              : llvm.BuildICmp(job->builder, IR_EQ, pattern, literals.items[n], ""),
                          constant_string(job, literals.items[n]));
        build_printout(&p, call);
        replace_instruction(call, p.count);
    }
}
