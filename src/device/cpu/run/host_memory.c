/* Memory that is in no known object. Unless pointers are strict, a kernel may use it if the host
 * could, and gets a warning. */
#include "cpu.h"

enum { HOST_PAGE_BYTES = 4096, IS_WRITABLE = 1 };

void add_notice(const Channel *channel, uint32_t kernel, uint32_t site) {
    uint64_t notice = (uint64_t)kernel << 32 | (site + 1), *notices = channel->record->notices;
    for (size_t i = 0; i < RECORD_NOTICES; i++) {
        uint64_t found = __atomic_load_n(&notices[i], __ATOMIC_RELAXED);
        if (!found && __atomic_compare_exchange_n(&notices[i], &found, notice, false,
                                                  __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return;
        if (found == notice) return;
    }
}

static bool is_usable_page(Worker *worker, uintptr_t page, bool writes) {
    uintptr_t *known =
        &worker->usable_pages[page / HOST_PAGE_BYTES % COUNT_OF(worker->usable_pages)];
    if (*known == (page | IS_WRITABLE) || (!writes && *known == page)) return true;
    if (!(writes ? is_host_writable((void *)page) : is_host_readable((void *)page))) return false;
    *known = page | writes;
    return true;
}

int use_host_memory(Worker *worker, const Channel *channel, uint32_t kernel, uint32_t site,
                    uint64_t address, uint64_t bytes, int writes) {
    if (address + bytes < address) return false;
    for (uint64_t page = address - address % HOST_PAGE_BYTES; page < address + bytes;
         page += HOST_PAGE_BYTES)
        if (!is_usable_page(worker, page, writes)) return false;
    add_notice(channel, kernel, site);
    return true;
}
