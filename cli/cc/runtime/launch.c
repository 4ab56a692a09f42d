/* Launches, and what a program can ask about a kernel. */
#include "runtime.h"

#include "../names.h"

enum { USUAL_SHARED_BYTES = 48 << 10, WARP_THREADS = 32 };

char *__cxa_demangle(const char *mangled, char *room, size_t *length, int *status);

typedef struct Kernel {
    gj_kernel *own;
    char *demangled;
    const char *name;
    size_t allowed_shared_bytes; /* 0 until the program asks for more than is usual */
    gj_cc_kernel *stub;
    struct Kernel *next;
} Kernel;

/* What a stub tells of itself. */
typedef struct Stub {
    gj_cc_kernel *kernel;
    const gj_cc_param *params;
} Stub;

static Kernel *kernels;
static __thread gj_cc_shape *innermost_shape;
static __thread Stub *question;

static Kernel *kernel_of(gj_cc_kernel *stub) {
    if (!stub) mistake(cudaErrorInvalidDeviceFunction, "the function is no kernel");
    if (!stub || stub->gj_own) return stub ? stub->gj_own : NULL;
    double start = event_clock();
    Kernel kernel = {
        .demangled = __cxa_demangle(stub->gj_tag, NULL, NULL, NULL), .stub = stub, .next = kernels};
    gj_module *module = module_of(stub->gj_unit);
    kernel.name = kernel.demangled ? name_of_kernel(kernel.demangled) : stub->gj_tag;
    if (module && !(kernel.own = gj_get_kernel(module, kernel.name)))
        report_gpujit_s(cudaErrorInvalidDeviceFunction);
    turn_back_event_clock(start);
    if (kernel.own)
        return stub->gj_own = kernels = memcpy(new_record(sizeof kernel), &kernel, sizeof kernel);
    free(kernel.demangled);
    return NULL;
}

void forget_kernels(void) {
    for (Kernel *next; kernels; kernels = next) {
        next = kernels->next;
        kernels->stub->gj_own = NULL;
        free(kernels->demangled);
        free(kernels);
    }
}

/* Arguments */

static uint64_t bits_of(const void *value, size_t bytes) {
    uint64_t bits = 0;
    memcpy(&bits, value, bytes);
    return bits;
}

static gj_arg argument_of(gj_cc_param param, const void *value) {
    size_t bytes = param.gj_bytes, spare_bits = 64 - 8 * bytes;
    if (param.gj_kind == GJ_CC_REFERENCE) return gj_ptr(on_device(value));
    if (param.gj_kind == GJ_CC_STRUCT || bytes > sizeof(uint64_t)) return gj_struct(value, bytes);
    switch (param.gj_kind) {
    case GJ_CC_SIGNED: return gj_int((int64_t)(bits_of(value, bytes) << spare_bits) >> spare_bits);
    case GJ_CC_UNSIGNED: return gj_uint(bits_of(value, bytes));
    case GJ_CC_REAL:
        return gj_float(bytes == sizeof(float) ? *(const float *)value : *(const double *)value);
    case GJ_CC_HALF: return gj_float(gj_cc_widen(*(const unsigned short *)value, 10));
    case GJ_CC_BFLOAT: return gj_float(gj_cc_widen(*(const unsigned short *)value, 7));
    default: return gj_ptr(on_device(*(void *const *)value));
    }
}

static cudaError_t check_pointer(const Kernel *kernel, size_t index, gj_cc_param param,
                                 const void *value) {
    if (param.gj_kind != GJ_CC_POINTER && param.gj_kind != GJ_CC_REFERENCE) return cudaSuccess;
    const void *pointer = param.gj_kind == GJ_CC_POINTER ? *(void *const *)value : value;
    if (!pointer || block_at(on_device(pointer))) return cudaSuccess;
    const gj_kernel_info *info = gj_describe_kernel(kernel->own);
    const char *name = info && index < info->param_count ? info->params[index].name : "";
    char what[2048];
    return mistake(
        cudaErrorIllegalAddress,
        "argument %zu of %s%s%s%s is %s; a kernel needs memory from cudaMalloc or cudaMallocManaged",
        index + 1, kernel->name, *name ? ", " : "", name, *name ? "," : "",
        text_of_stranger(pointer, what));
}

/* Launching */

static size_t allowed_shared_bytes(const Kernel *kernel, const gj_kernel_info *info) {
    if (kernel->allowed_shared_bytes) return kernel->allowed_shared_bytes;
    return info->shared_bytes < USUAL_SHARED_BYTES ? USUAL_SHARED_BYTES - info->shared_bytes : 0;
}

/* gj_launch checks the other limits, but allows these two. */
static cudaError_t check_shape(const Kernel *kernel, const gj_cc_shape *shape) {
    dim3 grid = shape->gj_grid, block = shape->gj_block;
    if (!grid.x || !grid.y || !grid.z || !block.x || !block.y || !block.z)
        return mistake(cudaErrorInvalidConfiguration,
                       "%s: a grid of (%u, %u, %u) with blocks of (%u, %u, %u) has no threads",
                       kernel->name, grid.x, grid.y, grid.z, block.x, block.y, block.z);
    const gj_kernel_info *info =
        shape->gj_shared > USUAL_SHARED_BYTES / 2 ? gj_describe_kernel(kernel->own) : NULL;
    if (!info || shape->gj_shared <= allowed_shared_bytes(kernel, info)) return cudaSuccess;
    return mistake(
        cudaErrorInvalidValue,
        "%s: %td bytes of dynamic shared memory are more than the %zu that it may have; cudaFuncSetAttribute can raise that",
        kernel->name, (ptrdiff_t)shape->gj_shared, allowed_shared_bytes(kernel, info));
}

/* gj_launch has one status for all of these. The tests of mistakes tie its words to the codes. */
static cudaError_t code_of_refusal(void) {
    static const struct {
        const char *words;
        cudaError_t code;
    } reasons[] = {{"its registers", cudaErrorLaunchOutOfResources},
                   {"launch bounds", cudaErrorInvalidValue},
                   {"shared memory", cudaErrorInvalidValue},
                   {": argument ", cudaErrorInvalidValue},
                   {"at once", cudaErrorCooperativeLaunchTooLarge}};
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (strstr(gj_last_error()->message, reasons[i].words)) return reasons[i].code;
    return cudaErrorInvalidConfiguration;
}

static void note_place(Stream *stream) {
    Place place = place_of_call();
    bool is_same = stream->launched.file == place.file && stream->launched.line == place.line;
    /* A line without a file stands for several. */
    stream->launched = is_same || !stream->launched.line ? place : (Place){NULL, 1};
}

static cudaError_t start_kernel(const Kernel *kernel, const gj_cc_shape *asked, Stream *stream,
                                const gj_arg *args, size_t count) {
    dim3 grid = asked->gj_grid, block = asked->gj_block;
    gj_shape shape = {
        {grid.x, grid.y, grid.z}, {0}, {block.x, block.y, block.z}, asked->gj_shared, stream->own};
    cudaError_t error = send_managed_variables();
    if (!error) error = refresh_textures();
    if (error) return error;
    lift_guard();
    const gj_times *times = gj_compile_times(gj_get_module(kernel->own));
    double start = event_clock(), built = times->load;
    gj_status status = gj_launch(kernel->own, shape, args, count);
    if (times->load > built) turn_back_event_clock(start);
    if (!status) note_place(stream);
    error = note_work(stream, status, status ? code_of_refusal() : cudaSuccess);
    return error ? error : collect_surfaces();
}

static cudaError_t launch(Stub stub, const gj_cc_shape *shape, void *const *values) {
    const Kernel *kernel = kernel_of(stub.kernel);
    if (!kernel) return cudaErrorInvalidDeviceFunction;
    if (!shape)
        return mistake(cudaErrorMissingConfiguration,
                       "the kernel %s was called without <<<grid, block>>>", kernel->name);
    Stream *stream = stream_of(shape->gj_stream);
    cudaError_t error = stream ? check_shape(kernel, shape) : cudaErrorInvalidResourceHandle;
    size_t count = 0;
    while (stub.params[count].gj_bytes) count++;
    if (count && !values) return mistake(cudaErrorInvalidValue, "the arguments are NULL");
    gj_arg *args = new_record((count + 1) * sizeof *args);
    for (size_t i = 0; !error && i < count; i++) {
        error = check_pointer(kernel, i, stub.params[i], values[i]);
        args[i] = argument_of(stub.params[i], values[i]);
    }
    if (!error) error = start_kernel(kernel, shape, stream, args, count);
    free(args);
    return error;
}

void gj_cc_begin_launch(gj_cc_shape *shape) {
    shape->gj_outer = innermost_shape;
    innermost_shape = shape;
}

void gj_cc_end_launch(gj_cc_shape *shape) { innermost_shape = shape->gj_outer; }

void gj_cc_launch(gj_cc_kernel *kernel, const gj_cc_param *params, void *const *values) {
    if (question) {
        *question = (Stub){kernel, params};
        return;
    }
    if (innermost_shape) gj_cc_at(innermost_shape->gj_file, innermost_shape->gj_line);
    CALL(launch((Stub){kernel, params}, innermost_shape, values));
}

/* Kernels by their address */

/* The stub is called to find out. Some parameters are on the stack, where it may rearrange them. */
static Stub stub_at(const void *address) {
    typedef struct {
        char bytes[32 << 10];
    } Room;
    static const Room room;
    void (*stub)(Room) = NULL;
    Stub answer = {0};
    memcpy(&stub, &address, sizeof stub);
    question = &answer;
    if (stub) stub(room);
    question = NULL;
    return answer;
}

cudaError_t cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **values,
                             size_t shared_bytes, cudaStream_t stream) {
    Stub stub = stub_at(function);
    return CALL(
        launch(stub, &(gj_cc_shape){grid, block, shared_bytes, .gj_stream = stream}, values));
}

/* gpujit sees for itself which kernels need that. */
cudaError_t cudaLaunchCooperativeKernel(const void *function, dim3 grid, dim3 block, void **values,
                                        size_t shared_bytes, cudaStream_t stream) {
    return cudaLaunchKernel(function, grid, block, values, shared_bytes, stream);
}

static const gj_kernel_info *info_of(const Kernel *kernel) {
    const gj_kernel_info *info = kernel ? gj_describe_kernel(kernel->own) : NULL;
    if (kernel && !info) report_gpujit_s(cudaErrorInvalidDeviceFunction);
    return info;
}

static cudaError_t get_attributes(struct cudaFuncAttributes *to, const Kernel *kernel) {
    const gj_kernel_info *info = info_of(kernel);
    int sm = gj_describe_device(context)->sm;
    if (!info || !to) return info ? cudaErrorInvalidValue : cudaErrorInvalidDeviceFunction;
    *to = (struct cudaFuncAttributes){info->shared_bytes,
                                      0,
                                      info->local_bytes,
                                      (int)info->max_threads,
                                      (int)info->registers,
                                      sm,
                                      sm,
                                      (int)allowed_shared_bytes(kernel, info)};
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *to, const void *function) {
    Stub stub = stub_at(function);
    return CALL(get_attributes(to, kernel_of(stub.kernel)));
}

static cudaError_t set_attribute(Kernel *kernel, enum cudaFuncAttribute attribute, int value) {
    const gj_kernel_info *info = info_of(kernel);
    size_t limit = gj_describe_device(context)->max_shared_bytes;
    if (!info) return cudaErrorInvalidDeviceFunction;
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) return cudaSuccess;
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize || value < 0 ||
        (size_t)value + info->shared_bytes > limit)
        return cudaErrorInvalidValue;
    kernel->allowed_shared_bytes = (size_t)value;
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *function, enum cudaFuncAttribute attribute,
                                 int value) {
    Stub stub = stub_at(function);
    return CALL(set_attribute(kernel_of(stub.kernel), attribute, value));
}

cudaError_t cudaFuncSetCacheConfig(const void *function, enum cudaFuncCache choice) {
    return stub_at(function).kernel ? cudaDeviceSetCacheConfig(choice)
                                    : CALL(cudaErrorInvalidDeviceFunction);
}

cudaError_t cudaFuncSetSharedMemConfig(const void *function, enum cudaSharedMemConfig choice) {
    return stub_at(function).kernel ? cudaDeviceSetSharedMemConfig(choice)
                                    : CALL(cudaErrorInvalidDeviceFunction);
}

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

static cudaError_t count_resident_blocks(int *count, const Kernel *kernel, int threads,
                                         size_t dynamic_bytes) {
    enum { SHARED_UNIT = 128 };
    const gj_kernel_info *info = info_of(kernel);
    if (!info) return cudaErrorInvalidDeviceFunction;
    if (!count || threads <= 0) return cudaErrorInvalidValue;
    size_t room =
        on_nvidia ? info->best_blocks * info->best_threads / gj_describe_device(context)->processors
                  : (size_t)attribute_of(cudaDevAttrMaxThreadsPerMultiProcessor);
    size_t shared = info->shared_bytes + dynamic_bytes +
                    (size_t)attribute_of(cudaDevAttrReservedSharedMemoryPerBlock);
    size_t blocks =
        least(room / WARP_THREADS / (((size_t)threads + WARP_THREADS - 1) / WARP_THREADS),
              (size_t)attribute_of(cudaDevAttrMaxBlocksPerMultiprocessor));
    if (shared)
        blocks = least(blocks, (size_t)attribute_of(cudaDevAttrMaxSharedMemoryPerMultiprocessor) /
                                   SHARED_UNIT / ((shared + SHARED_UNIT - 1) / SHARED_UNIT));
    *count =
        (size_t)threads > info->max_threads || dynamic_bytes > allowed_shared_bytes(kernel, info)
            ? 0
            : (int)blocks;
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *count, const void *function,
                                                          int threads, size_t dynamic_bytes) {
    Stub stub = stub_at(function);
    return CALL(count_resident_blocks(count, kernel_of(stub.kernel), threads, dynamic_bytes));
}
