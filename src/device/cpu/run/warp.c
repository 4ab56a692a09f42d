/* The results of what a warp's lanes do together, as PTX defines them. */
#include "cpu.h"

#define SECOND_RESULT ((uint64_t)1 << 32)

/* The clamp has the last lane of a segment in its low byte, and in the next the bits that name
 * the segment. */
static uint64_t shuffle(const Thread *warp, uint32_t lanes, uint32_t lane) {
    const Meeting *own = &warp[lane].meeting;
    int operand = (int)(own->lane % WARP_LANES), segment = (int)(own->clamp >> 8) % WARP_LANES;
    int first = (int)lane & segment, bound = first | ((int)(own->clamp % WARP_LANES) & ~segment);
    int source = own->kind == MEET_SHUFFLE_UP     ? (int)lane - operand
                 : own->kind == MEET_SHUFFLE_DOWN ? (int)lane + operand
                 : own->kind == MEET_SHUFFLE_XOR  ? (int)lane ^ operand
                                                  : first | (operand & ~segment);
    if (own->kind == MEET_SHUFFLE_UP ? source < bound : source > bound) return own->value;
    return SECOND_RESULT | (lanes >> source & 1 ? warp[source].meeting.value : 0);
}

static uint32_t lanes_holding(const Thread *warp, uint32_t lanes, uint64_t value) {
    uint32_t holding = 0;
    FOR_LANES (lane, lanes) holding |= (uint32_t)(warp[lane].meeting.value == value) << lane;
    return holding;
}

static uint32_t combine(uint32_t kind, uint32_t x, uint32_t y) {
    switch (kind) {
    case MEET_ADD: return x + y;
    case MEET_MIN: return (int32_t)x < (int32_t)y ? x : y;
    case MEET_MAX: return (int32_t)x > (int32_t)y ? x : y;
    case MEET_UNSIGNED_MIN: return x < y ? x : y;
    case MEET_UNSIGNED_MAX: return x > y ? x : y;
    case MEET_AND: return x & y;
    case MEET_OR: return x | y;
    default: return x ^ y;
    }
}

/* For the meetings whose result is the same in every lane. */
static uint64_t common_result(const Thread *warp, uint32_t lanes) {
    const Meeting *first = &warp[__builtin_ctz(lanes)].meeting;
    uint32_t yes = lanes & ~lanes_holding(warp, lanes, 0), total = (uint32_t)first->value;
    switch (first->kind) {
    case MEET_ALL: return yes == lanes;
    case MEET_ANY: return yes != 0;
    case MEET_UNIFORM: return yes == lanes || !yes;
    case MEET_BALLOT: return yes;
    case MEET_ACTIVE:
    case MEET_MATRIX:
    case MEET_SYNC: return lanes;
    case MEET_MATCH_ALL:
        return lanes_holding(warp, lanes, first->value) == lanes ? SECOND_RESULT | lanes : 0;
    default:
        FOR_LANES (lane, lanes & (lanes - 1))
            total = combine(first->kind, total, (uint32_t)warp[lane].meeting.value);
        return total;
    }
}

void complete_meeting(Thread *warp, uint32_t lanes) {
    uint32_t kind = warp[__builtin_ctz(lanes)].meeting.kind;
    bool shuffles = kind >= MEET_SHUFFLE && kind <= MEET_SHUFFLE_XOR;
    if (kind == MEET_MATRIX) do_matrix_work(warp);
    uint64_t common = shuffles || kind == MEET_MATCH_ANY ? 0 : common_result(warp, lanes);
    FOR_LANES (lane, lanes) {
        Meeting *own = &warp[lane].meeting;
        own->result = shuffles                 ? shuffle(warp, lanes, lane)
                      : kind == MEET_MATCH_ANY ? lanes_holding(warp, lanes, own->value)
                                               : common;
        warp[lane].state = THREAD_RUNNING;
    }
}
