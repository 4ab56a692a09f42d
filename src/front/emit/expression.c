/* Writes expressions. A scalar's value is an operand; a struct has only a place. */
#include "emit.h"

static const char *number_operand(Emitter *e, const Expr *number) {
    const Type *type = number->type;
    uint64_t bits = number->bits;
    if (is_narrow(type))
        return format(e->arena, is_bfloat(type) ? "%u" : "0xH%04X",
                      narrow_float(number->real, type->fraction_bits));
    if (type->kind == TYPE_FLOAT) {
        memcpy(&bits, &number->real, sizeof bits);
        char *hex = memcpy(NEW(e->arena, char, 19), "0x", 3);
        for (int i = 0; i < 16; i++) hex[2 + i] = "0123456789ABCDEF"[bits >> (60 - 4 * i) & 15];
        return hex;
    }
    if (is_int128(type))
        return format(e->arena, "u0x%016" PRIX64 "%016" PRIX64, number->high, bits);
    if (type->kind == TYPE_POINTER)
        return bits ? format(e->arena, "inttoptr (i64 %" PRId64 " to ptr)", (int64_t)bits) : "null";
    return format(e->arena, "%" PRId64, (int64_t)bits);
}

static const char *emit_offset(Emitter *e, const Expr *offset, const char *start) {
    return emit_value(e, NULL, "getelementptr inbounds %s, ptr %s, i64 %s",
                      ir_memory_type(e, offset->type->base), start,
                      emit_expression(e, offset->right));
}

/* An element of an array that lies in a packed struct is no better aligned than that array. */
static Place emit_pointed_place(Emitter *e, const Expr *pointer, const Type *type) {
    const Expr *start = pointer->kind == EXPR_OFFSET ? pointer->left : pointer;
    if (start->kind != EXPR_ADDRESS || start->left->kind == EXPR_FUNCTION)
        return natural_place(emit_expression(e, pointer), type);
    Place array = emit_place(e, start->left);
    Place place = natural_place(
        start == pointer ? array.address : emit_offset(e, pointer, array.address), type);
    place.align = (unsigned)min_size(place.align, array.align);
    return place;
}

static Place emit_chosen_object(Emitter *e, const Expr *choice) {
    const Expr *sides[] = {choice->right, choice->third};
    unsigned labels[2] = {new_label(e), new_label(e)}, end = new_label(e);
    Place places[2];
    emit_branch(e, choice->left, labels[0], labels[1]);
    for (int i = 0; i < 2; i++) {
        emit_label(e, labels[i]);
        places[i] = emit_place(e, sides[i]);
        labels[i] = e->body->label;
        emit_jump(e, end);
    }
    emit_label(e, end);
    const char *address = emit_value(e, NULL, "phi ptr [%s, %%.%u], [%s, %%.%u]", places[0].address,
                                     labels[0], places[1].address, labels[1]);
    return (Place){.address = address,
                   .type = choice->type,
                   .align = (unsigned)min_size(places[0].align, places[1].align)};
}

/* Copying on each side lets LLVM keep both in registers. */
static Place emit_choice_in(Emitter *e, const Expr *choice, Place result) {
    unsigned yes = new_label(e), no = new_label(e), end = new_label(e);
    emit_branch(e, choice->left, yes, no);
    emit_label(e, yes);
    emit_construction(e, choice->right->at, result, choice->right);
    emit_jump(e, end);
    emit_label(e, no);
    emit_construction(e, choice->third->at, result, choice->third);
    emit_label(e, end);
    return result;
}

static Place emit_record_choice(Emitter *e, const Expr *choice) {
    return emit_choice_in(e, choice,
                          natural_place(emit_local(e, "", choice->type, 0), choice->type));
}

/* Only what goes through a pointer can fail, and needs a position. */
static const Token *access_position(const Expr *target) {
    return target->kind == EXPR_VARIABLE && target->var->storage == IN_FRAME ? NULL : target->at;
}

/* For = and for an update, of a scalar. */
static const char *emit_change(Emitter *e, const Expr *change, Place *place) {
    const Token *at = access_position(change->left);
    const char *value = emit_expression(e, change->right), *old = NULL;
    *place = emit_place(e, change->left);
    if (change->kind == EXPR_UPDATE) {
        e->operand = value;
        e->old_value = old = emit_load(e, at, *place);
        value = emit_expression(e, change->third);
    }
    value = emit_store(e, at, *place, value);
    return change->yields_old ? old : value;
}

/* Where a struct is that is only to be read. */
static Place emit_source(Emitter *e, const Expr *expr) {
    return expr->kind == EXPR_CHOICE && expr->type->layout ? emit_record_choice(e, expr)
                                                           : emit_place(e, expr);
}

static Place emit_changed_place(Emitter *e, const Expr *change) {
    Place place = {0};
    if (is_scalar(change->type)) {
        emit_change(e, change, &place);
        return place;
    }
    Place from = emit_source(e, change->right);
    place = emit_place(e, change->left);
    emit_copy(e, change->at, place, from);
    return place;
}

Place emit_place(Emitter *e, const Expr *expr) {
    Place place = {0};
    switch (expr->kind) {
    case EXPR_LITERAL: emit_initials(e, expr->var); return place_of_variable(e, expr->var);
    case EXPR_VARIABLE: return place_of_variable(e, expr->var);
    case EXPR_DEREF: return emit_pointed_place(e, expr->left, expr->type);
    case EXPR_MEMBER:
        place = place_within(e, emit_place(e, expr->left), expr->member->offset, expr->type);
        place.bit_field = expr->member->bits ? expr->member : NULL;
        return place;
    case EXPR_FUNCTION: return natural_place(symbol_of_function(e, expr->func), expr->type);
    case EXPR_CHOICE:
        return expr->is_lvalue ? emit_chosen_object(e, expr) : emit_record_choice(e, expr);
    case EXPR_COMMA: emit_expression(e, expr->left); return emit_place(e, expr->right);
    case EXPR_STATEMENTS: emit_statements(e, expr->statements); return emit_place(e, expr->left);
    case EXPR_ASSIGN:
    case EXPR_UPDATE: return emit_changed_place(e, expr);
    case EXPR_INITIALIZE:
        place = emit_place(e, expr->left);
        emit_initials_in(e, expr->var, place);
        return place;
    case EXPR_CLEANUP:
        place = emit_place(e, expr->left);
        emit_statements(e, expr->statements);
        return place;
    default: return natural_place(emit_call(e, expr, NULL), expr->type);
    }
}

void emit_assignment(Emitter *e, const Token *at, Place place, const Expr *value) {
    if (is_scalar(place.type))
        emit_store(e, at, place, emit_expression(e, value));
    else
        emit_copy(e, value->at, place, emit_source(e, value));
}

void emit_construction(Emitter *e, const Token *at, Place place, const Expr *value) {
    bool is_in_place = is_built_in_place(place.type) && !value->is_lvalue;
    if (value->kind == EXPR_CLEANUP) {
        emit_construction(e, at, place, value->left);
        emit_statements(e, value->statements);
    } else if (is_in_place && value->kind == EXPR_COMMA) {
        emit_expression(e, value->left);
        emit_construction(e, at, place, value->right);
    } else if (is_in_place && value->kind == EXPR_CALL) {
        emit_call(e, value, place.address);
    } else if (is_in_place && value->kind == EXPR_LITERAL) {
        emit_initials_in(e, value->var, place);
    } else if (is_in_place && value->kind == EXPR_CHOICE) {
        emit_choice_in(e, value, place);
    } else {
        emit_assignment(e, at, place, value);
    }
}

static const char *emit_before_cleanup(Emitter *e, const Expr *cleanup) {
    const char *value = emit_expression(e, cleanup->left);
    emit_statements(e, cleanup->statements);
    return value;
}

static const char *cast_opcode(const Type *from, const Type *to) {
    if (from->kind == TYPE_POINTER) return "ptrtoint";
    if (from->kind == TYPE_FLOAT && to->kind == TYPE_FLOAT)
        return to->size > from->size ? "fpext" : "fptrunc";
    if (from->kind == TYPE_FLOAT) return to->is_unsigned ? "fptoui" : "fptosi";
    if (to->kind == TYPE_FLOAT) return from->is_unsigned ? "uitofp" : "sitofp";
    if (to->size < from->size) return "trunc";
    return from->is_unsigned ? "zext" : "sext";
}

static const char *emit_cast(Emitter *e, const char *value, const Type *from, const Type *to) {
    if (to->kind == TYPE_VOID || equal(ir_type(from), ir_type(to))) return value;
    if (to->kind == TYPE_BOOL)
        return emit_value(e, NULL, "%s %s %s, zeroinitializer",
                          from->kind == TYPE_FLOAT ? "fcmp une" : "icmp ne", ir_type(from), value);
    if (to->kind == TYPE_POINTER)
        return emit_value(e, NULL, "inttoptr i64 %s to ptr",
                          emit_cast(e, value, from, basic(LONG_TYPE)));
    /* A GPU converts to at least 32 bits. */
    if (from->kind == TYPE_FLOAT && to->kind == TYPE_INTEGER && to->size < 4) {
        const Type *wide = basic(to->is_unsigned ? UNSIGNED_TYPE : INT_TYPE);
        return emit_cast(e, emit_cast(e, value, from, wide), wide, to);
    }
    return emit_value(e, NULL, "%s %s %s to %s", cast_opcode(from, to), ir_type(from), value,
                      ir_type(to));
}

static const char *emit_binary(Emitter *e, const Expr *expr) {
    static const char *const opcodes[][3] = {{"mul nsw", "mul", "fmul"},
                                             {"sdiv", "udiv", "fdiv"},
                                             {"srem", "urem", ""},
                                             {"add nsw", "add", "fadd"},
                                             {"sub nsw", "sub", "fsub"},
                                             {"shl", "shl", ""},
                                             {"ashr", "lshr", ""},
                                             {"and", "and", ""},
                                             {"xor", "xor", ""},
                                             {"or", "or", ""},
                                             {"icmp slt", "icmp ult", "fcmp olt"},
                                             {"icmp sgt", "icmp ugt", "fcmp ogt"},
                                             {"icmp sle", "icmp ule", "fcmp ole"},
                                             {"icmp sge", "icmp uge", "fcmp oge"},
                                             {"icmp eq", "icmp eq", "fcmp oeq"},
                                             {"icmp ne", "icmp ne", "fcmp une"}};
    const Type *type = expr->left->type;
    const char *left = emit_expression(e, expr->left), *right = emit_expression(e, expr->right);
    return emit_value(e, expr->op == OP_DIV || expr->op == OP_REM ? expr->at : NULL, "%s %s %s, %s",
                      opcodes[expr->op - OP_MUL][type->kind == TYPE_FLOAT ? 2 : type->is_unsigned],
                      ir_type(type), left, right);
}

void emit_branch(Emitter *e, const Expr *test, unsigned yes, unsigned no) {
    if (test->kind == EXPR_AND || test->kind == EXPR_OR) {
        unsigned second = new_label(e);
        emit_branch(e, test->left, test->kind == EXPR_AND ? second : yes,
                    test->kind == EXPR_AND ? no : second);
        emit_label(e, second);
        emit_branch(e, test->right, yes, no);
    } else if (test->kind == EXPR_NUMBER) {
        emit_jump(e, test->bits ? yes : no);
    } else if (test->kind == EXPR_CAST && test->left->type->kind == TYPE_BOOL) {
        emit_branch(e, test->left, yes, no);
    } else {
        emit(e, e->unit->places_all ? test->at : NULL, "br i1 %s, label %%.%u, label %%.%u",
             emit_expression(e, test), yes, no);
        e->body->label = 0;
    }
}

/* For ?:, and for && and || as choices between true and false. */
static const char *emit_choice(Emitter *e, const Type *type, const Expr *test,
                               const Expr *const alternatives[2]) {
    unsigned labels[2] = {new_label(e), new_label(e)}, end = new_label(e);
    const char *values[2] = {"true", "false"};
    emit_branch(e, test, labels[0], labels[1]);
    for (int i = 0; i < 2; i++) {
        emit_label(e, labels[i]);
        if (alternatives) values[i] = emit_expression(e, alternatives[i]);
        labels[i] = e->body->label;
        emit_jump(e, end);
    }
    emit_label(e, end);
    if (type->kind == TYPE_VOID) return NULL;
    return emit_value(e, NULL, "phi %s [%s, %%.%u], [%s, %%.%u]", ir_type(type), values[0],
                      labels[0], values[1], labels[1]);
}

/* What a reference refers to is not read, as it may be just past an array. */
static const char *emit_discarded(Emitter *e, const Expr *expr) {
    bool is_referred = expr->kind == EXPR_DEREF && is_reference(expr->left->type);
    return emit_expression(e, is_referred ? expr->left : expr);
}

static bool is_register(const Expr *expr) {
    return expr->kind == EXPR_MEMBER && expr->left->kind == EXPR_VARIABLE &&
           expr->left->var->registers;
}

static const char *emit_node(Emitter *e, const Expr *expr) {
    if (expr->type->kind == TYPE_RECORD) return emit_place(e, expr).address;
    switch (expr->kind) {
    case EXPR_NUMBER: return number_operand(e, expr);
    case EXPR_OLD_VALUE: return e->old_value;
    case EXPR_OPERAND: return e->operand;
    case EXPR_ADDRESS: return emit_place(e, expr->left).address;
    case EXPR_CAST:
        if (expr->type->kind == TYPE_VOID) return emit_discarded(e, expr->left);
        return emit_cast(e, emit_expression(e, expr->left), expr->left->type, expr->type);
    case EXPR_NEGATE:
        return emit_value(e, NULL, "fneg %s %s", ir_type(expr->type),
                          emit_expression(e, expr->left));
    case EXPR_BINARY: return emit_binary(e, expr);
    case EXPR_OFFSET: return emit_offset(e, expr, emit_expression(e, expr->left));
    case EXPR_AND:
    case EXPR_OR: return emit_choice(e, expr->type, expr, NULL);
    case EXPR_CHOICE:
        return emit_choice(e, expr->type, expr->left, (const Expr *[]){expr->right, expr->third});
    case EXPR_COMMA: emit_expression(e, expr->left); return emit_expression(e, expr->right);
    case EXPR_ASSIGN:
    case EXPR_UPDATE: return emit_change(e, expr, &(Place){0});
    case EXPR_CALL: return emit_call(e, expr, NULL);
    case EXPR_CLEANUP: return emit_before_cleanup(e, expr);
    case EXPR_INITIALIZE: return emit_place(e, expr).address;
    case EXPR_MATRIX: emit_matrix_operation(e, expr); return NULL;
    case EXPR_STATEMENTS:
        emit_statements(e, expr->statements);
        return expr->left ? emit_expression(e, expr->left) : NULL;
    default:
        if (is_register(expr)) return emit_register(e, expr->left->var, expr->member);
        return emit_load(e, access_position(expr), emit_place(e, expr));
    }
}

const char *emit_expression(Emitter *e, const Expr *expr) {
    const Token *outer = move_position(e, expr->at);
    const char *value = emit_node(e, expr);
    e->at = outer;
    return value;
}
