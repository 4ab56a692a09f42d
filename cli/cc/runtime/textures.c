/* Texture and surface objects. gpujit reads memory in place only if its rows have no gaps. Any
 * other object has a copy, which is brought up to date around each launch. */
#include "runtime.h"

typedef struct View {
    unsigned long long object;
    gj_texture *own; /* NULL once its memory is freed */
    Side texels;
    size_t row_bytes, rows;
    Array *array;
    uint64_t version; /* of the array, when they were last equal */
    bool is_surface, is_in_place;
    unsigned users;
    struct View *next;
} View;

static View *views;

static cudaError_t set_format(gj_texture_options *o, View *view, struct cudaChannelFormatDesc f,
                              struct cudaExtent extent) {
    size_t bytes = bytes_of_texel(f);
    if (!bytes) return cudaErrorInvalidChannelDescriptor;
    int first = f.f == cudaChannelFormatKindSigned ? GJ_TEXEL_INT8 : GJ_TEXEL_UINT8;
    o->texel = f.f != cudaChannelFormatKindFloat ? (gj_texel)(first + f.x / 16)
               : f.x == 32                       ? GJ_TEXEL_FLOAT
                                                 : GJ_TEXEL_HALF;
    o->channels = (int)bytes * 8 / f.x;
    o->size[0] = extent.height || view->array ? extent.width : extent.width / bytes;
    o->size[1] = extent.height;
    *(view->array && view->array->flags & cudaArrayLayered ? &o->layers : &o->size[2]) =
        extent.depth;
    view->row_bytes = o->size[0] * bytes;
    view->rows = (extent.height ? extent.height : 1) * (extent.depth ? extent.depth : 1);
    return cudaSuccess;
}

static cudaError_t set_resource(gj_texture_options *o, View *view,
                                const struct cudaResourceDesc *r) {
    enum { ROW_UNIT = 32, START_UNIT = 512 };
    if (r->resType == cudaResourceTypeArray) {
        if (!(view->array = array_of(r->res.array.array))) return cudaErrorInvalidResourceHandle;
        view->texels.start = view->array->texels;
        return set_format(o, view, view->array->format, view->array->extent);
    }
    bool is_linear = r->resType == cudaResourceTypeLinear;
    char what[2048];
    view->texels = (Side){r->res.linear.devPtr, is_linear ? 0 : r->res.pitch2D.pitchInBytes, 0};
    if (!block_at(view->texels.start))
        return mistake(cudaErrorInvalidValue, "its memory is %s",
                       text_of_stranger(view->texels.start, what));
    cudaError_t error =
        set_format(o, view, r->res.linear.desc,
                   is_linear ? make_cudaExtent(r->res.linear.sizeInBytes, 0, 0)
                             : make_cudaExtent(r->res.pitch2D.width, r->res.pitch2D.height, 0));
    view->is_in_place =
        is_linear || (view->texels.pitch == view->row_bytes && view->row_bytes % ROW_UNIT == 0 &&
                      (uintptr_t)view->texels.start % START_UNIT == 0);
    if (view->is_in_place) o->memory = view->texels.start;
    return error;
}

/* CUDA clamps where it cannot wrap, and ignores what does not apply to linear memory. */
static void set_sampling(gj_texture_options *o, const struct cudaTextureDesc *d, bool is_linear) {
    static const gj_edge edges[] = {GJ_EDGE_WRAP, GJ_EDGE_CLAMP, GJ_EDGE_MIRROR, GJ_EDGE_ZERO};
    o->normalized_values = d->readMode == cudaReadModeNormalizedFloat &&
                           o->texel != GJ_TEXEL_FLOAT && o->texel != GJ_TEXEL_HALF;
    if (is_linear) return;
    o->interpolates = d->filterMode == cudaFilterModeLinear;
    o->normalized_coordinates = d->normalizedCoords;
    for (int axis = 0; axis < 3; axis++) {
        gj_edge edge = edges[(unsigned)d->addressMode[axis] % COUNT_OF(edges)];
        o->edges[axis] = edge >= GJ_EDGE_WRAP && !d->normalizedCoords ? GJ_EDGE_CLAMP : edge;
    }
}

/* An array has one surface, however many objects stand for it. */
static View *surface_of(const Array *array) {
    View *view = views;
    while (view && !(view->is_surface && view->own && view->array == array)) view = view->next;
    return view;
}

static cudaError_t create_view(unsigned long long *object, const struct cudaResourceDesc *resource,
                               const struct cudaTextureDesc *sampling) {
    View view = {.is_surface = !sampling, .next = views};
    gj_texture_options options = {0};
    if (!object || !resource || (!sampling && resource->resType != cudaResourceTypeArray))
        return cudaErrorInvalidValue;
    cudaError_t error = set_resource(&options, &view, resource);
    if (error) return error;
    if (sampling) set_sampling(&options, sampling, resource->resType == cudaResourceTypeLinear);
    View *kept = sampling ? NULL : surface_of(view.array);
    if (!kept) {
        if (!(view.own = gj_texture_create(context, &options)))
            return report_gpujit_s(cudaErrorInvalidValue);
        view.object = sampling ? gj_texture_object(view.own) : gj_surface_object(view.own);
        kept = views = memcpy(new_record(sizeof view), &view, sizeof view);
    }
    kept->users++;
    *object = kept->object;
    return cudaSuccess;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *object,
                                    const struct cudaResourceDesc *resource,
                                    const struct cudaTextureDesc *sampling,
                                    const struct cudaResourceViewDesc *other_format) {
    return CALL(sampling && !other_format ? create_view(object, resource, sampling)
                                          : cudaErrorInvalidValue);
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *object,
                                    const struct cudaResourceDesc *resource) {
    return CALL(create_view(object, resource, NULL));
}

static void drop_texture(View *view) {
    if (!is_ending()) gj_texture_destroy(view->own);
    view->own = NULL;
}

static void remove_view(View **link) {
    View *view = *link;
    *link = view->next;
    drop_texture(view);
    free(view);
}

/* The number of one whose memory was freed may have been given out again, and then that is meant
 * last. */
static cudaError_t destroy_view(unsigned long long object, bool is_surface) {
    View **found = NULL;
    for (View **link = &views; *link; link = &(*link)->next)
        if ((*link)->object == object && (*link)->is_surface == is_surface) found = link;
    if (!found)
        return object ? mistake(cudaErrorInvalidValue, "the object was destroyed, or never created")
                      : cudaSuccess;
    finish_work();
    if (!--(*found)->users) remove_view(found);
    return cudaSuccess;
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) {
    return CALL(destroy_view(object, false));
}
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object) {
    return CALL(destroy_view(object, true));
}

void drop_textures_in(const Block *block) {
    for (View *view = views; view; view = view->next)
        if ((uintptr_t)view->texels.start - (uintptr_t)block->start < block->bytes)
            drop_texture(view);
}

void release_textures(void) {
    while (views) remove_view(&views);
}

static cudaError_t refresh_view(View *view) {
    size_t bytes = view->row_bytes * view->rows;
    void *packed = view->array ? NULL : new_record(bytes);
    cudaError_t error = cudaSuccess;
    finish_work();
    lift_guard();
    if (packed)
        error = transfer((Transfer){{packed, view->row_bytes, 0},
                                    view->texels,
                                    view->row_bytes,
                                    view->rows,
                                    1,
                                    .kind = cudaMemcpyDefault});
    finish_work();
    if (!error && gj_texture_write(view->own, packed ? packed : view->texels.start, bytes))
        error = report_gpujit_s(cudaErrorInvalidValue);
    if (view->array) view->version = view->array->version;
    free(packed);
    return error;
}

cudaError_t refresh_textures(void) {
    cudaError_t error = cudaSuccess;
    for (View *view = views; view && !error; view = view->next)
        if (view->own && !view->is_in_place &&
            (!view->array || view->version != view->array->version))
            error = refresh_view(view);
    return error;
}

cudaError_t collect_surfaces(void) {
    for (View *view = views; view; view = view->next) {
        if (!view->own || !view->is_surface) continue;
        finish_work();
        if (gj_texture_read(view->own, view->array->texels, view->row_bytes * view->rows))
            return report_gpujit_s(cudaErrorInvalidValue);
        view->version = ++view->array->version;
    }
    return cudaSuccess;
}
