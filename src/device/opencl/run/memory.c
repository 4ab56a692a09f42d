/* Device memory, by shared virtual memory or else in buffers, and copies. */
#include "opencl.h"

enum { BLOCK_ALIGNMENT = 512 };

/* NVIDIA's runtime may fail to allocate while another thread frees, in any context. */
static Lock svm_lock = LOCK_IS_FREE;

static size_t blocks_starting_by(const OpenCl *cl, const void *pointer) {
    return count_starting_by(cl->blocks.items, cl->blocks.count, sizeof(ClBlock), pointer);
}

const ClBlock *block_at(const OpenCl *cl, const void *pointer) {
    size_t count = blocks_starting_by(cl, pointer);
    const ClBlock *block = count ? &cl->blocks.items[count - 1] : NULL;
    return block && (uintptr_t)pointer - (uintptr_t)block->range.start < block->range.bytes ? block
                                                                                            : NULL;
}

static gj_status list_block(OpenCl *cl, ClBlock block) {
    take_lock(&cl->lock);
    size_t room =
        cl->blocks.count < cl->blocks.capacity ? cl->blocks.capacity : 2 * cl->blocks.count + 16;
    size_t place = blocks_starting_by(cl, block.range.start);
    ClBlock *items = room == cl->blocks.capacity ? cl->blocks.items
                                                 : realloc(cl->blocks.items, room * sizeof block);
    if (items) {
        memmove(items + place + 1, items + place, (cl->blocks.count++ - place) * sizeof block);
        items[place] = block;
        cl->blocks.items = items;
        cl->blocks.capacity = room;
        cl->changes++;
    }
    release_lock(&cl->lock);
    return items ? GJ_OK : fail_out_of_memory();
}

static void release_block(OpenCl *cl, ClBlock block) {
    if (block.buffer) opencl.ReleaseMemObject(block.buffer);
    if (!block.shared && block.range.start) unmap_pages(block.range.start, block.range.bytes);
    if (!block.shared) return;
    take_lock(&svm_lock);
    opencl.SVMFree(cl->context, block.shared);
    release_lock(&svm_lock);
}

static gj_status create_block(OpenCl *cl, ClBlock *block, bool is_pinned) {
    size_t bytes = block->range.bytes;
    int result = 0;
    if (has_addresses(cl)) {
        uint64_t flags = OPENCL_MEM_READ_WRITE |
                         (is_pinned || cl->is_coherent ? OPENCL_MEM_SVM_FINE_GRAIN_BUFFER : 0);
        take_lock(&svm_lock);
        block->shared = opencl.SVMAlloc(cl->context, flags, bytes + BLOCK_ALIGNMENT, 0);
        release_lock(&svm_lock);
        block->range.start = (char *)round_up((uintptr_t)block->shared, BLOCK_ALIGNMENT);
    } else {
        block->buffer =
            opencl.CreateBuffer(cl->context, OPENCL_MEM_READ_WRITE, bytes, NULL, &result);
        if (result) return check_opencl(result, "allocating");
        block->range.start = reserve_pages(bytes);
    }
    return block->range.start ? GJ_OK : fail_out_of_memory();
}

gj_status opencl_alloc(Device *device, size_t bytes, bool is_pinned, void **memory) {
    OpenCl *cl = as_opencl(device);
    if (is_pinned && device->lacks_pinned_memory) {
        *memory = map_pages(bytes);
        return *memory ? GJ_OK : fail_out_of_memory();
    }
    ClBlock block = {.range.bytes = bytes};
    gj_status status = create_block(cl, &block, is_pinned);
    if (!status) status = list_block(cl, block);
    if (status) {
        release_block(cl, block);
        return status;
    }
    status = do_work_now(cl, &(CopyOrFill){block.range.start, .bytes = bytes, .fills = true});
    if (status) opencl_free(device, block.range, is_pinned);
    *memory = status ? NULL : block.range.start;
    return status;
}

gj_status opencl_free(Device *device, Range range, bool is_pinned) {
    OpenCl *cl = as_opencl(device);
    ClBlock block = {.range = range};
    take_lock(&cl->lock);
    if (!is_pinned || !device->lacks_pinned_memory) {
        size_t place = blocks_starting_by(cl, range.start) - 1;
        block = cl->blocks.items[place];
        memmove(&cl->blocks.items[place], &cl->blocks.items[place + 1],
                (--cl->blocks.count - place) * sizeof block);
        cl->changes++;
    }
    release_lock(&cl->lock);
    release_block(cl, block);
    return GJ_OK;
}

/* Copies */

typedef struct ClPlace {
    bool is_on_device;
    ClBuffer buffer;
    size_t offset;
} ClPlace;

static ClPlace place_of_pointer(OpenCl *cl, const void *pointer) {
    take_lock(&cl->lock);
    const ClBlock *block = block_at(cl, pointer);
    ClPlace place = {0};
    if (block)
        place =
            (ClPlace){true, block->buffer, (size_t)((const char *)pointer - block->range.start)};
    release_lock(&cl->lock);
    return place;
}

static int enqueue_on_buffers(ClQueue queue, const CopyOrFill *work, ClPlace to, ClPlace from,
                              ClEvent *event) {
    size_t bytes = work->bytes;
    if (work->fills)
        return opencl.EnqueueFillBuffer(queue, to.buffer, &work->byte, 1, to.offset, bytes, 0, NULL,
                                        event);
    if (!to.buffer)
        return opencl.EnqueueReadBuffer(queue, from.buffer, false, from.offset, bytes, work->to, 0,
                                        NULL, event);
    if (!from.buffer)
        return opencl.EnqueueWriteBuffer(queue, to.buffer, false, to.offset, bytes, work->from, 0,
                                         NULL, event);
    return opencl.EnqueueCopyBuffer(queue, from.buffer, to.buffer, from.offset, to.offset, bytes, 0,
                                    NULL, event);
}

gj_status enqueue_work(OpenCl *cl, ClQueue queue, const CopyOrFill *work, ClEvent *event) {
    ClPlace to = place_of_pointer(cl, work->to), from = place_of_pointer(cl, work->from);
    bool is_host_s = (!to.is_on_device && !from.is_on_device) || (cl->is_coherent && !event);
    int result = 0;
    if (is_host_s) {
        result = opencl.Finish(queue);
        if (!result && work->to) copy_or_fill_on_host(work);
    } else if (!has_addresses(cl)) {
        result = enqueue_on_buffers(queue, work, to, from, event);
    } else if (work->fills) {
        result =
            opencl.EnqueueSVMMemFill(queue, work->to, &work->byte, 1, work->bytes, 0, NULL, event);
    } else {
        result = opencl.EnqueueSVMMemcpy(queue, false, work->to, work->from, work->bytes, 0, NULL,
                                         event);
    }
    if (!result && !is_host_s && !event) result = opencl.Finish(queue);
    return check_opencl(result, "copying");
}

gj_status do_work_now(OpenCl *cl, const CopyOrFill *work) {
    return enqueue_work(cl, cl->side, work, NULL);
}

gj_status opencl_write_now(Device *device, void *to, const void *from, size_t bytes) {
    return do_work_now(as_opencl(device), &(CopyOrFill){to, from, .bytes = bytes});
}
