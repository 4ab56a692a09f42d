/* A kernel's malloc, free and printf. */
#include "cpu.h"

/* The heap has pages of its own, so that freed memory never becomes the application's, and a block
 * always begins where one of its size did before. */
enum {
    SMALLEST_BLOCK_BYTES = 32,
    RESTING_BYTES = 64 << 10 /* of freed blocks in a class, so that their use is still noticed */
};

typedef struct HeapBlock {
    struct HeapBlock *next;
    size_t charge;
} HeapBlock;

static HeapBlock *take_block(Heap *heap, size_t bytes) {
    size_t size = SMALLEST_BLOCK_BYTES, number = 0;
    for (; size < bytes + sizeof(HeapBlock); number++) size *= 2;
    struct HeapClass *own = &heap->classes[number];
    HeapBlock *block = own->oldest;
    if (own->freed_count > 1 && own->freed_count * size > RESTING_BYTES) {
        own->oldest = block->next;
        own->freed_count--;
        return block;
    }
    own->fresh += size;
    return (void *)(heap->memory + number * HEAP_REGION_BYTES + own->fresh - size);
}

void *heap_alloc(Heap *heap, size_t bytes) {
    size_t charge = bytes + SMALLEST_BLOCK_BYTES;
    take_lock(&heap->lock);
    if (!heap->memory) heap->memory = map_sparse_pages(HEAP_SPAN_BYTES);
    bool fits = heap->memory && bytes <= HEAP_BYTES && heap->used + charge <= HEAP_BYTES;
    HeapBlock *block = fits ? take_block(heap, max_size(bytes, 1)) : NULL;
    if (block) heap->used += block->charge = charge;
    release_lock(&heap->lock);
    return block ? block + 1 : NULL;
}

void heap_free(Heap *heap, void *memory) {
    if (!memory) return;
    HeapBlock *block = (HeapBlock *)memory - 1;
    take_lock(&heap->lock);
    struct HeapClass *own = &heap->classes[((char *)block - heap->memory) / HEAP_REGION_BYTES];
    *(own->freed_count++ ? &own->newest->next : &own->oldest) = block;
    own->newest = block;
    heap->used -= block->charge;
    release_lock(&heap->lock);
}

void heap_clear(Heap *heap) {
    if (heap->memory) unmap_pages(heap->memory, HEAP_SPAN_BYTES);
    if (heap->shadow) unmap_pages(heap->shadow, (size_t)2 * HEAP_SPAN_BYTES);
}

/* Returns CUDA's result: the number of arguments, or -1 without a format. */
int device_printf(const char *pattern, const char *arguments) {
    if (!pattern) return -1;
    lock_output(stdout);
    int count = print_packed(stdout, pattern, arguments, SIZE_MAX, NULL);
    unlock_output(stdout);
    return count;
}
