/* The bounds of memory that the application got from CUDA itself. */
#include "gpu.h"

/* Virtual memory is a reservation, in which chunks are mapped one by one. */
static Range mapped_around(const void *pointer, CuAddress reserved, size_t reserved_bytes) {
    CuAddress start = reserved, chunk = 0;
    size_t bytes = reserved_bytes;
    driver.MemGetAddressRange(&start, &bytes, to_address(pointer));
    CuAddress end = start + bytes;
    while (start > reserved && !driver.MemGetAddressRange(&chunk, &bytes, start - 1)) start = chunk;
    while (end < reserved + reserved_bytes && !driver.MemGetAddressRange(&chunk, &bytes, end))
        end = chunk + bytes;
    return (Range){to_pointer(start), end - start};
}

static bool node_holds(CuNode node, const void *pointer, Range *range) {
    CuAllocationNode allocation;
    unsigned type = 0;
    if (driver.GraphNodeGetType(node, &type) || type != NODE_ALLOCATES ||
        driver.GraphMemAllocNodeGetParams(node, &allocation))
        return false;
    *range = (Range){to_pointer(allocation.address), allocation.bytes};
    return to_address(pointer) - allocation.address < allocation.bytes;
}

/* Such memory does not exist until the graph runs. An address may be used again, so the last node
 * that has it counts. */
static bool find_in_capture(const Queue *queue, const void *pointer, Range *range) {
    CuGraph graph = NULL;
    unsigned state = 0;
    size_t count = 0;
    if (!driver.GraphMemAllocNodeGetParams ||
        driver.StreamGetCaptureInfo(queue->native, &state, NULL, &graph, NULL, NULL) || !state ||
        driver.GraphGetNodes(graph, NULL, &count))
        return false;
    CuNode *nodes = calloc(count + 1, sizeof *nodes);
    if (!nodes || driver.GraphGetNodes(graph, nodes, &count)) count = 0;
    while (count && !node_holds(nodes[count - 1], pointer, range)) count--;
    free(nodes);
    return count != 0;
}

Whereabouts gpu_find_foreign(Device *device, Queue *queue, const void *pointer, Range *range) {
    unsigned keys[] = {POINTER_MEMORY_TYPE, POINTER_ON_DEVICE, POINTER_RANGE_START,
                       POINTER_RANGE_BYTES};
    unsigned type = 0;
    CuAddress on_device = 0, start = 0;
    size_t bytes = 0;
    void *values[] = {&type, &on_device, &start, &bytes};
    if (driver.PointerGetAttributes(COUNT_OF(keys), keys, values, to_address(pointer)) || !type)
        return find_in_capture(queue, pointer, range) ? ON_DEVICE : NOT_ON_DEVICE;
    *range = mapped_around(pointer, start, bytes);
    if (!narrow_to_block((Gpu *)device, pointer, range)) return NOT_ON_DEVICE;
    return on_device == to_address(pointer) ? ON_DEVICE : OUT_OF_REACH;
}
