/* On the CPU, device memory lies in one region that is open only while a call works on it. So host
 * code that touches it faults, as it would beside a GPU, and the handler says what happened.
 * Addresses are given out in a circle, which keeps a freed one from coming back soon. */
#include "runtime.h"

#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ALIGNMENT = 512, HUGE_PAGE_BYTES = 2 << 20, MOST_FRAMES = 32 };

static char *region;
static size_t region_bytes, used_bytes, next_offset;
static bool is_open;
static struct sigaction earlier_action;

static size_t rounded_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

static bool is_guarded(const void *pointer) {
    return (uintptr_t)pointer - (uintptr_t)region < region_bytes;
}

/* The innermost line of the program's own that led here. `gpujit cc` always asks for line tables.
 */
static inline __attribute__((always_inline)) const char *find_host_line(char *line, int room) {
    void *frames[MOST_FRAMES];
    char command[64 + 20 * MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES),
        length = sprintf(command, "addr2line -i -e /dev/fd/%d", open("/proc/self/exe", O_RDONLY));
    /* The first two are the handler and its return. After the third, each is the end of a call. */
    for (int i = 2; i < count; i++)
        length += sprintf(command + length, " %zx",
                          (uintptr_t)frames[i] - _r_debug.r_map->l_addr - (i > 2));
    FILE *lines = popen(command, "r");
    while (lines && fgets(line, room, lines)) {
        char *number = strrchr(line, ':');
        if (!number || strtol(number + 1, &number, 10) <= 0 ||
            !strncmp(line, "/usr/", strlen("/usr/")))
            continue;
        *number = 0;
        return line;
    }
    return "gpujit";
}

static void on_fault(int number, siginfo_t *fault, void *state) {
    (void)state;
    if (!is_guarded(fault->si_addr)) {
        sigaction(number, &earlier_action, NULL);
        if (fault->si_code <= 0) raise(number); /* else it happens again */
        return;
    }
    const Block *block = block_at(fault->si_addr);
    char line[1024], what[2048], text[4096];
    if (block)
        snprintf(what, sizeof what, "byte %td of the %s", (char *)fault->si_addr - block->start,
                 text_of_block(block, text));
    snprintf(
        text, sizeof text,
        "%s: the host touched %s%s\n  Beside a GPU it would crash here. Use cudaMemcpy and cudaFree, or cudaMallocManaged.",
        find_host_line(line, sizeof line), block ? "" : "device memory: an address ",
        block                            ? what
        : freed_block_at(fault->si_addr) ? text_of_stranger(fault->si_addr, what)
                                         : "in no allocation");
    report(text);
    fflush(NULL);
    _exit(EXIT_FAILURE);
}

/* With huge pages, opening and closing it costs little however much is in use. */
static bool reserve_region(void) {
    size_t bytes = rounded_up(4 * gj_describe_device(context)->memory_bytes, HUGE_PAGE_BYTES);
    void *start = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) return false;
    madvise(start, bytes, MADV_HUGEPAGE);
    region = start;
    region_bytes = bytes;
    next_offset = ALIGNMENT; /* `free` looks before its pointer */
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO},
              &earlier_action);
    return true;
}

static size_t end_of(const Block *block) { return (size_t)(block->start - region) + block->bytes; }

/* It fails at the process's limit for data. */
static bool open_up_to(size_t end) {
    size_t earlier_bytes = used_bytes;
    restore_guard();
    if (end > used_bytes) used_bytes = rounded_up(end, HUGE_PAGE_BYTES);
    lift_guard();
    if (!is_open) used_bytes = earlier_bytes;
    return is_open;
}

void *take_guarded(size_t bytes) {
    if (!region && !reserve_region()) return NULL;
    size_t room = rounded_up(bytes + 1, ALIGNMENT), offset = next_offset;
    for (int rounds = 0; rounds < 2;) {
        const Block *last =
            offset + room <= region_bytes ? block_before(region + offset + room - 1) : NULL;
        if (last && is_guarded(last->start) && end_of(last) >= offset) {
            offset = rounded_up(end_of(last) + 1, ALIGNMENT);
        } else if (offset + room <= region_bytes && open_up_to(offset + room)) {
            next_offset = offset + room;
            return region + offset;
        } else {
            offset = ALIGNMENT;
            rounds++;
        }
    }
    return NULL;
}

/* The system gets back the pages around it that no neighbour shares. */
void give_guarded(const Block *block) {
    size_t page = (size_t)getpagesize();
    size_t start = (size_t)(block->start - region) / page * page,
           end = rounded_up(end_of(block), page);
    const Block *before = block_before(block->start), *after = block_after(block->start);
    if (before && is_guarded(before->start) && end_of(before) > start) start += page;
    if (after && is_guarded(after->start) && after->start < region + end) end -= page;
    if (start < end) madvise(region + start, end - start, MADV_DONTNEED);
}

void lift_guard(void) {
    if (!is_open && used_bytes) is_open = mprotect(region, used_bytes, PROT_READ | PROT_WRITE) == 0;
}

void restore_guard(void) {
    if (is_open) mprotect(region, used_bytes, PROT_NONE);
    is_open = false;
}
