/* Describes and opens an OpenCL device. */
#include "opencl.h"

/* Of any width, since the host is little-endian; 0 if the device does not know the question. */
static uint64_t ask_number(ClDevice id, unsigned question) {
    uint64_t answer = 0;
    return opencl.GetDeviceInfo(id, question, sizeof answer, &answer, NULL) ? 0 : answer;
}

typedef struct ClAnswer {
    char text[1024];
} ClAnswer;

static ClAnswer ask_text(ClDevice id, unsigned question) {
    ClAnswer answer = {""};
    return opencl.GetDeviceInfo(id, question, sizeof answer.text - 1, answer.text, NULL)
               ? (ClAnswer){""}
               : answer;
}

/* As 12 for 1.2. */
static int opencl_version(ClDevice id) {
    ClAnswer answer = ask_text(id, OPENCL_DEVICE_VERSION);
    const char *digits = after_prefix(answer.text, "OpenCL ");
    return digits && strlen(digits) > 2 ? 10 * (digits[0] - '0') + digits[2] - '0' : 0;
}

static const char *problem_of_device(ClDevice id) {
    if (!ask_number(id, OPENCL_DEVICE_AVAILABLE))
        return "its runtime says that it is not available";
    if (!ask_number(id, OPENCL_DEVICE_COMPILER_AVAILABLE)) return "its runtime has no compiler";
    if (opencl_version(id) < 12) return "it is older than OpenCL 1.2";
    if (ask_number(id, OPENCL_DEVICE_ADDRESS_BITS) != 64) return "its pointers do not have 64 bits";
    return ask_number(id, OPENCL_DEVICE_ENDIAN_LITTLE) ? "" : "it is big-endian";
}

static gj_device_info describe_opencl(ClDevice id, size_t ordinal) {
    gj_device_info info = usual_device("", spirv_target().sm);
    size_t sizes[8] = {0};
    snprintf(info.id, sizeof info.id, "opencl:%u", (unsigned char)ordinal);
    snprintf(info.name, sizeof info.name, "%.100s (OpenCL)", ask_text(id, OPENCL_DEVICE_NAME).text);
    snprintf(info.problem, sizeof info.problem, "%s", problem_of_device(id));
    info.memory_bytes = ask_number(id, OPENCL_DEVICE_GLOBAL_MEM_SIZE);
    info.processors = ask_number(id, OPENCL_DEVICE_MAX_COMPUTE_UNITS);
    info.max_threads =
        min_size(info.max_threads, ask_number(id, OPENCL_DEVICE_MAX_WORK_GROUP_SIZE));
    info.max_shared_bytes =
        min_size(info.max_shared_bytes, ask_number(id, OPENCL_DEVICE_LOCAL_MEM_SIZE));
    opencl.GetDeviceInfo(id, OPENCL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sizes, sizes, NULL);
    for (int axis = 0; axis < 3; axis++)
        info.max_block[axis] = min_size(info.max_block[axis], sizes[axis]);
    return info;
}

size_t list_opencl(gj_device_info *infos, size_t capacity) {
    const ClDevice *ids = NULL;
    const char *why_none = NULL;
    size_t count = find_opencl_devices(&ids, &why_none);
    for (size_t i = 0; i < min_size(count, capacity); i++) infos[i] = describe_opencl(ids[i], i);
    if (count || !capacity) return max_size(count, 1);
    *infos = (gj_device_info){.id = "opencl"};
    snprintf(infos->problem, sizeof infos->problem, "%s", why_none);
    return 1;
}

static bool adds_atomically(ClDevice id, unsigned question) {
    return (ask_number(id, question) & OPENCL_ADDS_ANYWHERE) == OPENCL_ADDS_ANYWHERE;
}

static bool prefers_spirv(ClDevice id) {
    const char *asked = environment("GPUJIT_OPENCL_LANGUAGE");
    return opencl.CreateProgramWithIL &&
           strstr(ask_text(id, OPENCL_DEVICE_IL_VERSION).text, "SPIR-V") &&
           !(asked && equal(asked, "c"));
}

static bool is_pocl_since(ClDevice id, long version) {
    return strstr(ask_text(id, OPENCL_DEVICE_VERSION).text, "PoCL") &&
           strtol(ask_text(id, OPENCL_DRIVER_VERSION).text, NULL, 10) >= version;
}

static unsigned traits_of_device(ClDevice id) {
    const struct {
        unsigned trait;
        bool holds;
    } facts[] = {{HAS_DOUBLES, ask_number(id, OPENCL_DEVICE_DOUBLE_FP_CONFIG)},
                 {HAS_ADDRESSES, opencl.SVMAlloc && ask_number(id, OPENCL_DEVICE_SVM_CAPABILITIES) &
                                                        OPENCL_DEVICE_SVM_COARSE_GRAIN_BUFFER},
                 {HAS_EXACT_DIVISION, ask_number(id, OPENCL_DEVICE_SINGLE_FP_CONFIG) &
                                          OPENCL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT},
                 {HAS_FLOAT_ATOMICS, adds_atomically(id, OPENCL_FLOAT_ATOMICS)},
                 {HAS_DOUBLE_ATOMICS, adds_atomically(id, OPENCL_DOUBLE_ATOMICS)},
                 {HAS_PTX, ask_number(id, OPENCL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >= 7},
                 {LOOPS_OVER_THREADS, ask_number(id, OPENCL_DEVICE_TYPE) & OPENCL_DEVICE_TYPE_CPU},
                 {REPEATS_LOADS, is_pocl_since(id, 7)},
                 {PREFERS_SPIRV, prefers_spirv(id)}};
    unsigned traits = 0;
    for (size_t i = 0; i < COUNT_OF(facts); i++) traits |= facts[i].holds ? facts[i].trait : 0;
    return traits;
}

/* Room is left for the arguments that only OpenCL needs. With buffers, a pointer takes two. */
static Target target_of_device(ClDevice id) {
    unsigned traits = traits_of_device(id);
    size_t bytes = min_size(ask_number(id, OPENCL_DEVICE_MAX_PARAMETER_SIZE), MAX_ARGUMENT_BYTES);
    return opencl_target(traits, max_size(bytes, 256) / (traits & HAS_ADDRESSES ? 1 : 2) - 64);
}

Target spirv_target(void) {
    return opencl_target(HAS_DOUBLES | HAS_ADDRESSES | HAS_EXACT_DIVISION, 4096);
}

static void opencl_close(Device *device) {
    OpenCl *cl = as_opencl(device);
    if (cl->side) opencl.ReleaseCommandQueue(cl->side);
    if (cl->context) opencl.ReleaseContext(cl->context);
    destroy_lock(&cl->lock);
    free(cl->blocks.items);
    free(cl);
}

static gj_status opencl_open_texture(Device *device, Texture *texture) {
    (void)device, (void)texture;
    return fail(GJ_ERROR_UNAVAILABLE, "textures cannot run on OpenCL");
}

static const Backend opencl_backend = {
    .close = opencl_close,
    .assemble = build_opencl,
    .assembles_only_for_cache = true,
    .load = opencl_load,
    .unload = opencl_unload,
    .find_kernel = opencl_find_kernel,
    .find_global = opencl_find_global,
    .write_now = opencl_write_now,
    .alloc = opencl_alloc,
    .free = opencl_free,
    .copy = opencl_copy,
    .open_texture = opencl_open_texture,
    .open_queue = opencl_open_queue,
    .close_queue = opencl_close_queue,
    .launch = opencl_launch,
    .start_copy_or_fill = opencl_start_copy_or_fill,
    .mark_time = opencl_mark_time,
    .record_event = opencl_record_event,
    .await_event = opencl_await_event,
    .close_event = opencl_close_event,
    .read_time = opencl_read_time,
    .poll = opencl_poll,
    .wait = opencl_wait,
    .rearm = opencl_rearm,
};

static gj_status start_opencl_device(OpenCl *cl) {
    int result = 0, version = opencl_version(cl->id);
    ClAnswer driver_version = ask_text(cl->id, OPENCL_DRIVER_VERSION),
             own_version = ask_text(cl->id, OPENCL_DEVICE_VERSION);
    snprintf(cl->device.identity, sizeof cl->device.identity, "%016" PRIx64 " %016" PRIx64 " %x",
             hash_bytes(driver_version.text, strlen(driver_version.text)),
             hash_bytes(own_version.text, strlen(own_version.text)), cl->device.target.traits);
    cl->standard = version >= 30 ? "-cl-std=CL3.0" : version >= 20 ? "-cl-std=CL2.0" : "";
    if (cl->device.target.traits & HAS_PTX) cl->standard = "";
    cl->has_fine_grain = has_addresses(cl) && ask_number(cl->id, OPENCL_DEVICE_SVM_CAPABILITIES) &
                                                  OPENCL_DEVICE_SVM_FINE_GRAIN_BUFFER;
    cl->is_coherent = cl->has_fine_grain && ask_number(cl->id, OPENCL_DEVICE_HOST_UNIFIED_MEMORY);
    cl->device.lacks_pinned_memory = !cl->has_fine_grain;
    cl->context = opencl.CreateContext(NULL, 1, &cl->id, NULL, NULL, &result);
    if (!result) cl->side = opencl.CreateCommandQueue(cl->context, cl->id, 0, &result);
    return check_opencl(result, "opening the OpenCL device");
}

gj_status open_opencl(int ordinal, Device **device) {
    const ClDevice *ids = NULL;
    const char *why_none = NULL;
    size_t count = find_opencl_devices(&ids, &why_none);
    if (!count) return fail(GJ_ERROR_UNAVAILABLE, "there is no OpenCL device: %s", why_none);
    if ((size_t)ordinal >= count)
        return fail(GJ_ERROR_UNAVAILABLE, "there is no device opencl:%d; OpenCL has %zu device%s",
                    ordinal, count, plural(count));
    gj_device_info info = describe_opencl(ids[ordinal], (size_t)ordinal);
    if (*info.problem)
        return fail(GJ_ERROR_UNAVAILABLE, "%s cannot be used: %s", info.name, info.problem);
    OpenCl *cl = malloc(sizeof *cl);
    if (!cl) return fail_out_of_memory();
    *cl = (OpenCl){{&opencl_backend, target_of_device(ids[ordinal]), .info = info},
                   .id = ids[ordinal]};
    create_lock(&cl->lock);
    gj_status status = start_opencl_device(cl);
    if (status) opencl_close(&cl->device);
    *device = status ? NULL : &cl->device;
    return status;
}
