/* Textures and surfaces. Every device gets a GPU's rules. */
#include "api.h"

struct gj_texture {
    gj_context *context;
    gj_texture *next;
    Texture own;
};

enum { TEXTURE_ALIGNMENT = 512, ROW_ALIGNMENT = 32, MOST_LAYERS = 2048 };

static const char *fault_in_sampling(const Texture *texture) {
    const gj_texture_options *o = &texture->options;
    if (o->normalized_values && (!has_integer_texels(texture) || texture->channel_bytes > 2))
        return "only integers of 8 or 16 bits can be normalized";
    if (o->interpolates && has_integer_texels(texture) && !o->normalized_values)
        return "integers are interpolated only as normalized values";
    for (size_t axis = 0; axis < 3; axis++) {
        if ((unsigned)o->edges[axis] > GJ_EDGE_MIRROR) return "an edge is no gj_edge";
        if (o->edges[axis] >= GJ_EDGE_WRAP && !o->normalized_coordinates)
            return "wrapping and mirroring need normalized coordinates";
    }
    if (o->memory && !o->size[1] && (o->interpolates || o->normalized_coordinates))
        return "memory of one dimension is read by index, so it cannot be interpolated or have normalized coordinates";
    return NULL;
}

static const char *fault_in_shape(const Texture *texture) {
    const gj_texture_options *o = &texture->options;
    size_t most = o->size[2] ? 16384 : o->memory && !o->size[1] ? 1 << 27 : 32768;
    if (!o->size[0] || (o->size[2] && !o->size[1]))
        return "a zero size can be followed only by zeros, and the first cannot be one";
    if (o->size[0] > most || o->size[1] > most || o->size[2] > most || o->layers > MOST_LAYERS)
        return "it is too large; the limits are 32768 on an axis, 16384 in three dimensions, 2048 layers, and 2^27 for memory of one dimension";
    if (o->layers && o->size[2]) return "a texture of three dimensions has no layers";
    if (o->memory && (o->layers || o->size[2]))
        return "memory is read in place only in one or two dimensions";
    if ((uintptr_t)o->memory % TEXTURE_ALIGNMENT)
        return "the memory must begin at a multiple of 512 bytes, as that of gj_alloc does";
    if (o->memory && o->size[1] && o->size[0] * texture->texel_bytes % ROW_ALIGNMENT)
        return "rows that are read in place must be multiples of 32 bytes";
    return NULL;
}

static gj_status plan_texture(gj_context *context, const gj_texture_options *options,
                              Texture *texture) {
    static const size_t channel_bytes[] = {4, 2, 1, 2, 4, 1, 2, 4};
    if (!options) return fail(GJ_ERROR_USAGE, "gj_texture_create: the options are NULL");
    int channels = options->channels ? options->channels : 1;
    if ((unsigned)options->texel >= COUNT_OF(channel_bytes) ||
        (channels != 1 && channels != 2 && channels != 4))
        return fail(GJ_ERROR_USAGE,
                    "gj_texture_create: a texel is 1, 2 or 4 channels of a gj_texel");
    *texture = (Texture){*options,
                         {options->size[0], max_size(options->size[1], 1),
                          max_size(options->size[2] + options->layers, 1)},
                         .channel_bytes = channel_bytes[options->texel]};
    texture->options.channels = channels;
    texture->texel_bytes = texture->channel_bytes * (size_t)channels;
    texture->bytes = texture->size[0] * texture->size[1] * texture->size[2] * texture->texel_bytes;
    const char *fault = fault_in_shape(texture);
    if (!fault) fault = fault_in_sampling(texture);
    if (fault) return fail(GJ_ERROR_USAGE, "gj_texture_create: %s", fault);
    Range range;
    Allocation own;
    if (!options->memory) return GJ_OK;
    if (find_argument(&context->stream, options->memory, &range) != ON_DEVICE ||
        (find_allocation(context, options->memory, &own) && own.module))
        return fail(GJ_ERROR_USAGE,
                    "gj_texture_create: the memory is no allocation on this device");
    if (texture->bytes <= bytes_from(range, options->memory)) return GJ_OK;
    return fail(GJ_ERROR_USAGE, "gj_texture_create: %zu bytes overrun the memory, which has %zu",
                texture->bytes, bytes_from(range, options->memory));
}

static gj_texture *add_texture(gj_context *context, const Texture *plan) {
    Device *device = context->device;
    gj_texture *texture = malloc(sizeof *texture);
    if (!texture) {
        fail_out_of_memory();
        return NULL;
    }
    *texture = (gj_texture){context, NULL, *plan};
    if (device->backend->open_texture(device, &texture->own)) {
        if (device->backend->close_texture) device->backend->close_texture(device, &texture->own);
        free(texture);
        return NULL;
    }
    take_lock(&context->lock);
    texture->next = context->textures;
    context->textures = texture;
    release_lock(&context->lock);
    return texture;
}

gj_texture *gj_texture_create(gj_context *context, const gj_texture_options *options) {
    Visit visit;
    Texture plan = {0};
    gj_status status = begin_visit(context, "gj_texture_create", &visit);
    if (!status) status = plan_texture(context, options, &plan);
    gj_texture *texture = status ? NULL : add_texture(context, &plan);
    end_visit(&visit, status);
    return texture;
}

uint64_t gj_texture_object(const gj_texture *texture) {
    if (!texture) fail_null_handle("gj_texture_object", "texture");
    return texture ? texture->own.object : 0;
}

/* A GPU cannot ask a surface for its size, and looks at only 32 bits of a handle. So the others
 * carry the size, as textures.cuh reads it. A field of zero is not known. */
static uint64_t with_size(const Texture *texture) {
    bool is_deep = texture->options.size[2] || texture->options.layers;
    const unsigned *widths =
        is_deep ? (const unsigned[]){13, 10, 9} : (const unsigned[]){18, 14, 0};
    uint64_t handle = texture->surface;
    for (unsigned axis = 0, shift = 32; axis < 3 && !(texture->surface >> 32);
         shift += widths[axis++]) {
        uint64_t size = texture->size[axis] * (axis ? 1 : texture->texel_bytes);
        if (shift < 64 && !(size >> widths[axis])) handle |= size << shift;
    }
    return handle;
}

uint64_t gj_surface_object(const gj_texture *texture) {
    if (texture && texture->own.storage) return with_size(&texture->own);
    if (texture)
        fail(
            GJ_ERROR_USAGE,
            "gj_surface_object: a texture that reads memory in place has no surface; write to the memory");
    else
        fail_null_handle("gj_surface_object", "texture");
    return 0;
}

static gj_status copy_texture(gj_texture *texture, const char *function, void *memory, size_t bytes,
                              bool is_write) {
    gj_context *context = texture->context;
    Texture *own = &texture->own;
    if (bytes != own->bytes)
        return fail(GJ_ERROR_USAGE, "%s: the texture has %zu bytes, not %zu", function, own->bytes,
                    bytes);
    void *in_place = (void *)own->options.memory;
    if (in_place)
        return gj_copy(context, is_write ? in_place : memory, is_write ? memory : in_place, bytes);
    gj_status status = check_memory(&context->stream, function, is_write ? "source" : "destination",
                                    memory, bytes);
    if (!status) status = refuse_capture(&context->stream, function);
    if (!status) status = sync_stream(&context->stream);
    return status ? status
                  : context->device->backend->copy_texels(context->device, &context->stream.queue,
                                                          own, memory, is_write);
}

static gj_status visit_texture(gj_texture *texture, const char *function, void *memory,
                               size_t bytes, bool is_write) {
    if (!texture) return fail_null_handle(function, "texture");
    Visit visit;
    gj_status status = begin_visit(texture->context, function, &visit);
    return end_visit(&visit,
                     status ? status : copy_texture(texture, function, memory, bytes, is_write));
}

gj_status gj_texture_write(gj_texture *texture, const void *from, size_t bytes) {
    return visit_texture(texture, "gj_texture_write", (void *)from, bytes, true);
}

gj_status gj_texture_read(gj_texture *texture, void *to, size_t bytes) {
    return visit_texture(texture, "gj_texture_read", to, bytes, false);
}

bool is_under_texture(gj_context *context, Range range) {
    bool found = false;
    take_lock(&context->lock);
    for (const gj_texture *texture = context->textures; texture; texture = texture->next)
        found |= (uintptr_t)texture->own.options.memory - (uintptr_t)range.start < range.bytes;
    release_lock(&context->lock);
    return found;
}

void remove_texture(gj_texture *texture) {
    gj_context *context = texture->context;
    take_lock(&context->lock);
    gj_texture **link = &context->textures;
    while (*link != texture) link = &(*link)->next;
    *link = texture->next;
    release_lock(&context->lock);
    context->device->backend->close_texture(context->device, &texture->own);
    free(texture);
}

gj_status gj_texture_destroy(gj_texture *texture) {
    if (!texture) return GJ_OK;
    Visit visit;
    gj_status status = begin_visit(texture->context, "gj_texture_destroy", &visit);
    if (!status) status = wait_for_streams(texture->context, drain_stream);
    if (!status) remove_texture(texture);
    return end_visit(&visit, status);
}
