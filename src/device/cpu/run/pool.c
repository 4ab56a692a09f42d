/* The worker threads. Each takes blocks from the first launch of some line, a few at a time. */
#include "cpu.h"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct Task {
    struct Task *next;
    Launch launch;
    void (*function)(const void *arguments); /* in place of a kernel */
    uint64_t blocks, taken;                  /* `taken` is atomic */
    unsigned workers;                        /* that are running its blocks now */
} Task;

typedef struct PoolThread {
    Pool *pool;
    pthread_t handle;
    Worker worker;
    char *memory; /* a block's threads, then its shared memory, then its local variables */
    size_t memory_bytes;
    char apart[128]; /* keeps the next worker's words out of this one's cache lines */
} PoolThread;

struct Pool {
    pthread_mutex_t lock; /* guards the lines and their tasks */
    pthread_cond_t work, progress;
    Line *lines;
    bool closing;
    Pool *next; /* among those that are open */
    unsigned forks;
    size_t size, started;
    PoolThread threads[];
};

enum { PAGE_BYTES = 4096, TASK_HEADER_BYTES = 128, TURNS_FOR_EACH_WORKER = 16 };
enum { MOST_QUEUED = 1024 }; /* in a line; then adding more waits, as on a GPU */

/* Untouched pages cost nothing, and most kernels touch few. */
static bool reserve_memory(PoolThread *self, size_t bytes) {
    if (bytes <= self->memory_bytes) return true;
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) return false;
    if (self->memory) munmap(self->memory, self->memory_bytes);
    self->memory = memory;
    self->memory_bytes = bytes;
    return true;
}

/* Returns where the local variables go, or NULL without the memory for them. */
static char *prepare_worker(PoolThread *self, const Launch *launch) {
    const KernelPlan *plan = &((const CpuKernel *)launch->function->handle)->plan;
    size_t threads = (size_t)launch->block[0] * launch->block[1] * launch->block[2];
    size_t shared = round_up(sizeof(Thread[MAX_BLOCK_THREADS]), PAGE_BYTES);
    size_t locals =
        round_up(shared + plan->dynamic_shared_start + launch->shared_bytes, PAGE_BYTES);
    if (!reserve_memory(self, locals + plan->local_bytes * (plan->resumable ? threads : 1)))
        return NULL;
    Worker *worker = &self->worker;
    memcpy(&worker->words[WORD_NTID], launch->block, sizeof launch->block);
    memcpy(&worker->words[WORD_NCTAID], launch->grid, sizeof launch->grid);
    worker->words[WORD_DYNAMIC_SHARED] = launch->shared_bytes;
    worker->shared = self->memory + shared;
    return self->memory + locals;
}

static void run_blocks(PoolThread *self, const Launch *launch, char *locals, uint64_t first,
                       uint64_t count) {
    const CpuKernel *kernel = launch->function->handle;
    const unsigned *grid = launch->grid;
    uint32_t *at = &self->worker.words[WORD_CTAID];
    at[0] = (uint32_t)(first % grid[0]);
    at[1] = (uint32_t)(first / grid[0] % grid[1]);
    at[2] = (uint32_t)(first / grid[0] / grid[1]);
    while (count--) {
        if (kernel->plan.resumable)
            run_resumable_block(kernel, launch->arguments, &self->worker, locals,
                                (Thread *)(void *)self->memory);
        else
            kernel->run(launch->arguments, &self->worker, locals);
        for (int axis = 0; axis < 3 && ++at[axis] == grid[axis]; axis++) at[axis] = 0;
    }
}

/* Blocks start in increasing order, so one that waits for an earlier one does not wait in vain. */
static bool work_on(PoolThread *self, Task *task) {
    if (task->function) {
        if (!__atomic_fetch_add(&task->taken, 1, __ATOMIC_RELAXED))
            task->function(task->launch.arguments);
        return true;
    }
    char *locals = prepare_worker(self, &task->launch);
    uint64_t step = max_size(1, task->blocks / (self->pool->size * TURNS_FOR_EACH_WORKER));
    for (uint64_t first;
         (first = __atomic_fetch_add(&task->taken, step, __ATOMIC_RELAXED)) < task->blocks;)
        if (locals)
            run_blocks(self, &task->launch, locals, first, min_size(step, task->blocks - first));
    return locals != NULL;
}

static Line *line_with_work(const Pool *pool) {
    Line *line = pool->lines;
    while (line && __atomic_load_n(&line->first->taken, __ATOMIC_RELAXED) >= line->first->blocks)
        line = line->next;
    return line;
}

static void wake_for(Pool *pool, const Task *task) {
    (task->blocks > 1 ? pthread_cond_broadcast : pthread_cond_signal)(&pool->work);
}

static void append_line(Pool *pool, Line *line) {
    Line **link = &pool->lines;
    while (*link) link = &(*link)->next;
    *link = line;
    line->next = NULL;
    wake_for(pool, line->first);
}

/* A line with more to do goes to the back, so that no stream keeps the others waiting. */
static void retire_first(Pool *pool, Line *line) {
    Task *task = line->first;
    Line **link = &pool->lines;
    while (*link != line) link = &(*link)->next;
    *link = line->next;
    line->first = task->next;
    free(task);
    line->queued--;
    if (line->first) append_line(pool, line);
    if (!line->first || line->queued == MOST_QUEUED / 2) pthread_cond_broadcast(&pool->progress);
}

static void *serve(void *data) {
    PoolThread *self = data;
    Pool *pool = self->pool;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        Line *line = line_with_work(pool);
        if (!line) {
            pthread_cond_wait(&pool->work, &pool->lock);
            continue;
        }
        Task *task = line->first;
        task->workers++;
        pthread_mutex_unlock(&pool->lock);
        bool ran = work_on(self, task);
        pthread_mutex_lock(&pool->lock);
        line->starved |= !ran;
        if (!--task->workers) retire_first(pool, line);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

size_t count_cores(void) {
    cpu_set_t allowed[16];
    if (sched_getaffinity(getpid(), sizeof allowed, allowed)) return 1;
    return max_size(1, (size_t)CPU_COUNT_S(sizeof allowed, allowed));
}

static void dismiss_workers(Pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->work);
    pthread_mutex_unlock(&pool->lock);
    for (; pool->started; pool->started--) {
        PoolThread *thread = &pool->threads[pool->started - 1];
        pthread_join(thread->handle, NULL);
        if (thread->memory) munmap(thread->memory, thread->memory_bytes);
    }
}

/* A plug-in may be unloaded with a context still open, and its workers would run code that is
 * gone. At exit they can be left to run. */

static Pool *open_pools;
static pthread_mutex_t open_pools_lock = PTHREAD_MUTEX_INITIALIZER;
static bool can_leave_workers;

static void leave_workers(void) { can_leave_workers = true; }
static ExitHook at_exit_with_workers = {leave_workers};

static AT_UNLOAD void dismiss_all_workers(void) {
    withdraw_exit_hook(&at_exit_with_workers);
    if (can_leave_workers) return;
    for (Pool *pool = open_pools; pool; pool = pool->next)
        if (pool->forks == fork_count()) dismiss_workers(pool);
}

static void lock_open_pools(void) { pthread_mutex_lock(&open_pools_lock); }
static void unlock_open_pools(void) { pthread_mutex_unlock(&open_pools_lock); }

static void watch_process_for_pools(void) {
    run_first_at_exit(&at_exit_with_workers);
    pthread_atfork(lock_open_pools, unlock_open_pools, unlock_open_pools);
}

Pool *pool_open(Heap *heap) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_process_for_pools);
    size_t size = count_cores();
    Pool *pool = calloc(1, sizeof *pool + size * sizeof(PoolThread));
    if (!pool) return NULL;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work, NULL);
    pthread_cond_init(&pool->progress, NULL);
    pool->size = size;
    pool->forks = fork_count();
    for (size_t i = 0; i < size; i++)
        pool->threads[i] = (PoolThread){pool, .worker = {.heap = heap}};
    lock_open_pools();
    pool->next = open_pools;
    open_pools = pool;
    unlock_open_pools();
    return pool;
}

void pool_close(Pool *pool) {
    lock_open_pools();
    Pool **link = &open_pools;
    while (*link != pool) link = &(*link)->next;
    *link = pool->next;
    unlock_open_pools();
    dismiss_workers(pool);
    pthread_cond_destroy(&pool->work);
    pthread_cond_destroy(&pool->progress);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

/* Threads start when there are blocks for them. Fewer than were wanted will do. */
static bool start_workers(Pool *pool, uint64_t wanted) {
    while (pool->started < min_size(pool->size, wanted)) {
        PoolThread *thread = &pool->threads[pool->started];
        if (!start_thread(&thread->handle, serve, thread)) break;
        pool->started++;
    }
    return pool->started != 0;
}

static gj_status add_task(Pool *pool, Line *line, const Launch *launch,
                          void (*function)(const void *)) {
    void *memory = NULL;
    if (posix_memalign(&memory, TASK_HEADER_BYTES, TASK_HEADER_BYTES + launch->argument_bytes))
        return fail_out_of_memory();
    Task *task = memory;
    *task = (Task){.launch = *launch,
                   .function = function,
                   .blocks = (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2]};
    task->launch.arguments =
        memcpy((char *)memory + TASK_HEADER_BYTES, launch->arguments, launch->argument_bytes);
    pthread_mutex_lock(&pool->lock);
    while (line->queued >= MOST_QUEUED) pthread_cond_wait(&pool->progress, &pool->lock);
    bool staffed = start_workers(pool, pool->lines ? pool->size : task->blocks);
    line->queued += staffed;
    if (staffed && line->first) {
        line->last->next = task;
        line->last = task;
    } else if (staffed) {
        line->first = line->last = task;
        append_line(pool, line);
    }
    pthread_mutex_unlock(&pool->lock);
    if (staffed) return GJ_OK;
    free(task);
    return fail(GJ_ERROR_MEMORY, "cannot start a thread to run kernels on");
}

gj_status pool_launch(Pool *pool, Line *line, const Launch *launch) {
    return add_task(pool, line, launch, NULL);
}

gj_status pool_call(Pool *pool, Line *line, void (*function)(const void *), const void *data,
                    size_t bytes) {
    return add_task(
        pool, line,
        &(Launch){.grid = {1, 1, 1}, .arguments = (void *)data, .argument_bytes = bytes}, function);
}

gj_status pool_finish(Pool *pool, Line *line, bool wait) {
    pthread_mutex_lock(&pool->lock);
    while (wait && line->first) pthread_cond_wait(&pool->progress, &pool->lock);
    bool busy = line->first != NULL, starved = !busy && line->starved;
    if (starved) line->starved = false;
    pthread_mutex_unlock(&pool->lock);
    if (starved)
        return fail(GJ_ERROR_MEMORY,
                    "a launch did not run whole: no memory for its local variables");
    return busy ? GJ_BUSY : GJ_OK;
}
