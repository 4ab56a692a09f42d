/* What puts one thread's accesses before another's. */
#include "watch.h"

/* In a block's keys, its threads come first, then its warps, then itself. */
enum { FIRST_WARP_KEY = MAX_BLOCK_THREADS, BLOCK_KEY = FIRST_WARP_KEY + MAX_WARPS };

static uint64_t key_in_block(uint64_t block, uint32_t part) {
    return block << KEY_BITS_IN_BLOCK | part;
}

void begin_turn(Watch *w, WatchedBlock *block) {
    w->block = block;
    if (w->turns.count && w->turns.items[w->turns.count - 1].block == block->number) return;
    PUSH(&w->arena, w->turns, (Turn){w->turn_began = ++w->now, block->number});
}

uint64_t block_of_touch(const Watch *w, Touch touch) {
    size_t low = 0, high = w->turns.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(w->turns.items[middle].began <= time_of_touch(touch) ? &low : &high) = middle;
    }
    return w->turns.items[low].block;
}

static bool is_known(const Watch *w, const Knowledge *known, Touch touch) {
    if (!known) return false;
    uint64_t block = block_of_touch(w, touch), time = time_of_touch(touch);
    uint32_t thread = thread_of_touch(touch);
    return known_time(&w->library, known, key_in_block(block, thread)) > time ||
           known_time(&w->library, known, key_in_block(block, BLOCK_KEY)) > time ||
           known_time(&w->library, known,
                      key_in_block(block, FIRST_WARP_KEY + thread / WARP_LANES)) > time;
}

/* Shared memory is used again by later blocks. */
bool has_preceded(const Watch *w, Touch touch, bool is_read, bool is_shared) {
    const WatchedBlock *block = w->block;
    uint64_t time = time_of_touch(touch);
    uint32_t other = thread_of_touch(touch), own = running_thread(w);
    if (time < w->grid_barrier) return true;
    if (is_shared || time >= w->turn_began ||
        (time >= block->began && block_of_touch(w, touch) == block->number)) {
        const WarpTimes *warp = &block->warps[own / WARP_LANES];
        if (time < block->barrier || other == own) return true;
        if (other / WARP_LANES == own / WARP_LANES &&
            (time < warp->whole[is_read] ||
             (time < warp->partial &&
              time < warp->lanes[is_read][own % WARP_LANES][other % WARP_LANES])))
            return true;
    }
    return is_known(w, block->minds[own].known, touch) || is_known(w, block->common.known, touch);
}

/* Barriers */

static void share_mind(Library *library, Mind *into, const Mind *from) {
    learn_all(library, &into->known, from->known);
    for (int scope = 0; scope < FENCE_SCOPES; scope++)
        learn_all(library, &into->fenced[scope], from->fenced[scope]);
}

static void clear_mind(Library *library, Mind *mind) {
    forget_all(library, &mind->known);
    for (int scope = 0; scope < FENCE_SCOPES; scope++) forget_all(library, &mind->fenced[scope]);
}

static void order_some_lanes(uint64_t times[WARP_LANES][WARP_LANES], uint32_t lanes, uint64_t now) {
    uint64_t latest[WARP_LANES] = {0};
    FOR_LANES (lane, lanes)
        for (uint32_t other = 0; other < WARP_LANES; other++)
            latest[other] = lanes >> other & 1 ? now : max_size(latest[other], times[lane][other]);
    FOR_LANES (lane, lanes) memcpy(times[lane], latest, sizeof latest);
}

/* As at a barrier, a lane that has ended counts as there. */
void order_meeting(const Schedule *s, const Thread *warp, uint32_t lanes) {
    Watch *w = s->worker->watch;
    size_t first = (size_t)(warp - s->threads);
    WarpTimes *times = &w->block->warps[first / WARP_LANES];
    const Meeting *meeting = &warp[__builtin_ctz(lanes)].meeting;
    if (meeting->kind == MEET_ACTIVE) return;
    times->latest = ++w->now;
    for (int is_read = meeting->kind != MEET_SYNC && meeting->kind != MEET_MATRIX; is_read < 2;
         is_read++) {
        if (meeting->mask == UINT32_MAX)
            times->whole[is_read] = w->now;
        else
            order_some_lanes(times->lanes[is_read], meeting->mask, times->partial = w->now);
    }
    if (!w->block->has_thoughts) return;
    Mind all = {0};
    FOR_LANES (lane, lanes) share_mind(&w->library, &all, &w->block->minds[first + lane]);
    FOR_LANES (lane, lanes) share_mind(&w->library, &w->block->minds[first + lane], &all);
    clear_mind(&w->library, &all);
}

void watch_barrier(Worker *worker, uint32_t site, uint64_t trail) {
    worker->watch->block->waiting[worker->words[WORD_THREAD]] = (struct Waiting){site, trail};
}

static void compare_barriers(Watch *w) {
    const WatchedBlock *block = w->block;
    const struct Waiting *first = NULL;
    for (uint32_t i = 0; i < block->schedule.count; i++) {
        const struct Waiting *own = &block->waiting[i];
        if (block->threads[i].state == THREAD_ENDED) continue;
        if (!first) first = own;
        if (own->place == first->place && own->trail == first->trail) continue;
        report_finding(w, FOUND_OTHER_BARRIER, i, (uint32_t)own->place, own->trail,
                       witness_at(w, block->number, (uint32_t)(first - block->waiting),
                                  (uint32_t)first->place));
        return;
    }
}

void order_barrier(Watch *w) {
    WatchedBlock *block = w->block;
    compare_barriers(w);
    block->barrier = ++w->now;
    for (uint32_t i = 0; block->has_thoughts && i < block->schedule.count; i++) {
        share_mind(&w->library, &block->common, &block->minds[i]);
        clear_mind(&w->library, &block->minds[i]);
    }
    block->has_thoughts = false;
}

void end_thoughts(Watch *w) { clear_mind(&w->library, &w->block->common); }

/* One thread of each block has a share. */
void watch_grid(Worker *worker, uint32_t share) {
    Watch *w = worker->watch;
    if (!share || ++w->at_grid_barrier < blocks_in_grid(w->launch)) return;
    w->at_grid_barrier = 0;
    w->grid_barrier = ++w->now;
}

/* Fences and atomics */

void watch_fence(Worker *worker, uint32_t scope) {
    Watch *w = worker->watch;
    WatchedBlock *block = w->block;
    Library *library = &w->library;
    uint32_t own = running_thread(w), lane = own % WARP_LANES;
    const WarpTimes *warp = &block->warps[own / WARP_LANES];
    Knowledge **fenced = &block->minds[own].fenced[scope];
    learn_all(library, fenced, block->minds[own].known);
    learn_all(library, fenced, block->common.known);
    if (block->barrier > block->began)
        learn_time(library, fenced, key_in_block(block->number, BLOCK_KEY), block->barrier);
    if (warp->whole[0] > block->barrier)
        learn_time(library, fenced, key_in_block(block->number, FIRST_WARP_KEY + own / WARP_LANES),
                   warp->whole[0]);
    for (uint32_t other = 0; warp->partial > block->barrier && other < WARP_LANES; other++)
        if (warp->lanes[0][lane][other] > block->barrier)
            learn_time(library, fenced, key_in_block(block->number, own - lane + other),
                       warp->lanes[0][lane][other]);
    learn_time(library, fenced, key_in_block(block->number, own), ++w->now);
    block->has_thoughts = true;
}

bool has_fenced(const Watch *w) {
    const Mind *own = &w->block->minds[running_thread(w)], *common = &w->block->common;
    return own->fenced[FOR_DEVICE] || own->fenced[FOR_BLOCK] || common->fenced[FOR_DEVICE] ||
           common->fenced[FOR_BLOCK];
}

/* A fence before a barrier counts for an atomic of another thread after it. The reader needs none.
 */
void exchange_signals(Watch *w, const void *address, bool writes) {
    Mind *own = &w->block->minds[running_thread(w)], *common = &w->block->common;
    for (int scope = 0; scope < FENCE_SCOPES && (w->signals.count || writes); scope++) {
        uint64_t key[2] = {(uintptr_t)address, scope == FOR_BLOCK || is_shared_address(w, address)
                                                   ? w->block->number + 1
                                                   : 0};
        bool sends = writes && (own->fenced[scope] || common->fenced[scope]);
        Knowledge **left =
            w->signals.count ? map_get_name(&w->signals, (const char *)key, sizeof key) : NULL;
        if (!left && sends)
            map_put_name(&w->signals, copy_bytes(&w->arena, key, sizeof key), sizeof key,
                         left = NEW(&w->arena, Knowledge *, 1));
        if (!left) continue;
        learn_all(&w->library, &own->known, *left);
        w->block->has_thoughts = true;
        if (sends) learn_all(&w->library, left, own->fenced[scope]);
        if (sends) learn_all(&w->library, left, common->fenced[scope]);
    }
}
