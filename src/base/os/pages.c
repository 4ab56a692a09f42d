/* Memory by the page. */
#include "os.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static void *map_with(size_t bytes, int rights, int flags) {
    void *pages = mmap(NULL, bytes, rights, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void *map_pages(size_t bytes) {
    enum { HUGE_PAGE_BYTES = 2 << 20 };
    void *pages = map_with(bytes, PROT_READ | PROT_WRITE, 0);
    if (pages && bytes >= HUGE_PAGE_BYTES) madvise(pages, bytes, MADV_HUGEPAGE);
    return pages;
}

void *map_sparse_pages(size_t bytes) {
    return map_with(bytes, PROT_READ | PROT_WRITE, MAP_NORESERVE);
}

void *reserve_pages(size_t bytes) { return map_with(bytes, PROT_NONE, MAP_NORESERVE); }

void unmap_pages(void *pages, size_t bytes) { munmap(pages, bytes); }

void *allocate_aligned(size_t alignment, size_t bytes) {
    void *memory = NULL;
    return posix_memalign(&memory, alignment, bytes) ? NULL : memory;
}

/* The kernel reads the signal set before it finds the request invalid, so nothing changes. */
bool is_host_readable(const void *pointer) {
    uintptr_t word = (uintptr_t)pointer & ~(uintptr_t)7;
    return word && !(syscall(SYS_rt_sigprocmask, -1, word, NULL, (size_t)8) && errno == EFAULT);
}

/* The kernel adds zero to the word, atomically, and wakes nobody. */
bool is_host_writable(void *pointer) {
    uint32_t unused = 0;
    uintptr_t word = (uintptr_t)pointer & ~(uintptr_t)3;
    return syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, NULL, word,
                   FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_LT, 0)) >= 0;
}
