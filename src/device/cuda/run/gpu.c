/* A real GPU. Its context is current only between enter and leave. */
#include "gpu.h"

static gj_status give_up(Gpu *gpu, const char *why) {
    __atomic_store_n(&gpu->is_gone, true, __ATOMIC_RELAXED);
    return fail(GJ_ERROR_LOST, "%s", why);
}

static gj_status notice_reset(Gpu *gpu) {
    unsigned long long id = gpu->context_id;
    CuResult result = driver.CtxGetId ? driver.CtxGetId(gpu->context, &id) : 0;
    if (result != CUDA_DESTROYED && id == gpu->context_id) return GJ_OK;
    return give_up(gpu, "the application has reset the GPU; close this context and open another");
}

/* While any thread captures a graph, CUDA by default takes an allocation or a wait elsewhere for a
 * mistake, and spoils the capture. */
static gj_status gpu_enter(Visit *visit) {
    CuContext current = NULL, ours = ((Gpu *)visit->device)->context;
    if (notice_reset((Gpu *)visit->device)) return GJ_ERROR_LOST;
    CuResult result = driver.CtxGetCurrent(&current);
    if (!result && current != ours) visit->has_pushed = !(result = driver.CtxPushCurrent(ours));
    visit->capture_mode = CAPTURE_RELAXED;
    if (!result && visit->may_wait)
        visit->has_relaxed =
            !(result = driver.ThreadExchangeStreamCaptureMode(&visit->capture_mode));
    if (result == CUDA_SHUT_DOWN)
        return give_up((Gpu *)visit->device, "the CUDA driver has shut down");
    return check_driver(result, "entering the CUDA context");
}

static void gpu_leave(Visit *visit) {
    CuContext ours = NULL;
    if (visit->has_relaxed) driver.ThreadExchangeStreamCaptureMode(&visit->capture_mode);
    if (visit->has_pushed) driver.CtxPopCurrent(&ours);
}

static void gpu_close(Device *device) {
    Gpu *gpu = (Gpu *)device;
    bool has_pushed = gpu->context && !is_gone(device) && !driver.CtxPushCurrent(gpu->context);
    close_memory_pool(gpu);
    gpu_close_queue(device, &gpu->side);
    free_spare_records(gpu);
    restore_stack_limit(gpu);
    if (has_pushed) driver.CtxPopCurrent(&(CuContext){NULL});
    if (gpu->context) driver.DevicePrimaryCtxRelease(gpu->handle);
    destroy_lock(&gpu->lock);
    free(gpu);
}

/* Modules */

static gj_status gpu_load(Device *device, const Code *code, void **image) {
    CuModule module = NULL;
    gj_status status =
        code->stack_bytes ? raise_stack_limit((Gpu *)device, code->stack_bytes) : GJ_OK;
    if (status) return status;
    CuResult result = driver.ModuleLoadData(&module, code->bytes.start);
    *image = module;
    return check_driver(result, "loading the module");
}

static void gpu_unload(Device *device, void *image) {
    if (!is_gone(device)) driver.ModuleUnload(image);
}

static gj_status gpu_find_kernel(Device *device, void *image, const Kernel *kernel,
                                 Function *function) {
    (void)device;
    CuFunction handle = NULL;
    int threads = 0, fixed = 0, dynamic = 0;
    CuResult result = driver.ModuleGetFunction(&handle, image, kernel->symbol.inside);
    if (!result) result = driver.FuncGetAttribute(&threads, FUNCTION_THREADS, handle);
    if (!result) result = driver.FuncGetAttribute(&fixed, FUNCTION_STATIC_SHARED, handle);
    if (!result) result = driver.FuncGetAttribute(&dynamic, FUNCTION_DYNAMIC_SHARED, handle);
    *function = (Function){handle, (size_t)threads, (size_t)fixed, (size_t)dynamic};
    return check_driver(result, "finding the kernel");
}

static gj_status gpu_measure_kernel(Device *device, const Function *function,
                                    gj_kernel_info *info) {
    (void)device;
    int registers = 0, local = 0, blocks = 0, threads = 0;
    CuResult result = driver.FuncGetAttribute(&registers, FUNCTION_REGISTERS, function->handle);
    if (!result) result = driver.FuncGetAttribute(&local, FUNCTION_LOCAL_BYTES, function->handle);
    if (!result)
        result = driver.OccupancyMaxPotentialBlockSize(&blocks, &threads, function->handle, NULL, 0,
                                                       (int)info->max_threads);
    info->registers = (size_t)registers;
    info->local_bytes = (size_t)local;
    info->best_threads = (size_t)threads;
    info->best_blocks = (size_t)blocks;
    return check_driver(result, "measuring the kernel");
}

static gj_status gpu_find_global(Device *device, void *image, const char *name, void **address) {
    (void)device;
    CuAddress found = 0;
    CuResult result = driver.ModuleGetGlobal(&found, NULL, image, name);
    *address = to_pointer(found);
    return check_driver(result, "finding the variable");
}

static gj_status gpu_write_now(Device *device, void *to, const void *from, size_t bytes) {
    return gpu_copy(device, &((Gpu *)device)->side, to, from, bytes);
}

/* Memory */

static gj_status gpu_alloc_pinned(size_t bytes, void **memory) {
    CuResult result = driver.MemHostAlloc(memory, bytes, HOST_PORTABLE | HOST_MAPPED);
    *memory = result ? NULL : memset(*memory, 0, bytes);
    return check_driver(result, "allocating pinned memory");
}

static gj_status gpu_alloc(Device *device, size_t bytes, bool is_pinned, void **memory) {
    return is_pinned ? gpu_alloc_pinned(bytes, memory)
                     : take_from_pool((Gpu *)device, bytes, memory);
}

static gj_status gpu_free(Device *device, Range range, bool is_pinned) {
    if (is_gone(device)) return GJ_OK;
    if (is_pinned) return check_driver(driver.MemFreeHost(range.start), "freeing memory");
    give_to_pool((Gpu *)device, range);
    return GJ_OK;
}

static const Backend gpu_backend = {
    .close = gpu_close,
    .enter = gpu_enter,
    .leave = gpu_leave,
    .assemble = assemble_ptx,
    .load = gpu_load,
    .unload = gpu_unload,
    .find_kernel = gpu_find_kernel,
    .measure_kernel = gpu_measure_kernel,
    .find_global = gpu_find_global,
    .write_now = gpu_write_now,
    .loading_waits = true,
    .alloc = gpu_alloc,
    .free = gpu_free,
    .copy = gpu_copy,
    .find_foreign = gpu_find_foreign,
    .open_texture = gpu_open_texture,
    .close_texture = gpu_close_texture,
    .copy_texels = gpu_copy_texels,
    .open_queue = gpu_open_queue,
    .close_queue = gpu_close_queue,
    .launch = gpu_launch,
    .start_copy_or_fill = gpu_start_copy_or_fill,
    .mark_time = gpu_mark_time,
    .record_event = gpu_record_event,
    .await_event = gpu_await_event,
    .close_event = gpu_close_event,
    .read_time = gpu_read_time,
    .ask_capturing = gpu_ask_capturing,
    .poll = gpu_poll,
    .wait = gpu_wait,
    .rearm = gpu_rearm,
};

/* Opening */

/* Does nothing after a failure, so that a run of calls needs one test. */
static size_t gpu_attribute(int handle, unsigned key, CuResult *result) {
    int value = 0;
    if (!*result) *result = driver.DeviceGetAttribute(&value, key, handle);
    return (size_t)value;
}

gj_status describe_gpu(int ordinal, gj_device_info *info) {
    int handle = 0;
    snprintf(info->id, sizeof info->id, "cuda:%d", ordinal);
    CuResult result = driver.DeviceGet(&handle, ordinal);
    if (!result) result = driver.DeviceGetName(info->name, sizeof info->name, handle);
    if (!result) result = driver.DeviceTotalMem(&info->memory_bytes, handle);
    info->sm = (int)gpu_attribute(handle, DEVICE_MAJOR, &result) * 10;
    info->sm += (int)gpu_attribute(handle, DEVICE_MINOR, &result);
    info->processors = gpu_attribute(handle, DEVICE_PROCESSORS, &result);
    info->max_threads = gpu_attribute(handle, DEVICE_THREADS, &result);
    info->max_shared_bytes = gpu_attribute(handle, DEVICE_SHARED_BYTES, &result);
    for (unsigned axis = 0; axis < 3; axis++) {
        info->max_block[axis] = gpu_attribute(handle, DEVICE_BLOCK_X + axis, &result);
        info->max_grid[axis] = gpu_attribute(handle, DEVICE_GRID_X + axis, &result);
    }
    return check_driver(result, "describing the GPU");
}

static CuResult start_gpu(Gpu *gpu, int ordinal) {
    Device *device = &gpu->device;
    CuStream side = NULL;
    int version = 0;
    CuResult result = driver.DriverGetVersion(&version);
    device->target = ptx_target(device->info.sm, version);
    snprintf(device->identity, sizeof device->identity, "sm_%d %d %016" PRIx64, device->info.sm,
             version, driver.identity);
    if (!result) result = driver.DeviceGet(&gpu->handle, ordinal);
    if (!result) result = driver.DevicePrimaryCtxRetain(&gpu->context, gpu->handle);
    if (!result && driver.CtxGetId) result = driver.CtxGetId(gpu->context, &gpu->context_id);
    if (!result) result = driver.CtxPushCurrent(gpu->context);
    if (result) return result;
    result = driver.StreamCreate(&side, STREAM_NON_BLOCKING);
    gpu->side.native = side;
    driver.CtxPopCurrent(&(CuContext){NULL});
    return result;
}

/* A failure is left for the compilation to report. */
static void *load_compilers(void *data) {
    warm_up_assembler(((const Device *)data)->info.sm);
    if (!begin_using_llvm()) end_using_llvm();
    return NULL;
}

/* Making the context takes the driver far longer than loading the compilers takes us. */
static CuResult start_gpu_and_compilers(Gpu *gpu, int ordinal, bool will_compile) {
    HostThread loader;
    bool is_loading = will_compile && start_thread(&loader, load_compilers, &gpu->device);
    CuResult result = start_gpu(gpu, ordinal);
    if (is_loading) join_thread(loader);
    if (!result) open_memory_pool(gpu);
    return result;
}

gj_status open_gpu(int ordinal, bool will_compile, Device **device) {
    int count = 0;
    const char *why_none = NULL;
    gj_status status = count_gpus(&count, &why_none);
    if (status) return status;
    if (!count) return fail(GJ_ERROR_UNAVAILABLE, "there is no GPU: %s", why_none);
    if (ordinal >= count)
        return fail(GJ_ERROR_UNAVAILABLE, "there is no cuda:%d; the driver sees %d GPU%s", ordinal,
                    count, plural((uint64_t)count));
    Gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu) return fail_out_of_memory();
    gpu->device.backend = &gpu_backend;
    create_lock(&gpu->lock);
    status = describe_gpu(ordinal, &gpu->device.info);
    if (!status)
        status =
            check_driver(start_gpu_and_compilers(gpu, ordinal, will_compile), "opening the GPU");
    if (status)
        gpu_close(&gpu->device);
    else
        *device = &gpu->device;
    return status;
}
