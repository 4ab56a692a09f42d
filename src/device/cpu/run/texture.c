/* Textures and surfaces, read as a GPU's texture unit reads them. */
#include "cpu.h"

enum { MOST_TEXTURES = 1 << 16, WEIGHT_STEPS = 256 };

/* A handle is a place here, so that a wrong one is noticed. */
static const Texture *open_textures[MOST_TEXTURES];

const Texture *find_texture(uint64_t handle) {
    uint32_t place = (uint32_t)handle;
    return place < MOST_TEXTURES ? __atomic_load_n(&open_textures[place], __ATOMIC_ACQUIRE) : NULL;
}

gj_status cpu_open_texture(Device *device, Texture *texture) {
    static uint32_t turn;
    (void)device;
    if (!texture->options.memory && !(texture->storage = map_pages(texture->bytes)))
        return fail_out_of_memory();
    for (uint32_t tries = 0; tries < MOST_TEXTURES; tries++) {
        uint32_t place = __atomic_add_fetch(&turn, 1, __ATOMIC_RELAXED) % MOST_TEXTURES;
        const Texture *none = NULL;
        if (!place || !__atomic_compare_exchange_n(&open_textures[place], &none, texture, false,
                                                   __ATOMIC_RELEASE, __ATOMIC_RELAXED))
            continue;
        texture->object = texture->surface = place;
        return GJ_OK;
    }
    return fail(GJ_ERROR_MEMORY, "the CPU has room for %d textures", MOST_TEXTURES - 1);
}

void cpu_close_texture(Device *device, Texture *texture) {
    (void)device;
    __atomic_store_n(&open_textures[texture->object], NULL, __ATOMIC_RELEASE);
    if (texture->storage) unmap_pages(texture->storage, texture->bytes);
}

typedef union TexelWord {
    float real;
    uint32_t bits;
} TexelWord;

static int64_t clamped_to(int64_t x, size_t size) {
    return x < 0 ? 0 : (int64_t)min_size((size_t)x, size - 1);
}

static char *row_of_texture(const Texture *t, int64_t y, int64_t z) {
    char *texels = t->storage ? t->storage : (char *)t->options.memory;
    return texels + ((size_t)z * t->size[1] + (size_t)y) * t->size[0] * t->texel_bytes;
}

/* A place of -1 is beyond the edge. */
static TexelWord read_texel(const Texture *t, const int64_t place[3], uint32_t channel) {
    TexelWord word = {0};
    if (place[0] < 0 || place[1] < 0 || place[2] < 0 || channel >= (uint32_t)t->options.channels)
        return word;
    memcpy(&word,
           row_of_texture(t, place[1], place[2]) + (size_t)place[0] * t->texel_bytes +
               channel * t->channel_bytes,
           t->channel_bytes);
    if (t->options.texel == GJ_TEXEL_HALF)
        word.real = (float)widen_float((uint16_t)word.bits, HALF_FRACTION_BITS);
    if (!has_integer_texels(t)) return word;
    uint32_t sign = has_unsigned_texels(t) ? 0 : 1U << (8 * t->channel_bytes - 1);
    word.bits = (word.bits ^ sign) - sign;
    if (!t->options.normalized_values) return word;
    float real =
        (float)(int32_t)word.bits / (float)((sign ? sign : 1U << 8 * t->channel_bytes) - 1);
    return (TexelWord){real < -1 ? -1 : real};
}

uint32_t fetch_texel(const Texture *t, uint32_t channel, int32_t x) {
    return read_texel(t, (int64_t[]){(size_t)x < t->size[0] ? x : -1, 0, 0}, channel).bits;
}

static int64_t within_edges(int64_t x, size_t size, gj_edge edge) {
    int64_t period = (int64_t)size * (edge == GJ_EDGE_MIRROR ? 2 : 1);
    if ((size_t)x < size) return x;
    if (edge == GJ_EDGE_ZERO) return -1;
    if (edge == GJ_EDGE_CLAMP) return clamped_to(x, size);
    x = (x % period + period) % period;
    return (size_t)x < size ? x : period - 1 - x;
}

static int64_t rounded_down(double x) {
    if (x != x) return 0;
    int64_t whole = (int64_t)(x < -0x1p52 ? -0x1p52 : x > 0x1p52 ? 0x1p52 : x);
    return whole - (x < (double)whole);
}

/* On each axis, the texels on both sides of a point, and how many steps it lies towards the second.
 */
typedef struct Footprint {
    int64_t sides[3][2], steps[3];
} Footprint;

static Footprint footprint_of(const Texture *t, const float point[3], uint32_t layer, bool blends) {
    const gj_texture_options *o = &t->options;
    Footprint f = {.sides[2][0] = o->layers ? (int64_t)min_size(layer, o->layers - 1) : 0};
    for (size_t axis = 0; axis < 3 && o->size[axis]; axis++) {
        double x = point[axis] * (o->normalized_coordinates ? (double)o->size[axis] : 1);
        int64_t steps = rounded_down((x - 0.5) * WEIGHT_STEPS + 0.5);
        f.steps[axis] = blends ? steps & (WEIGHT_STEPS - 1) : 0;
        int64_t first = blends ? (steps - f.steps[axis]) / WEIGHT_STEPS : rounded_down(x);
        for (int side = 0; side < 2; side++)
            f.sides[axis][side] = within_edges(first + side, o->size[axis], o->edges[axis]);
    }
    return f;
}

uint32_t sample_texture(const Texture *t, uint32_t how, float x, float y, float z, uint32_t layer) {
    static const int gathered_corners[] = {2, 3, 1, 0};
    bool gathers = how & TEXEL_GATHERS, blends = t->options.interpolates && !gathers;
    uint32_t channel = gathers ? how >> TEXEL_DETAIL_SHIFT : how & TEXEL_WORD;
    Footprint f = footprint_of(t, (float[]){x, y, z}, layer, blends || gathers);
    double sum = 0;
    for (int corner = gathers ? gathered_corners[how & TEXEL_WORD] : 0; corner < 8; corner++) {
        int64_t place[3];
        double weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            int side = corner >> axis & 1;
            place[axis] = f.sides[axis][side];
            weight *= (double)(side ? f.steps[axis] : WEIGHT_STEPS - f.steps[axis]) / WEIGHT_STEPS;
        }
        if (!blends) return read_texel(t, place, channel).bits;
        if (weight != 0) sum += weight * read_texel(t, place, channel).real;
    }
    return (TexelWord){(float)sum}.bits;
}

uint32_t use_surface(const Texture *t, uint32_t how, int32_t x, int32_t y, int32_t z,
                     uint32_t value) {
    size_t bytes = how >> TEXEL_DETAIL_SHIFT;
    size_t limits[3] = {t->size[0] * t->texel_bytes / bytes, t->size[1], t->size[2]};
    int64_t place[3] = {x < 0 ? -1 : x / (int32_t)bytes, y, z};
    for (int axis = 0; axis < 3; axis++) {
        if (how & TEXEL_CLAMPS && limits[axis]) place[axis] = clamped_to(place[axis], limits[axis]);
        if ((size_t)place[axis] >= limits[axis]) return 0;
    }
    char *word = row_of_texture(t, place[1], place[2]) + (size_t)place[0] * bytes +
                 (how & TEXEL_WORD) * sizeof value;
    if (how & TEXEL_WRITES)
        memcpy(word, &value, min_size(bytes, sizeof value));
    else
        memcpy(&value, word, min_size(bytes, sizeof value));
    return value;
}
