/* From a Package to a program of the runtime's, with its kernels and variables. */
#include "opencl.h"

static Package package_of(const Code *code, Bytes *program) {
    Package package;
    memcpy(&package, code->bytes.start, sizeof package);
    size_t before =
        sizeof package + package.item_count * sizeof(PackageItem) + package.stored_bytes;
    *program = (Bytes){code->bytes.start + before, code->bytes.length - before};
    return package;
}

static ClProgram create_program(const OpenCl *cl, ProgramLanguage language, Bytes program,
                                int *result) {
    switch (language) {
    case IN_SPIRV:
        return opencl.CreateProgramWithIL(cl->context, program.start, program.length, result);
    case IN_OPENCL_C:
        return opencl.CreateProgramWithSource(cl->context, 1, &program.start, &program.length,
                                              result);
    default:
        return opencl.CreateProgramWithBinary(cl->context, 1, &cl->id, &program.length,
                                              (const unsigned char **)&program.start, NULL, result);
    }
}

static gj_status fail_with_build_log(const OpenCl *cl, ClProgram program, const char *name) {
    size_t bytes = 0;
    opencl.GetProgramBuildInfo(program, cl->id, OPENCL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (!log) return fail_out_of_memory();
    opencl.GetProgramBuildInfo(program, cl->id, OPENCL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    fail(GJ_ERROR_COMPILE, "%s%serror: the compiler of %s failed:\n%s", name, *name ? ": " : "",
         cl->device.info.name, log);
    free(log);
    return GJ_ERROR_COMPILE;
}

/* With warnings, some runtimes print how many there were. */
static gj_status build_program(const OpenCl *cl, const Code *code, const char *name,
                               ClProgram *program) {
    enum { NVIDIA_S_REGISTERS = 65536 };
    unsigned traits = cl->device.target.traits;
    Bytes bytes;
    Package package = package_of(code, &bytes);
    char options[256], registers[48] = "";
    int result = 0;
    if (traits & HAS_PTX && package.most_threads > NVIDIA_S_REGISTERS / 255)
        snprintf(registers, sizeof registers, "-cl-nv-maxrregcount=%zu",
                 NVIDIA_S_REGISTERS / round_up(package.most_threads, 128) / 8 * 8);
    snprintf(options, sizeof options, "-w %s %s %s %s", cl->standard, registers,
             traits & HAS_EXACT_DIVISION ? "-cl-fp32-correctly-rounded-divide-sqrt" : "",
             package.is_fast_math ? "-cl-denorms-are-zero" : "");
    *program = create_program(cl, package.language, bytes, &result);
    if (!result) result = opencl.BuildProgram(*program, 1, &cl->id, options, NULL, NULL);
    return result == OPENCL_BUILD_PROGRAM_FAILURE ? fail_with_build_log(cl, *program, name)
                                                  : check_opencl(result, "building a program");
}

typedef struct ClBuild {
    Arena *arena;
    Code *code;
    ClProgram program;
} ClBuild;

/* A runtime that gives none builds from the text again. */
static void keep_binary(void *data) {
    const ClBuild *build = data;
    Bytes old;
    Package package = package_of(build->code, &old);
    size_t bytes = 0, before = build->code->bytes.length - old.length;
    if (opencl.GetProgramInfo(build->program, OPENCL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes,
                              NULL) ||
        !bytes)
        return;
    char *whole = memcpy(arena_alloc(build->arena, before + bytes + 1, 1), build->code->bytes.start,
                         before),
         *binary = whole + before;
    if (opencl.GetProgramInfo(build->program, OPENCL_PROGRAM_BINARIES, sizeof binary, &binary,
                              NULL))
        return;
    package.language = IN_BINARY;
    build->code->bytes = (Bytes){memcpy(whole, &package, sizeof package), before + bytes};
}

void build_opencl(Device *device, Arena *arena, const char *name, Code *code) {
    ClBuild build = {arena, code, NULL};
    gj_status status = build_program(as_opencl(device), code, name, &build.program);
    if (!status) status = arena_run(arena, keep_binary, &build);
    if (build.program) opencl.ReleaseProgram(build.program);
    if (status) arena_escape(arena, status);
}

/* Loading */

typedef struct ClLoading {
    ClImage *image;
    const Code *code;
} ClLoading;

static void unpack_image(void *data) {
    const ClLoading *loading = data;
    ClImage *image = loading->image;
    const Code *code = loading->code;
    image->package = package_of(code, &(Bytes){0});
    size_t item_bytes = image->package.item_count * sizeof(PackageItem);
    char *rest = copy_bytes(&image->arena, code->bytes.start + sizeof(Package),
                            item_bytes + image->package.stored_bytes);
    image->items = (const void *)rest;
    image->stored = rest + item_bytes;
    image->imports = NEW(&image->arena, void *, code->imports.count);
    image->functions = NEW(&image->arena, ClFunction, image->package.item_count);
    image->may_not_end = code->may_not_end;
}

static gj_status fill_variables(OpenCl *cl, ClImage *image) {
    const Package *package = &image->package;
    gj_status status = opencl_alloc(&cl->device, package->data_bytes + package->data_alignment,
                                    false, &image->block);
    image->data = (char *)round_up((uintptr_t)image->block, package->data_alignment);
    for (const PackageItem *item = image->items;
         !status && item < image->items + package->item_count; item++) {
        char *stored = image->stored + item->stored;
        uintptr_t address = 0;
        if (item->kind == ITEM_VALUE)
            status = opencl_write_now(&cl->device, image->data + item->offset, stored, item->bytes);
        if (item->kind != ITEM_ADDRESS) continue;
        memcpy(&address, stored, sizeof address);
        memcpy(stored, &(uintptr_t){address + (uintptr_t)image->data}, sizeof address);
    }
    return status;
}

gj_status opencl_load(Device *device, const Code *code, void **handle) {
    ClImage *image = *handle = calloc(1, sizeof *image);
    if (!image) return fail_out_of_memory();
    gj_status status = arena_run(&image->arena, unpack_image, &(ClLoading){image, code});
    if (!status) status = build_program(as_opencl(device), code, "", &image->program);
    return !status && image->package.data_bytes ? fill_variables(as_opencl(device), image) : status;
}

void opencl_unload(Device *device, void *handle) {
    ClImage *image = handle;
    for (size_t i = 0; image->functions && i < image->package.item_count; i++)
        if (image->functions[i].kernel) opencl.ReleaseKernel(image->functions[i].kernel);
    if (image->program) opencl.ReleaseProgram(image->program);
    if (image->block) opencl_free(device, (Range){image->block, 0}, false);
    arena_free(&image->arena);
    free(image);
}

/* It is there, as the image was made from the same program. Counts those of its kind before it. */
static const PackageItem *item_named(const ClImage *image, ItemKind kind, const char *name,
                                     unsigned *number) {
    const PackageItem *item = image->items;
    for (; item->kind != kind || !equal(image->stored + item->stored, name); item++)
        *number += item->kind == kind;
    return item;
}

/* NVIDIA's runtime answers 256 for any kernel. One for a CPU keeps the local variables of a whole
 * block on one stack. */
static size_t most_threads_of(const OpenCl *cl, const ClFunction *function) {
    enum { STACK_ROOM = 4 << 20 };
    unsigned traits = cl->device.target.traits;
    size_t most = cl->device.info.max_threads, own = most;
    if (!(traits & HAS_PTX))
        opencl.GetKernelWorkGroupInfo(function->kernel, cl->id, OPENCL_KERNEL_WORK_GROUP_SIZE,
                                      sizeof own, &own, NULL);
    if (traits & LOOPS_OVER_THREADS) own = min_size(own, STACK_ROOM / (function->item->offset + 1));
    return min_size(most, own);
}

int renew_kernel(ClFunction *function) {
    int result = 0;
    char name[24];
    snprintf(name, sizeof name, "k%td", function - function->image->functions);
    ClKernel kernel = opencl.CreateKernel(function->image->program, name, &result);
    if (result) return result;
    if (function->kernel) opencl.ReleaseKernel(function->kernel);
    function->kernel = kernel;
    function->told_changes = 0;
    return 0;
}

gj_status opencl_find_kernel(Device *device, void *handle, const Kernel *kernel,
                             Function *function) {
    ClImage *image = handle;
    unsigned number = 0;
    const PackageItem *item = item_named(image, ITEM_KERNEL, kernel->symbol.inside, &number),
                      *end = item + 1;
    while (end < image->items + image->package.item_count && end->kind != ITEM_KERNEL) end++;
    ClFunction *own = &image->functions[number];
    if (!own->end) *own = (ClFunction){NULL, image, item, end, 0};
    take_lock(&as_opencl(device)->lock);
    int result = own->kernel ? 0 : renew_kernel(own);
    release_lock(&as_opencl(device)->lock);
    if (!result)
        *function = (Function){own, most_threads_of(as_opencl(device), own),
                               .static_shared_bytes = item->bytes};
    return check_opencl(result, "finding a kernel");
}

gj_status opencl_find_global(Device *device, void *handle, const char *name, void **address) {
    (void)device;
    const ClImage *image = handle;
    *address = equal(name, IMPORTS_NAME)
                   ? (void *)image->imports
                   : image->data + item_named(image, ITEM_VARIABLE, name, &(unsigned){0})->offset;
    return GJ_OK;
}
