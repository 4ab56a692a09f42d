/* Reads all that the kernels reach, and checks that it is defined. An error there fails the whole
 * source. A feature that we lack costs only the kernels and variables that lead to it. */
#include "meaning.h"

/* A function, or a variable outside any frame. */
typedef struct Reached {
    Func *func;
    Var *var;
    LIST(struct Reached *) users;
    const Complaint *lack;
    const Token *asked_at; /* the first call of a function, outside the library */
} Reached;

typedef struct Walk {
    Semantics *s;
    Map known;
    LIST(Reached *) all;
    Reached *current;
} Walk;

static void walk_statements(Walk *walk, const Stmt *first);

static bool is_same_complaint(const Complaint *a, const Complaint *b) {
    return a->at.source == b->at.source && a->at.offset == b->at.offset &&
           a->at.from == b->at.from && equal(a->text, b->text);
}

void report_error(Semantics *s, const Complaint *complaint) {
    if (complaint->kind == COMPLAINT_TOLD || s->errors.count > MAX_ERRORS) return;
    for (size_t i = 0; i < s->errors.count; i++)
        if (is_same_complaint(s->errors.items[i], complaint)) return;
    PUSH(s->arena, s->errors, complaint);
}

static Reached *reach(Walk *walk, Func *func, Var *var) {
    Arena *arena = walk->s->arena;
    const void *key = func ? (const void *)func : var;
    Reached *reached = map_get(&walk->known, key);
    if (!reached) {
        reached = NEW(arena, Reached, 1);
        *reached = (Reached){.func = func, .var = var};
        map_put(&walk->known, key, reached);
        PUSH(arena, walk->all, reached);
    }
    size_t count = reached->users.count;
    if (walk->current && !(count && reached->users.items[count - 1] == walk->current))
        PUSH(arena, reached->users, walk->current);
    return reached;
}

static void reach_variable(Walk *walk, const Token *at, Var *var) {
    if (var->storage == IN_FRAME || var->text || var->registers) return;
    if (!var->is_defined && var->member_of) read_outer_members(walk->s, var->member_of);
    if (!var->is_defined && var->storage != IN_SHARED) {
        if (var->missing) complain_again(var->missing, at);
        error_at(at, "'%s' is declared, but not defined in this source", var->name);
    }
    if (var->storage == IN_UNMARKED && !is_unchanging(var->type) && !map_get(&walk->known, var))
        warn_at(at, "'%s' is not marked __device__; the device has its own copy", var->name);
    bool is_unshared = walk->s->lexer->unit->instance && var->storage == IN_DEVICE &&
                       !var->is_exported && !is_unchanging(var->type);
    if (is_unshared && !(var->owner && var->owner->within) &&
        !(var->member_of && var->member_of->instance))
        warn_at(
            at,
            "this instance has its own copy of '%s'; to share one, instantiate it in the source",
            var->name);
    reach(walk, NULL, var);
}

/* Those of libdevice and of the runtime are defined later. */
static void reach_function(Walk *walk, const Token *at, Func *func) {
    find_definition(walk->s, func);
    if (func->body) {
        Reached *reached = reach(walk, func, NULL);
        if (!reached->asked_at)
            reached->asked_at = is_library_token(at) ? walk->current->asked_at : at;
    } else if (!is_intrinsic(func)) {
        if (func->missing) complain_again(func->missing, at);
        if (!after_prefix(func->name, "__nv_") && !after_prefix(func->name, "gpu_"))
            error_at(at, "undefined function '%s': it is declared, but has no body in this source",
                     func->owner ? func->full_name : func->name);
        func->attributes.symbol = func->name;
    }
}

static void reach_address(Walk *walk, const Token *at, Func *func) {
    if (func->is_library && !func->body && (func->type->is_variadic || !is_intrinsic(func)))
        error_at(at, "the address of %s cannot be taken", func->name);
    reach_function(walk, at, func);
}

static void walk_expression(Walk *walk, const Expr *expr);

static void walk_initials(Walk *walk, const Var *var) {
    for (size_t i = 0; i < var->initials.count; i++)
        walk_expression(walk, var->initials.items[i].value);
}

static void walk_expression(Walk *walk, const Expr *expr) {
    if (!expr) return;
    if (expr->kind == EXPR_VARIABLE) reach_variable(walk, expr->at, expr->var);
    if (expr->kind == EXPR_LITERAL || expr->kind == EXPR_INITIALIZE) walk_initials(walk, expr->var);
    if (expr->kind == EXPR_FUNCTION) reach_address(walk, expr->at, expr->func);
    if (expr->kind == EXPR_CALL && expr->func) reach_function(walk, expr->at, expr->func);
    walk_statements(walk, expr->statements);
    walk_expression(walk, expr->left);
    walk_expression(walk, expr->right);
    walk_expression(walk, expr->third);
    for (size_t i = 0; i < expr->args.count; i++) walk_expression(walk, expr->args.items[i]);
}

static void walk_operands(Walk *walk, Operands operands) {
    for (size_t i = 0; i < operands.count; i++) {
        walk_expression(walk, operands.items[i].value);
        walk_expression(walk, operands.items[i].store);
    }
}

static void walk_statements(Walk *walk, const Stmt *first) {
    for (const Stmt *stmt = first; stmt; stmt = stmt->next ? stmt->next : stmt->otherwise) {
        walk_expression(walk, stmt->value);
        walk_expression(walk, stmt->step);
        if (stmt->var) walk_initials(walk, stmt->var);
        if (stmt->assembly) walk_operands(walk, stmt->assembly->outputs);
        if (stmt->assembly) walk_operands(walk, stmt->assembly->inputs);
        walk_statements(walk, stmt->body);
        if (stmt->next) walk_statements(walk, stmt->otherwise);
    }
}

static void walk_contents(Walk *walk, const Var *var) {
    const Object *object = var->storage == IN_SHARED ? NULL : var->contents;
    for (uint64_t word = 0; object && object->links && word * 8 < object->length; word++) {
        const Object *target = object->links[word].target;
        if (target && target->func) reach_address(walk, var->at, target->func);
        if (target && target->var) reach_variable(walk, var->at, target->var);
    }
}

static void walk_current(void *data) {
    Walk *walk = data;
    const Func *func = walk->current->func;
    if (!func) {
        walk_contents(walk, walk->current->var);
        return;
    }
    if (is_kernel(func) && func->type->base->kind != TYPE_VOID)
        error_at(func->at, "a kernel must return void");
    if (is_kernel(func) && func->type->is_variadic)
        error_at(func->at, "a kernel cannot take variable arguments");
    walk->s->lexer->within = func->within;
    for (size_t i = 0; is_kernel(func) && i < func->type->params.count; i++)
        if (func->type->params.items[i]->type->base)
            complete_if_instance(func->at, func->type->params.items[i]->type->base);
    walk_statements(walk, func->statements);
    if (!func->is_library && !(func->attributes.flags & IS_DEFAULTED))
        check_flow(walk->s->arena, func);
}

/* Where a function needs what we lack, its errors may only come from misreading that. */
static void examine(Walk *walk, Reached *reached) {
    Semantics *s = walk->s;
    Func *func = reached->func;
    walk->current = reached;
    if (func) read_body(s, func);
    Complaints complaints = func ? func->complaints : (Complaints){0};
    const Complaint *more = complaints.count ? NULL : attempt(s->lexer, walk_current, walk);
    if (more) complaints = (Complaints){.items = &more, .count = 1};
    bool lacks = complaints.count && complaints.items[complaints.count - 1]->kind == COMPLAINT_LACK;
    for (size_t i = lacks ? complaints.count - 1 : 0; i < complaints.count; i++) {
        Complaint *complaint = COPY_OF(s->arena, Complaint, complaints.items[i]);
        complaint->function = func ? name_in_traces(func) : NULL;
        if (reached->asked_at && is_library_token(blamed_token(complaint)))
            complaint->at = *reached->asked_at;
        if (lacks)
            reached->lack = complaint;
        else
            report_error(s, complaint);
    }
}

static void spread_lacks(Walk *walk) {
    LIST(Reached *) lacking = {0};
    for (size_t i = 0; i < walk->all.count; i++)
        if (walk->all.items[i]->lack) PUSH(walk->s->arena, lacking, walk->all.items[i]);
    for (size_t i = 0; i < lacking.count; i++) {
        const Reached *reached = lacking.items[i];
        for (size_t u = 0; u < reached->users.count; u++) {
            Reached *user = reached->users.items[u];
            if (user->lack) continue;
            user->lack = reached->lack;
            PUSH(walk->s->arena, lacking, user);
        }
    }
}

static void drop_lacking(Walk *walk) {
    Semantics *s = walk->s;
    Funcs kernels = s->kernels;
    Vars variables = s->device_variables;
    s->kernels.count = s->device_variables.count = 0;
    for (size_t i = 0; i < kernels.count; i++) {
        const Reached *reached = map_get(&walk->known, kernels.items[i]);
        if (reached->lack)
            PUSH(s->arena, s->refused,
                 (Refused){.name = reached->func->full_name, .complaint = reached->lack});
        else
            PUSH(s->arena, s->kernels, reached->func);
    }
    for (size_t i = 0; i < variables.count; i++) {
        const Reached *reached = map_get(&walk->known, variables.items[i]);
        if (reached->lack)
            warn_at(blamed_token(reached->lack), "the device variable '%s' is skipped: %s",
                    reached->var->name, reached->lack->text);
        else
            PUSH(s->arena, s->device_variables, reached->var);
    }
}

void reach_from_kernels(Semantics *s) {
    Walk walk = {.s = s, .known = {.arena = s->arena}};
    for (size_t i = 0; i < s->kernels.count; i++) {
        Func *kernel = s->kernels.items[i];
        find_definition(s, kernel);
        if (!kernel->body)
            error_at(kernel->instance->name, "the kernel '%s' has no body", kernel->name);
        reach(&walk, kernel, NULL);
    }
    for (size_t i = 0; i < s->device_variables.count; i++)
        reach(&walk, NULL, s->device_variables.items[i]);
    for (size_t i = 0; i < walk.all.count && s->errors.count <= MAX_ERRORS; i++)
        examine(&walk, walk.all.items[i]);
    spread_lacks(&walk);
    drop_lacking(&walk);
}
