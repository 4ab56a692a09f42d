/* Runs some of a launch's blocks on one worker. */
#include "cpu.h"

enum { PAGE_BYTES = 4096 };

/* The start of a block's memory. Its shared memory follows, then its local variables. */
typedef struct BlockState {
    Schedule schedule;
    bool has_ended;
    Thread threads[MAX_BLOCK_THREADS];
} BlockState;

typedef struct BlockLayout {
    size_t shared, locals, bytes;
} BlockLayout;

static BlockLayout layout_of_block(const Launch *launch) {
    const KernelPlan *plan = &((const CpuKernel *)launch->function->handle)->plan;
    size_t shared = round_up(sizeof(BlockState), PAGE_BYTES);
    size_t locals =
        round_up(shared + plan->dynamic_shared_start + launch->shared_bytes, PAGE_BYTES);
    size_t frames = plan->resumable ? threads_in_block(launch) : 1;
    return (BlockLayout){shared, locals, round_up(locals + plan->local_bytes * frames, PAGE_BYTES)};
}

void describe_launch(Worker *worker, const Launch *launch) {
    memcpy(&worker->words[WORD_NTID], launch->block, sizeof launch->block);
    memcpy(&worker->words[WORD_NCTAID], launch->grid, sizeof launch->grid);
    worker->words[WORD_DYNAMIC_SHARED] = launch->shared_bytes;
    memset(worker->usable_pages, 0, sizeof worker->usable_pages);
}

/* Untouched pages cost nothing, and most kernels touch few. */
bool prepare_worker(Worker *worker, Range *memory, const Launch *launch) {
    size_t bytes =
        layout_of_block(launch).bytes * (launch->is_cooperative ? blocks_in_grid(launch) : 1);
    describe_launch(worker, launch);
    if (bytes <= memory->bytes) return true;
    char *larger = map_sparse_pages(bytes);
    if (!larger) return false;
    if (memory->start) unmap_pages(memory->start, memory->bytes);
    *memory = (Range){larger, bytes};
    return true;
}

void enter_block(Worker *worker, const Launch *launch, uint64_t number) {
    const unsigned *grid = launch->grid;
    uint32_t *at = &worker->words[WORD_CTAID];
    at[0] = (uint32_t)(number % grid[0]);
    at[1] = (uint32_t)(number / grid[0] % grid[1]);
    at[2] = (uint32_t)(number / grid[0] / grid[1]);
}

/* Each has memory of its own, and they take turns. */
static void run_together(Worker *worker, char *memory, const Launch *launch, uint64_t first,
                         uint64_t count) {
    BlockLayout layout = layout_of_block(launch);
    for (uint64_t round = 0, running = count; running; round++) {
        for (uint64_t i = 0; i < count; i++) {
            char *own = memory + i * layout.bytes;
            BlockState *block = (void *)own;
            if (round && block->has_ended) continue;
            if (!round) {
                block->schedule = (Schedule){launch->function->handle,
                                             launch->arguments,
                                             worker,
                                             own + layout.locals,
                                             block->threads,
                                             0,
                                             NULL};
                start_threads(&block->schedule);
            }
            enter_block(worker, launch, first + i);
            worker->shared = own + layout.shared;
            block->has_ended = !take_turn(&block->schedule);
            running -= block->has_ended;
        }
    }
}

bool drops_block(const Launch *launch) {
    const HiddenArgs *hidden = hidden_args_of(launch);
    Record *record = hidden->channel->record;
    if (!is_stopped(hidden->launch | 1, __atomic_load_n(&record->last_stopped, __ATOMIC_RELAXED)))
        return false;
    __atomic_compare_exchange_n(&record->cut_kernel, &(uint32_t){0}, hidden->kernel + 1, false,
                                __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return true;
}

void run_blocks(Worker *worker, char *memory, const Launch *launch, uint64_t first,
                uint64_t count) {
    const CpuKernel *kernel = launch->function->handle;
    if (kernel->plan.resumable) {
        uint64_t step = launch->is_cooperative ? count : 1;
        for (uint64_t i = 0; i < count && !drops_block(launch); i += step)
            run_together(worker, memory, launch, first + i, step);
        return;
    }
    BlockLayout layout = layout_of_block(launch);
    uint32_t *at = &worker->words[WORD_CTAID];
    worker->shared = memory + layout.shared;
    enter_block(worker, launch, first);
    while (count-- && !drops_block(launch)) {
        kernel->run(launch->arguments, worker, memory + layout.locals);
        for (int axis = 0; axis < 3 && ++at[axis] == launch->grid[axis]; axis++) at[axis] = 0;
    }
}
