/* Textures, as the driver's arrays and objects. */
#include "gpu.h"

static unsigned format_of_texels(const Texture *texture) {
    if (!has_integer_texels(texture))
        return texture->options.texel == GJ_TEXEL_HALF ? TEXELS_HALF : TEXELS_FLOAT;
    return (has_unsigned_texels(texture) ? TEXELS_UNSIGNED : TEXELS_SIGNED) +
           (unsigned)texture->channel_bytes / 2;
}

gj_status gpu_copy_texels(Device *device, Queue *queue, Texture *texture, void *memory,
                          bool is_write) {
    size_t row = texture->size[0] * texture->texel_bytes;
    CuCopySide array = {.kind = SIDE_ARRAY, .array = texture->storage};
    CuCopySide rows = {.kind = SIDE_UNIFIED,
                       .address = to_address(memory),
                       .pitch = row,
                       .height = texture->size[1]};
    CuCopy copy = {is_write ? rows : array,
                   is_write ? array : rows,
                   {row, texture->size[1], texture->size[2]}};
    gj_status status =
        check_driver(driver.Memcpy3DAsync(&copy, queue->native), "copying the texture");
    return status ? status : gpu_wait(device, queue);
}

static gj_status create_array(Gpu *gpu, Texture *texture) {
    const gj_texture_options *o = &texture->options;
    CuArray array = NULL;
    CuArrayShape shape = {{o->size[0], o->size[1], o->size[2] + o->layers},
                          format_of_texels(texture),
                          (unsigned)o->channels,
                          ARRAY_SURFACE | (o->layers ? ARRAY_LAYERED : 0)};
    gj_status status = check_driver(driver.Array3DCreate(&array, &shape), "allocating the texture");
    if (status) return status;
    texture->storage = array;
    void *zeros = map_sparse_pages(texture->bytes);
    if (!zeros) return fail_out_of_memory();
    status = gpu_copy_texels(&gpu->device, &gpu->side, texture, zeros, true);
    unmap_pages(zeros, texture->bytes);
    return status;
}

static CuResource resource_of(const Texture *texture) {
    const gj_texture_options *o = &texture->options;
    if (!o->memory)
        return (CuResource){RESOURCE_ARRAY, .array_or_memory = to_address(texture->storage)};
    CuResource linear = {RESOURCE_LINEAR, to_address(o->memory), format_of_texels(texture),
                         (unsigned)o->channels, .sizes = {texture->bytes}};
    if (!o->size[1]) return linear;
    linear.kind = RESOURCE_PITCHED;
    memcpy(linear.sizes, (size_t[]){o->size[0], o->size[1], o->size[0] * texture->texel_bytes},
           sizeof linear.sizes);
    return linear;
}

gj_status gpu_open_texture(Device *device, Texture *texture) {
    static const unsigned edges[] = {SAMPLE_CLAMP, SAMPLE_BORDER, SAMPLE_WRAP, SAMPLE_MIRROR};
    const gj_texture_options *o = &texture->options;
    gj_status status = o->memory ? GJ_OK : create_array((Gpu *)device, texture);
    if (status) return status;
    CuResource resource = resource_of(texture);
    CuSampling sampling = {
        {edges[o->edges[0]], edges[o->edges[1]], edges[o->edges[2]]},
        o->interpolates,
        .flags = (has_integer_texels(texture) && !o->normalized_values ? SAMPLE_INTEGERS : 0) |
                 (o->normalized_coordinates ? SAMPLE_NORMALIZED : 0)};
    CuAddress object = 0, surface = 0;
    CuResult result = driver.TexObjectCreate(&object, &resource, &sampling, NULL);
    if (!result && !o->memory) result = driver.SurfObjectCreate(&surface, &resource);
    texture->object = object;
    texture->surface = surface;
    return check_driver(result, "making the texture");
}

void gpu_close_texture(Device *device, Texture *texture) {
    if (is_gone(device)) return;
    if (texture->surface) driver.SurfObjectDestroy(texture->surface);
    if (texture->object) driver.TexObjectDestroy(texture->object);
    if (texture->storage) driver.ArrayDestroy(texture->storage);
}
