/* Runs one block of a resumable kernel. A warp's lanes take turns, each until it must wait, and
 * each warp goes as far as it can before the next has its turn. */
#include "cpu.h"

void resume_thread(const Schedule *s, uint32_t index) {
    Thread *thread = &s->threads[index];
    Worker *worker = s->worker;
    memcpy(&worker->words[WORD_TID], thread->tid, sizeof thread->tid);
    worker->words[WORD_THREAD] = index;
    worker->state = THREAD_RUNNING;
    worker->frame = s->frames + index * s->kernel->plan.local_bytes;
    worker->meeting = &thread->meeting;
    s->kernel->run(s->arguments, worker, NULL);
    thread->state = worker->state == THREAD_RUNNING ? THREAD_ENDED : worker->state;
}

static bool is_in_warp_meeting(const Thread *thread) {
    return thread->state == THREAD_IN_MEETING && thread->meeting.kind >= MEET_ACTIVE;
}

/* The lanes that wait in the same meeting as this one. As on a GPU, most can be reached
 * through different instructions. */
static uint32_t lanes_with(const Thread *warp, uint32_t lane) {
    const Meeting *own = &warp[lane].meeting;
    bool is_one_instruction = own->kind == MEET_ACTIVE || own->kind == MEET_MATRIX;
    uint32_t lanes = 0;
    for (uint32_t i = 0; i < WARP_LANES; i++) {
        const Meeting *other = &warp[i].meeting;
        bool same = warp[i].state == THREAD_IN_MEETING && other->kind == own->kind &&
                    other->mask == own->mask && (!is_one_instruction || other->site == own->site);
        lanes |= (uint32_t)same << i;
    }
    return lanes;
}

/* Nobody waits for a lane that has ended, but a matrix needs them all. */
static uint32_t lanes_missing(const Thread *warp, const Meeting *meeting, uint32_t present) {
    uint32_t missing = meeting->mask & ~present;
    for (uint32_t i = 0; missing && meeting->kind != MEET_MATRIX && i < WARP_LANES; i++)
        if (warp[i].state == THREAD_ENDED) missing &= ~(1U << i);
    return missing;
}

static void fail_meeting(Thread *thread, uint32_t missing) {
    thread->meeting.failed = true;
    thread->meeting.result = (uint64_t)missing << 32 | thread->meeting.mask;
    thread->state = THREAD_RUNNING;
}

static void hold_meeting(const Schedule *s, Thread *warp, uint32_t lanes) {
    if (s->on_meeting) s->on_meeting(s, warp, lanes);
    complete_meeting(warp, lanes);
}

bool hold_meetings(const Schedule *s, Thread *warp) {
    bool held = false;
    for (uint32_t lane = 0; lane < WARP_LANES; lane++) {
        if (!is_in_warp_meeting(&warp[lane])) continue;
        const Meeting *meeting = &warp[lane].meeting;
        uint32_t present = lanes_with(warp, lane);
        if (meeting->kind != MEET_ACTIVE && !(meeting->mask >> lane & 1))
            fail_meeting(&warp[lane], 0);
        else if (!lanes_missing(warp, meeting, present))
            hold_meeting(s, warp, meeting->mask ? present & meeting->mask : present);
        else
            continue;
        held = true;
    }
    return held;
}

/* Returns whether some lane could go on at once. */
static bool run_warp(const Schedule *s, uint32_t first) {
    Thread *warp = &s->threads[first];
    for (;;) {
        bool paused = false, meeting = false;
        for (uint32_t lane = 0; lane < WARP_LANES; lane++) {
            if (warp[lane].state == THREAD_RUNNING || warp[lane].state == THREAD_PAUSED)
                resume_thread(s, first + lane);
            paused |= warp[lane].state == THREAD_PAUSED;
            meeting |= warp[lane].state == THREAD_IN_MEETING;
        }
        if (!(meeting && hold_meetings(s, warp)) || paused) return paused;
    }
}

/* When no thread can go on, one that waits for its warp waits in vain. */
bool fail_stuck_meeting(const Schedule *s) {
    for (uint32_t i = 0; i < s->count; i++) {
        Thread *thread = &s->threads[i], *warp = thread - i % WARP_LANES;
        if (!is_in_warp_meeting(thread)) continue;
        fail_meeting(thread,
                     lanes_missing(warp, &thread->meeting, lanes_with(warp, i % WARP_LANES)));
        return true;
    }
    return false;
}

/* Every thread that has not ended is at a barrier. Returns false if there is none. */
bool release_barrier(const Schedule *s) {
    uint32_t waiting = 0, yes = 0;
    for (uint32_t i = 0; i < s->count; i++) {
        waiting += s->threads[i].state != THREAD_ENDED;
        yes += s->threads[i].state == THREAD_IN_MEETING && s->threads[i].meeting.value;
    }
    for (uint32_t i = 0; waiting && i < s->count; i++) {
        Thread *thread = &s->threads[i];
        uint32_t kind = thread->meeting.kind;
        if (thread->state == THREAD_ENDED) continue;
        thread->meeting.result = kind == MEET_BLOCK_COUNT ? yes
                                 : kind == MEET_BLOCK_ALL ? yes == waiting
                                                          : yes != 0;
        thread->state = THREAD_RUNNING;
    }
    return waiting != 0;
}

void start_threads(Schedule *s) {
    const uint32_t *size = &s->worker->words[WORD_NTID];
    for (uint32_t z = 0; z < size[2]; z++) {
        for (uint32_t y = 0; y < size[1]; y++) {
            for (uint32_t x = 0; x < size[0]; x++, s->count++) {
                s->threads[s->count] = (Thread){.state = THREAD_RUNNING, .tid = {x, y, z}};
                memset(s->frames + s->count * s->kernel->plan.local_bytes, 0, sizeof(uint32_t));
            }
        }
    }
    for (uint32_t i = s->count; i % WARP_LANES; i++) s->threads[i].state = THREAD_ENDED;
}

bool take_turn(const Schedule *s) {
    bool more = false;
    for (uint32_t first = 0; first < s->count; first += WARP_LANES) more |= run_warp(s, first);
    return more || fail_stuck_meeting(s) || release_barrier(s);
}
