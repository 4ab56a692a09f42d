/* An array as a PNG, by libpng, which is loaded only for this. */
#include "cli.h"

#include <dlfcn.h>
#include <math.h>

/* libpng's png_image. */
typedef struct PngImage {
    void *opaque;
    uint32_t version, width, height, format, flags, colormap_entries, warning_or_error;
    char message[64];
} PngImage;

typedef int (*PngWriter)(PngImage *, FILE *, int, const void *pixels, int32_t stride, const void *);

static PngWriter find_png_writer(void) {
    PngWriter writer = NULL;
    void *library = dlopen("libpng16.so.16", RTLD_NOW),
         *symbol = library ? dlsym(library, "png_image_write_to_stdio") : NULL;
    if (!symbol) fail("a picture needs libpng16.so.16; install libpng");
    return memcpy(&writer, &symbol, sizeof writer), writer;
}

void check_picture(const char *path, const Array *array) {
    const Shape *shape = &array->shape;
    if (shape->rank < 2 || shape->rank > 3 || !array->count || array->count > INT32_MAX ||
        (shape->rank == 3 && shape->lengths[2] > 4))
        misuse("%s needs an array with a shape, such as zeros:480x640 or zeros:480x640x3", path);
    find_png_writer();
}

/* Bytes stay as they are. Other numbers go from black at the least to white at the greatest. */
void write_picture(FILE *file, const Array *array) {
    const size_t *lengths = array->shape.lengths;
    double least = INFINITY, most = -INFINITY;
    unsigned char *pixels = allocate(array->count, 1);
    for (size_t i = 0; i < array->count; i++) {
        double value = real_of(array, array->numbers[i]);
        if (isfinite(value))
            least = value < least ? value : least, most = value > most ? value : most;
    }
    if (array->element_bytes == 1 && array->is_unsigned) least = 0, most = 255;
    for (size_t i = 0; i < array->count; i++) {
        double share = (real_of(array, array->numbers[i]) - least) / (most - least);
        pixels[i] = (unsigned char)(share > 1 ? 255 : share > 0 ? share * 255 + 0.5 : 0);
    }
    PngImage image = {NULL, 1, (uint32_t)lengths[1], (uint32_t)lengths[0],
                      .format = array->shape.rank == 3 ? (uint32_t)lengths[2] - 1 : 0};
    if (!find_png_writer()(&image, file, 0, pixels, 0, NULL))
        fail("libpng failed: %s", image.message);
    free(pixels);
}
