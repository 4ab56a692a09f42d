/* The CPU as a device. It has a GPU's limits, so that what fits here also fits there. */
#include "code/host.h"
#include "watch/watch.h"

typedef struct Cpu {
    Device device;
    Heap heap;
    Pool *pool;
} Cpu;

typedef struct CpuQueue {
    TaskList list;
    Channel channel;
    Record record;
    double times[2]; /* by TimeMark */
} CpuQueue;

static Pool *pool_of(Device *device) { return ((Cpu *)device)->pool; }

static void cpu_close(Device *device) {
    Cpu *cpu = (Cpu *)device;
    if (cpu->pool) pool_close(cpu->pool);
    heap_clear(&cpu->heap);
    destroy_lock(&cpu->heap.lock);
    free(cpu);
}

/* Pages of its own make freed memory unreadable, so that a stale pointer is not taken for one of
 * the host's. */
static gj_status cpu_alloc(Device *device, size_t bytes, bool is_pinned, void **memory) {
    (void)device, (void)is_pinned;
    *memory = map_pages(bytes);
    return *memory ? GJ_OK : fail_out_of_memory();
}

static gj_status cpu_free(Device *device, Range range, bool is_pinned) {
    (void)device, (void)is_pinned;
    unmap_pages(range.start, range.bytes);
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

static gj_status cpu_load(Device *device, const Code *code, void **image) {
    (void)device;
    return jit_load(code, watching_helpers(), image);
}

static gj_status cpu_launch(Device *device, Queue *queue, const Launch *launch) {
    const KernelPlan *plan = &((const CpuKernel *)launch->function->handle)->plan;
    return pool_launch(pool_of(device), queue->own, launch,
                       plan->sanitizes || plan->profiles ? run_watched : NULL);
}

static void copy_or_fill(const void *work) { copy_or_fill_on_host(work); }

static gj_status cpu_start_copy_or_fill(Device *device, Queue *queue, const CopyOrFill *work) {
    return pool_call(pool_of(device), queue->own, copy_or_fill, work, sizeof *work);
}

static void note_time(const void *place) { lap(*(double *const *)place); }

static gj_status cpu_mark_time(Device *device, Queue *queue, TimeMark mark) {
    double *place = &((CpuQueue *)queue->own)->times[mark];
    return pool_call(pool_of(device), queue->own, note_time, &place, sizeof place);
}

static gj_status cpu_record_event(Device *device, Queue *queue, void **event) {
    return pool_add_gate(pool_of(device), queue->own, event);
}

static gj_status cpu_await_event(Device *device, Queue *queue, void *event) {
    (void)device;
    return pool_await_gate(queue->own, event);
}

static void cpu_close_event(Device *device, void *event) {
    (void)device;
    release_gate(event);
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

static gj_status cpu_copy_texels(Device *device, Queue *queue, Texture *texture, void *memory,
                                 bool is_write) {
    return cpu_copy(device, queue, is_write ? texture->storage : memory,
                    is_write ? memory : texture->storage, texture->bytes);
}

static gj_status cpu_rearm(Device *device, Queue *queue) {
    gj_status status = cpu_wait(device, queue);
    queue->channel->arrived = 0;
    __atomic_store_n(&queue->channel->last_stopped, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&queue->channel->last_failed, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&queue->channel->claimed, 0, __ATOMIC_RELEASE);
    return status;
}

static gj_status cpu_write_now(Device *device, void *to, const void *from, size_t bytes) {
    (void)device;
    memcpy(to, from, bytes);
    return GJ_OK;
}

static const Backend cpu_backend = {
    .close = cpu_close,
    .load = cpu_load,
    .unload = jit_unload,
    .find_kernel = jit_find_kernel,
    .find_global = jit_find_global,
    .write_now = cpu_write_now,
    .alloc = cpu_alloc,
    .free = cpu_free,
    .copy = cpu_copy,
    .copies_overlap = true,
    .reaches_host = true,
    .open_texture = cpu_open_texture,
    .close_texture = cpu_close_texture,
    .copy_texels = cpu_copy_texels,
    .open_queue = cpu_open_queue,
    .close_queue = cpu_close_queue,
    .launch = cpu_launch,
    .start_copy_or_fill = cpu_start_copy_or_fill,
    .mark_time = cpu_mark_time,
    .record_event = cpu_record_event,
    .await_event = cpu_await_event,
    .close_event = cpu_close_event,
    .read_time = cpu_read_time,
    .poll = cpu_poll,
    .wait = cpu_wait,
    .rearm = cpu_rearm,
};

gj_device_info describe_cpu(void) {
    gj_device_info info = usual_device("cpu", cpu_target().sm);
    info.memory_bytes = host_memory_bytes();
    info.processors = count_cores();
    return info;
}

gj_status open_cpu(Device **device) {
    Cpu *cpu = calloc(1, sizeof *cpu);
    if (!cpu) return fail_out_of_memory();
    cpu->device = (Device){&cpu_backend, cpu_target(), .info = describe_cpu()};
    snprintf(cpu->device.identity, sizeof cpu->device.identity, "%016" PRIx64,
             processor_identity());
    create_lock(&cpu->heap.lock);
    cpu->pool = pool_open(&cpu->heap);
    if (!cpu->pool) {
        cpu_close(&cpu->device);
        return fail_out_of_memory();
    }
    *device = &cpu->device;
    return GJ_OK;
}
