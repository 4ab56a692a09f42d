/* When objects begin and end. Calls of destructors are put into the tree: for a variable wherever
 * its scope is left, and for a temporary at the end of its expression, if it was made at all. */
#include "../meaning.h"

bool needs_destruction(const Type *type) {
    const Layout *layout = element_of(type)->layout;
    return layout && layout->destructor;
}

Expr *make_destruction(Semantics *s, const Token *at, Expr *object) {
    const Type *element = without_qualifiers(s->arena, element_of(object->type), UINT32_MAX);
    Expr *first = make_cast(s, address_expr(s, at, object), pointer_to(s->arena, element));
    if (object->type->kind != TYPE_ARRAY)
        return make_function_call(s, at, element->layout->destructor, make_deref(s, at, first),
                                  (Exprs){0}, true);
    Expr *count =
        integer_expr(s, at, basic(SIZE_TYPE), type_size(object->type) / type_size(element));
    return call_builtin(s, at, "__gj_destroy_all", EXPRS(first, count));
}

static Expr *as_xvalue(Expr *expr) {
    expr->is_lvalue = expr->is_xvalue = true;
    return expr;
}

static Expr *set_flag(Semantics *s, const Token *at, Var *flag, bool value) {
    return plain_assignment(s, variable_expr(s, at, flag),
                            integer_expr(s, at, basic(BOOL_TYPE), value));
}

static Expr *literal_of(Semantics *s, Expr *value) {
    if (value->kind == EXPR_LITERAL) return new_expr(s, *value);
    Var *var = new_var(s, value->at, "temporary", value->type);
    add_initial(s, var, (Initial){.type = value->type}, value);
    return literal_expr(s, value->at, var);
}

Expr *materialized(Semantics *s, Expr *value) {
    if (value->is_lvalue) return value;
    const Token *at = value->at;
    Expr *literal = as_xvalue(literal_of(s, value));
    if (!needs_destruction(value->type) || s->here.unevaluated || !s->here.func) return literal;
    Temporary temporary = {literal->var, new_var(s, at, "is_alive", basic(BOOL_TYPE))};
    PUSH(s->arena, s->here.temporaries, temporary);
    return make_sequence(s, make_sequence(s, literal, set_flag(s, at, temporary.is_alive, true)),
                         as_xvalue(variable_expr(s, at, temporary.var)));
}

Expr *discarded(Semantics *s, Expr *value) {
    if (value->kind == EXPR_DEREF && is_reference(value->left->type)) return value->left;
    if (value->type->layout && s->here.unevaluated) return value;
    value = value_of(s, value);
    return needs_destruction(value->type) ? materialized(s, value) : value;
}

Expr *held(Semantics *s, Expr *value, Expr **again) {
    Expr *literal = literal_of(s, make_cast(s, value, value->type));
    *again = variable_expr(s, value->at, literal->var);
    return literal;
}

static Stmt *statement_for(Semantics *s, Expr *value) {
    Stmt stmt = {.kind = STMT_EXPRESSION, .at = value->at, .value = value};
    return COPY_OF(s->arena, Stmt, &stmt);
}

Expr *finish_expression(Semantics *s, Expr *value) {
    Temporaries temporaries = s->here.temporaries;
    if (!temporaries.count) return value;
    const Token *at = value->at;
    Expr cleanup = {.kind = EXPR_CLEANUP, .type = value->type, .at = at};
    Expr *start = NULL;
    s->here.temporaries = (Temporaries){0};
    for (size_t i = 0; i < temporaries.count; i++) {
        Temporary next = temporaries.items[i];
        Stmt end = {.kind = STMT_IF,
                    .at = at,
                    .next = cleanup.statements,
                    .value = variable_expr(s, at, next.is_alive),
                    .body = statement_for(
                        s, make_destruction(s, next.var->at, variable_expr(s, at, next.var)))};
        cleanup.statements = COPY_OF(s->arena, Stmt, &end);
        start = make_sequence(s, start, set_flag(s, at, next.is_alive, false));
    }
    cleanup.left = make_sequence(s, start, value);
    return new_expr(s, cleanup);
}

void add_cleanup(Semantics *s, const Token *at, Expr *object) {
    if (!needs_destruction(object->type)) return;
    Cleanup cleanup = {make_destruction(s, at, object), s->here.cleanups};
    s->here.cleanups = COPY_OF(s->arena, Cleanup, &cleanup);
}

/* The variable whose place an expression is, or points into. */
static const Var *root_of(const Expr *expr) {
    while (expr->kind == EXPR_CAST || expr->kind == EXPR_ADDRESS || expr->kind == EXPR_MEMBER ||
           expr->kind == EXPR_COMMA || (expr->kind == EXPR_DEREF && expr->left->kind == EXPR_CAST))
        expr = expr->kind == EXPR_COMMA ? expr->right : expr->left;
    return expr->var;
}

/* A temporary that a reference is bound to lives as long as that does. */
void begin_life(Semantics *s, Var *var) {
    Temporaries *pending = &s->here.temporaries;
    size_t kept = 0;
    for (size_t i = 0; i < pending->count; i++) {
        Temporary temporary = pending->items[i];
        bool is_bound = false;
        for (const Initial *part = var->initials.items; part < END_OF(var->initials); part++)
            is_bound |=
                part->value && is_reference(part->type) && root_of(part->value) == temporary.var;
        if (is_bound)
            add_cleanup(s, var->at, variable_expr(s, var->at, temporary.var));
        else
            pending->items[kept++] = temporary;
    }
    pending->count = kept;
    add_cleanup(s, var->at, variable_expr(s, var->at, var));
}

Stmt *cleanups_between(Semantics *s, const Token *at, const Cleanup *from, const Cleanup *to) {
    Stmt *first = NULL, **tail = &first;
    for (; from != to; from = from->outer, tail = &(*tail)->next) {
        if (!from) error_at(at, "this jumps past the start of a variable that has a destructor");
        *tail = statement_for(s, from->call);
    }
    return first;
}

Expr *initialization_expr(Semantics *s, Expr *place, Var *holder) {
    unsigned depth = literal_expr(s, place->at, holder)->depth;
    holder->is_literal = false;
    return new_expr(s, (Expr){.kind = EXPR_INITIALIZE,
                              .type = basic(VOID_TYPE),
                              .at = place->at,
                              .left = place,
                              .var = holder,
                              .depth = depth});
}

Expr *initialize_at(Semantics *s, Expr *place, Expr *initializer) {
    Var *holder = new_var(s, initializer ? initializer->at : place->at, "object", place->type);
    if (initializer)
        initialize(s, holder, initializer);
    else
        initialize_by_default(s, holder);
    return holder->initials.count ? initialization_expr(s, place, holder) : NULL;
}

void add_copy(Semantics *s, Var *var, Initial place, Expr *source) {
    const Type *type = place.type;
    const Layout *layout = element_of(type)->layout;
    if (type->kind != TYPE_ARRAY || !layout || !layout->has_copier) {
        add_initial(s, var, place, type->kind == TYPE_ARRAY ? source : convert(s, source, type));
        return;
    }
    if (type_size(type) / layout->size > MAX_COPIED_ELEMENTS)
        lack_at(source->at,
                "an array of more than %d objects with a copy constructor cannot be copied",
                MAX_COPIED_ELEMENTS);
    for (int64_t i = 0; i < type->length; i++) {
        Expr *element = make_index(s, source->at, source,
                                   integer_expr(s, source->at, basic(LONG_TYPE), (uint64_t)i));
        add_copy(s, var, part_of(place, (uint64_t)i),
                 source->is_xvalue ? moved(s, element) : element);
    }
}
