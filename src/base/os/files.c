/* Files. */
#include "os.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

FileFacts facts_of_file(const char *path) {
    struct stat status;
    if (stat(path, &status)) return (FileFacts){0};
    return (FileFacts){.is_regular = S_ISREG(status.st_mode),
                       .device = status.st_dev,
                       .number = status.st_ino,
                       .bytes = (uint64_t)status.st_size,
                       .changed = (uint64_t)status.st_mtim.tv_sec * 1000000000 +
                                  (uint64_t)status.st_mtim.tv_nsec};
}

bool is_readable_file(const char *path) { return access(path, R_OK) == 0; }

/* The e keeps it from programs that the application starts meanwhile. */
FILE *open_to_read(const char *path) { return fopen(path, "rbe"); }

void find_last_match(const char *pattern, char *path, size_t room) {
    glob_t found;
    if (glob(pattern, 0, NULL, &found) == 0)
        snprintf(path, room, "%s", found.gl_pathv[found.gl_pathc - 1]);
    globfree(&found);
}

FILE *open_memory_to_write(char *memory, size_t bytes) { return fmemopen(memory, bytes, "w"); }

void lock_output(FILE *file) { flockfile(file); }
void unlock_output(FILE *file) { funlockfile(file); }
