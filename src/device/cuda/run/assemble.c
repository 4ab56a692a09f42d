/* PTX to machine code, by the assembler inside the driver. */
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

void assemble_ptx(Arena *arena, const char *name, Code *code) {
    enum { LOG_BYTES = 8192 };
    char *log = NEW(arena, char, LOG_BYTES + 1);
    unsigned options[] = {LINK_LOG, LINK_LOG_BYTES};
    void *values[] = {log, to_pointer(LOG_BYTES)};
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
