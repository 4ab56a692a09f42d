/* Gives a kernel its arguments, and queues it. */
#include "opencl.h"

typedef struct ClArguments {
    OpenCl *cl;
    ClKernel kernel;
    unsigned count;
} ClArguments;

/* Without a value, it is shared memory of that size. */
static int pass_value(ClArguments *a, const void *value, size_t bytes) {
    return opencl.SetKernelArg(a->kernel, a->count++, bytes, value);
}

static int pass_pointer(ClArguments *a, const char *pointer) {
    if (has_addresses(a->cl))
        return pointer ? opencl.SetKernelArgSVMPointer(a->kernel, a->count++, pointer)
                       : pass_value(a, NULL, sizeof(ClBuffer));
    const ClBlock *block = block_at(a->cl, pointer);
    uint64_t offset = block ? (uint64_t)(pointer - block->range.start) : 0;
    int result = pass_value(a, block ? &block->buffer : NULL, sizeof(ClBuffer));
    return result ? result : pass_value(a, &offset, sizeof offset);
}

static int pass_item(ClArguments *a, const ClImage *image, const PackageItem *item,
                     const Launch *launch) {
    const char *packed = (const char *)launch->arguments + item->offset, *pointer = NULL;
    switch (item->kind) {
    case ITEM_POINTER: memcpy(&pointer, packed, sizeof pointer); return pass_pointer(a, pointer);
    case ITEM_DATA: return pass_pointer(a, image->data);
    case ITEM_IMPORT: return pass_pointer(a, image->imports[item->offset]);
    case ITEM_SHARED: return pass_value(a, NULL, round_up(max_size(launch->shared_bytes, 1), 16));
    case ITEM_SHARED_BYTES:
        return pass_value(a, &launch->shared_bytes, sizeof launch->shared_bytes);
    case ITEM_SLOTS: return pass_value(a, NULL, (size_t)SLOT_BYTES * threads_in_block(launch));
    default: return pass_value(a, packed, item->bytes);
    }
}

/* A runtime need keep only the memory at hand that it was told of. */
static int tell_of_blocks(const OpenCl *cl, ClFunction *function) {
    if (!function->image->package.follows_pointers || !has_addresses(cl) ||
        function->told_changes == cl->changes)
        return 0;
    void **starts = malloc(cl->blocks.count * sizeof *starts);
    if (!starts) return OPENCL_OUT_OF_HOST_MEMORY;
    for (size_t i = 0; i < cl->blocks.count; i++) starts[i] = cl->blocks.items[i].shared;
    int result = opencl.SetKernelExecInfo(function->kernel, OPENCL_KERNEL_EXEC_INFO_SVM_PTRS,
                                          cl->blocks.count * sizeof *starts, starts);
    free(starts);
    if (!result) function->told_changes = cl->changes;
    return result;
}

static bool has_null_pointer(const ClFunction *function, const Launch *launch) {
    for (const PackageItem *item = function->item; item < function->end; item++)
        if (item->kind == ITEM_POINTER && !memcmp((const char *)launch->arguments + item->offset,
                                                  &(void *){NULL}, sizeof(void *)))
            return true;
    return false;
}

static gj_status check_slots(const OpenCl *cl, const Launch *launch) {
    const ClFunction *function = launch->function->handle;
    size_t own = function->item->bytes + launch->shared_bytes,
           slots = (size_t)SLOT_BYTES * threads_in_block(launch);
    for (const PackageItem *item = function->item; item < function->end; item++)
        if (item->kind == ITEM_SLOTS && own + slots > cl->device.info.max_shared_bytes)
            return fail(
                GJ_ERROR_USAGE,
                "the kernel has %zu bytes of shared memory, and its warp operations need %zu more; the device's limit is %zu",
                own, slots, cl->device.info.max_shared_bytes);
    return GJ_OK;
}

gj_status enqueue_kernel(OpenCl *cl, ClQueue queue, const Launch *launch, ClEvent *event) {
    ClFunction *function = launch->function->handle;
    size_t block[3], items[3];
    gj_status status = check_slots(cl, launch);
    if (status) return status;
    for (int axis = 0; axis < 3; axis++) {
        block[axis] = launch->block[axis];
        items[axis] = block[axis] * launch->grid[axis];
    }
    take_lock(&cl->lock);
    /* NVIDIA's runtime takes NULL only as a buffer, and only where there has been no address. */
    int result = cl->device.target.traits & HAS_PTX && has_null_pointer(function, launch)
                     ? renew_kernel(function)
                     : 0;
    ClArguments arguments = {cl, function->kernel, 0};
    if (!result) result = tell_of_blocks(cl, function);
    for (const PackageItem *item = function->item + 1; !result && item < function->end; item++)
        result = pass_item(&arguments, function->image, item, launch);
    if (!result)
        result = opencl.EnqueueNDRangeKernel(queue, function->kernel, 3, NULL, items, block, 0,
                                             NULL, event);
    release_lock(&cl->lock);
    return check_opencl(result, "launching");
}
