/* Runs the tests and counts them. */
#include "test.h"

#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <sys/wait.h>
#include <unistd.h>

typedef enum Outcome { PASSED, FAILED, SKIPPED } Outcome;

static struct Test {
    const char *name;
    void (*body)(void);
    Running running;
    pid_t child; /* once it has been started in a process of its own */
} tests[1024];
static size_t test_count;

static jmp_buf test_exit;
static FILE *console;
static const char *suite_path, *current_name, *current_note;
static char folder[] = "/tmp/gpujit-test-XXXXXX";
static int output_reader = -1;
static void **scratch_blocks; /* each begins with a pointer to the one before */

void add_test(const char *name, void (*body)(void), Running running) {
    if (test_count == COUNT_OF(tests)) abort();
    tests[test_count++] = (struct Test){name, body, running, 0};
}

void fail_test(const char *file, int line, const char *what) {
    fprintf(console, "FAIL %s\n  %s:%d: %s\n", current_name, file, line, what);
    if (current_note) fprintf(console, "  at: %.1500s\n", current_note);
    if (gj_last_error()->status) fprintf(console, "  last error: %s\n", gj_last_error()->message);
    longjmp(test_exit, FAILED);
}

void skip_test(const char *why) {
    fprintf(console, "skip %s: %s\n", current_name, why);
    longjmp(test_exit, SKIPPED);
}

void note(const char *what) { current_note = what; }

void *scratch(size_t bytes) {
    void **block = calloc(1, 2 * sizeof(void *) + bytes + 1);
    if (!block) abort();
    block[0] = scratch_blocks;
    scratch_blocks = block;
    return block + 2;
}

static void free_scratch(void) {
    for (void **next; scratch_blocks; scratch_blocks = next) {
        next = scratch_blocks[0];
        free(scratch_blocks);
    }
}

char *text(const char *pattern, ...) {
    va_list args;
    char *made = NULL;
    va_start(args, pattern);
    int length = vasprintf(&made, pattern, args);
    va_end(args);
    if (length < 0) abort();
    char *copy = memcpy(scratch((size_t)length), made, (size_t)length);
    free(made);
    return copy;
}

static char *read_rest(int descriptor, size_t *length) {
    off_t start = lseek(descriptor, 0, SEEK_CUR);
    size_t bytes = (size_t)(lseek(descriptor, 0, SEEK_END) - start);
    char *data = scratch(bytes);
    CHECK(pread(descriptor, data, bytes, start) == (ssize_t)bytes);
    if (length) *length = bytes;
    return data;
}

char *slurp(const char *path, size_t *length) {
    int descriptor = open(path, O_RDONLY);
    CHECK(descriptor >= 0);
    char *data = read_rest(descriptor, length);
    close(descriptor);
    return data;
}

const char *take_output(void) {
    fflush(NULL);
    return read_rest(output_reader, NULL);
}

const char *scratch_path(const char *name) { return text("%s/%s", folder, name); }

const char *write_file(const char *name, const void *bytes, size_t length) {
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(bytes, 1, length, file) == length && fclose(file) == 0);
    return path;
}

const char *built(const char *name) {
    const char *slash = strrchr(suite_path, '/');
    return text("%.*s%s", slash ? (int)(slash + 1 - suite_path) : 0, suite_path, name);
}

bool shell(const char *command) { return system(command) == 0; }

void need_program(const char *name) {
    if (!shell(text("command -v %s >/dev/null", name))) skip_test(text("no %s", name));
}

/* A sanitizer's report would be lost with the rest, so GPUJIT_TEST_SHOW=1 leaves stderr alone. */
static void capture_output(void) {
    console = fdopen(dup(STDOUT_FILENO), "w");
    if (!console || !mkdtemp(folder)) abort();
    setvbuf(console, NULL, _IOLBF, 0);
    int writer = open(scratch_path("output"), O_WRONLY | O_CREAT | O_APPEND, 0600);
    output_reader = open(scratch_path("output"), O_RDONLY);
    dup2(writer, STDOUT_FILENO);
    if (!getenv("GPUJIT_TEST_SHOW")) dup2(writer, STDERR_FILENO);
    close(writer);
}

static Outcome run_here(const struct Test *test) {
    switch (setjmp(test_exit)) {
    case FAILED: fprintf(console, "%s", take_output()); return FAILED;
    case SKIPPED: return SKIPPED;
    default: break;
    }
    seed_random(1);
    test->body();
    const char *printed = take_output();
    if (*printed) fprintf(console, "FAIL %s\n  it printed:\n%.30000s\n", test->name, printed);
    return *printed ? FAILED : PASSED;
}

enum { EXIT_OF_FIRST_OUTCOME = 40 }; /* unlike any status that a crash or a sanitizer gives */

static pid_t start_alone(const char *program, const struct Test *test) {
    pid_t child = fork();
    if (child == 0) {
        /* The others run one after another, so they must not wait for a core. */
        if (test->running == RUNS_BESIDE) (void)!nice(10);
        dup2(fileno(console), STDOUT_FILENO);
        execl(program, program, "--alone", test->name, (char *)NULL);
        _exit(1);
    }
    return child;
}

static Outcome run_alone(const char *program, const struct Test *test) {
    int status = 0;
    waitpid(test->child ? test->child : start_alone(program, test), &status, 0);
    int outcome = WIFEXITED(status) ? WEXITSTATUS(status) - EXIT_OF_FIRST_OUTCOME : -1;
    if (outcome >= PASSED && outcome <= SKIPPED) return (Outcome)outcome;
    fprintf(console, "FAIL %s\n  its process ended with status %#x\n", test->name, status);
    return FAILED;
}

static Outcome run_test(const char *program, const struct Test *test, bool here) {
    current_name = test->name;
    current_note = NULL;
    if (getenv("GPUJIT_TEST_SHOW")) fprintf(console, "run  %s\n", test->name);
    Outcome outcome = here ? run_here(test) : run_alone(program, test);
    release_uploads();
    free_scratch();
    return outcome;
}

static bool is_chosen(const char *name, char **words) {
    bool is_named = false, names_any = false;
    for (; *words; words++) {
        if (**words == '-' && strstr(name, *words + 1)) return false;
        names_any |= **words != '-';
        is_named |= strstr(name, *words) != NULL;
    }
    return is_named || !names_any;
}

int main(int argc, char **argv) {
    bool is_child = argc == 3 && strcmp(argv[1], "--alone") == 0;
    int counts[3] = {0};
    Outcome outcome = FAILED;
    suite_path = argv[0];
    capture_output();
    setenv("GPUJIT_CACHE_DIR", "", 1); /* the cache's own tests turn it on */
    if (!is_child) fprintf(console, "device: %s\n", gj_device_name(device()));
    for (size_t i = 0; i < test_count && !is_child; i++)
        if (tests[i].running == RUNS_BESIDE && is_chosen(tests[i].name, argv + 1))
            tests[i].child = start_alone(argv[0], &tests[i]);
    for (size_t turn = 0; turn < 2 * test_count; turn++) {
        size_t i = turn < test_count ? turn : turn - test_count;
        if ((tests[i].running == RUNS_BESIDE) != (turn >= test_count)) continue;
        if (is_child ? strcmp(tests[i].name, argv[2]) != 0 : !is_chosen(tests[i].name, argv + 1))
            continue;
        outcome = run_test(argv[0], &tests[i], is_child || tests[i].running == RUNS_HERE);
        counts[outcome]++;
    }
    close_devices();
    shell(text("rm -rf '%s'", folder));
    free_scratch();
    if (is_child) return EXIT_OF_FIRST_OUTCOME + (int)outcome;
    fprintf(console, "%d passed, %d failed, %d skipped\n", counts[PASSED], counts[FAILED],
            counts[SKIPPED]);
    return counts[FAILED] || !(counts[PASSED] + counts[SKIPPED]);
}
