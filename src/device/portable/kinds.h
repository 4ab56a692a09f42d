/* The kinds of a GPU's operations that other devices must do in their own way. */
#ifndef GJ_KINDS_H
#define GJ_KINDS_H

/* An operation that several threads do together. */
typedef enum MeetingKind {
    MEET_BLOCK_COUNT,
    MEET_BLOCK_ALL,
    MEET_BLOCK_ANY,
    MEET_ACTIVE, /* this and the rest are a warp's */
    MEET_SYNC,
    MEET_MATRIX, /* its value is the address of a MatrixWork */
    MEET_SHUFFLE,
    MEET_SHUFFLE_UP,
    MEET_SHUFFLE_DOWN,
    MEET_SHUFFLE_XOR,
    MEET_ALL,
    MEET_ANY,
    MEET_UNIFORM,
    MEET_BALLOT,
    MEET_MATCH_ANY,
    MEET_MATCH_ALL,
    MEET_ADD,
    MEET_MIN,
    MEET_MAX,
    MEET_UNSIGNED_MIN,
    MEET_UNSIGNED_MAX,
    MEET_AND,
    MEET_OR,
    MEET_XOR
} MeetingKind;

/* Of gj.meet, which stands for one. A second, boolean result is bit 32 of its own. */
enum { MEETING_KIND, MEETING_MASK, MEETING_VALUE, MEETING_LANE, MEETING_CLAMP, MEETING_OPERANDS };

typedef enum Rounded {
    ROUNDED_ADD,
    ROUNDED_SUB,
    ROUNDED_MUL,
    ROUNDED_DIV,
    ROUNDED_RCP,
    ROUNDED_SQRT,
    ROUNDED_FMA,
    ROUNDED_COPY,
    ROUNDED_INTEGER
} Rounded;

#define ROUNDING_LETTERS "nzdu" /* as in __fadd_rn; a mode is a place in this string */

#endif
