/* CUDA arrays, which are plain device memory here, and copies in three dimensions. */
#include "runtime.h"

static Array *arrays;

struct cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
    return (struct cudaExtent){width, height, depth};
}
struct cudaPos make_cudaPos(size_t x, size_t y, size_t z) {
    return (struct cudaPos){x, y, z};
}

struct cudaPitchedPtr make_cudaPitchedPtr(void *start, size_t pitch, size_t width, size_t height) {
    return (struct cudaPitchedPtr){start, pitch, width, height};
}

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   enum cudaChannelFormatKind kind) {
    return (struct cudaChannelFormatDesc){x, y, z, w, kind};
}

size_t bytes_of_texel(struct cudaChannelFormatDesc f) {
    bool is_known = (f.x == 32 || f.x == 16 || (f.x == 8 && f.f != cudaChannelFormatKindFloat)) &&
                    (unsigned)f.f <= cudaChannelFormatKindFloat;
    if (is_known && (!f.y || f.y == f.x) && (!f.z || f.z == f.y) && f.w == f.z)
        return (size_t)(f.x + f.y + f.z + f.w) / 8;
    mistake(cudaErrorInvalidChannelDescriptor,
            "a texel is 1, 2 or 4 equal channels of 8, 16 or 32 bits, not (%d, %d, %d, %d)", f.x,
            f.y, f.z, f.w);
    return 0;
}

static size_t at_least_one(size_t count) { return count ? count : 1; }
static size_t row_bytes(const Array *array) {
    return array->extent.width * bytes_of_texel(array->format);
}

static cudaError_t create_array(cudaArray_t *made, const struct cudaChannelFormatDesc *format,
                                struct cudaExtent extent, unsigned flags) {
    enum { MOST_BITS = 20 };
    if (!made || !format || !extent.width ||
        (extent.width | extent.height | extent.depth) >> MOST_BITS ||
        flags > (cudaArrayLayered | cudaArraySurfaceLoadStore))
        return cudaErrorInvalidValue;
    if (!bytes_of_texel(*format)) return cudaErrorInvalidChannelDescriptor;
    Array array = {NULL, *format, extent, flags, 1, arrays};
    cudaError_t error =
        allocate((void **)&array.texels,
                 row_bytes(&array) * at_least_one(extent.height) * at_least_one(extent.depth),
                 DEVICE_MEMORY);
    if (!error) *made = arrays = memcpy(new_record(sizeof array), &array, sizeof array);
    return error;
}

cudaError_t cudaMallocArray(cudaArray_t *made, const struct cudaChannelFormatDesc *format,
                            size_t width, size_t height, unsigned flags) {
    return CALL(create_array(made, format, make_cudaExtent(width, height, 0), flags));
}

cudaError_t cudaMalloc3DArray(cudaArray_t *made, const struct cudaChannelFormatDesc *format,
                              struct cudaExtent extent, unsigned flags) {
    return CALL(create_array(made, format, extent, flags));
}

Array *array_of(cudaArray_const_t array) {
    for (Array *known = arrays; known; known = known->next)
        if (known == array) return known;
    mistake(cudaErrorInvalidResourceHandle, "the array was freed, or never allocated");
    return NULL;
}

static cudaError_t free_array(Array *array) {
    if (!array) return cudaErrorInvalidResourceHandle;
    Array **link = &arrays;
    while (*link != array) link = &(*link)->next;
    *link = array->next;
    cudaError_t error = release(array->texels, DEVICE_MEMORY);
    free(array);
    return error;
}

cudaError_t cudaFreeArray(cudaArray_t array) {
    return CALL(array ? free_array(array_of(array)) : cudaSuccess);
}

void release_arrays(void) {
    while (arrays) free_array(arrays);
}

/* Copies. In these, x counts bytes. */

static cudaError_t find_box(Array *array, struct cudaPos at, const Transfer *t, Side *side) {
    if (!array) return cudaErrorInvalidResourceHandle;
    size_t width = row_bytes(array), height = at_least_one(array->extent.height),
           depth = at_least_one(array->extent.depth);
    if (at.x > width || t->width > width - at.x || at.y > height || t->height > height - at.y ||
        at.z > depth || t->depth > depth - at.z)
        return mistake(
            cudaErrorInvalidValue,
            "(%zu bytes, %zu, %zu) at (%zu, %zu, %zu) overrun the array, which has (%zu bytes, %zu, %zu)",
            t->width, t->height, t->depth, at.x, at.y, at.z, width, height, depth);
    *side = (Side){array->texels + (at.z * height + at.y) * width + at.x, width, width * height};
    array->version += side == &t->to;
    return cudaSuccess;
}

/* The older calls run on from one row into the next. */
static cudaError_t copy_array(cudaArray_const_t handle, size_t x, size_t y, Transfer t, bool writes,
                              bool runs_on) {
    size_t width = t.width;
    if (runs_on) t.width = 0;
    t.depth = 1;
    t.waits = true;
    cudaError_t error =
        find_box(array_of(handle), make_cudaPos(x, y, 0), &t, writes ? &t.to : &t.from);
    t.width = width;
    return error ? error : transfer(t);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t bytes,
                              enum cudaMemcpyKind kind) {
    return CALL(copy_array(
        to, x, y, (Transfer){.from.start = from, .width = bytes, .height = 1, .kind = kind}, true,
        true));
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                enum cudaMemcpyKind kind) {
    return CALL(copy_array(from, x, y,
                           (Transfer){.to.start = to, .width = bytes, .height = 1, .kind = kind},
                           false, true));
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t width, size_t height, enum cudaMemcpyKind kind) {
    return CALL(copy_array(
        to, x, y,
        (Transfer){.from = {from, pitch, 0}, .width = width, .height = height, .kind = kind}, true,
        false));
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, enum cudaMemcpyKind kind) {
    return CALL(
        copy_array(from, x, y,
                   (Transfer){.to = {to, pitch, 0}, .width = width, .height = height, .kind = kind},
                   false, false));
}

/* Where an array takes part, its x and the width count texels. */
static cudaError_t find_side(cudaArray_t array, struct cudaPos at, struct cudaPitchedPtr rows,
                             Transfer *t, Side *side) {
    if (array)
        return find_box(array, make_cudaPos(at.x * bytes_of_texel(array->format), at.y, at.z), t,
                        side);
    *side =
        (Side){rows.ptr ? (char *)rows.ptr + (at.z * rows.ysize + at.y) * rows.pitch + at.x : NULL,
               rows.pitch, rows.pitch * rows.ysize};
    return cudaSuccess;
}

static cudaError_t copy_box(const struct cudaMemcpy3DParms *p, cudaStream_t stream, bool waits) {
    if (!p) return cudaErrorInvalidValue;
    if ((p->dstArray && !array_of(p->dstArray)) || (p->srcArray && !array_of(p->srcArray)))
        return cudaErrorInvalidResourceHandle;
    const Array *array = p->dstArray ? p->dstArray : p->srcArray;
    Transfer t = {{0},
                  {0},
                  p->extent.width * (array ? bytes_of_texel(array->format) : 1),
                  p->extent.height,
                  p->extent.depth,
                  p->kind,
                  stream,
                  waits};
    cudaError_t error = find_side(p->dstArray, p->dstPos, p->dstPtr, &t, &t.to);
    if (!error) error = find_side(p->srcArray, p->srcPos, p->srcPtr, &t, &t.from);
    return error ? error : transfer(t);
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *p) {
    return CALL(copy_box(p, NULL, true));
}
cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *p, cudaStream_t stream) {
    return CALL(copy_box(p, stream, false));
}
