/* Devices, kernels and data for the tests. */
#include "test.h"

static gj_context *shared_device;
static struct {
    char name[16];
    gj_context *context;
} offline_devices[32];
static struct {
    char file[64];
    gj_module *module;
} kernel_files[64];
static void *uploads[256];
static size_t upload_count;
static uint64_t random_state;

void check_error(const char *file, int line, gj_status status, const char *const *parts) {
    if (gj_last_error()->status != status) fail_test(file, line, "the error has another status");
    for (; *parts; parts++)
        if (!strstr(gj_last_error()->message, *parts))
            fail_test(file, line, text("the message lacks \"%s\"", *parts));
}

gj_context *device(void) {
    if (!shared_device) shared_device = gj_open(NULL);
    if (!shared_device) abort();
    return shared_device;
}

gj_context *offline(const char *sm) {
    size_t i = 0;
    while (offline_devices[i].context && strcmp(offline_devices[i].name, sm) != 0) i++;
    snprintf(offline_devices[i].name, sizeof offline_devices[i].name, "%s", sm);
    if (!offline_devices[i].context)
        offline_devices[i].context = gj_open(&(gj_options){.device = sm});
    CHECK(offline_devices[i].context);
    return offline_devices[i].context;
}

void close_devices(void) {
    gj_close(shared_device);
    for (size_t i = 0; i < COUNT_OF(offline_devices); i++) gj_close(offline_devices[i].context);
}

bool on_gpu(void) { return !strncmp(gj_describe_device(device())->id, "cuda", 4); }
bool on_opencl(void) { return !strncmp(gj_describe_device(device())->id, "opencl", 6); }

const char *lacking_capability(const void *result) {
    const char *message = gj_last_error()->message, *end = strstr(message, " cannot run on ");
    if (result || !end || !strstr(end, "OpenCL") || !on_opencl()) return NULL;
    const char *start = end;
    while (start > message && start[-1] != ':') start--;
    start += strspn(start, " ");
    return text("OpenCL lacks %.*s", (int)(end - start), start);
}

bool is_lacking(const char *source) {
    if (!on_opencl()) return false;
    gj_module *module = gj_compile(device(), source, NULL);
    gj_unload(module);
    return lacking_capability(module) != NULL;
}

gj_status unless_failed_for_lack(gj_status status) {
    if (status && status == gj_last_error()->status && lacking_capability(NULL))
        skip_test(lacking_capability(NULL));
    return status;
}

void *unless_lacking(void *result) {
    if (lacking_capability(result)) skip_test(lacking_capability(result));
    CHECK(result);
    return result;
}

void need_gpu(void) {
    if (!on_gpu()) skip_test("no GPU");
}

bool under_qemu(void) { return getenv("QEMU_LD_PREFIX") != NULL; }

static bool has_libdevice(void) {
    const char *source = "declare float @__nv_sinf(float) define ptx_kernel void @k(ptr %p) {"
                         "%y = call float @__nv_sinf(float 1.0) store float %y, ptr %p ret void }";
    static int known = -1;
    if (known < 0) known = gj_compile(offline("sm_90"), source, NULL) != NULL;
    return known;
}

void need_libdevice(void) {
    if (!has_libdevice()) skip_test("no libdevice");
}

/* The newest PTX of each LLVM tells them apart. */
int llvm_version(void) {
    static const char *const versions[] = {"7.5", "7.8", "8.1", "8.3", "8.5", "8.7", "8.8"};
    const char *ptx = ptx_of("define ptx_kernel void @k() { ret void }", "sm_75", NULL);
    int version = 15;
    while (version < 22 && !strstr(ptx, text(".version %s", versions[version - 15]))) version++;
    return version;
}

static void check_with_ptxas(const char *ptx) {
    static int installed = -1;
    if (installed < 0)
        installed = !getenv("GPUJIT_TEST_NO_PTXAS") && shell("ptxas -V >/dev/null 2>&1");
    if (!installed) return;
    const char *path = write_file("kernel.ptx", ptx, strlen(ptx));
    const char *target = strstr(ptx, ".target ") + strlen(".target ");
    const char *arch = strtol(target + strlen("sm_"), NULL, 10) < 90
                           ? "sm_90"
                           : text("%.*s", (int)strcspn(target, ",\n"), target);
    CHECK(shell(text("ptxas -w -O0 -arch=%s -o /dev/null '%s'", arch, path)));
}

const char *ptx_of(const char *source, const char *sm, const gj_compile_options *options) {
    gj_module *module = gj_compile(offline(sm), source, options);
    const char *dump = gj_dump(module, GJ_STAGE_ASSEMBLY);
    CHECK(dump);
    const char *ptx = text("%s", dump);
    gj_unload(module);
    check_with_ptxas(ptx);
    return ptx;
}

void check_spirv(gj_module *module) {
    static int installed = -1;
    size_t bytes = 0;
    if (installed < 0) installed = shell("command -v spirv-val >/dev/null");
    if (!installed) return;
    const void *words = gj_dump_spirv(module, NULL, &bytes);
    CHECK(words && shell(text("spirv-val %s", write_file("kernel.spv", words, bytes))));
}

gj_module *compile(const char *source, const gj_compile_options *options) {
    gj_compile_options own = options ? *options : (gj_compile_options){0};
    own.line_info |= getenv("GPUJIT_TEST_LINES") != NULL;
    options = &own;
    gj_module *module = gj_compile(device(), source, options);
    if (!module && strstr(gj_last_error()->message, "libdevice")) need_libdevice();
    unless_lacking(module);
    if (on_opencl()) check_spirv(module);
    if (!on_gpu() && !on_opencl() && has_libdevice()) ptx_of(source, "sm_90", options);
    return module;
}

gj_module *compile_file(const char *path) {
    gj_compile_options options = {.name = path};
    const char *source = slurp(path, &options.length);
    return compile(source, &options);
}

gj_kernel *kernel_of(const char *source) {
    return unless_lacking(gj_get_kernel(compile(source, NULL), NULL));
}

gj_kernel *kernel_in(const char *file, const char *name) {
    size_t i = 0;
    while (kernel_files[i].module && strcmp(kernel_files[i].file, file) != 0) i++;
    snprintf(kernel_files[i].file, sizeof kernel_files[i].file, "%s", file);
    const char *path = text("tests/kernels/%s.%s", file, getenv("GPUJIT_TEST_CLANG") ? "ll" : "cu");
    if (!kernel_files[i].module) kernel_files[i].module = compile_file(path);
    return unless_lacking(gj_get_kernel(kernel_files[i].module, name));
}

const char *through_clang(const char *source) {
    const char *path = write_file("cxx.cu", source, strlen(source));
    need_program("clang-15");
    CHECK(shell(
        text("clang-15 -x cuda --cuda-device-only --cuda-gpu-arch=sm_70 -nocudainc -nocudalib "
             "-Xclang -target-feature -Xclang +ptx63 "
             "--cuda-path=none -O1 -Xclang -disable-llvm-passes -gline-tables-only "
             "-fno-discard-value-names -w -fdebug-compilation-dir=. -S -emit-llvm %s -o %s.ll",
             path, path)));
    return slurp(text("%s.ll", path), NULL);
}

void *upload(const void *host, size_t bytes) {
    void *memory = gj_alloc(device(), bytes);
    CHECK(memory && upload_count < COUNT_OF(uploads));
    uploads[upload_count++] = memory;
    if (host) OK(gj_copy(device(), memory, host, bytes));
    return memory;
}

/* Also drops an exception that a failed test left, so that it does not fail the next one. */
void release_uploads(void) {
    while (upload_count) gj_free(device(), uploads[--upload_count]);
    if (shared_device) gj_sync(shared_device);
}

long programs_wanted(long usual) {
    const char *wanted = getenv("GPUJIT_TEST_PROGRAMS");
    return wanted ? strtol(wanted, NULL, 10) : usual;
}

uint64_t first_seed(void) {
    const char *seed = getenv("GPUJIT_TEST_SEED");
    return seed ? strtoull(seed, NULL, 10) : 1;
}

void seed_random(uint64_t seed) { random_state = seed * 0x9e3779b97f4a7c15U; }

uint32_t random_bits(void) {
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(random_state >> 32);
}

float *random_floats(size_t count) {
    float *values = scratch(count * sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = (float)(random_bits() >> 8) / (1 << 23) - 1;
    return values;
}

bool near(double value, double expected, double relative_error) {
    if (isnan(expected)) return isnan(value);
    return value == expected || fabs(value - expected) <= relative_error * fabs(expected);
}
