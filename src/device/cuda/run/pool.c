/* Device memory. The driver takes long to allocate and to free, and rounds up to 2 MB, so we cut
 * blocks from its slabs. A hole is always zero, or being cleared on the side stream.
 *
 * The application's own streams may still use a block that it frees, since the driver would wait
 * for them. So freed blocks are collected, and become holes only after one such wait. */
#include "gpu.h"

enum {
    BLOCK_STEP = 512,
    SLAB_STEP = 2 << 20,
    SHARED_SLAB_BYTES = 32 << 20, /* at most; a larger slab is for one block */
    MOST_WAITING_BYTES = 16 << 20,
    MOST_IDLE_BYTES = 256 << 20
};

static Lock pools_lock = LOCK_IS_FREE;
static Gpu *pooling_gpus;

static char *end_of_range(Range range) { return range.start + range.bytes; }

static size_t ranges_up_to(const Ranges *set, const void *pointer) {
    return count_starting_by(set->items, set->count, sizeof *set->items, pointer);
}

static Range *range_holding(const Ranges *set, const void *pointer) {
    size_t count = ranges_up_to(set, pointer);
    Range *range = count ? &set->items[count - 1] : NULL;
    return range && to_address(pointer) - to_address(range->start) < range->bytes ? range : NULL;
}

static void insert_range(Ranges *set, Range range) {
    size_t index = ranges_up_to(set, range.start);
    memmove(set->items + index + 1, set->items + index, (set->count++ - index) * sizeof range);
    set->items[index] = range;
}

static Range remove_range(Ranges *set, Range *item) {
    Range range = *item;
    memmove(item, item + 1, (--set->count - (size_t)(item - set->items)) * sizeof range);
    return range;
}

static bool reserve_ranges(Ranges *set, size_t count) {
    if (count <= set->capacity) return true;
    Range *larger = realloc(set->items, 2 * count * sizeof *larger);
    if (!larger) return false;
    set->items = larger;
    set->capacity = 2 * count;
    return true;
}

/* Holes lie between blocks, so freeing never needs more room than this. */
static bool make_room_for_block(MemoryPool *pool) {
    enum { MOST_IN_TRANSIT = 2 * MOST_WAITING_BLOCKS };
    return reserve_ranges(&pool->slabs, pool->slabs.count + 1) &&
           reserve_ranges(&pool->lent, pool->lent.count + 1) &&
           reserve_ranges(&pool->holes, pool->lent.count + pool->slabs.count + MOST_IN_TRANSIT);
}

/* Without the memory to list it, it is lost until the context closes. */
static void add_hole(MemoryPool *pool, Range hole) {
    Range slab = *range_holding(&pool->slabs, hole.start);
    Range *after = end_of_range(hole) == end_of_range(slab)
                       ? NULL
                       : range_holding(&pool->holes, end_of_range(hole));
    if (after) hole.bytes += remove_range(&pool->holes, after).bytes;
    Range *before = hole.start == slab.start ? NULL : range_holding(&pool->holes, hole.start - 1);
    if (before)
        before->bytes += hole.bytes;
    else if (pool->holes.count < pool->holes.capacity)
        insert_range(&pool->holes, hole);
}

/* A small block would keep a large slab from being freed. */
static void *lend_block(MemoryPool *pool, size_t bytes) {
    size_t size = round_up(bytes, BLOCK_STEP);
    for (Range *hole = pool->holes.items; hole < END_OF(pool->holes); hole++) {
        if (hole->bytes < size || range_holding(&pool->slabs, hole->start)->bytes >
                                      max_size(SHARED_SLAB_BYTES, size + size / 4))
            continue;
        char *start = hole->start;
        *hole = (Range){start + size, hole->bytes - size};
        if (!hole->bytes) remove_range(&pool->holes, hole);
        insert_range(&pool->lent, (Range){start, bytes});
        return start;
    }
    return NULL;
}

/* Removes an unused slab, while more than so many bytes are in such. */
static Range take_idle_slab(MemoryPool *pool, size_t allowed) {
    Range *largest = NULL, slab = {0};
    size_t idle = 0;
    take_lock(&pools_lock);
    for (size_t i = 0; pool->slab_bytes > allowed && i < pool->slabs.count; i++) {
        Range *each = &pool->slabs.items[i], *hole = range_holding(&pool->holes, each->start);
        if (!hole || hole->bytes != each->bytes) continue;
        idle += each->bytes;
        if (!largest || each->bytes > largest->bytes) largest = each;
    }
    if (largest && idle > allowed) {
        slab = remove_range(&pool->slabs, largest);
        remove_range(&pool->holes, range_holding(&pool->holes, slab.start));
        pool->slab_bytes -= slab.bytes;
    }
    release_lock(&pools_lock);
    return slab;
}

static CuResult free_idle_slabs(MemoryPool *pool, size_t allowed) {
    CuResult result = 0;
    for (Range slab; !result && (slab = take_idle_slab(pool, allowed)).start;)
        result = driver.MemFree(to_address(slab.start));
    return result;
}

/* cuCtxSynchronize would spoil a capture on any thread. */
static CuResult wait_for_every_stream(void) {
    CuAddress token = 0;
    CuResult result = driver.MemAlloc(&token, 1);
    return result ? result : driver.MemFree(token);
}

static int by_start(const void *a, const void *b) {
    CuAddress x = to_address(((const Range *)a)->start), y = to_address(((const Range *)b)->start);
    return (x > y) - (x < y);
}

/* Neighbours in one slab are cleared together. */
static size_t take_waiting_blocks(MemoryPool *pool, Range *runs) {
    size_t count = 0;
    qsort(pool->waiting, pool->waiting_count, sizeof(Range), by_start);
    for (size_t i = 0; i < pool->waiting_count; i++) {
        Range block = pool->waiting[i];
        if (count && end_of_range(runs[count - 1]) == block.start &&
            range_holding(&pool->slabs, block.start)->start != block.start)
            runs[count - 1].bytes += block.bytes;
        else
            runs[count++] = block;
    }
    pool->waiting_count = pool->waiting_bytes = 0;
    return count;
}

/* The caller holds the lock, which this releases. What fails is lost until the context closes. */
static CuResult recycle(Gpu *gpu, size_t idle_bytes) {
    MemoryPool *pool = &gpu->pool;
    Range runs[MOST_WAITING_BLOCKS];
    size_t count = take_waiting_blocks(pool, runs);
    release_lock(&pools_lock);
    CuResult result = count ? wait_for_every_stream() : 0;
    for (size_t i = 0; !result && i < count; i++)
        result =
            driver.MemsetD8Async(to_address(runs[i].start), 0, runs[i].bytes, gpu->side.native);
    take_lock(&pools_lock);
    for (size_t i = 0; !result && i < count; i++) add_hole(pool, runs[i]);
    pool->clears_started++;
    release_lock(&pools_lock);
    return result ? result : free_idle_slabs(pool, idle_bytes);
}

/* Slabs double in size, and hold a whole number of such blocks. */
static CuResult allocate_slab(Gpu *gpu, size_t bytes, size_t pooled_bytes, Range *slab) {
    size_t size = round_up(bytes, BLOCK_STEP);
    CuAddress address = 0;
    slab->bytes =
        round_up(max_size(min_size(pooled_bytes, SHARED_SLAB_BYTES) / size, 1) * size, SLAB_STEP);
    CuResult result = driver.MemAlloc(&address, slab->bytes);
    if (result == CUDA_OUT_OF_MEMORY) {
        take_lock(&pools_lock);
        result = recycle(gpu, 0);
        if (!result) result = driver.MemAlloc(&address, slab->bytes = round_up(size, SLAB_STEP));
    }
    slab->start = result ? NULL : to_pointer(address);
    return result ? result : driver.MemsetD8Async(address, 0, slab->bytes, gpu->side.native);
}

/* The caller holds the lock, which is released meanwhile. */
static gj_status lend_from_new_slab(Gpu *gpu, size_t bytes, void **memory) {
    MemoryPool *pool = &gpu->pool;
    Range slab = {0};
    size_t pooled_bytes = pool->slab_bytes;
    release_lock(&pools_lock);
    gj_status status =
        check_driver(allocate_slab(gpu, bytes, pooled_bytes, &slab), "allocating device memory");
    take_lock(&pools_lock);
    if (!status && make_room_for_block(pool)) {
        insert_range(&pool->slabs, slab);
        insert_range(&pool->holes, slab);
        pool->slab_bytes += slab.bytes;
        pool->clears_started++;
        *memory = lend_block(pool, bytes);
        return GJ_OK;
    }
    release_lock(&pools_lock);
    if (slab.start) driver.MemFree(to_address(slab.start));
    take_lock(&pools_lock);
    return status ? status : fail_out_of_memory();
}

gj_status take_from_pool(Gpu *gpu, size_t bytes, void **memory) {
    MemoryPool *pool = &gpu->pool;
    take_lock(&pools_lock);
    gj_status status = make_room_for_block(pool) ? GJ_OK : fail_out_of_memory();
    *memory = status ? NULL : lend_block(pool, bytes);
    if (!status && !*memory) status = lend_from_new_slab(gpu, bytes, memory);
    uint64_t clears = pool->clears_started;
    if (!status && clears != pool->clears_seen) {
        release_lock(&pools_lock);
        status = gpu_wait(&gpu->device, &gpu->side);
        take_lock(&pools_lock);
        if (status)
            add_hole(pool,
                     (Range){remove_range(&pool->lent, range_holding(&pool->lent, *memory)).start,
                             round_up(bytes, BLOCK_STEP)});
        else
            pool->clears_seen = max_size(pool->clears_seen, clears);
    }
    release_lock(&pools_lock);
    if (status) *memory = NULL;
    return status;
}

void give_to_pool(Gpu *gpu, Range range) {
    MemoryPool *pool = &gpu->pool;
    take_lock(&pools_lock);
    remove_range(&pool->lent, range_holding(&pool->lent, range.start));
    range.bytes = round_up(range.bytes, BLOCK_STEP);
    pool->waiting[pool->waiting_count++] = range;
    pool->waiting_bytes += range.bytes;
    if (pool->waiting_count == MOST_WAITING_BLOCKS || pool->waiting_bytes >= MOST_WAITING_BYTES)
        recycle(gpu, MOST_IDLE_BYTES);
    else
        release_lock(&pools_lock);
}

/* The slabs of a context from before a reset are gone. */
bool narrow_to_block(const Gpu *gpu, const void *pointer, Range *range) {
    bool is_free = false;
    take_lock(&pools_lock);
    for (const Gpu *each = pooling_gpus; each; each = each->pool.next) {
        if ((each->handle == gpu->handle && each->context_id != gpu->context_id) ||
            !range_holding(&each->pool.slabs, pointer))
            continue;
        const Range *block = range_holding(&each->pool.lent, pointer);
        if (block) *range = (Range){block->start, block->bytes - 1}; /* without its spare byte */
        is_free = !block;
    }
    release_lock(&pools_lock);
    return !is_free;
}

void open_memory_pool(Gpu *gpu) {
    take_lock(&pools_lock);
    gpu->pool.next = pooling_gpus;
    pooling_gpus = gpu;
    release_lock(&pools_lock);
}

void close_memory_pool(Gpu *gpu) {
    MemoryPool *pool = &gpu->pool;
    take_lock(&pools_lock);
    Gpu **link = &pooling_gpus;
    while (*link && *link != gpu) link = &(*link)->pool.next;
    if (*link) *link = pool->next;
    release_lock(&pools_lock);
    for (size_t i = 0; i < pool->slabs.count && !is_gone(&gpu->device); i++)
        driver.MemFree(to_address(pool->slabs.items[i].start));
    free(pool->slabs.items);
    free(pool->lent.items);
    free(pool->holes.items);
}
