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

static Manner manner_of(const Access *access) {
    return (Manner)(access->how >> HOW_MANNER_SHIFT & 7);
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

static TouchedPage *page_for(Watch *w, uintptr_t address, size_t bytes) {
    uintptr_t number = address / TOUCHED_PAGE_BYTES;
    unsigned cell_bits = (unsigned)__builtin_ctzll(address | bytes | LARGEST_CELL_BYTES);
    TouchedPage **bucket = &w->pages[number % (PAGE_TABLE_BYTES / sizeof(void *))], *page = *bucket;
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
    witness.kinds[0] = kind_of_manner(manner_of(access));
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
    bool writes = manner_of(cell->access) == MANNER_WRITE;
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
    Manner own = manner_of(cell->access);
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
    Manner manner = manner_of(cell->access);
    Touch own = w->now << TOUCH_TIME_SHIFT | (Touch)running_thread(w) << TOUCH_THREAD_SHIFT |
                (uint16_t)cell->access->how;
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
    unsigned others = rivals[manner_of(cell->access)] & cell->page->manners;
    bool repeats_value = others & 1 << MANNER_WRITE && compare_with_writes(w, cell);
    for (others &= ~(1U << MANNER_WRITE); others; others &= others - 1)
        compare_with(w, cell, (Manner)__builtin_ctz(others), repeats_value);
    remember_touch(w, cell);
}

/* The ends of arrays */

static void note_reach(Watch *w, const Access *access, uint64_t bytes, uint64_t after) {
    uint64_t name = access->tag >> TAG_NAME_SHIFT;
    ArrayUse *array = &w->arrays[name % COUNT_OF(w->arrays)];
    if (!array->size) *array = (ArrayUse){.tag = access->tag, .size = after};
    if (array->tag != access->tag || array->size != after) return;
    if (access->offset + (int64_t)bytes > (int64_t)array->end)
        array->end = (uint64_t)access->offset + bytes;
    if (manner_of(access) == MANNER_WRITE && !array->site) array->site = (uint16_t)access->how + 1U;
}

void warn_of_untouched_ends(const Watch *w) {
    for (const ArrayUse *array = w->arrays; array < w->arrays + COUNT_OF(w->arrays); array++)
        if (array->site && array->end < array->size)
            warn_from_site(w, (uint32_t)array->site - 1,
                           (uint64_t[]){array->tag, array->end, array->size});
}

/* A volatile write after a fence sets a flag, as an atomic would. */
void watch_access(Worker *worker, const char *address, uint64_t bytes, uint32_t how, int64_t offset,
                  uint64_t tag, uint64_t after, uint64_t trail) {
    Watch *w = worker->watch;
    if (w->doubts.count) settle_doubts(w);
    if (how & HOW_IS_VOLATILE && has_fenced(w))
        how = (how + ((MANNER_ATOMIC - MANNER_WRITE) << HOW_MANNER_SHIFT)) | HOW_RESULT_IS_USED;
    Access access = {address, how, offset, tag, trail};
    Cell cell = {&access, .address = address, .is_shared = is_shared_address(w, address)};
    if (w->has_finding || !bytes || (!cell.is_shared && is_local_address(w, address))) return;
    if (how & HOW_MAY_BE_ARGUMENT && !cell.is_shared && !(tag & TAG_GUESSED) &&
        !is_in_region(&w->regions[REGION_OF_HEAP], address))
        note_reach(w, &access, bytes, after);
    if (manner_of(&access) != MANNER_READ && manner_of(&access) != MANNER_WRITE)
        exchange_signals(w, address, manner_of(&access) != MANNER_GLANCE);
    for (; cell.address < address + bytes; cell.address += (size_t)1 << cell.page->cell_bits) {
        cell.page = page_for(w, (uintptr_t)cell.address, (size_t)(address + bytes - cell.address));
        cell.index = (uintptr_t)cell.address % TOUCHED_PAGE_BYTES >> cell.page->cell_bits;
        touch_cell(w, &cell);
    }
}
