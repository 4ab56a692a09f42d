/* LLVM moves no load above a check, so in `sum += a[i][k] * b[i][k]` it would leave b[i] in the
 * loop, and with it the lookup. A load of a pointer that needs no check itself goes first. */
#include "check.h"

/* What the value needs goes with it. That is all arithmetic. */
static bool can_go_above(Job *job, IrValue value, const Map *passed, int depth, Values *moved) {
    if (!map_get(passed, value)) return true;
    if (!depth || opcode_of(value) == IR_LOAD || is_division(value) || has_effect(value))
        return false;
    for (int i = 0; i < llvm.GetNumOperands(value); i++)
        if (!can_go_above(job, llvm.GetOperand(value, (unsigned)i), passed, depth - 1, moved))
            return false;
    PUSH(job->arena, *moved, value);
    return true;
}

static bool needs_no_check(Job *job, IrValue load, const Map *checked) {
    Values origins = origins_of(job, address_of(load));
    return origins.count == 1 && !map_get(checked, *origins.items) &&
           (llvm.IsAArgument(*origins.items) || llvm.IsAGlobalVariable(*origins.items));
}

static void load_early_in(Job *job, IrBlock block, const Map *checked) {
    enum { DEPTH = 6 };
    Map passed = {.arena = job->arena};
    IrValue first_mark = NULL;
    FOR_IN_BLOCK (at, block) {
        Values moved = {0};
        if (is_access_mark(at) && mark_kind(at) == SITE_READ) {
            if (!first_mark) first_mark = at;
        } else if (has_effect(at)) {
            first_mark = NULL;
            passed = (Map){.arena = job->arena};
        } else if (first_mark && opcode_of(at) == IR_LOAD && llvm.TypeOf(at) == job->ptr &&
                   needs_no_check(job, at, checked) &&
                   can_go_above(job, address_of(at), &passed, DEPTH, &moved)) {
            PUSH(job->arena, moved, at);
        } else {
            moved.count = 0;
        }
        if (first_mark) map_add(&passed, at);
        for (size_t i = 0; i < moved.count; i++) {
            if (map_get(&passed, moved.items[i])) move_before(job, moved.items[i], first_mark);
            map_put(&passed, moved.items[i], NULL);
        }
    }
}

void load_pointers_early(Job *job, IrValue function, Values kept_marks) {
    Map checked = {.arena = job->arena};
    if (!find_function(job, "gj.find")) return;
    for (size_t i = 0; i < kept_marks.count; i++) {
        if (!is_access_mark(kept_marks.items[i])) continue;
        Values origins = origins_of(job, llvm.GetOperand(kept_marks.items[i], MARK_ADDRESS));
        for (size_t o = 0; o < origins.count; o++) map_add(&checked, origins.items[o]);
    }
    FOR_BLOCKS (block, function) load_early_in(job, block, &checked);
}
