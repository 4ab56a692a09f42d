/* Whole files as text. */
#include "base.h"

#include <errno.h>

typedef struct FileRead {
    FILE *file;
    Text *into;
    int error;
} FileRead;

static void read_to_end(void *data) {
    FileRead *reading = data;
    char buffer[16384];
    for (size_t count; (count = fread(buffer, 1, sizeof buffer, reading->file)) != 0;)
        text_bytes(reading->into, buffer, count);
    if (ferror(reading->file)) reading->error = errno;
}

bool read_and_close(FILE *file, Text *into) {
    FileRead reading = {.file = file, .into = into};
    gj_status status = arena_run(into->arena, read_to_end, &reading);
    fclose(file);
    if (status) arena_escape(into->arena, status);
    errno = reading.error;
    return !reading.error;
}

bool read_file(const char *path, Text *into) {
    FILE *file = open_to_read(path);
    return file && read_and_close(file, into);
}

const char *file_stamp(Arena *arena, const char *path) {
    FileFacts facts = facts_of_file(path);
    if (!facts.is_regular) return "";
    return format(arena, "%" PRIu64 " %" PRIu64 " %" PRIu64, facts.number, facts.bytes,
                  facts.changed);
}
