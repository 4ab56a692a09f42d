/* Remembers who touched each piece of memory, and compares each access with that.
 *
 * Of the touches of one manner that nothing orders, it keeps the first and the one that is farthest
 * from it. Whatever barrier follows both of those also follows all between them. */
#include "watch.h"

enum { TOUCHED_PAGE_BYTES = 1024, LARGEST_CELL_BYTES = 16, MOST_DOUBTS = 1024 };

/* Its cells are as large as its accesses allow, and each list has a touch for each, or is NULL. */
typedef struct TouchedPage {
    uintptr_t number;
    struct TouchedPage *next;
    unsigned cell_bits, manners; /* the second has a bit for each that has a list */
    Touch *lists[MANNERS][2];
} TouchedPage;

#define WRITING (1 << MANNER_WRITE | 1 << MANNER_ATOMIC | 1 << MANNER_BLOCK_ATOMIC)

/* With which earlier manners each races. Between atomics, that is only so across blocks. */
static const unsigned rivals[MANNERS] = {[MANNER_READ] = WRITING,
                                         [MANNER_GLANCE] = 1 << MANNER_WRITE,
                                         [MANNER_WRITE] = (1 << MANNERS) - 1,
                                         [MANNER_ATOMIC] = 1 << MANNER_READ | 1 << MANNER_WRITE |
                                                           1 << MANNER_BLOCK_ATOMIC,
                                         [MANNER_BLOCK_ATOMIC] = 1 << MANNER_READ | WRITING};

static Manner manner_in(uint32_t how) { return (Manner)(how >> HOW_MANNER_SHIFT & 7); }

static Touch touch_now(const Watch *w, uint32_t how) {
    return w->now << TOUCH_TIME_SHIFT | (Touch)running_thread(w) << TOUCH_THREAD_SHIFT |
           (uint16_t)how;
}

static uint32_t kind_of_manner(Manner manner) {
    return manner < MANNER_WRITE ? SITE_READ : manner == MANNER_WRITE ? SITE_WRITE : SITE_ATOMIC;
}

/* Pages */

static void split_cells(Watch *w, TouchedPage *page, unsigned cell_bits) {
    for (size_t i = 0; i < 2 * (size_t)MANNERS; i++) {
        Touch **list = &page->lists[i / 2][i % 2], *old = *list;
        if (old) *list = NEW(&w->arena, Touch, TOUCHED_PAGE_BYTES >> cell_bits);
        for (size_t cell = 0; old && cell < (size_t)TOUCHED_PAGE_BYTES >> cell_bits; cell++)
            (*list)[cell] = old[cell >> (page->cell_bits - cell_bits)];
    }
    page->cell_bits = cell_bits;
}

static TouchedPage **bucket_of(const Watch *w, uintptr_t address) {
    return &w->pages[address / TOUCHED_PAGE_BYTES % (PAGE_TABLE_BYTES / sizeof(void *))];
}

static TouchedPage *page_for(Watch *w, uintptr_t address, size_t bytes) {
    uintptr_t number = address / TOUCHED_PAGE_BYTES;
    unsigned cell_bits = (unsigned)__builtin_ctzll(address | bytes | LARGEST_CELL_BYTES);
    TouchedPage **bucket = bucket_of(w, address), *page = *bucket;
    while (page && page->number != number) page = page->next;
    if (!page)
        page = *bucket = COPY_OF(&w->arena, TouchedPage,
                                 (&(TouchedPage){number, *bucket, .cell_bits = cell_bits}));
    if (cell_bits < page->cell_bits) split_cells(w, page, cell_bits);
    return page;
}

static Touch touch_at(const TouchedPage *page, Manner manner, int which, size_t cell) {
    return page->lists[manner][which] ? page->lists[manner][which][cell] : 0;
}

static void put_touch(Watch *w, TouchedPage *page, Manner manner, int which, size_t cell,
                      Touch touch) {
    Touch **list = &page->lists[manner][which];
    if (!*list && !touch) return;
    if (!*list) *list = NEW(&w->arena, Touch, TOUCHED_PAGE_BYTES >> page->cell_bits);
    page->manners |= 1U << manner;
    (*list)[cell] = touch;
}

void forget_touches(Watch *w, const char *address, size_t bytes) {
    for (uintptr_t at = (uintptr_t)address, end = at + round_up(bytes, LARGEST_CELL_BYTES);
         at < end;) {
        TouchedPage *page = page_for(w, at, 0);
        for (size_t i = 0; i < 2 * (size_t)MANNERS; i++)
            put_touch(w, page, (Manner)(i / 2), (int)(i % 2),
                      at % TOUCHED_PAGE_BYTES >> page->cell_bits, 0);
        at += (uintptr_t)1 << page->cell_bits;
    }
}

/* Comparing */

static void report_race(Watch *w, const Access *access, const char *address, Touch other,
                        Manner other_manner) {
    Witness witness =
        witness_at(w, block_of_touch(w, other), thread_of_touch(other), (uint16_t)other);
    witness.kinds[0] = kind_of_manner(manner_in(access->how));
    witness.kinds[1] = kind_of_manner(other_manner);
    witness.offset = access->offset + (address - access->address);
    witness.tag = access->tag;
    witness.is_in_same_warp = thread_of_touch(other) / WARP_LANES == running_thread(w) / WARP_LANES;
    report_finding(w, FOUND_RACE, running_thread(w), (uint16_t)access->how, access->trail, witness);
}

void settle_doubts(Watch *w) {
    for (const DoubtfulWrite *doubt = w->doubts.items; w->doubts.count; w->doubts.count--, doubt++)
        if (memcmp(doubt->address, doubt->old, doubt->bytes) != 0)
            report_race(w, &w->doubted, doubt->address, doubt->other, MANNER_WRITE);
}

/* One cell, as one access sees it. */
typedef struct Cell {
    const Access *access;
    TouchedPage *page;
    size_t index;
    const char *address;
    bool is_shared;
} Cell;

/* The touch, or zero if it precedes the running thread. */
static inline Touch if_unordered(const Watch *w, const Cell *cell, Manner manner, int which) {
    Touch touch = touch_at(cell->page, manner, which, cell->index);
    if (!touch || (cell->is_shared && time_of_touch(touch) < w->block->barrier)) return 0;
    return has_preceded(w, touch, manner < MANNER_WRITE, cell->is_shared) ? 0 : touch;
}

/* Writes that nothing orders have the same value, so a read needs to follow only one of them.
 * Returns whether this is another such write, which shows once it is made. */
static bool compare_with_writes(Watch *w, const Cell *cell) {
    Touch first = if_unordered(w, cell, MANNER_WRITE, 0);
    bool writes = manner_in(cell->access->how) == MANNER_WRITE;
    if (!first && !writes) return false;
    Touch second = if_unordered(w, cell, MANNER_WRITE, 1), other = first ? first : second;
    if (!writes && (second || !touch_at(cell->page, MANNER_WRITE, 1, cell->index)))
        report_race(w, cell->access, cell->address, first, MANNER_WRITE);
    if (!writes || !other) return false;
    if (cell->access->how & HOW_IS_MADE_LATER)
        report_race(w, cell->access, cell->address, other, MANNER_WRITE);
    DoubtfulWrite doubt = {cell->address, (size_t)1 << cell->page->cell_bits, .other = other};
    memcpy(doubt.old, doubt.address, doubt.bytes);
    w->doubted = *cell->access;
    if (w->doubts.count < MOST_DOUBTS) PUSH(&w->arena, w->doubts, doubt);
    return true;
}

static void compare_with(Watch *w, const Cell *cell, Manner earlier, bool repeats_value) {
    Manner own = manner_in(cell->access->how);
    for (int which = 0; which < 2; which++) {
        Touch other = if_unordered(w, cell, earlier, which);
        if (!other && own == MANNER_WRITE && !repeats_value &&
            touch_at(cell->page, earlier, which, cell->index))
            cell->page->lists[earlier][which][cell->index] |= TOUCH_IS_STALE;
        if (!other || (repeats_value && earlier < MANNER_WRITE && !(other & TOUCH_IS_STALE)))
            continue;
        if (own >= MANNER_ATOMIC && earlier >= MANNER_ATOMIC &&
            block_of_touch(w, other) == w->block->number)
            continue;
        report_race(w, cell->access, cell->address, other, earlier);
    }
}

/* By the highest bit in which their threads differ, which follows tiles and warps. */
static unsigned distance_between(const Watch *w, Touch a, Touch b) {
    bool is_one_turn = (time_of_touch(a) >= w->turn_began) == (time_of_touch(b) >= w->turn_began);
    return is_one_turn ? 32 - (unsigned)__builtin_clz((thread_of_touch(a) ^ thread_of_touch(b)) | 1)
                       : UINT8_MAX;
}

/* An atomic whose result is used has seen all before it, as in "the last to arrive clears the
 * count". */
static void remember_touch(Watch *w, const Cell *cell) {
    Manner manner = manner_in(cell->access->how);
    Touch own = touch_now(w, cell->access->how);
    bool follows_all = cell->access->how & HOW_RESULT_IS_USED;
    Touch first = follows_all ? 0 : if_unordered(w, cell, manner, 0),
          second = follows_all ? 0 : if_unordered(w, cell, manner, 1);
    if (!first) put_touch(w, cell->page, manner, 0, cell->index, own);
    bool is_farther =
        first && (!second || manner == MANNER_WRITE ||
                  distance_between(w, own, first) >= distance_between(w, second, first));
    put_touch(w, cell->page, manner, 1, cell->index, is_farther ? own : second);
}

static void touch_cell(Watch *w, const Cell *cell) {
    unsigned others = rivals[manner_in(cell->access->how)] & cell->page->manners;
    bool repeats_value = others & 1 << MANNER_WRITE && compare_with_writes(w, cell);
    for (others &= ~(1U << MANNER_WRITE); others; others &= others - 1)
        compare_with(w, cell, (Manner)__builtin_ctz(others), repeats_value);
    remember_touch(w, cell);
}

/* The usual case, in a third of the time: one cell that only sees plain reads and writes, whose
 * earlier rivals are all settled. Returns false for any other. */

static inline bool is_settled(const Watch *w, Touch touch, Touch own, uint64_t earliest) {
    uint64_t time = time_of_touch(touch);
    return !touch || (time >= earliest &&
                      (time < w->block->barrier || thread_of_touch(touch) == thread_of_touch(own)));
}

/* Whether nothing but a barrier of the block could have put the touch before the running thread. */
static inline bool is_only_by_barriers(const Watch *w, Touch touch) {
    return time_of_touch(touch) >= w->block->warps[running_thread(w) / WARP_LANES].latest &&
           time_of_touch(touch) >= w->grid_barrier && !w->signals.count;
}

static inline bool touch_quickly(Watch *w, uintptr_t address, uint64_t bytes, uint32_t how,
                                 bool is_shared) {
    const TouchedPage *page = *bucket_of(w, address);
    if (!page || page->number != address / TOUCHED_PAGE_BYTES || bytes != 1U << page->cell_bits ||
        address & (bytes - 1))
        return false;
    size_t cell = address % TOUCHED_PAGE_BYTES >> page->cell_bits;
    uint64_t earliest = is_shared ? 0 : w->turn_began;
    Touch own = touch_now(w, how), *const *reads = page->lists[MANNER_READ],
          *const *writes = page->lists[MANNER_WRITE];
    if (page->manners & ~(1U << MANNER_READ | 1U << MANNER_WRITE) || writes[1] ||
        (writes[0] && !is_settled(w, writes[0][cell], own, earliest)))
        return false;
    bool follows_first = !reads[0] || is_settled(w, reads[0][cell], own, earliest),
         follows_second = !reads[1] || is_settled(w, reads[1][cell], own, earliest);
    if (manner_in(how) == MANNER_WRITE) {
        if (!writes[0] || !follows_first || !follows_second) return false;
        writes[0][cell] = own;
        for (int which = 0; which < 2; which++)
            if (reads[which] && reads[which][cell]) reads[which][cell] |= TOUCH_IS_STALE;
        return true;
    }
    if (manner_in(how) != MANNER_READ || !reads[!follows_first] ||
        (!follows_first && !is_only_by_barriers(w, reads[0][cell])))
        return false;
    if (follows_first)
        reads[0][cell] = own;
    else if (follows_second || distance_between(w, own, reads[0][cell]) >=
                                   distance_between(w, reads[1][cell], reads[0][cell]))
        reads[1][cell] = own;
    return true;
}

/* The ends of arrays */

static void note_reach(Watch *w, uint32_t how, uint64_t tag, int64_t end, uint64_t size) {
    ArrayUse *array = &w->arrays[(tag >> TAG_NAME_SHIFT) % COUNT_OF(w->arrays)];
    if (!array->size) *array = (ArrayUse){.tag = tag, .size = size};
    if (array->tag != tag || array->size != size) return;
    if (end > (int64_t)array->end) array->end = (uint64_t)end;
    if (manner_in(how) == MANNER_WRITE && !array->site) array->site = (uint16_t)how + 1U;
}

void warn_of_untouched_ends(const Watch *w) {
    for (const ArrayUse *array = w->arrays; array < w->arrays + COUNT_OF(w->arrays); array++)
        if (array->site && array->end < array->size)
            warn_from_site(w, (uint32_t)array->site - 1,
                           (uint64_t[]){array->tag, array->end, array->size});
}

/* A volatile write after a fence sets a flag, as an atomic would. */
static __attribute__((noinline)) void touch_all(Watch *w, Access access, uint64_t bytes) {
    if (access.how & HOW_IS_VOLATILE && has_fenced(w))
        access.how = (access.how + ((MANNER_ATOMIC - MANNER_WRITE) << HOW_MANNER_SHIFT)) |
                     HOW_RESULT_IS_USED;
    Manner manner = manner_in(access.how);
    Cell cell = {&access, .address = access.address,
                 .is_shared = is_shared_address(w, access.address)};
    if (manner != MANNER_READ && manner != MANNER_WRITE)
        exchange_signals(w, access.address, manner != MANNER_GLANCE);
    for (const char *end = access.address + bytes; cell.address < end;
         cell.address += (size_t)1 << cell.page->cell_bits) {
        cell.page = page_for(w, (uintptr_t)cell.address, (size_t)(end - cell.address));
        cell.index = (uintptr_t)cell.address % TOUCHED_PAGE_BYTES >> cell.page->cell_bits;
        touch_cell(w, &cell);
    }
}

void watch_access(Worker *worker, const char *address, uint64_t bytes, uint32_t how, int64_t offset,
                  uint64_t tag, uint64_t after, uint64_t trail) {
    Watch *w = worker->watch;
    bool is_shared = is_shared_address(w, address);
    if (w->doubts.count) settle_doubts(w);
    if (w->has_finding || !bytes || (!is_shared && is_local_address(w, address))) return;
    if (!is_shared && how & HOW_MAY_BE_ARGUMENT && !(tag & TAG_GUESSED) &&
        !is_in_region(&w->regions[REGION_OF_HEAP], address))
        note_reach(w, how, tag, offset + (int64_t)bytes, after);
    if (how & HOW_IS_VOLATILE || !touch_quickly(w, (uintptr_t)address, bytes, how, is_shared))
        touch_all(w, (Access){address, how, offset, tag, trail}, bytes);
}
