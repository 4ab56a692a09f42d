/* PTX to machine code, by the assembler inside the driver. Its documented way in is the linker, for
 * which it makes code that could be linked: slow paths become full calls, which cost registers.
 * Newer drivers also export the toolkit's PTX Compiler API, which compiles a whole program. */
#include "gpu.h"

typedef struct Assembly {
    Arena *arena;
    Code *code;
    void *cubin;
    size_t bytes;
} Assembly;

static void keep_cubin(void *data) {
    Assembly *assembly = data;
    assembly->code->bytes.start = copy_bytes(assembly->arena, assembly->cubin, assembly->bytes);
    assembly->code->bytes.length = assembly->bytes;
}

/* Each line of the log, followed by the line of PTX that it names. */
static NORETURN void stop_at_log(Arena *arena, const char *name, const char *log, const char *ptx) {
    Text message = {.arena = arena};
    text_add(&message, "%s: error: the driver's assembler refused the PTX", name);
    while (*log) {
        size_t length = strcspn(log, "\n");
        const char *entry = copy_bytes(arena, log, length), *place = strstr(entry, ", line ");
        int line = place ? (int)strtol(place + strlen(", line "), NULL, 10) : 0;
        if (length) text_add(&message, "\n%s", entry);
        add_excerpt(&message, line_of(arena, ptx, line), 0);
        log += length + (log[length] != 0);
    }
    arena_escape(arena, fail(GJ_ERROR_COMPILE, "%s", message.data));
}

static void link_ptx(Arena *arena, const char *name, Code *code) {
    enum { LOG_BYTES = 8192 };
    char *log = NEW(arena, char, LOG_BYTES + 1);
    unsigned options[] = {LINK_LOG, LINK_LOG_BYTES, LINK_LINES};
    void *values[] = {log, to_pointer(LOG_BYTES), to_pointer(code->has_lines)};
    Assembly assembly = {.arena = arena, .code = code};
    CuLink link = NULL;
    gj_status status = check_driver(driver.LinkCreate(COUNT_OF(options), options, values, &link),
                                    "starting the assembler");
    if (status) arena_escape(arena, status);

    CuResult result = driver.LinkAddData(link, LINK_INPUT_PTX, (void *)code->bytes.start,
                                         code->bytes.length + 1, "ptx", 0, NULL, NULL);
    if (!result) result = driver.LinkComplete(link, &assembly.cubin, &assembly.bytes);
    status = result ? check_driver(result, "assembling") : arena_run(arena, keep_cubin, &assembly);
    driver.LinkDestroy(link);
    if (status == GJ_ERROR_DEVICE && *log) stop_at_log(arena, name, log, code->bytes.start);
    if (status) arena_escape(arena, status);
}

typedef struct PtxCompiler {
    int (*Create)(void **handle, size_t length, const char *ptx);
    int (*Compile)(void *handle, int option_count, const char *const *options);
    int (*GetCompiledProgramSize)(void *handle, size_t *bytes);
    int (*GetCompiledProgram)(void *handle, void *cubin);
    int (*Destroy)(void **handle);
} PtxCompiler;

static PtxCompiler ptx_compiler;

static void find_ptx_compiler(void) {
#define BINDING(name) \
    { "nvPTXCompiler" #name, offsetof(PtxCompiler, name) }
    static const Binding bindings[] = {BINDING(Create), BINDING(Compile),
                                       BINDING(GetCompiledProgramSize), BINDING(GetCompiledProgram),
                                       BINDING(Destroy)};
#undef BINDING
    PtxCompiler found = {0};
    void *library = open_library("libnvidia-ptxjitcompiler.so.1", BINDS_LAZILY);
    if (library && !bind_symbols(library, bindings, COUNT_OF(bindings), &found))
        ptx_compiler = found;
}

/* Leaves the cubin, from malloc, or NULL. */
static void compile_whole(Assembly *assembly, int sm) {
    static Once once = NOT_YET_RUN;
    Bytes ptx = assembly->code->bytes;
    char exact[32], target[32];
    void *handle = NULL;
    run_once(&once, find_ptx_compiler);
    if (!ptx_compiler.Create || ptx_compiler.Create(&handle, ptx.length, ptx.start)) return;
    snprintf(exact, sizeof exact, ".target sm_%da", sm);
    snprintf(target, sizeof target, "--gpu-name=sm_%d%s", sm, strstr(ptx.start, exact) ? "a" : "");
    if (!ptx_compiler.Compile(handle, 1 + assembly->code->has_lines,
                              (const char *[]){target, "--generate-line-info"}) &&
        !ptx_compiler.GetCompiledProgramSize(handle, &assembly->bytes))
        assembly->cubin = malloc(assembly->bytes);
    if (assembly->cubin && ptx_compiler.GetCompiledProgram(handle, assembly->cubin)) {
        free(assembly->cubin);
        assembly->cubin = NULL;
    }
    ptx_compiler.Destroy(&handle);
}

void warm_up_assembler(int sm) {
    static const char ptx[] =
        ".version 6.0\n.target sm_50\n.address_size 64\n.visible .entry k() { ret; }\n";
    Assembly assembly = {.code = &(Code){.bytes = {ptx, sizeof ptx - 1}}};
    compile_whole(&assembly, sm);
    free(assembly.cubin);
}

/* Whatever goes wrong with the one, the other explains. */
void assemble_ptx(Device *device, Arena *arena, const char *name, Code *code) {
    Assembly assembly = {.arena = arena, .code = code};
    compile_whole(&assembly, device->info.sm);
    if (!assembly.cubin) {
        link_ptx(arena, name, code);
        return;
    }
    gj_status status = arena_run(arena, keep_cubin, &assembly);
    free(assembly.cubin);
    if (status) arena_escape(arena, status);
}
