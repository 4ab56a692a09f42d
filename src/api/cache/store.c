/* The cache's folder. It holds code that we run, so it must be the user's alone. Whatever goes
 * wrong here only means compiling without it. */
#include "../api.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* The first digit of a name is its shelf. Each is trimmed by itself, so that a write looks at few
 * files. */
enum {
    STORE_BYTES = 256 << 20,
    SHELVES = 16,
    SHELF_BYTES = STORE_BYTES / SHELVES,
    NAME_DIGITS = 16
};

char *choose_cache_dir(const char *asked) {
    const char *base = asked ? asked : getenv("GPUJIT_CACHE_DIR"), *rest = "";
    if (!base && (base = environment("XDG_CACHE_HOME")) != NULL) rest = "/gpujit";
    if (!base && (base = environment("HOME")) != NULL) rest = "/.cache/gpujit";
    if (base && !*base) return NULL;
    return join_strings(base ? base : "/dev/null", rest);
}

static bool is_ours_alone(int descriptor) {
    struct stat status;
    return descriptor >= 0 && !fstat(descriptor, &status) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

static int open_folder(const char *path) {
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0 || is_ours_alone(folder)) return folder;
    close(folder);
    return -1;
}

static const char *stored_name(Arena *arena, uint64_t hash) {
    return format(arena, "%016" PRIx64 ".gj", hash);
}

bool store_read(const char *path, uint64_t hash, Text *entry) {
    const char *name = stored_name(entry->arena, hash);
    int folder = open_folder(path),
        file =
            folder < 0 ? -1 : openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (folder >= 0) close(folder);
    if (is_ours_alone(file) && lseek(file, 0, SEEK_END) <= SHELF_BYTES && !lseek(file, 0, SEEK_SET))
        return read_and_close(file, entry);
    if (file >= 0) close(file);
    return false;
}

static void make_folders(Arena *arena, const char *path) {
    char *partial = format(arena, "%s/", path);
    for (char *slash = partial; (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
        *slash = 0;
        mkdir(partial, 0700);
    }
}

static bool is_on_shelf(const char *name, char shelf) {
    return *name == shelf && strspn(name, "0123456789abcdef") == NAME_DIGITS &&
           after_prefix(name + NAME_DIGITS, ".gj");
}

/* Removes the oldest files, which in time include any that a killed writer left. */
static void trim_shelf(DIR *listing, char shelf) {
    for (bool removed = true; removed; rewinddir(listing)) {
        char oldest[256] = "";
        struct stat status;
        int64_t total = 0, earliest = INT64_MAX;
        for (const struct dirent *file; (file = readdir(listing)) != NULL;) {
            if (!is_on_shelf(file->d_name, shelf) ||
                fstatat(dirfd(listing), file->d_name, &status, AT_SYMLINK_NOFOLLOW))
                continue;
            total += (int64_t)round_up((size_t)status.st_size + 1, 4096);
            if (status.st_mtime >= earliest) continue;
            earliest = status.st_mtime;
            snprintf(oldest, sizeof oldest, "%s", file->d_name);
        }
        removed = total > SHELF_BYTES && unlinkat(dirfd(listing), oldest, 0) == 0;
    }
}

/* A reader sees the whole file or none of it. */
static void publish(int folder, const char *name, const Text *entry) {
    static unsigned writes;
    char draft[64];
    snprintf(draft, sizeof draft, "%s.%d.%u", name, (int)getpid(),
             __atomic_add_fetch(&writes, 1, __ATOMIC_RELAXED));
    int file = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0) return;
    bool written = write(file, entry->data, entry->length) == (ssize_t)entry->length;
    if (close(file) || !written || renameat(folder, draft, folder, name))
        unlinkat(folder, draft, 0);
}

void store_write(const char *path, uint64_t hash, const Text *entry) {
    const char *name = stored_name(entry->arena, hash);
    if (access(path, F_OK)) make_folders(entry->arena, path);
    int folder = entry->length < SHELF_BYTES ? open_folder(path) : -1;
    if (folder < 0) return;
    publish(folder, name, entry);
    DIR *listing = fdopendir(folder);
    if (listing) trim_shelf(listing, *name);
    listing ? closedir(listing) : close(folder);
}
