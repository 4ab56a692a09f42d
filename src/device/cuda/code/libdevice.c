/* libdevice, NVIDIA's maths library. It is bitcode, of which we read only what a kernel calls. */
#include "ptx.h"

#include <errno.h>

#define IN_TOOLKIT "/nvvm/libdevice/libdevice.10.bc"

static Strings libdevice_places(Arena *arena) {
    static const char *const roots[] = {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"};
    static const char *const usual[] = {"/usr/local/cuda" IN_TOOLKIT, "/opt/cuda" IN_TOOLKIT,
                                        "/usr/lib/cuda" IN_TOOLKIT,
                                        "/usr/lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc"};
    Strings places = {0};
    if (environment("GPUJIT_LIBDEVICE")) {
        PUSH(arena, places, environment("GPUJIT_LIBDEVICE"));
        return places;
    }
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        if (environment(roots[i]))
            PUSH(arena, places, format(arena, "%s" IN_TOOLKIT, environment(roots[i])));
    for (size_t i = 0; i < COUNT_OF(usual); i++) PUSH(arena, places, usual[i]);

    static const char versioned[] = "/usr/local/cuda-*" IN_TOOLKIT;
    char newest[256] = "";
    find_last_match(versioned, newest, sizeof newest);
    PUSH(arena, places, format(arena, "%s", *newest ? newest : versioned));
    return places;
}

static bool try_libdevice(Job *job, const char *path, Text *tried) {
    Text file = {.arena = job->arena};
    depend_on(job, path);
    if (!read_file(path, &file)) {
        text_add(tried, "\n  %s: %s", path, strerror(errno));
        return false;
    }
    if (open_bitcode(job, bytes_of(&file))) return true;
    text_add(tried, "\n  %s: %s", path, job->diagnostic);
    job->diagnostic[0] = 0;
    return false;
}

static NORETURN void lacks_libdevice(Arena *arena, const char *need, const Text *tried) {
    arena_escape(
        arena,
        fail(
            GJ_ERROR_UNAVAILABLE,
            "%s. We looked for:%s\nIt comes with the CUDA toolkit, or alone in the cuda-nvvm packages. "
            "Set GPUJIT_LIBDEVICE to the path of libdevice.10.bc",
            need, text_string(tried)));
}

const char *find_libdevice(Arena *arena) {
    Strings places = libdevice_places(arena);
    Text tried = {.arena = arena};
    for (size_t i = 0; i < places.count; i++) {
        if (is_readable_file(places.items[i])) return places.items[i];
        text_add(&tried, "\n  %s: %s", places.items[i], strerror(errno));
    }
    lacks_libdevice(arena, "a GPU needs NVIDIA's libdevice for most maths", &tried);
}

static void open_libdevice(Job *job, const char *needed) {
    Strings places = libdevice_places(job->arena);
    Text tried = {.arena = job->arena};
    for (size_t i = 0; i < places.count; i++)
        if (try_libdevice(job, places.items[i], &tried)) return;
    lacks_libdevice(job->arena,
                    format(job->arena, "%s needs NVIDIA's libdevice for %s", job->name, needed),
                    &tried);
}

IrType libdevice_type(Job *job, const char *name) {
    if (!job->library) open_libdevice(job, name);
    IrValue function = llvm.GetNamedFunction(job->library, name);
    return function ? llvm.GlobalGetValueType(function) : NULL;
}

/* It stops if one is missing. */
static bool needs_libdevice(Job *job) {
    bool needed = false;
    FOR_FUNCTIONS (function, job->module) {
        if (!llvm.GetFirstUse(function) || !after_prefix(name_of(function), "__nv_")) continue;
        if (!libdevice_type(job, name_of(function)))
            stop(job, "this libdevice has no %s", name_of(function));
        needed = true;
    }
    return needed;
}

void require_libdevice(Job *job) { needs_libdevice(job); }

void link_libdevice(Job *job) {
    if (!needs_libdevice(job)) return;
    /* The linker loads a function with this linkage only if something refers to it. */
    FOR_BODIES (function, job->library) llvm.SetLinkage(function, IR_LINK_ONCE_LINKAGE);
    link_library(job);
    FOR_BODIES (function, job->module) {
        if (llvm.GetLinkage(function) != IR_LINK_ONCE_LINKAGE) continue;
        llvm.SetLinkage(function, IR_INTERNAL_LINKAGE);
        if (!has_flag(function, "noinline")) add_flag(job, function, "alwaysinline");
    }
    fold_reflection(job);
    fuse_multiply_adds(job);
}
