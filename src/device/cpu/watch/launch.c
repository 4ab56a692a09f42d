/* Runs a watched launch. Its blocks run one after another, unless they seem to wait for each other.
 */
#include "watch.h"

static const KernelPlan *plan_of(const Launch *launch) {
    return &((const CpuKernel *)launch->function->handle)->plan;
}

static uint32_t lanes_in_state(const Thread *warp, ThreadState state) {
    uint32_t lanes = 0;
    for (uint32_t lane = 0; lane < WARP_LANES; lane++)
        lanes |= (uint32_t)(warp[lane].state == state) << lane;
    return lanes;
}

/* Returns whether some lane has paused. */
static bool run_watched_warp(Watch *w, uint32_t first) {
    const Schedule *s = &w->block->schedule;
    Thread *warp = &s->threads[first];
    uint32_t lanes = lanes_in_state(warp, THREAD_RUNNING) | lanes_in_state(warp, THREAD_PAUSED);
    for (;;) {
        uint32_t states = 0;
        FOR_LANES (lane, lanes) {
            resume_thread(s, first + lane);
            if (w->doubts.count) settle_doubts(w);
        }
        if (w->launch->counts) count_step(w, lanes);
        for (uint32_t lane = 0; lane < WARP_LANES; lane++) states |= 1U << warp[lane].state;
        lanes = states >> THREAD_IN_MEETING & 1 && hold_meetings(s, warp)
                    ? lanes_in_state(warp, THREAD_RUNNING)
                : states >> THREAD_AT_PLACE & 1 ? hindmost_lanes(w->block, first)
                                                : 0;
        if (!lanes) return states >> THREAD_PAUSED & 1;
    }
}

/* Until it has ended, or a thread has paused. Returns whether it has ended. */
static bool run_watched_block(Watch *w) {
    const Schedule *s = &w->block->schedule;
    for (;;) {
        bool has_paused = false;
        for (uint32_t first = 0; first < s->count; first += WARP_LANES)
            has_paused |= run_watched_warp(w, first);
        if (has_paused) return false;
        if (fail_stuck_meeting(s)) continue;
        if (s->kernel->plan.sanitizes) order_barrier(w);
        if (!release_barrier(s)) return true;
    }
}

/* A block's memory is its WatchedBlock, its shared memory, then its threads' frames. */
enum { BLOCK_PART_ALIGNMENT = 4096 };

static char *shared_memory_of(WatchedBlock *block) {
    return (char *)block + round_up(sizeof *block, BLOCK_PART_ALIGNMENT);
}

static void enter_watched_block(Watch *w, WatchedBlock *block) {
    enter_block(w->worker, w->launch, block->number);
    w->worker->shared = shared_memory_of(block);
    begin_turn(w, block);
    if (block->is_running) return;
    const CpuKernel *kernel = w->launch->function->handle;
    block->schedule =
        (Schedule){kernel,
                   w->launch->arguments,
                   w->worker,
                   w->worker->shared + round_up(w->shared_bytes, BLOCK_PART_ALIGNMENT),
                   block->threads,
                   0,
                   kernel->plan.sanitizes ? order_meeting : NULL};
    block->began = block->barrier = w->now;
    block->is_running = true;
    start_threads(&block->schedule);
    watch_fill(w->worker, w->worker->shared, w->shared_bytes, UINT8_MAX, 0, 0, 0);
}

static void run_all_blocks(void *data) {
    enum { PATIENCE = 1024 /* rounds in which no block ends */ };
    Watch *w = data;
    const Launch *launch = w->launch;
    const Region *memory = &w->regions[REGION_OF_BLOCKS];
    uint64_t most = memory->bytes / w->block_bytes, admitted = launch->is_cooperative ? most : 1,
             started = 0, ended = 0;
    for (uint64_t rounds = 1, total = blocks_in_grid(launch); ended < total; rounds++) {
        for (uint64_t i = 0; i < admitted; i++) {
            WatchedBlock *block = (void *)(memory->start + i * w->block_bytes);
            if (!block->is_running && started < total && !(launch->is_cooperative && started) &&
                drops_block(launch))
                total = started;
            if (!block->is_running && started == total) continue;
            if (!block->is_running) block->number = started++;
            enter_watched_block(w, block);
            if (!run_watched_block(w)) continue;
            end_thoughts(w);
            block->is_running = false;
            ended++;
            rounds = 0;
        }
        if (rounds && rounds % PATIENCE == 0) admitted = min_size(2 * admitted, most);
    }
    bool has_failed = __atomic_load_n(&hidden_args_of(launch)->channel->claimed, __ATOMIC_RELAXED);
    if (started == blocks_in_grid(launch) && !has_failed) warn_of_untouched_ends(w);
}

static size_t count_resident(const Launch *launch, size_t block_bytes) {
    const size_t roomy = (size_t)1 << 30;
    size_t fitting = min_size(max_size(roomy / block_bytes, 1),
                              MOST_RESIDENT_THREADS / max_size(threads_in_block(launch), 64));
    return launch->is_cooperative ? blocks_in_grid(launch)
                                  : min_size(fitting, blocks_in_grid(launch));
}

/* One mapping holds the blocks, the two shadows and the table of pages. Little of it is touched. */
bool run_watched(Worker *worker, const Launch *launch) {
    enum { STACK_IN_REACH = THREAD_STACK_BYTES / 2 };
    const KernelPlan *plan = plan_of(launch);
    Watch w = {worker, launch, .shared_bytes = plan->dynamic_shared_start + launch->shared_bytes};
    w.block_bytes = round_up(sizeof(WatchedBlock), BLOCK_PART_ALIGNMENT) +
                    round_up(w.shared_bytes, BLOCK_PART_ALIGNMENT) +
                    round_up(plan->local_bytes * threads_in_block(launch), BLOCK_PART_ALIGNMENT);
    size_t of_blocks = w.block_bytes * count_resident(launch, w.block_bytes),
           bytes = 3 * of_blocks + 2 * (size_t)STACK_IN_REACH + PAGE_TABLE_BYTES;
    char *memory = map_sparse_pages(bytes);
    if (!memory) return false;
    w.regions[REGION_OF_BLOCKS] = (Region){memory, memory + of_blocks, of_blocks};
    w.regions[REGION_OF_STACK] =
        (Region){(char *)((uintptr_t)__builtin_frame_address(0) - STACK_IN_REACH),
                 memory + 3 * of_blocks, STACK_IN_REACH};
    w.pages = (void *)(memory + bytes - PAGE_TABLE_BYTES);
    w.signals.arena = w.library.arena = &w.arena;
    w.library.key_bits = KEY_BITS_IN_BLOCK + 64 - (unsigned)__builtin_clzll(blocks_in_grid(launch));
    worker->watch = &w;
    describe_launch(worker, launch);
    find_heap(&w);
    bool has_run = !arena_run(&w.arena, run_all_blocks, &w);
    error_free(error_take());
    worker->watch = NULL;
    arena_free(&w.arena);
    unmap_pages(memory, bytes);
    return has_run;
}

#define WATCHING(name) HELPER("watch_" #name, NULL, watch_##name)

const Helper *watching_helpers(void) {
    static const Helper all[] = {WATCHING(access),   WATCHING(barrier),
                                 WATCHING(copy),     WATCHING(fence),
                                 WATCHING(fill),     WATCHING(grid),
                                 WATCHING(load),     WATCHING(malloc),
                                 WATCHING(overflow), WATCHING(place),
                                 WATCHING(request),  WATCHING(store),
                                 WATCHING(unset),    {0}};
    return all;
}
