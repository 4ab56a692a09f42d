/* Runs trees at compile time: evaluate.c has expressions, execute.c statements and calls, and
 * constant.c the ways in. Whatever is not a constant gives up, with the place and the reason. */
#ifndef GJ_EVALUATE_H
#define GJ_EVALUATE_H

#include "meaning.h"

/* docs/language.md states these. A step is a statement or a call. */
enum { MAX_CONSTANT_STEPS = 1 << 20, MAX_STEPS_IN_SOURCE = 4 << 20, MAX_CALL_DEPTH = 512 };

typedef struct Activation {
    Map spots; /* by their variables */
    Spot result;
    const Label *sought; /* a jump is under way */
    bool has_returned;
} Activation;

typedef struct Evaluator {
    Semantics *s;
    Activation *frame;
    Scalar old_value, operand; /* of an update */
    size_t steps_left;
    unsigned depth, calls;
    bool is_required; /* so it may read a const __constant__, which the host could change */
    jmp_buf escape;
    const Token *failed_at;
    const char *failure, *culprit; /* the second is a name, or NULL */
    const Complaint *complaint;    /* of a function that was called */
} Evaluator;

/* evaluate.c */
INTERNAL NORETURN void not_a_constant(Evaluator *e, const Token *at, const char *culprit,
                                      const char *failure);
INTERNAL void spend_steps(Evaluator *e, const Token *at, uint64_t steps);
INTERNAL Spot new_spot(Evaluator *e, Var *var, const Type *type);
INTERNAL Scalar evaluate(Evaluator *e, const Expr *expr); /* 0 unless it is a scalar */
INTERNAL void evaluate_into(Evaluator *e, Spot spot, const Expr *value);
INTERNAL void evaluate_initials(Evaluator *e, const Var *var, Spot spot);
INTERNAL void place_variable(Evaluator *e, Activation *frame, const Var *var, Spot spot);
INTERNAL Spot begin_variable(Evaluator *e, Var *var); /* in the current frame, with its initials */

/* execute.c */
INTERNAL void execute(Evaluator *e, const Stmt *first);
INTERNAL Spot execute_call(Evaluator *e, const Expr *call, Spot result); /* which may be empty */

#endif
