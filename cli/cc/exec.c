/* gpujit exec. A cached program carries its recipe at its end: the command, and the state of every
 * file that it was built from. One file cannot be half replaced. */
#include "cc.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MOST_PROGRAMS = 64 };

static bool is_private(const char *folder) {
    struct stat facts;
    return !stat(folder, &facts) && facts.st_uid == geteuid() &&
           !(facts.st_mode & (S_IWGRP | S_IWOTH));
}

/* NULL if the cache is off, or cannot be trusted. */
static const char *folder_of_programs(void) {
    gj_context *cpu = gj_open(&(gj_options){.device = "cpu"});
    const char *cache = gj_locate(cpu, GJ_RESOURCE_CACHE);
    char *folder = cache && *cache ? formatted("%s/programs/", cache) : NULL;
    for (char *slash = folder; slash && (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
        *slash = 0;
        mkdir(folder, S_IRWXU);
    }
    if (folder && !(is_private(cache) && is_private(folder) && !access(folder, W_OK)))
        folder = NULL;
    gj_close(cpu);
    return folder;
}

static const char *command_as_text(char **words, char **end) {
    static const char *const variables[] = {"CXX", "PATH", "CPATH", "CPLUS_INCLUDE_PATH",
                                            "LIBRARY_PATH"};
    const char *text = formatted("%s\n", getcwd(NULL, 0));
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        text = formatted("%s%s\n", text, getenv(variables[i]) ? getenv(variables[i]) : "");
    for (; words < end; words++) text = formatted("%s%zu %s\n", text, strlen(*words), *words);
    return text;
}

static const char *state_of(const char *path) {
    struct stat facts;
    if (stat(path, &facts)) return "absent";
    return formatted("%ju %jd %jd.%ld", (uintmax_t)facts.st_ino, (intmax_t)facts.st_size,
                     (intmax_t)facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec);
}

/* The recipe is strings with their NULs: the command, then each path and its state. Its length
 * follows. */
static bool is_current(int program, const char *command) {
    uint64_t length = 0;
    off_t end = lseek(program, -(off_t)sizeof length, SEEK_END);
    if (end < 0 || pread(program, &length, sizeof length, end) < 0 || length > (uint64_t)end)
        return false;
    char *recipe = allocate(length + 2, 1);
    if (pread(program, recipe, length, end - (off_t)length) < 0 || strcmp(recipe, command) != 0)
        return false;
    for (const char *path = recipe + strlen(recipe) + 1, *state = NULL; path < recipe + length;
         path = state + strlen(state) + 1) {
        state = path + strlen(path) + 1;
        if (strcmp(state, state_of(path)) != 0) return false;
    }
    return true;
}

static bool changed_since(const char *path, struct timespec time) {
    struct stat facts;
    return !stat(path, &facts) &&
           (facts.st_ctim.tv_sec != time.tv_sec ? facts.st_ctim.tv_sec > time.tv_sec
                                                : facts.st_ctim.tv_nsec >= time.tv_nsec);
}

/* A file that changed during the build gets a state that none has. */
static bool add_recipe(const char *program, const char *command, Words files,
                       struct timespec start) {
    FILE *file = fopen(program, "ab");
    if (!file) return false;
    uint64_t length = (uint64_t)fprintf(file, "%s%c", command, 0);
    for (size_t i = 0; i < files.count; i++)
        length += (uint64_t)fprintf(
            file, "%s%c%s%c", files.items[i], 0,
            changed_since(files.items[i], start) ? "" : state_of(files.items[i]), 0);
    fwrite(&length, sizeof length, 1, file);
    return !(ferror(file) | fclose(file));
}

static void drop_oldest_program(const char *folder) {
    DIR *listing = opendir(folder);
    const char *oldest = NULL;
    time_t oldest_time = 0;
    size_t count = 0;
    for (const struct dirent *entry; listing && (entry = readdir(listing)) != NULL;) {
        const char *path = formatted("%s%s", folder, entry->d_name);
        struct stat facts;
        if (stat(path, &facts) || !S_ISREG(facts.st_mode) ||
            (count++ && facts.st_mtime >= oldest_time))
            continue;
        oldest = path;
        oldest_time = facts.st_mtime;
    }
    if (listing) closedir(listing);
    if (count > MOST_PROGRAMS) remove(oldest);
}

static void add_libraries(Build *build) {
    for (size_t folder = 0; folder < build->inputs.count; folder++)
        for (size_t i = 0; after(build->inputs.items[folder], "-L") && i < build->inputs.count; i++)
            if (after(build->inputs.items[i], "-l"))
                add_word(&build->read, formatted("%s/lib%s.a", build->inputs.items[folder] + 2,
                                                 build->inputs.items[i] + 2));
}

static int build_and_keep(Build *build, const char *folder, const char *kept, const char *command) {
    struct timespec start;
    clock_gettime(CLOCK_REALTIME, &start);
    build->output =
        folder ? formatted("%s.%ld.draft", kept, (long)getpid()) : temporary_path("program");
    build_program(build);
    add_word(&build->read, "/proc/self/exe");
    add_libraries(build);
    bool is_whole = folder && add_recipe(build->output, command, build->read, start);
    int program = open(build->output, O_RDONLY);
    if (!is_whole || rename(build->output, kept)) remove(build->output);
    if (folder) drop_oldest_program(folder);
    remove_temporaries();
    return program;
}

static uint64_t hash_of(const char *text) {
    uint64_t hash = 0xCBF29CE484222325;
    for (; *text; text++) hash = (hash ^ (unsigned char)*text) * 0x100000001B3;
    return hash;
}

int build_and_run(char **words) {
    static Build build;
    char **arguments = read_flags(&build, words, true) - 1;
    if (build.only_compiles || build.output) misuse("exec takes neither -c nor -o; gpujit cc does");
    build.all_are_cuda = true;
    const char *folder = folder_of_programs(), *command = command_as_text(words, arguments + 1),
               *kept = folder ? formatted("%s%016" PRIx64, folder, hash_of(command)) : NULL;
    int program = kept ? open(kept, O_RDONLY) : -1;
    if (program < 0 || !is_current(program, command)) {
        if (program >= 0) close(program);
        program = build_and_keep(&build, folder, kept, command);
    }
    const char *file = *arguments;
    if (has_suffix(file, ".cu"))
        *arguments = formatted("%.*s", (int)(strlen(file) - strlen(".cu")), file);
    fexecve(program, arguments, environ);
    fail("cannot run the program that was built from %s: %s", file, strerror(errno));
}
