/* Each thread's last error. An error is one heap block, so it outlives what it describes. */
#include "base.h"

static const gj_error no_error = {.status = GJ_OK, .message = "", .kernel = ""};
static gj_error memory_error = {
    .status = GJ_ERROR_MEMORY, .message = "out of host memory", .kernel = ""};

static __thread gj_error *last_error;

const gj_error *gj_last_error(void) { return last_error ? last_error : &no_error; }

void error_free(gj_error *error) {
    if (error != &memory_error) free(error);
}

gj_error *error_take(void) {
    gj_error *error = last_error;
    last_error = NULL;
    return error;
}

static void free_last_error(void) { error_free(error_take()); }

gj_status error_give(gj_error *error) {
    if (error) run_at_thread_exit(free_last_error);
    error_free(last_error);
    last_error = error;
    return gj_last_error()->status;
}

static const char *pack_string(char **cursor, const char *string) {
    size_t bytes = strlen(string) + 1;
    const char *copy = memcpy(*cursor, string, bytes);
    *cursor += bytes;
    return copy;
}

gj_error *error_copy(const gj_error *error) {
    const char *kernel = error->kernel ? error->kernel : "";
    size_t bytes = sizeof *error + strlen(error->message) + strlen(kernel) + 2;
    for (size_t i = 0; i < error->frame_count; i++)
        bytes += sizeof(gj_frame) + strlen(error->frames[i].function) +
                 strlen(error->frames[i].file) + 2;
    gj_error *copy = malloc(bytes);
    if (!copy) return &memory_error;

    gj_frame *frames = (gj_frame *)(copy + 1);
    char *cursor = (char *)(frames + error->frame_count);
    *copy = *error;
    copy->frames = error->frame_count ? frames : NULL;
    copy->message = pack_string(&cursor, error->message);
    copy->kernel = pack_string(&cursor, kernel);
    for (size_t i = 0; i < error->frame_count; i++) {
        frames[i] = error->frames[i];
        frames[i].function = pack_string(&cursor, frames[i].function);
        frames[i].file = pack_string(&cursor, frames[i].file);
    }
    return copy;
}

gj_status fail_with(const gj_error *error) { return error_give(error_copy(error)); }

gj_status fail_out_of_memory(void) { return error_give(&memory_error); }

gj_status fail(gj_status status, const char *pattern, ...) {
    va_list args;
    va_start(args, pattern);
    int length = vsnprintf(NULL, 0, pattern, args);
    va_end(args);
    char *message = length < 0 ? NULL : malloc((size_t)length + 1);
    if (!message) return fail_out_of_memory();

    va_start(args, pattern);
    vsnprintf(message, (size_t)length + 1, pattern, args);
    va_end(args);
    status = fail_with(&(gj_error){.status = status, .message = message});
    free(message);
    return status;
}

/* Keeping the earlier error lets callers chain calls and test only the last one. */
gj_status fail_null_handle(const char *function, const char *handle) {
    if (last_error) return last_error->status;
    return fail(GJ_ERROR_USAGE, "%s: the %s is NULL", function, handle);
}
