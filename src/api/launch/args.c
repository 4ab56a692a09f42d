/* Typed arguments: checks each against its parameter and packs it as the kernel expects. */
#include "../api.h"

#include <float.h>

gj_arg gj_int(int64_t value) { return (gj_arg){TAG_INT, 0, {.i = value}}; }
gj_arg gj_uint(uint64_t value) { return (gj_arg){TAG_UINT, 0, {.u = value}}; }
gj_arg gj_float(double value) { return (gj_arg){TAG_FLOAT, 0, {.f = value}}; }

static bool is_number_arg(const gj_arg *arg) {
    return arg->tag >= TAG_INT && arg->tag <= TAG_FLOAT;
}

/* Anything else is refused by the launch, which knows the parameter's name. */
gj_arg gj_fixed(gj_arg number) {
    return is_number_arg(&number) ? (gj_arg){number.tag, FIXED_MARK, number.value}
                                  : (gj_arg){.tag = TAG_BADLY_FIXED};
}

static gj_arg memory_arg(uint32_t tag, const void *pointer, size_t bytes) {
    return (gj_arg){tag, bytes, {.p = (void *)pointer}};
}

gj_arg gj_ptr(const void *device) { return memory_arg(TAG_PTR, device, 0); }
gj_arg gj_span(const void *device, size_t bytes) { return memory_arg(TAG_SPAN, device, bytes); }
gj_arg gj_struct(const void *value, size_t bytes) { return memory_arg(TAG_STRUCT, value, bytes); }
gj_arg gj_in(const void *host, size_t bytes) { return memory_arg(TAG_IN, host, bytes); }
gj_arg gj_out(void *host, size_t bytes) { return memory_arg(TAG_OUT, host, bytes); }
gj_arg gj_inout(void *host, size_t bytes) { return memory_arg(TAG_INOUT, host, bytes); }

typedef struct Packing {
    const gj_kernel *kernel;
    gj_stream *stream;
    const Param *param;
    const gj_arg *arg;
    char *packed;
} Packing;

static PRINTF_LIKE(2) gj_status refuse_arg(const Packing *p, const char *pattern, ...) {
    char why[256];
    va_list args;
    va_start(args, pattern);
    vsnprintf(why, sizeof why, pattern, args);
    va_end(args);
    const Kernel *kernel = p->kernel->data;
    const Param *param = p->param;
    bool spaced = *param->name && !ends_with(param->type, "*");
    return fail(GJ_ERROR_USAGE, "%s: argument %td (%s%s%s) %s", kernel->symbol.plain,
                param - kernel->params.items + 1, param->type, spaced ? " " : "", param->name, why);
}

static gj_status wrong_kind(const Packing *p, const char *wanted) {
    static const char *const makers[] = {"int",    "uint", "float", "ptr",  "span",
                                         "struct", "in",   "out",   "inout"};
    uint32_t maker = p->arg->tag - TAG_INT;
    if (p->arg->tag == TAG_BADLY_FIXED)
        return refuse_arg(p, "cannot be fixed: gj_fixed takes only gj_int, gj_uint or gj_float");
    if (maker < COUNT_OF(makers))
        return refuse_arg(p, "needs %s, not gj_%s", wanted, makers[maker]);
    return refuse_arg(p, "must be wrapped in %s", wanted);
}

static gj_status store_arg(const Packing *p, const void *value, size_t bytes) {
    memcpy(p->packed + p->param->offset, value, bytes);
    return GJ_OK;
}

static bool integer_fits(const Param *param, bool negative, uint64_t value) {
    if (negative && param->kind == PARAM_UNSIGNED) return false;
    uint32_t magnitude_bits = param->bits - (negative || param->kind == PARAM_SIGNED);
    return magnitude_bits >= 64 || (negative ? ~value : value) >> magnitude_bits == 0;
}

static gj_status pack_bytes(const Packing *p) {
    const gj_arg *arg = p->arg;
    if (arg->tag != TAG_STRUCT) return wrong_kind(p, "gj_struct");
    if (arg->bytes != p->param->bytes)
        return refuse_arg(p, "takes %" PRIu32 " bytes, not %zu", p->param->bytes, arg->bytes);
    if (!arg->bytes) return GJ_OK;
    return arg->value.p ? store_arg(p, arg->value.p, arg->bytes) : refuse_arg(p, "is NULL");
}

/* Every supported host is little-endian, like the GPU, so a value's low bytes come first. */
static gj_status pack_integer(const Packing *p) {
    const gj_arg *arg = p->arg;
    const Param *param = p->param;
    if (arg->tag == TAG_STRUCT && param->bits > 64) return pack_bytes(p);
    if (arg->tag != TAG_INT && arg->tag != TAG_UINT) return wrong_kind(p, "gj_int or gj_uint");
    bool negative = arg->tag == TAG_INT && arg->value.i < 0;
    if (!integer_fits(param, negative, arg->value.u))
        return refuse_arg(p, "cannot hold %s%" PRIu64, negative ? "-" : "",
                          negative ? -arg->value.u : arg->value.u);
    if (param->bits > 64) memset(p->packed + param->offset, negative ? 0xFF : 0, param->bytes);
    return param->bits > 32 ? store_arg(p, &arg->value, 8) : store_arg(p, &arg->value, 4);
}

static bool is_finite(double value) { return value >= -DBL_MAX && value <= DBL_MAX; }

static gj_status pack_float(const Packing *p) {
    if (p->arg->tag != TAG_FLOAT) return wrong_kind(p, "gj_float");
    double value = p->arg->value.f;
    if (p->param->bits == 64) return store_arg(p, &value, sizeof value);
    float single = (float)value;
    uint32_t bits = 0;
    memcpy(&bits, &single, sizeof bits);
    bool finite = is_finite(single);
    if (p->param->bits == 16) {
        bool is_half = p->param->kind == PARAM_FLOAT;
        bits = narrow_float(value, is_half ? HALF_FRACTION_BITS : BFLOAT_FRACTION_BITS);
        finite = (bits & 0x7FFF) < (is_half ? 0x7C00U : 0x7F80U);
    }
    if (is_finite(value) && !finite) return refuse_arg(p, "cannot hold %g", value);
    return store_arg(p, &bits, sizeof bits);
}

void pack_pointer(const Param *param, const void *pointer, char *packed) {
    memcpy(packed + param->offset, &pointer, sizeof pointer);
}

static void pack_extent(const Kernel *kernel, const Param *param, Extent extent, char *packed) {
    Extent *extents = extents_in(kernel, packed);
    for (size_t i = 0; i < kernel->pointers.count; i++)
        if (kernel->pointers.items[i].offset == param->offset) extents[i] = extent;
}

static gj_status check_host_array(const Packing *p) {
    const gj_arg *arg = p->arg;
    if (!arg->value.p && arg->bytes) return refuse_arg(p, "is NULL, yet has %zu bytes", arg->bytes);
    Allocation own;
    bool is_own = find_allocation(p->kernel->module->context, arg->value.p, &own);
    bool is_refused =
        is_own && (!own.is_pinned || arg->bytes > bytes_from(own.range, arg->value.p));
    if (!is_refused && is_host_range(arg->value.p, arg->bytes)) return GJ_OK;
    return refuse_arg(p, "is not %zu bytes of host memory; for device memory use gj_ptr",
                      arg->bytes);
}

static gj_status pack_memory(const Packing *p) {
    const gj_arg *arg = p->arg;
    const void *pointer = arg->value.p;
    if (arg->tag != TAG_PTR && arg->tag != TAG_SPAN && !is_host_array(arg))
        return wrong_kind(p, "gj_ptr, gj_span, gj_in, gj_out or gj_inout");
    if (arg->bytes > PTRDIFF_MAX)
        return refuse_arg(p, "has a negative size (%td)", (ptrdiff_t)arg->bytes);
    if (is_host_array(arg)) return check_host_array(p);

    /* A function's address is no memory, and is checked when it is called. */
    Range range = {(char *)pointer, 0};
    Whereabouts found =
        pointer && !p->param->is_function ? find_argument(p->stream, pointer, &range) : ON_DEVICE;
    if (found == OUT_OF_REACH)
        return is_out_of_reach(p->stream->context, pointer)
                   ? refuse_arg(
                         p,
                         "is from gj_alloc_host: kernels with pinned memory cannot run on this OpenCL device")
                   : refuse_arg(
                         p,
                         "is memory that this GPU cannot reach; another GPU's needs peer access");
    if (!found)
        return is_host_readable(pointer)
                   ? refuse_arg(p, "is a host pointer; use gj_alloc, or gj_in, gj_out or gj_inout")
                   : refuse_arg(p, "is not device memory; was %p freed?", pointer);
    if (arg->bytes > bytes_from(range, pointer))
        return refuse_arg(p, "spans %zu bytes, but its allocation has only %zu from there",
                          arg->bytes, bytes_from(range, pointer));
    pack_pointer(p->param, pointer, p->packed);
    pack_extent(p->kernel->data, p->param,
                (Extent){(uintptr_t)pointer - (uintptr_t)range.start, range.bytes}, p->packed);
    return GJ_OK;
}

static gj_status pack_arg(const Packing *p) {
    switch (p->param->kind) {
    case PARAM_FLOAT:
    case PARAM_BFLOAT: return pack_float(p);
    case PARAM_POINTER: return pack_memory(p);
    case PARAM_STRUCT: return pack_bytes(p);
    default: return pack_integer(p);
    }
}

gj_status check_arg_count(const char *name, size_t wanted, const gj_arg *args, size_t count) {
    if (count != wanted)
        return fail(GJ_ERROR_USAGE, "%s takes %zu argument%s, not %zu", name, wanted,
                    plural(wanted), count);
    return count && !args ? fail(GJ_ERROR_USAGE, "%s: the arguments are NULL", name) : GJ_OK;
}

gj_status pack_args(const gj_kernel *kernel, gj_stream *stream, const gj_arg *args, size_t count,
                    char *packed) {
    const Kernel *data = kernel->data;
    gj_status status = check_arg_count(data->symbol.plain, data->params.count, args, count);
    for (size_t i = 0; args && i < count && !status; i++)
        status = pack_arg(&(Packing){kernel, stream, &data->params.items[i], &args[i], packed});
    return status;
}

void find_fixed(const Kernel *kernel, const gj_arg *args, const Launch *launch, Fixed *fixed) {
    for (size_t i = 0; i < kernel->params.count && fixed->count < MAX_FIXED_ARGS; i++) {
        const Param *param = &kernel->params.items[i];
        if (args[i].bytes != FIXED_MARK || !is_number_arg(&args[i]) || param->bits > 64 ||
            kernel->residence == NEVER_LEAVES)
            continue;
        struct FixedValue *value = &fixed->values[fixed->count++];
        *value = (struct FixedValue){i, 0};
        memcpy(&value->bits, (const char *)launch->arguments + param->offset,
               param->bits > 32 ? 8 : 4);
        memcpy(fixed->block, launch->block, sizeof fixed->block);
    }
}

/* A pointer in a struct may be anything, as long as the kernel does not use it. */
void pack_extents(const gj_kernel *kernel, gj_stream *stream, const gj_arg *args, char *packed) {
    const Kernel *data = kernel->data;
    Extent *extents = extents_in(data, packed);
    for (size_t i = 0; i < data->pointers.count; i++) {
        const gj_arg *arg = &args[data->pointers.items[i].param];
        const char *pointer = NULL;
        Range range = {0};
        if (arg->tag == TAG_PTR) continue; /* pack_args has looked it up */
        memcpy(&pointer, packed + data->pointers.items[i].offset, sizeof pointer);
        if (arg->tag == TAG_SPAN || is_host_array(arg))
            extents[i] = (Extent){0, arg->bytes};
        else if (pointer && find_argument(stream, pointer, &range) == ON_DEVICE)
            extents[i] = (Extent){(uint64_t)(pointer - range.start), range.bytes};
        else
            extents[i] = (Extent){0, 0};
    }
}

static bool is_borrowed_memory(gj_context *context, const gj_arg *arg, Extent extent) {
    Allocation own;
    if (arg->tag != TAG_PTR || !arg->value.p) return arg->tag == TAG_SPAN;
    return !find_allocation(context, arg->value.p, &own) || own.range.bytes != extent.size;
}

gj_status pack_objects(const gj_kernel *kernel, const gj_arg *args, char *packed) {
    gj_context *context = kernel->module->context;
    const Kernel *data = kernel->data;
    const Extent *extents = extents_in(data, packed);
    uint64_t objects = 0;
    if (!context->device->backend->write_now) return GJ_OK;
    gj_status status = find_directory(context, data->uses_heap, &objects);
    objects |= context->has_strict_pointers             ? OBJECTS_STRICT
               : context->device->backend->find_foreign ? OBJECTS_TRUSTING
                                                        : 0;
    for (size_t i = 0; i < data->pointers.count; i++) {
        const gj_arg *arg = &args[data->pointers.items[i].param];
        if (arg->tag == TAG_SPAN) objects |= OBJECTS_WITH_SPANS;
        if (is_borrowed_memory(context, arg, extents[i])) objects |= OBJECTS_BORROWED;
    }
    memcpy((void *)&extents[data->pointers.count], &objects, sizeof objects);
    return status;
}
