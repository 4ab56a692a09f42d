/* The driver's printf reads the wrong arguments for z, t, j, hh, L, lc and a precision of *. So a
 * literal format is rewritten to do without them, and its arguments are packed anew. */
#include "ptx.h"

enum { PRECISION_DIGITS = 5, MOST_PRECISION = 99999 };

typedef struct Rewriting {
    Job *job;
    IrValue packed, repacked;
    size_t used, reused; /* of those two */
    Text pending;        /* of the new format */
    IrValue buffer, end; /* if it is put together at run time */
    int count;
} Rewriting;

static bool is_misread(const Conversion *c) {
    size_t length = (size_t)(c->end - c->length) - 1;
    bool is_plain_long = *c->length == 'l' && c->letter != 'c' && c->letter != 's';
    return value_bytes(c) &&
           (c->precision == AMOUNT_IN_ARGUMENT || (length && c->bits != 16 && !is_plain_long));
}

IrValue build_literal(Job *job, const char *text) {
    IrValue bytes = llvm.ConstStringInContext(job->context, text, (unsigned)strlen(text), false);
    IrValue global =
        llvm.AddGlobalInAddressSpace(job->module, llvm.TypeOf(bytes), "gj$format", SPACE_GLOBAL);
    llvm.SetInitializer(global, bytes);
    llvm.SetGlobalConstant(global, true);
    llvm.SetLinkage(global, IR_INTERNAL_LINKAGE);
    return llvm.BuildPointerCast(job->builder, global, job->ptr, "");
}

/* With its NUL, which what comes next overwrites. */
static void write_pending(Rewriting *r) {
    Job *job = r->job;
    llvm.BuildMemCpy(job->builder, r->end, 1, build_literal(job, text_string(&r->pending)), 1,
                     const_i64(job, (int64_t)r->pending.length + 1));
    r->end = build_field(job, r->end, r->pending.length);
    r->pending = (Text){.arena = job->arena};
}

/* A negative one counts as none. */
static void write_precision(Rewriting *r, IrValue precision) {
    Job *job = r->job;
    IrBuilder b = job->builder;
    IrValue rest =
        build_intrinsic(job, "llvm.umin", VALUES(precision, const_i32(job, MOST_PRECISION)));
    write_pending(r);
    llvm.BuildStore(b, llvm.ConstInt(job->i8, '.', false), r->end);
    for (uint64_t place = PRECISION_DIGITS; place; place--) {
        IrValue digit = llvm.BuildAdd(b, llvm.BuildBinOp(b, IR_UREM, rest, const_i32(job, 10), ""),
                                      const_i32(job, '0'), "");
        llvm.BuildStore(b, llvm.BuildTrunc(b, digit, job->i8, ""), build_field(job, r->end, place));
        rest = llvm.BuildBinOp(b, IR_UDIV, rest, const_i32(job, 10), "");
    }
    IrValue is_absent = llvm.BuildICmp(b, IR_SLT, precision, const_i32(job, 0), "");
    r->end =
        llvm.BuildSelect(b, is_absent, r->end, build_field(job, r->end, 1 + PRECISION_DIGITS), "");
}

static IrValue read_packed(Rewriting *r, size_t bytes) {
    r->count++;
    return llvm.BuildLoad2(r->job->builder, bytes == 8 ? r->job->i64 : r->job->i32,
                           build_field(r->job, r->packed, next_packed(&r->used, bytes)), "");
}

static void repack(Rewriting *r, IrValue value) {
    size_t offset = next_packed(&r->reused, size_of(r->job, llvm.TypeOf(value)));
    llvm.BuildStore(r->job->builder, value, build_field(r->job, r->repacked, offset));
}

static void rewrite_conversion(Rewriting *r, const Conversion *c) {
    Job *job = r->job;
    if (c->width == AMOUNT_IN_ARGUMENT) repack(r, read_packed(r, 4));
    text_bytes(&r->pending, c->start,
               (size_t)((c->precision == AMOUNT_IN_ARGUMENT ? c->dot : c->length) - c->start));
    if (c->precision == AMOUNT_IN_ARGUMENT) write_precision(r, read_packed(r, 4));
    IrValue value = read_packed(r, value_bytes(c));
    if (prints_integer(c) && c->bits < 32) {
        value = llvm.BuildTrunc(job->builder, value, c->bits == 8 ? job->i8 : job->i16, "");
        value = llvm.BuildIntCast2(job->builder, value, job->i32,
                                   c->letter == 'd' || c->letter == 'i', "");
    }
    repack(r, value);
    text_add(&r->pending, "%s%c", prints_integer(c) && c->bits == 64 ? "ll" : "", c->letter);
}

/* Returns the new format. */
static IrValue rewrite_format(Rewriting *r, const char *pattern) {
    Job *job = r->job;
    size_t words = 1, stars = 0;
    Conversion c;
    for (const char *at = pattern; find_conversion(at, &c); at = c.end, words += 2)
        stars += c.precision == AMOUNT_IN_ARGUMENT;
    r->repacked = build_local(job, llvm.ArrayType(job->i64, (unsigned)words));
    if (stars)
        r->buffer = r->end =
            build_local(job, llvm.ArrayType(job->i8, (unsigned)(strlen(pattern) + words +
                                                                stars * PRECISION_DIGITS)));
    for (; find_conversion(pattern, &c); pattern = c.end) {
        text_bytes(&r->pending, pattern, (size_t)((value_bytes(&c) ? c.start : c.end) - pattern));
        if (value_bytes(&c)) rewrite_conversion(r, &c);
    }
    text_add(&r->pending, "%s", pattern);
    if (!stars) return build_literal(job, r->pending.data);
    write_pending(r);
    return r->buffer;
}

static bool needs_rewriting(const char *pattern) {
    for (Conversion c; find_conversion(pattern, &c); pattern = c.end)
        if (is_misread(&c)) return true;
    return false;
}

/* printf returns how many arguments it used. */
static void rewrite_call(Job *job, IrValue call) {
    IrBuilder b = job->builder;
    IrValue format = llvm.GetOperand(call, 0), packed = llvm.GetOperand(call, 1);
    Values literals = literal_formats(job, format), users = users_of(job, call);
    IrValue count = call;
    for (size_t i = 0; i < literals.count && !llvm.IsAConstant(packed); i++) {
        const char *pattern = constant_string(job, literals.items[i]);
        if (!needs_rewriting(pattern)) continue;
        Rewriting r = {job, packed, .pending = {.arena = job->arena}};
        build_before(job, call);
        IrValue is_this = literals.count == 1
                              ? llvm.ConstAllOnes(job->i1)
                              : llvm.BuildICmp(b, IR_EQ, format, literals.items[i], "");
        IrValue rewritten = rewrite_format(&r, pattern);
        llvm.SetOperand(call, 0,
                        llvm.BuildSelect(b, is_this, rewritten, llvm.GetOperand(call, 0), ""));
        llvm.SetOperand(call, 1,
                        llvm.BuildSelect(b, is_this, r.repacked, llvm.GetOperand(call, 1), ""));
        build_after(job, count);
        count = llvm.BuildSelect(b, is_this, const_i32(job, r.count), count, "");
    }
    for (size_t u = 0; u < users.count; u++)
        for (unsigned i = 0; i < (unsigned)llvm.GetNumOperands(users.items[u]); i++)
            if (llvm.GetOperand(users.items[u], i) == call)
                llvm.SetOperand(users.items[u], i, count);
}

void rewrite_formats(Job *job) {
    Values calls = calls_to(job, find_function(job, "vprintf"));
    for (size_t i = 0; i < calls.count; i++) rewrite_call(job, calls.items[i]);
}
