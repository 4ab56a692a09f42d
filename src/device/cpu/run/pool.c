/* The worker threads. Each takes blocks from the first launch of some list, a few at a time. */
#include "cpu.h"

typedef struct Task {
    struct Task *next;
    Launch launch;
    void (*function)(const void *arguments); /* in place of a kernel */
    WholeRun run_whole;
    uint64_t blocks, taken; /* `taken` is atomic */
    unsigned workers;       /* that are running its blocks now */
} Task;

struct Gate {
    Pool *pool;
    bool is_open;   /* under the pool's lock */
    size_t holders; /* atomic */
};

typedef struct PoolThread {
    Pool *pool;
    HostThread handle;
    Worker worker;
    Range memory;    /* for its blocks */
    char apart[128]; /* keeps the next worker's words out of this one's cache lines */
} PoolThread;

struct Pool {
    Lock lock; /* guards the lists and their tasks */
    Signal work, progress;
    TaskList *lists;
    bool closing;
    Pool *next; /* among those that are open */
    unsigned forks;
    size_t size, started;
    PoolThread threads[];
};

enum { TASK_HEADER_BYTES = 256, TURNS_FOR_EACH_WORKER = 16 };
enum { MOST_QUEUED = 1024 }; /* in a list; then adding more waits, as on a GPU */

/* Blocks start in increasing order, so one that waits for an earlier one does not wait in vain. */
static bool work_on(PoolThread *self, Task *task) {
    if (task->function) {
        if (!__atomic_fetch_add(&task->taken, 1, __ATOMIC_RELAXED))
            task->function(task->launch.arguments);
        return true;
    }
    const Launch *launch = &task->launch;
    if (task->run_whole)
        return __atomic_fetch_add(&task->taken, 1, __ATOMIC_RELAXED) ||
               task->run_whole(&self->worker, launch);
    bool has_room = prepare_worker(&self->worker, &self->memory, launch);
    uint64_t step = launch->is_cooperative
                        ? task->blocks
                        : max_size(1, task->blocks / (self->pool->size * TURNS_FOR_EACH_WORKER));
    for (uint64_t first;
         (first = __atomic_fetch_add(&task->taken, step, __ATOMIC_RELAXED)) < task->blocks;)
        if (has_room)
            run_blocks(&self->worker, self->memory.start, launch, first,
                       min_size(step, task->blocks - first));
    return has_room;
}

void release_gate(Gate *gate) {
    if (!__atomic_sub_fetch(&gate->holders, 1, __ATOMIC_ACQ_REL)) free(gate);
}

static void pass_gate(const void *gate) { release_gate(*(Gate *const *)gate); }

static bool has_work(const Task *task) {
    if (__atomic_load_n(&task->taken, __ATOMIC_RELAXED) >= task->blocks) return false;
    return task->function != pass_gate ||
           (!task->workers && (*(Gate **)task->launch.arguments)->is_open);
}

static TaskList *list_with_work(const Pool *pool) {
    TaskList *list = pool->lists;
    while (list && !has_work(list->first)) list = list->next;
    return list;
}

static void wake_for(Pool *pool, const Task *task) {
    (task->blocks > 1 ? wake_all : wake_one)(&pool->work);
}

static void append_list(Pool *pool, TaskList *list) {
    TaskList **link = &pool->lists;
    while (*link) link = &(*link)->next;
    *link = list;
    list->next = NULL;
    wake_for(pool, list->first);
}

/* A list with more to do goes to the back, so that no stream keeps the others waiting. */
static void retire_first(Pool *pool, TaskList *list) {
    Task *task = list->first;
    TaskList **link = &pool->lists;
    while (*link != list) link = &(*link)->next;
    *link = list->next;
    list->first = task->next;
    free(task);
    list->queued--;
    if (list->first) append_list(pool, list);
    if (!list->first || list->queued == MOST_QUEUED / 2) wake_all(&pool->progress);
}

static void *serve(void *data) {
    PoolThread *self = data;
    Pool *pool = self->pool;
    take_lock(&pool->lock);
    while (!pool->closing) {
        TaskList *list = list_with_work(pool);
        if (!list) {
            await_signal(&pool->work, &pool->lock);
            continue;
        }
        Task *task = list->first;
        task->workers++;
        release_lock(&pool->lock);
        bool ran = work_on(self, task);
        take_lock(&pool->lock);
        list->starved |= !ran;
        if (!--task->workers) retire_first(pool, list);
    }
    release_lock(&pool->lock);
    return NULL;
}

static void dismiss_workers(Pool *pool) {
    take_lock(&pool->lock);
    pool->closing = true;
    wake_all(&pool->work);
    release_lock(&pool->lock);
    for (; pool->started; pool->started--) {
        PoolThread *thread = &pool->threads[pool->started - 1];
        join_thread(thread->handle);
        if (thread->memory.start) unmap_pages(thread->memory.start, thread->memory.bytes);
    }
}

/* A plug-in may be unloaded with a context still open, and its workers would run code that is
 * gone. At exit they can be left to run. */

static Pool *open_pools;
static Lock open_pools_lock = LOCK_IS_FREE;
static bool can_leave_workers;

static void leave_workers(void) { can_leave_workers = true; }
static ExitHook at_exit_with_workers = {leave_workers};

static AT_UNLOAD void dismiss_all_workers(void) {
    withdraw_exit_hook(&at_exit_with_workers);
    if (can_leave_workers) return;
    for (Pool *pool = open_pools; pool; pool = pool->next)
        if (pool->forks == fork_count()) dismiss_workers(pool);
}

static void lock_open_pools(void) { take_lock(&open_pools_lock); }
static void unlock_open_pools(void) { release_lock(&open_pools_lock); }

static void watch_process_for_pools(void) {
    run_first_at_exit(&at_exit_with_workers);
    run_around_forks(lock_open_pools, unlock_open_pools, unlock_open_pools);
}

Pool *pool_open(Heap *heap) {
    static Once once = NOT_YET_RUN;
    run_once(&once, watch_process_for_pools);
    size_t size = count_cores();
    Pool *pool = calloc(1, sizeof *pool + size * sizeof(PoolThread));
    if (!pool) return NULL;
    create_lock(&pool->lock);
    create_signal(&pool->work);
    create_signal(&pool->progress);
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
    destroy_signal(&pool->work);
    destroy_signal(&pool->progress);
    destroy_lock(&pool->lock);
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

static gj_status add_task(Pool *pool, TaskList *list, const Launch *launch,
                          void (*function)(const void *), WholeRun run_whole) {
    void *memory = allocate_aligned(TASK_HEADER_BYTES, TASK_HEADER_BYTES + launch->argument_bytes);
    if (!memory) return fail_out_of_memory();
    Task *task = memory;
    *task = (Task){.launch = *launch,
                   .function = function,
                   .run_whole = run_whole,
                   .blocks = run_whole ? 1 : blocks_in_grid(launch)};
    task->launch.arguments =
        memcpy((char *)memory + TASK_HEADER_BYTES, launch->arguments, launch->argument_bytes);
    take_lock(&pool->lock);
    while (list->queued >= MOST_QUEUED) await_signal(&pool->progress, &pool->lock);
    bool staffed = start_workers(pool, pool->lists ? pool->size : task->blocks);
    list->queued += staffed;
    if (staffed && list->first) {
        list->last->next = task;
        list->last = task;
    } else if (staffed) {
        list->first = list->last = task;
        append_list(pool, list);
    }
    release_lock(&pool->lock);
    if (staffed) return GJ_OK;
    free(task);
    return fail(GJ_ERROR_MEMORY, "cannot start a thread to run kernels on");
}

gj_status pool_launch(Pool *pool, TaskList *list, const Launch *launch, WholeRun run_whole) {
    uint64_t most = MOST_RESIDENT_THREADS / max_size(threads_in_block(launch), 64);
    if (launch->is_cooperative && blocks_in_grid(launch) > most)
        return fail_as_too_many_blocks(launch, most);
    return add_task(pool, list, launch, NULL, run_whole);
}

gj_status pool_call(Pool *pool, TaskList *list, void (*function)(const void *), const void *data,
                    size_t bytes) {
    return add_task(
        pool, list,
        &(Launch){.grid = {1, 1, 1}, .arguments = (void *)data, .argument_bytes = bytes}, function,
        NULL);
}

static void open_gate(const void *data) {
    Gate *gate = *(Gate *const *)data;
    take_lock(&gate->pool->lock);
    gate->is_open = true;
    wake_all(&gate->pool->work);
    release_lock(&gate->pool->lock);
    release_gate(gate);
}

static gj_status queue_for_gate(TaskList *list, Gate *gate, void (*function)(const void *)) {
    __atomic_add_fetch(&gate->holders, 1, __ATOMIC_RELAXED);
    gj_status status = pool_call(gate->pool, list, function, &gate, sizeof(void *));
    if (status) __atomic_sub_fetch(&gate->holders, 1, __ATOMIC_RELAXED); /* the caller has one */
    return status;
}

gj_status pool_add_gate(Pool *pool, TaskList *list, void **gate) {
    Gate *own = *gate = malloc(sizeof *own);
    if (!own) return fail_out_of_memory();
    *own = (Gate){pool, .holders = 1};
    return queue_for_gate(list, own, open_gate);
}

gj_status pool_await_gate(TaskList *list, Gate *gate) {
    return queue_for_gate(list, gate, pass_gate);
}

gj_status pool_finish(Pool *pool, TaskList *list, bool wait) {
    take_lock(&pool->lock);
    while (wait && list->first) await_signal(&pool->progress, &pool->lock);
    bool busy = list->first != NULL, starved = !busy && list->starved;
    if (starved) list->starved = false;
    release_lock(&pool->lock);
    if (starved)
        return fail(
            GJ_ERROR_MEMORY,
            "a launch did not run whole: no memory for its local variables, or to watch it");
    return busy ? GJ_BUSY : GJ_OK;
}
