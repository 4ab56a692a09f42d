/* The kernel cache gives right kernels, whatever has happened to it. */
#include "../test.h"

#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const adds =
    "#include \"value.h\"\n__global__ void k(int *x, int i) { x[i] += VALUE + EXTRA; }";
static bool was_cached;

static void set_value(const char *folder, int value) {
    mkdir(scratch_path(folder), 0700);
    const char *line = text("#define VALUE %d\n", value);
    write_file(text("%s/value.h", folder), line, strlen(line));
}

static int result_in(gj_context *context, const char *extra) {
    const char *folders[] = {scratch_path("first"), scratch_path("second"), NULL};
    gj_compile_options options = {.defines = (const char *[]){extra, NULL},
                                  .include_dirs = folders};
    gj_module *module = gj_compile(context, adds, &options);
    int x = 0;
    if (RUN(gj_get_kernel(module, "k"), ONE_THREAD, INOUT(x), gj_int(0))) return -1;
    was_cached = gj_compile_times(module)->cached && !gj_compile_times(module)->generate;
    return x;
}

/* A new context remembers nothing, so a hit comes from the folder. */
static int result_with_folder(const char *folder, const char *extra) {
    gj_context *context = gj_open(&(gj_options){.cache_dir = folder});
    int result = result_in(context, extra);
    return gj_close(context) ? -1 : result;
}

/* A module that was launched once has two entries: its own, and its kernel's. */
static const char *entry_in(const char *folder, int which) {
    glob_t found;
    CHECK(glob(text("%s/*", folder), 0, NULL, &found) == 0 && found.gl_pathc == 2);
    const char *path = text("%s", found.gl_pathv[which]);
    globfree(&found);
    return path;
}

TEST(the_cache_notices_options_and_headers) {
    const char *folder = scratch_path("deep/er/cache");
    struct stat status;
    set_value("second", 10);
    CHECK(result_with_folder(folder, "EXTRA=1") == 11 && !was_cached);
    CHECK(stat(folder, &status) == 0 && (status.st_mode & 0777) == 0700);
    CHECK(result_with_folder(folder, "EXTRA=1") == 11 && was_cached);
    CHECK(result_with_folder(folder, "EXTRA=2") == 12 && !was_cached);
    set_value("second", 20);
    CHECK(result_with_folder(folder, "EXTRA=1") == 21 && !was_cached);
    set_value("first", 30);
    CHECK(result_with_folder(folder, "EXTRA=1") == 31 && !was_cached);
    CHECK(result_with_folder(folder, "EXTRA=1") == 31 && was_cached);
}

/* Each launch compiles. */
TEST(a_module_never_needs_its_files_again) {
    const char *folder = scratch_path("kept"), *folders[] = {scratch_path("brief"), NULL};
    const char *source = "#include \"value.h\"\n"
                         "__global__ void k(int *x, int i) { if (*x) x[i] = 0; *x = VALUE; }";
    for (int round = 0; round < 4; round++) {
        gj_context *context = gj_open(&(gj_options){.cache_dir = round ? folder : ""});
        int x = 0;
        set_value("brief", 1);
        gj_module *module =
            gj_compile(context, source, &(gj_compile_options){.include_dirs = folders});
        CHECK(module && gj_compile_times(module)->cached == (round > 1));
        set_value("brief", 2);
        if (round % 2) CHECK(unlink(scratch_path("brief/value.h")) == 0);
        OK(RUN(gj_get_kernel(module, "k"), ONE_THREAD, INOUT(x), gj_int(100)));
        CHECK(x == 1 && strstr(gj_dump(module, GJ_STAGE_IR), "store i32 1,"));
        FAILS(RUN(gj_get_kernel(module, "k"), ONE_THREAD, INOUT(x), gj_int(100)),
              GJ_ERROR_EXCEPTION, "write of x[100]");
        OK(gj_close(context));
    }
}

TEST_ALONE(a_limit_on_files_costs_only_the_cache) {
    if (on_opencl()) skip_test("no say in an OpenCL runtime's files");
    set_value("first", 5);
    struct rlimit before = {0};
    CHECK(getrlimit(RLIMIT_FSIZE, &before) == 0);
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, before.rlim_max}) == 0);
    int result = result_with_folder(scratch_path("limited"), "EXTRA=1");
    CHECK(setrlimit(RLIMIT_FSIZE, &before) == 0 && result == 6);
}

TEST(a_damaged_entry_is_a_miss) {
    const char *folder = scratch_path("damaged");
    size_t length = 0;
    set_value("first", 5);
    CHECK(result_with_folder(folder, "EXTRA=1") == 6);
    for (size_t i = 0; i < 16; i++) {
        const char *path = entry_in(folder, i >= 8), *name = text("damaged%s", strrchr(path, '/'));
        char *entry = slurp(path, &length);
        size_t at = i % 8 * length / 8;
        entry[at] ^= 1;
        write_file(name, entry, i % 2 ? length : at);
        CHECK(result_with_folder(folder, "EXTRA=1") == 6 && !was_cached);
    }
    CHECK(result_with_folder(folder, "EXTRA=1") == 6 && was_cached);
}

TEST(a_folder_that_others_can_write_is_ignored) {
    const char *folder = scratch_path("open");
    set_value("first", 5);
    CHECK(result_with_folder(folder, "EXTRA=1") == 6 && chmod(folder, 0777) == 0);
    CHECK(result_with_folder(folder, "EXTRA=1") == 6 && !was_cached);
    CHECK(result_with_folder(folder, "EXTRA=2") == 7 && entry_in(folder, 0));
}

TEST(without_a_usable_folder_a_context_still_remembers) {
    gj_context *context = gj_open(&(gj_options){.cache_dir = "/dev/null/cache"});
    set_value("first", 5);
    CHECK(result_in(context, "EXTRA=1") == 6 && !was_cached);
    CHECK(result_in(context, "EXTRA=1") == 6 && was_cached);
    CHECK(result_in(context, "EXTRA=(") == -1 && result_in(context, "EXTRA=(") == -1);
    OK(gj_close(context));
    CHECK(result_in(device(), "EXTRA=1") == 6 && result_in(device(), "EXTRA=1") == 6 &&
          !was_cached);
}

TEST(a_cached_module_still_reports_its_faults) {
    for (int round = 0; round < 2; round++) {
        gj_context *context = gj_open(&(gj_options){.cache_dir = scratch_path("faults")});
        gj_module *module = gj_compile(
            context, "#warning kept\n__global__ void k(int *x) { x[threadIdx.x] = 1; }", NULL);
        FAILS(RUN(gj_get_kernel(module, "k"), BLOCKS(1, 2), gj_out(&(int){0}, 4)),
              GJ_ERROR_EXCEPTION, "kernel.cu:2:29:", "x[1]");
        CHECK(gj_compile_times(module)->cached == round && strstr(gj_warnings(module), "kept"));
        OK(gj_close(context));
    }
}

TEST(the_cache_is_bounded) {
    const char *folder = scratch_path("full");
    set_value("first", 5);
    CHECK(result_with_folder(folder, "EXTRA=1") == 6);
    const char *path = entry_in(folder, 0), *old = text("%s.old", path),
               *other = text("%s/notes", folder);
    CHECK(shell(text("truncate -s 300M %s %s && touch -d yesterday %s %s && rm %s", old, other, old,
                     other, path)));
    CHECK(result_with_folder(folder, "EXTRA=1") == 6 && !access(path, F_OK) && access(old, F_OK) &&
          !access(other, F_OK));
}

static void race_for_cache(int racer) {
    if (racer % 4 == 0) ualarm(20000 + 15000 * (unsigned)racer, 0);
    gj_context *context =
        gj_open(&(gj_options){.device = "cpu", .cache_dir = scratch_path("raced")});
    for (int i = 0; i < 4; i++)
        if (result_in(context, text("EXTRA=%d", (i + racer) % 4)) != 5 + (i + racer) % 4) _exit(1);
    _exit(0);
}

TEST_ALONE(sixteen_processes_race_for_the_cache) {
    set_value("first", 5);
    for (int racer = 0; racer < 16; racer++)
        if (fork() == 0) race_for_cache(racer);
    for (int status = 0, racer = 0; racer < 16; racer++)
        CHECK(wait(&status) > 0 &&
              (status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)));
    gj_context *context =
        gj_open(&(gj_options){.device = "cpu", .cache_dir = scratch_path("raced")});
    for (int i = 0; i < 4; i++)
        CHECK(result_in(context, text("EXTRA=%d", i)) == 5 + i && was_cached);
    OK(gj_close(context));
}
