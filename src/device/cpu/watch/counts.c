/* What a GPU would do for the requests of a warp. Global memory moves in sectors of 32 bytes.
 * Shared memory has 32 banks of words, each of which serves one word in a pass. */
#include "watch.h"

enum { SECTOR_BYTES = 32, BANKS = 32, BANK_BYTES = 4, PASS_BYTES = BANKS * BANK_BYTES };

void watch_place(Worker *worker, uint64_t place, uint64_t trail) {
    worker->watch->block->waiting[worker->words[WORD_THREAD]] = (struct Waiting){place, trail};
}

/* One that is in a call is behind those that are not, and has a longer trail. */
uint32_t hindmost_lanes(const WatchedBlock *block, uint32_t first) {
    const struct Waiting *last = NULL;
    uint32_t lanes = 0;
    for (uint32_t lane = 0; lane < WARP_LANES; lane++) {
        const struct Waiting *own = &block->waiting[first + lane];
        if (block->threads[first + lane].state != THREAD_AT_PLACE) continue;
        if (!last || own->trail > last->trail ||
            (own->trail == last->trail && own->place < last->place)) {
            last = own;
            lanes = 0;
        }
        lanes |= (uint32_t)(own->trail == last->trail && own->place == last->place) << lane;
    }
    return lanes;
}

/* With a width of zero, it only says that a line was run. */
void watch_request(Worker *worker, uint32_t site, const char *address, uint64_t bytes,
                   uint32_t width) {
    Watch *w = worker->watch;
    PUSH(&w->arena, w->asked[running_thread(w) % WARP_LANES],
         (LaneRequest){address, bytes, site, width});
}

static void add_count(uint64_t *count, uint64_t more) {
    __atomic_fetch_add(count, more, __ATOMIC_RELAXED);
}

/* The lanes that are the first to have their piece of that size. */
static uint32_t distinct_lanes(const uintptr_t *addresses, uint32_t lanes, size_t piece_bytes) {
    uint32_t distinct = 0;
    FOR_LANES (lane, lanes) {
        bool is_new = true;
        for (uint32_t left = distinct; left && is_new; left &= left - 1)
            is_new = (addresses[__builtin_ctz(left)] ^ addresses[lane]) >= piece_bytes;
        distinct |= (uint32_t)is_new << lane;
    }
    return distinct;
}

static size_t count_of_lanes(uint32_t lanes) { return (size_t)__builtin_popcount(lanes); }

static void count_global(Counts *counts, const uintptr_t *addresses, uint32_t lanes, size_t width) {
    add_count(&counts->global_requests, 1);
    add_count(&counts->sectors, count_of_lanes(distinct_lanes(addresses, lanes, SECTOR_BYTES)));
    add_count(
        &counts->fewest_sectors,
        round_up(count_of_lanes(distinct_lanes(addresses, lanes, width)) * width, SECTOR_BYTES) /
            SECTOR_BYTES);
}

static bool agrees_in_pairs(const uintptr_t *addresses, uint32_t lanes, uint32_t apart) {
    FOR_LANES (lane, lanes)
        if (lanes >> (lane ^ apart) & 1 && addresses[lane] != addresses[lane ^ apart]) return false;
    return true;
}

/* Wider requests are served for a half or a quarter of the warp at a time, or for twice that if the
 * lanes ask in pairs. */
static void count_shared(Counts *counts, const uintptr_t *addresses, uint32_t lanes, size_t width) {
    size_t piece = max_size(width, BANK_BYTES), group = PASS_BYTES / piece;
    if (group < WARP_LANES &&
        (agrees_in_pairs(addresses, lanes, 1) || agrees_in_pairs(addresses, lanes, 2)))
        group *= 2;
    add_count(&counts->shared_requests, 1);
    for (size_t first = 0; first < WARP_LANES; first += group) {
        size_t in_bank[BANKS] = {0}, passes = 0;
        uint32_t distinct =
            distinct_lanes(addresses, lanes & UINT32_MAX >> (WARP_LANES - group) << first, piece);
        FOR_LANES (lane, distinct)
            passes = max_size(passes, ++in_bank[addresses[lane] % PASS_BYTES / piece]);
        add_count(&counts->passes, passes);
        add_count(&counts->bank_conflicts, passes - (passes != 0));
    }
}

/* A long access is several requests. */
static void count_together(Watch *w, size_t index, uint32_t lanes) {
    const LaneRequest *model = &w->asked[__builtin_ctz(lanes)].items[index];
    Counts *counts = &w->launch->counts[model->site];
    if (!model->width) {
        add_count(&counts->warps, 1);
        add_count(&counts->lanes, count_of_lanes(lanes));
        return;
    }
    size_t width = model->width;
    while (model->bytes && width >= 2 * model->bytes) width /= 2;
    for (uint64_t done = 0;; done += width) {
        uintptr_t addresses[WARP_LANES] = {0};
        uint32_t shared = 0, global = 0;
        FOR_LANES (lane, lanes) {
            const LaneRequest *own = &w->asked[lane].items[index];
            addresses[lane] = (uintptr_t)own->address + done;
            if (done < own->bytes && !is_local_address(w, own->address))
                *(is_shared_address(w, own->address) ? &shared : &global) |= 1U << lane;
        }
        if (shared) count_shared(counts, addresses, shared, width);
        if (global) count_global(counts, addresses, global, width);
        if (!shared && !global) return;
    }
}

void count_step(Watch *w, uint32_t lanes) {
    for (size_t index = 0;; index++) {
        uint32_t left = 0;
        FOR_LANES (lane, lanes) left |= (uint32_t)(index < w->asked[lane].count) << lane;
        if (!left) break;
        for (uint32_t together; left; left &= ~together) {
            together = 0;
            FOR_LANES (lane, left)
                together |= (uint32_t)(w->asked[lane].items[index].site ==
                                       w->asked[__builtin_ctz(left)].items[index].site)
                            << lane;
            count_together(w, index, together);
        }
    }
    FOR_LANES (lane, lanes) w->asked[lane].count = 0;
}
