/* Files in a folder that is the user's alone. Each is reached through the open folder, so that the
 * folder which was checked is the one that is used. */
#include "os.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_ours_alone(int descriptor, struct stat *status) {
    return descriptor >= 0 && !fstat(descriptor, status) && status->st_uid == geteuid() &&
           !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static int open_folder(const char *path) {
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0 || is_ours_alone(folder, &(struct stat){0})) return folder;
    close(folder);
    return -1;
}

FILE *open_private_file(const char *folder, const char *name, size_t most_bytes) {
    struct stat status;
    int within = open_folder(folder);
    if (within < 0) return NULL;
    int descriptor = openat(within, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    close(within);
    bool is_fit = is_ours_alone(descriptor, &status) && S_ISREG(status.st_mode) &&
                  (size_t)status.st_size <= most_bytes;
    FILE *file = is_fit ? fdopen(descriptor, "rb") : NULL;
    if (!file && descriptor >= 0) close(descriptor);
    return file;
}

static void make_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
        *slash = 0;
        mkdir(path, 0700);
    }
    mkdir(path, 0700);
}

static bool publish(int folder, const char *name, const void *bytes, size_t length) {
    static unsigned writes;
    char draft[128];
    snprintf(draft, sizeof draft, "%s.%d.%u", name, (int)getpid(),
             __atomic_add_fetch(&writes, 1, __ATOMIC_RELAXED));
    int file = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0) return false;
    bool written = write(file, bytes, length) == (ssize_t)length;
    if (!close(file) && written && !renameat(folder, draft, folder, name)) return true;
    unlinkat(folder, draft, 0);
    return false;
}

bool write_private_file(char *folder, const char *name, const void *bytes, size_t length) {
    if (access(folder, F_OK)) make_folders(folder);
    int within = open_folder(folder);
    if (within < 0) return false;
    bool is_written = publish(within, name, bytes, length);
    close(within);
    return is_written;
}

void trim_private_files(const char *folder, size_t most_bytes,
                        bool (*counts)(const char *name, const void *data), const void *data) {
    enum { BLOCK_BYTES = 4096 };
    int within = open_folder(folder);
    DIR *listing = within < 0 ? NULL : fdopendir(within);
    if (!listing) {
        if (within >= 0) close(within);
        return;
    }
    for (bool removed = true; removed; rewinddir(listing)) {
        char oldest[256] = "";
        struct stat status;
        size_t total = 0;
        int64_t earliest = INT64_MAX;
        for (const struct dirent *file; (file = readdir(listing)) != NULL;) {
            if (!counts(file->d_name, data) ||
                fstatat(within, file->d_name, &status, AT_SYMLINK_NOFOLLOW))
                continue;
            total += ((size_t)status.st_size / BLOCK_BYTES + 1) * BLOCK_BYTES;
            if (status.st_mtime >= earliest) continue;
            earliest = status.st_mtime;
            snprintf(oldest, sizeof oldest, "%s", file->d_name);
        }
        removed = total > most_bytes && unlinkat(within, oldest, 0) == 0;
    }
    closedir(listing);
}
