/* Turns a gj_shape into a grid and a block, within the limits of the device and the kernel. */
#include "../api.h"

enum { WARP_THREADS = 32 };

static size_t extent(const size_t sizes[3], int axis) {
    return axis && !sizes[axis] ? 1 : sizes[axis];
}

static bool is_given(const size_t sizes[3]) { return sizes[0] || sizes[1] || sizes[2]; }

static size_t divided_up(size_t count, size_t each) { return count / each + (count % each != 0); }

/* Each axis first gets what keeps the grid within its limit. Then a warp's worth along x keeps
 * accesses coalesced; y and z come next, and x takes what is left. */
static void choose_block(const gj_kernel *kernel, const size_t items[3], size_t block[3]) {
    const gj_device_info *device = &kernel->module->context->device->info;
    const struct {
        int axis;
        size_t most;
    } turns[] = {{0, WARP_THREADS}, {1, SIZE_MAX}, {2, SIZE_MAX}, {0, SIZE_MAX}};
    size_t most = most_threads(kernel, NULL);
    for (int axis = 0; axis < 3; axis++) {
        size_t needed = divided_up(items[axis], device->max_grid[axis]);
        block[axis] = min_size(needed, min_size(most, device->max_block[axis]));
        if (!block[axis]) block[axis] = 1;
        most /= block[axis];
    }
    size_t threads = min_size(most_threads(kernel, NULL), USUAL_BLOCK_THREADS);
    for (size_t i = 0; i < COUNT_OF(turns); i++) {
        int axis = turns[i].axis;
        size_t room = threads / (block[(axis + 1) % 3] * block[(axis + 2) % 3]);
        size_t wanted = min_size(items[axis], min_size(turns[i].most, device->max_block[axis]));
        block[axis] = max_size(block[axis], min_size(wanted, room));
    }
}

static gj_status check_extents(const char *kernel, const char *what, const size_t sizes[3],
                               const size_t limits[3]) {
    for (int axis = 0; axis < 3; axis++) {
        if (sizes[axis] > PTRDIFF_MAX)
            return fail(GJ_ERROR_USAGE, "%s: %s %c is negative (%td)", kernel, what, 'x' + axis,
                        (ptrdiff_t)sizes[axis]);
        if (limits && sizes[axis] > limits[axis])
            return fail(GJ_ERROR_USAGE, "%s: %s %c is %zu, but the device's limit is %zu", kernel,
                        what, 'x' + axis, sizes[axis], limits[axis]);
    }
    return GJ_OK;
}

static gj_status check_block(const gj_kernel *kernel, const size_t block[3]) {
    const gj_device_info *device = &kernel->module->context->device->info;
    const char *name = kernel->data->symbol.plain;
    const uint32_t *required = kernel->data->required_block;
    gj_status status = check_extents(name, "block", block, device->max_block);
    if (status || !block[0]) return status;
    if (required[0] &&
        (block[0] != required[0] || block[1] != required[1] || block[2] != required[2]))
        return fail(GJ_ERROR_USAGE, "%s requires a block of (%u, %u, %u), not (%zu, %zu, %zu)",
                    name, required[0], required[1], required[2], block[0], block[1], block[2]);
    return GJ_OK;
}

gj_status check_resources(const gj_kernel *kernel, const Function *function, size_t threads,
                          size_t shared_bytes) {
    const gj_device_info *device = &kernel->module->context->device->info;
    const char *name = kernel->data->symbol.plain;
    size_t most = most_threads(kernel, function), limit = device->max_shared_bytes;
    size_t own = function ? function->static_shared_bytes : kernel->data->shared_bytes;
    if (threads > most)
        return fail(GJ_ERROR_USAGE, "%s: the block has %zu threads, but %s is %zu", name, threads,
                    most == kernel->data->max_threads ? "the limit of its launch bounds"
                    : most == device->max_threads     ? "the device's limit"
                                                      : "the limit that its registers set",
                    most);
    if (shared_bytes <= limit && (!function || own + shared_bytes <= limit)) return GJ_OK;
    return fail(GJ_ERROR_USAGE,
                "%s: %zu static and %td dynamic bytes of shared memory do not fit; the device's "
                "limit is %zu",
                name, own, (ptrdiff_t)shared_bytes, limit);
}

static void block_of_shape(const gj_kernel *kernel, const gj_shape *shape, size_t block[3]) {
    const uint32_t *required = kernel->data->required_block;
    bool is_ours_to_choose = is_given(shape->items) && !shape->block[0];
    for (int axis = 0; axis < 3; axis++)
        block[axis] = is_ours_to_choose ? required[axis] : extent(shape->block, axis);
    if (is_ours_to_choose && !required[0]) choose_block(kernel, shape->items, block);
}

gj_status fit_shape(const gj_kernel *kernel, const gj_shape *shape, Launch *launch) {
    const char *name = kernel->data->symbol.plain;
    bool by_items = is_given(shape->items);
    if (by_items && is_given(shape->grid))
        return fail(GJ_ERROR_USAGE, "%s: the shape has both a grid and items; give one", name);
    const uint32_t *cluster = kernel->data->cluster;
    size_t block[3], grid[3];
    block_of_shape(kernel, shape, block);
    gj_status status = check_extents(name, "items", shape->items, NULL);
    if (!status) status = check_block(kernel, block);
    if (!status)
        status = check_resources(kernel, NULL, block[0] * block[1] * block[2], shape->shared_bytes);
    if (status) return status;

    for (int axis = 0; axis < 3; axis++) {
        grid[axis] = by_items ? (extent(shape->items, axis) + block[axis] - 1) / block[axis]
                              : extent(shape->grid, axis);
        if (cluster[axis] && by_items) grid[axis] = round_up(grid[axis], cluster[axis]);
        if (cluster[axis] && grid[axis] % cluster[axis])
            return fail(GJ_ERROR_USAGE,
                        "%s: grid %c is %zu, which is not a multiple of its cluster's %u", name,
                        'x' + axis, grid[axis], cluster[axis]);
        launch->grid[axis] = block[0] ? (unsigned)grid[axis] : 0;
        launch->block[axis] = (unsigned)block[axis];
    }
    launch->shared_bytes =
        (unsigned)(kernel->data->doubles_shared ? 2 * round_up(shape->shared_bytes, 16)
                                                : shape->shared_bytes);
    return check_extents(name, "grid", grid, kernel->module->context->device->info.max_grid);
}
