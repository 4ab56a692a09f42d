/* A kernel's malloc, free and printf. */
#include "cpu.h"

enum { HEAP_BYTES = 8 << 20 }; /* CUDA's default */

/* They are linked so that closing the device can free what kernels did not. */
typedef struct HeapBlock {
    struct HeapBlock *next, **link;
    size_t bytes, padding;
} HeapBlock;

void *heap_alloc(Heap *heap, size_t bytes) {
    take_lock(&heap->lock);
    bool fits = bytes <= HEAP_BYTES && heap->used + bytes + sizeof(HeapBlock) <= HEAP_BYTES;
    HeapBlock *block = fits ? malloc(sizeof *block + bytes) : NULL;
    if (block) {
        *block = (HeapBlock){heap->blocks, &heap->blocks, sizeof *block + bytes, 0};
        if (block->next) block->next->link = &block->next;
        heap->blocks = block;
        heap->used += block->bytes;
    }
    release_lock(&heap->lock);
    return block ? block + 1 : NULL;
}

void heap_free(Heap *heap, void *memory) {
    if (!memory) return;
    HeapBlock *block = (HeapBlock *)memory - 1;
    take_lock(&heap->lock);
    *block->link = block->next;
    if (block->next) block->next->link = block->link;
    heap->used -= block->bytes;
    release_lock(&heap->lock);
    free(block);
}

void heap_clear(Heap *heap) {
    for (HeapBlock *next; heap->blocks; heap->blocks = next) {
        next = heap->blocks->next;
        free(heap->blocks);
    }
}

/* Returns CUDA's result: the number of arguments, or -1 without a format. */
int device_printf(const char *pattern, const char *arguments) {
    if (!pattern) return -1;
    lock_output(stdout);
    int count = print_packed(stdout, pattern, arguments, SIZE_MAX, NULL);
    unlock_output(stdout);
    return count;
}
