/* The CPU as a device. It has a GPU's limits, so that what runs here also runs there. */
#include "run/cpu.h"
#include "code/host.h"

#include <sys/mman.h>
#include <unistd.h>

typedef struct Cpu {
    Device device;
    Heap heap;
    Pool *pool;
} Cpu;

typedef struct CpuQueue {
    Line line;
    Channel channel;
    Record record;
    double times[2]; /* by TimeMark */
} CpuQueue;

static Pool *pool_of(Device *device) { return ((Cpu *)device)->pool; }

static void cpu_close(Device *device) {
    Cpu *cpu = (Cpu *)device;
    if (cpu->pool) pool_close(cpu->pool);
    heap_clear(&cpu->heap);
    pthread_mutex_destroy(&cpu->heap.lock);
    free(cpu);
}

/* Pages of its own make freed memory unreadable, so that a stale pointer is not taken for one of
 * the host's. */
static gj_status cpu_alloc(Device *device, size_t bytes, bool is_pinned, void **memory) {
    enum { HUGE_PAGE_BYTES = 2 << 20 };
    (void)device, (void)is_pinned;
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) return fail_out_of_memory();
    if (bytes >= HUGE_PAGE_BYTES) madvise(pages, bytes, MADV_HUGEPAGE);
    *memory = pages;
    return GJ_OK;
}

static gj_status cpu_free(Device *device, Range range, bool is_pinned) {
    (void)device, (void)is_pinned;
    munmap(range.start, range.bytes);
    return GJ_OK;
}

static gj_status cpu_open_queue(Device *device, Queue *queue) {
    (void)device;
    CpuQueue *own = calloc(1, sizeof *own);
    if (!own) return fail_out_of_memory();
    own->channel.record = &own->record;
    *queue = (Queue){&own->channel, &own->record, .own = own};
    return GJ_OK;
}

static void cpu_close_queue(Device *device, Queue *queue) {
    (void)device;
    free(queue->own);
}

static gj_status cpu_launch(Device *device, Queue *queue, const Launch *launch) {
    return pool_launch(pool_of(device), queue->own, launch);
}

static void do_chore(const void *data) {
    const Chore *chore = data;
    if (chore->fills)
        memset(chore->to, chore->byte, chore->bytes);
    else
        memmove(chore->to, chore->from, chore->bytes);
}

static gj_status cpu_start_chore(Device *device, Queue *queue, const Chore *chore) {
    return pool_call(pool_of(device), queue->own, do_chore, chore, sizeof *chore);
}

static void note_time(const void *place) { lap(*(double *const *)place); }

static gj_status cpu_mark_time(Device *device, Queue *queue, TimeMark mark) {
    double *place = &((CpuQueue *)queue->own)->times[mark];
    return pool_call(pool_of(device), queue->own, note_time, &place, sizeof place);
}

static gj_status cpu_read_time(Device *device, Queue *queue, double *seconds) {
    (void)device;
    const double *times = ((CpuQueue *)queue->own)->times;
    *seconds = times[TIME_STOPPED] - times[TIME_STARTED];
    return GJ_OK;
}

static gj_status cpu_poll(Device *device, Queue *queue) {
    return pool_finish(pool_of(device), queue->own, false);
}

static gj_status cpu_wait(Device *device, Queue *queue) {
    return pool_finish(pool_of(device), queue->own, true);
}

static gj_status cpu_copy(Device *device, Queue *queue, void *to, const void *from, size_t bytes) {
    gj_status status = cpu_wait(device, queue);
    if (!status) memmove(to, from, bytes);
    return status;
}

static gj_status cpu_rearm(Device *device, Queue *queue) {
    gj_status status = cpu_wait(device, queue);
    __atomic_store_n(&queue->channel->claimed, 0, __ATOMIC_RELEASE);
    return status;
}

static const Backend cpu_backend = {
    .close = cpu_close,
    .load = jit_load,
    .unload = jit_unload,
    .find_kernel = jit_find_kernel,
    .find_global = jit_find_global,
    .alloc = cpu_alloc,
    .free = cpu_free,
    .copy = cpu_copy,
    .copies_overlap = true,
    .open_queue = cpu_open_queue,
    .close_queue = cpu_close_queue,
    .launch = cpu_launch,
    .start_chore = cpu_start_chore,
    .mark_time = cpu_mark_time,
    .read_time = cpu_read_time,
    .poll = cpu_poll,
    .wait = cpu_wait,
    .rearm = cpu_rearm,
};

/* A hash of the first core's model and features. */
static uint64_t processor_identity(void) {
    char line[8192];
    uint64_t hash = 0;
    FILE *info = fopen("/proc/cpuinfo", "re");
    while (info && fgets(line, sizeof line, info) && *line != '\n')
        if (!strstr(line, "MHz") && !strcasestr(line, "bogomips"))
            hash = hash * 31 + hash_bytes(line, strlen(line));
    if (info) fclose(info);
    return info ? hash
                : (uint64_t)getpid() << 32 ^ (uintptr_t)line; /* unknown, so never the same */
}

gj_device_info describe_cpu(void) {
    gj_device_info info = usual_device("cpu", cpu_target().sm);
    info.memory_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    info.processors = count_cores();
    return info;
}

gj_status open_cpu(Device **device) {
    Cpu *cpu = calloc(1, sizeof *cpu);
    if (!cpu) return fail_out_of_memory();
    cpu->device = (Device){&cpu_backend, cpu_target(), describe_cpu(), ""};
    snprintf(cpu->device.identity, sizeof cpu->device.identity, "%016" PRIx64,
             processor_identity());
    pthread_mutex_init(&cpu->heap.lock, NULL);
    cpu->pool = pool_open(&cpu->heap);
    if (!cpu->pool) {
        cpu_close(&cpu->device);
        return fail_out_of_memory();
    }
    *device = &cpu->device;
    return GJ_OK;
}
