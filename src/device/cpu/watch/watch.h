/* The run-time half of `sanitize` and `profile`. One worker runs a whole launch, always in the same
 * order, and the kernel calls the functions named watch_, as ../instrument has arranged.
 *
 * A clock ticks whenever threads synchronise, and an access is remembered by its thread and time.
 * It precedes a later one if a barrier of their block or warp lies between them, or if the later
 * thread has learnt of it through a fence and an atomic. */
#ifndef GJ_WATCH_H
#define GJ_WATCH_H

#include "../run/cpu.h"

enum { MAX_WARPS = MAX_BLOCK_THREADS / WARP_LANES, KEY_BITS_IN_BLOCK = 11 };

/* knowledge.c: for some threads, warps and blocks, the time before which their accesses are known.
 * NULL is empty. Each function that takes a Knowledge ** replaces what is there. */

typedef struct Knowledge Knowledge;

typedef struct Library {
    Arena *arena;
    Knowledge *spares;
    unsigned key_bits;
} Library;

INTERNAL uint64_t known_time(const Library *library, const Knowledge *known,
                             uint64_t key); /* or 0 */
INTERNAL void learn_time(Library *library, Knowledge **known, uint64_t key, uint64_t time);
INTERNAL void learn_all(Library *library, Knowledge **known, Knowledge *more);
INTERNAL void forget_all(Library *library, Knowledge **known);

/* A block, while it runs. */

typedef enum FenceScope { FOR_DEVICE, FOR_BLOCK, FENCE_SCOPES } FenceScope;

typedef struct Mind {
    Knowledge *known;
    Knowledge *fenced[FENCE_SCOPES]; /* what its next atomic passes on */
} Mind;

/* Any meeting of lanes puts their reads before what follows, but only __syncwarp their writes. */
typedef struct WarpTimes {
    uint64_t latest; /* of any meeting */
    uint64_t whole[2],
        partial; /* by whether it is about reads; and of the last of some lanes only */
    uint64_t lanes[2][WARP_LANES][WARP_LANES]; /* for each lane, about each other */
} WarpTimes;

typedef struct WatchedBlock {
    Schedule schedule;
    bool is_running, has_thoughts; /* some thread's mind is not empty */
    uint64_t number, began, barrier;
    Mind common;
    Mind minds[MAX_BLOCK_THREADS];
    struct Waiting {
        uint64_t place, trail; /* the site of its barrier, or its place in the code */
    } waiting[MAX_BLOCK_THREADS];
    Thread threads[MAX_BLOCK_THREADS];
    WarpTimes warps[MAX_WARPS];
} WatchedBlock;

/* An access: its time, thread and site, and whether the value has changed since it was read. */
typedef uint64_t Touch;
enum { TOUCH_IS_STALE = 1 << 16, TOUCH_THREAD_SHIFT = 17, TOUCH_TIME_SHIFT = 27 };

static inline uint32_t thread_of_touch(Touch touch) {
    return (uint32_t)(touch >> TOUCH_THREAD_SHIFT) % MAX_BLOCK_THREADS;
}
static inline uint64_t time_of_touch(Touch touch) { return touch >> TOUCH_TIME_SHIFT; }

/* Touches of one place, the latest first. NULL is empty. */
typedef struct Crowd {
    Touch touch;
    struct Crowd *next;
} Crowd;

enum { TOUCHED_PAGE_BYTES = 1024, LARGEST_CELL_BYTES = 16, HAS_CROWDS = 1 << MANNERS };

/* Its cells are as large as its accesses allow. A list has an item for each, or is NULL. */
typedef struct TouchedPage {
    uintptr_t number;
    struct TouchedPage *next;
    unsigned cell_bits, manners; /* the second has a bit for each that has a list, and HAS_CROWDS */
    Touch *lists[MANNERS][2];
    Crowd **crowds[MANNERS];
} TouchedPage;

/* What a kernel passes about an access. */
typedef struct Access {
    const char *address;
    uint32_t how;
    int64_t offset;
    uint64_t tag, trail;
} Access;

/* A write that races unless it leaves these bytes as they are. */
typedef struct DoubtfulWrite {
    const char *address;
    size_t bytes;
    char old[16];
    Touch other;
} DoubtfulWrite;

/* Memory that begins unset. The shadow has a byte for each of its own, then a source for each word.
 */
typedef struct Region {
    char *start, *shadow;
    size_t bytes;
} Region;

enum { REGION_OF_BLOCKS, REGION_OF_STACK, REGION_OF_HEAP, REGIONS };

typedef struct Turn {
    uint64_t began, block;
} Turn;

typedef struct ArrayUse {
    uint64_t tag, end, size; /* the end of what was touched */
    uint64_t site;           /* of a write, plus one */
} ArrayUse;

typedef struct LaneRequest {
    const char *address;
    uint64_t bytes;
    uint32_t site, width;
} LaneRequest;

typedef struct Watch {
    Worker *worker;
    const Launch *launch;
    Arena arena;
    Region regions[REGIONS];
    size_t block_bytes,
        shared_bytes;    /* each block has the first in its region, and shares the second */
    WatchedBlock *block; /* the one that runs now */
    bool has_finding;

    uint64_t now, turn_began, grid_barrier, at_grid_barrier;
    LIST(Turn) turns;
    Library library;
    Map signals; /* by address and block: the Knowledge * that atomics have left there */

    TouchedPage **pages;
    Crowd *spare_members;
    size_t in_crowds;
    int64_t crowd_steps; /* beyond those that the touches so far have paid for */
    bool has_forgotten, has_warned_of_crowd;
    Access doubted;
    LIST(DoubtfulWrite) doubts;
    ArrayUse arrays[64];

    LIST(LaneRequest) asked[WARP_LANES];
} Watch;

static inline uint32_t running_thread(const Watch *w) { return w->worker->words[WORD_THREAD]; }
static inline bool is_in_region(const Region *region, const void *address) {
    return (uintptr_t)address - (uintptr_t)region->start < region->bytes;
}
static inline bool is_shared_address(const Watch *w, const void *address) {
    return (uintptr_t)address - (uintptr_t)w->worker->shared < w->shared_bytes;
}
static inline bool is_local_address(const Watch *w, const void *address) {
    return !is_shared_address(w, address) &&
           (is_in_region(&w->regions[REGION_OF_BLOCKS], address) ||
            is_in_region(&w->regions[REGION_OF_STACK], address));
}

/* launch.c */
INTERNAL bool run_watched(Worker *worker, const Launch *launch);
INTERNAL const Helper *watching_helpers(void);

/* finding.c. Only the first of a launch is kept, and the kernel goes on. */
INTERNAL void report_finding(Watch *w, Finding finding, uint32_t thread, uint32_t site,
                             uint64_t trail, Witness witness);
INTERNAL Witness witness_at(const Watch *w, uint64_t block, uint32_t thread, uint32_t site);
INTERNAL void warn_from_site(const Watch *w, uint32_t site, const uint64_t values[3]);
INTERNAL void watch_overflow(Worker *worker, uint32_t site);

/* order.c */
INTERNAL void begin_turn(Watch *w, WatchedBlock *block);
INTERNAL uint64_t block_of_touch(const Watch *w, Touch touch);
INTERNAL bool has_preceded(const Watch *w, Touch touch, bool is_read,
                           bool is_shared); /* the running thread */
INTERNAL void order_meeting(const Schedule *s, const Thread *warp, uint32_t lanes);
INTERNAL void order_barrier(Watch *w);
INTERNAL void end_thoughts(Watch *w);
INTERNAL bool has_fenced(const Watch *w);
INTERNAL void exchange_signals(Watch *w, const void *address, bool writes);
INTERNAL void watch_barrier(Worker *worker, uint32_t site, uint64_t trail);
INTERNAL void watch_fence(Worker *worker, uint32_t scope);
INTERNAL void watch_grid(Worker *worker, uint32_t share);

/* touches.c */

enum { PAGE_TABLE_BYTES = 8 << 20, MOST_IN_CROWDS = 1 << 23 };

static inline TouchedPage **bucket_of(const Watch *w, uintptr_t address) {
    return &w->pages[address / TOUCHED_PAGE_BYTES % (PAGE_TABLE_BYTES / sizeof(void *))];
}
static inline Touch touch_at(const TouchedPage *page, Manner manner, int which, size_t cell) {
    return page->lists[manner][which] ? page->lists[manner][which][cell] : 0;
}

INTERNAL TouchedPage *page_for(Watch *w, uintptr_t address, size_t bytes);
INTERNAL void put_touch(Watch *w, TouchedPage *page, Manner manner, int which, size_t cell,
                        Touch touch);
INTERNAL void forget_touches(Watch *w, const char *address, size_t bytes);
INTERNAL Crowd **crowd_for(Watch *w, TouchedPage *page, Manner manner, size_t cell);
INTERNAL bool join_crowd(Watch *w, Crowd **crowd, Touch touch); /* false at the limit */
INTERNAL void leave_crowd(Watch *w, Crowd **crowd);             /* its first */
INTERNAL void disperse_crowd(Watch *w, Crowd **crowd);

/* races.c */
INTERNAL void watch_access(Worker *worker, const char *address, uint64_t bytes, uint32_t how,
                           int64_t offset, uint64_t tag, uint64_t after, uint64_t trail);
INTERNAL void settle_doubts(Watch *w); /* once the running thread has made its last write */
INTERNAL void warn_of_untouched_ends(const Watch *w);

/* unset.c */

typedef struct UnsetBits {
    uint64_t bits, source;
} UnsetBits;

INTERNAL void find_heap(Watch *w);
INTERNAL UnsetBits watch_load(Worker *worker, const char *address, uint32_t bytes, uint32_t source);
INTERNAL void watch_store(Worker *worker, const char *address, uint32_t bytes, uint64_t bits,
                          uint32_t source, uint32_t site, uint64_t trail);
INTERNAL void watch_fill(Worker *worker, const char *address, uint64_t bytes, uint32_t bits,
                         uint32_t source, uint32_t site, uint64_t trail);
INTERNAL void watch_copy(Worker *worker, const char *to, const char *from, uint64_t bytes,
                         uint32_t may_be_padded, uint32_t source, uint64_t trail);
INTERNAL void watch_malloc(Worker *worker, const char *block, uint64_t bytes);
INTERNAL void watch_unset(Worker *worker, uint32_t finding, uint32_t source, uint32_t site,
                          uint64_t trail);

/* counts.c */
INTERNAL void watch_place(Worker *worker, uint64_t place, uint64_t trail);
INTERNAL void watch_request(Worker *worker, uint32_t site, const char *address, uint64_t bytes,
                            uint32_t width);
INTERNAL uint32_t hindmost_lanes(const WatchedBlock *block, uint32_t first);
INTERNAL void count_step(Watch *w, uint32_t lanes); /* what they have asked for since the last */

#endif
