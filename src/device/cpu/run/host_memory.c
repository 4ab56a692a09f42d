/* Memory that is in no known object. Unless pointers are strict, a kernel may use it if the host
 * could, and gets a warning. */
#include "cpu.h"

enum { HOST_PAGE_BYTES = 4096, IS_WRITABLE = 1 };

void add_notice(const Channel *channel, uint32_t kernel, uint32_t site, const uint64_t values[3]) {
    uint64_t origin = (uint64_t)kernel << 32 | (site + 1);
    for (Notice *slot = channel->record->notices, *end = slot + RECORD_NOTICES; slot < end;
         slot++) {
        uint64_t found = __atomic_load_n(&slot->origin, __ATOMIC_RELAXED);
        bool is_taken = !found && __atomic_compare_exchange_n(&slot->origin, &found, origin, false,
                                                              __ATOMIC_RELAXED, __ATOMIC_RELAXED);
        for (size_t i = 0; is_taken && i < COUNT_OF(slot->values); i++)
            __atomic_store_n(&slot->values[i], values[i], __ATOMIC_RELAXED);
        if (is_taken || found == origin) return;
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
    add_notice(channel, kernel, site, (uint64_t[3]){0});
    return true;
}
