/* Compares each access with the earlier touches of its memory.
 *
 * Of the touches of one manner that nothing orders, it keeps the first and the one that is farthest
 * from it. Whatever barrier follows both of those also follows all between them. A fence, or a
 * meeting of some lanes, can follow any few threads, so a kernel that has one keeps the others too,
 * as a crowd. */
#include "watch.h"

enum { MOST_DOUBTS = 1024, CROWD_STEPS_FOR_EACH_TOUCH = 8 };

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

/* Whether it precedes every thread that can still touch the cell. */
static inline bool is_over(const Watch *w, const Cell *cell, Touch touch) {
    return time_of_touch(touch) < w->grid_barrier ||
           (cell->is_shared && time_of_touch(touch) < w->block->barrier);
}

static inline bool is_unordered(const Watch *w, const Cell *cell, Manner manner, Touch touch) {
    return touch && !is_over(w, cell, touch) &&
           !has_preceded(w, touch, manner < MANNER_WRITE, cell->is_shared);
}

/* The touch, or zero if it precedes the running thread. */
static inline Touch if_unordered(const Watch *w, const Cell *cell, Manner manner, int which) {
    Touch touch = touch_at(cell->page, manner, which, cell->index);
    return is_unordered(w, cell, manner, touch) ? touch : 0;
}

/* Many threads that each go through one large crowd would take the square of their number. */
static Crowd *crowd_to_compare(Watch *w, const Cell *cell, Manner manner) {
    if (!cell->page->crowds[manner]) return NULL;
    Crowd **crowd = &cell->page->crowds[manner][cell->index];
    while (*crowd && is_over(w, cell, (*crowd)->touch)) leave_crowd(w, crowd);
    if (*crowd && w->crowd_steps > MOST_IN_CROWDS) {
        disperse_crowd(w, crowd);
        w->has_forgotten = true;
    }
    return *crowd;
}

/* An earlier write that is unordered, or one that is not; or zero. */
static Touch find_write(Watch *w, const Cell *cell, bool unordered) {
    for (int which = 0; which < 2; which++) {
        Touch touch = touch_at(cell->page, MANNER_WRITE, which, cell->index);
        if (touch && is_unordered(w, cell, MANNER_WRITE, touch) == unordered) return touch;
    }
    for (const Crowd *at = crowd_to_compare(w, cell, MANNER_WRITE); at; at = at->next) {
        w->crowd_steps++;
        if (is_unordered(w, cell, MANNER_WRITE, at->touch) == unordered) return at->touch;
    }
    return 0;
}

/* Writes that nothing orders have the same value, so a read needs to follow only one of them.
 * Returns whether this is another such write, which shows once it is made. */
static bool compare_with_writes(Watch *w, const Cell *cell) {
    Manner own = manner_in(cell->access->how);
    if (own < MANNER_WRITE && find_write(w, cell, false)) return false;
    Touch other = find_write(w, cell, true);
    if (other && (own != MANNER_WRITE || cell->access->how & HOW_IS_MADE_LATER))
        report_race(w, cell->access, cell->address, other, MANNER_WRITE);
    if (!other || own != MANNER_WRITE) return false;
    DoubtfulWrite doubt = {cell->address, (size_t)1 << cell->page->cell_bits, .other = other};
    memcpy(doubt.old, doubt.address, doubt.bytes);
    w->doubted = *cell->access;
    if (w->doubts.count < MOST_DOUBTS) PUSH(&w->arena, w->doubts, doubt);
    return true;
}

static bool are_atomics_of_one_block(const Watch *w, const Cell *cell, Manner earlier,
                                     Touch other) {
    return manner_in(cell->access->how) >= MANNER_ATOMIC && earlier >= MANNER_ATOMIC &&
           block_of_touch(w, other) == w->block->number;
}

static void compare_touch(Watch *w, const Cell *cell, Manner earlier, Touch *other,
                          bool repeats_value) {
    Manner own = manner_in(cell->access->how);
    if (!is_unordered(w, cell, earlier, *other)) {
        if (own == MANNER_WRITE && !repeats_value) *other |= TOUCH_IS_STALE;
        return;
    }
    if (repeats_value && earlier < MANNER_WRITE && !(*other & TOUCH_IS_STALE)) return;
    if (!are_atomics_of_one_block(w, cell, earlier, *other))
        report_race(w, cell->access, cell->address, *other, earlier);
}

static void compare_with(Watch *w, const Cell *cell, Manner earlier, bool repeats_value) {
    for (int which = 0; which < 2; which++)
        if (touch_at(cell->page, earlier, which, cell->index))
            compare_touch(w, cell, earlier, &cell->page->lists[earlier][which][cell->index],
                          repeats_value);
    Crowd *at = crowd_to_compare(w, cell, earlier);
    if (at && are_atomics_of_one_block(w, cell, earlier, at->touch)) return;
    for (; at; at = at->next) {
        w->crowd_steps++;
        compare_touch(w, cell, earlier, &at->touch, repeats_value);
    }
}

/* Remembering */

/* By the highest bit in which their threads differ, which follows tiles and warps. */
static unsigned distance_between(const Watch *w, Touch a, Touch b) {
    bool is_one_turn = (time_of_touch(a) >= w->turn_began) == (time_of_touch(b) >= w->turn_began);
    return is_one_turn ? 32 - (unsigned)__builtin_clz((thread_of_touch(a) ^ thread_of_touch(b)) | 1)
                       : UINT8_MAX;
}

/* What precedes the running thread leaves, since its own touch stands for that. */
static void update_crowd(Watch *w, const Cell *cell, bool follows_all, Touch newcomer) {
    Manner manner = manner_in(cell->access->how);
    if (!newcomer && !cell->page->crowds[manner]) return;
    Crowd **crowd = crowd_for(w, cell->page, manner, cell->index);
    while (*crowd && (follows_all || !is_unordered(w, cell, manner, (*crowd)->touch)))
        leave_crowd(w, crowd);
    if (newcomer && !join_crowd(w, crowd, newcomer)) w->has_forgotten = true;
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
    Touch third = is_farther ? second : own;
    if (cell->access->how & HOW_JOINS_CROWD) update_crowd(w, cell, follows_all, first ? third : 0);
}

static void touch_cell(Watch *w, const Cell *cell) {
    unsigned others = rivals[manner_in(cell->access->how)] & cell->page->manners;
    bool repeats_value = others & 1 << MANNER_WRITE && compare_with_writes(w, cell);
    for (others &= ~(1U << MANNER_WRITE); others; others &= others - 1)
        compare_with(w, cell, (Manner)__builtin_ctz(others), repeats_value);
    remember_touch(w, cell);
    if (w->crowd_steps > 0) w->crowd_steps -= CROWD_STEPS_FOR_EACH_TOUCH;
    if (w->has_forgotten && !w->has_warned_of_crowd) {
        w->has_warned_of_crowd = true;
        warn_from_site(w, (uint16_t)cell->access->how, (uint64_t[3]){0});
    }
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
        (!follows_first && !is_only_by_barriers(w, reads[0][cell])) ||
        (!follows_first && !follows_second && how & HOW_JOINS_CROWD))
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
