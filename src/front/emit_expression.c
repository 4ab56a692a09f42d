/* Writes expressions. A scalar's value is an operand; a struct has only a place. */
#include "syntax.h"

static const char *number_operand(Front *f, const Expr *number) {
    const Type *type = number->type;
    uint64_t bits = number->bits;
    if (is_narrow(type))
        return format(f->arena, equal(type->ir, "half") ? "0xH%04X" : "%u",
                      narrow_float(number->real, type->fraction_bits));
    if (type->kind == TYPE_FLOAT) {
        memcpy(&bits, &number->real, sizeof bits);
        char *hex = memcpy(NEW(f->arena, char, 19), "0x", 3);
        for (int i = 0; i < 16; i++) hex[2 + i] = "0123456789ABCDEF"[bits >> (60 - 4 * i) & 15];
        return hex;
    }
    if (type->kind == TYPE_POINTER)
        return bits ? format(f->arena, "inttoptr (i64 %" PRId64 " to ptr)", (int64_t)bits) : "null";
    return format(f->arena, "%" PRId64, (int64_t)bits);
}

static Place place_of_variable(Front *f, const Token *at, Var *var) {
    if (var->storage != IN_FRAME) {
        var->address = address_of_global(f, at, var);
    } else if (!var->address) {
        var->address = emit_local(f, var->name, var->type, var->align);
        var->owner = f->body.func;
    } else if (var->owner != f->body.func) {
        error_at(f, at, "'%s' belongs to another function", var->name);
    }
    return (Place){var->address, var->type, (unsigned)max_size(var->align, type_align(var->type)),
                   NULL};
}

/* An element of an array that lies in a packed struct is no better aligned than that array. */
static Place emit_pointed_place(Front *f, Expr *pointer, const Type *type) {
    Expr *start = pointer->kind == EXPR_OFFSET ? pointer->left : pointer;
    Place place = natural_place(NULL, type);
    if (start->kind != EXPR_ADDRESS || start->left->kind == EXPR_FUNCTION) {
        place.address = emit_expression(f, pointer);
        return place;
    }
    Place array = emit_place(f, start->left);
    Expr held = {EXPR_HELD, .type = start->type, start->at, .text = array.address},
         offset = *pointer;
    offset.left = &held;
    place.address = start == pointer ? array.address : emit_expression(f, &offset);
    place.align = (unsigned)min_size(place.align, array.align);
    return place;
}

static Place emit_record_choice(Front *f, Expr *choice) {
    Place result = natural_place(emit_local(f, "", choice->type, 0), choice->type);
    unsigned yes = new_label(f), no = new_label(f), end = new_label(f);
    emit_branch(f, choice->left, yes, no);
    emit_label(f, yes);
    emit_assignment(f, choice->right->at, result, choice->right);
    emit_jump(f, end);
    emit_label(f, no);
    emit_assignment(f, choice->third->at, result, choice->third);
    emit_label(f, end);
    return result;
}

Place emit_place(Front *f, Expr *expr) {
    Place place = {0};
    switch (expr->kind) {
    case EXPR_LITERAL:
        emit_initials(f, expr->var);
        return place_of_variable(f, expr->at, expr->var);
    case EXPR_VARIABLE: return place_of_variable(f, expr->at, expr->var);
    case EXPR_DEREF: return emit_pointed_place(f, expr->left, expr->type);
    case EXPR_MEMBER:
        place = place_within(f, emit_place(f, expr->left), expr->member->offset, expr->type);
        place.bit_field = expr->member->bits ? expr->member : NULL;
        return place;
    case EXPR_FUNCTION:
        return (Place){symbol_of_function(f, expr->at, expr->func), expr->type, 1, NULL};
    case EXPR_CHOICE: return emit_record_choice(f, expr);
    case EXPR_COMMA: emit_expression(f, expr->left); return emit_place(f, expr->right);
    case EXPR_STATEMENTS: emit_statements(f, expr->statements); return emit_place(f, expr->left);
    case EXPR_ASSIGN: {
        Place from = emit_place(f, expr->right);
        place = emit_place(f, expr->left);
        emit_copy(f, expr->at, place, from);
        return place;
    }
    default: return natural_place(emit_call(f, expr), expr->type);
    }
}

void emit_assignment(Front *f, const Token *at, Place place, Expr *value) {
    if (is_scalar(place.type))
        emit_store(f, at, place, emit_expression(f, value));
    else
        emit_copy(f, value->at, place, emit_place(f, value));
}

void emit_initials(Front *f, Var *var) {
    Place whole = place_of_variable(f, var->at, var);
    for (size_t i = 0; i < var->initials.count; i++) {
        const Initial *initial = &var->initials.items[i];
        Place place = place_within(f, whole, initial->offset, initial->type);
        place.bit_field = initial->bit_field;
        if (initial->value)
            emit_assignment(f, NULL, place, initial->value);
        else if (!initial->bit_field)
            emit_clear(f, place);
    }
}

static const char *cast_opcode(const Type *from, const Type *to) {
    if (from->kind == TYPE_POINTER) return "ptrtoint";
    if (from->kind == TYPE_FLOAT)
        return to->kind != TYPE_FLOAT  ? (to->is_unsigned ? "fptoui" : "fptosi")
               : to->size > from->size ? "fpext"
                                       : "fptrunc";
    if (to->kind == TYPE_FLOAT) return from->is_unsigned ? "uitofp" : "sitofp";
    return to->size < from->size ? "trunc" : from->is_unsigned ? "zext" : "sext";
}

static const char *emit_cast(Front *f, const char *value, const Type *from, const Type *to) {
    if (to->kind == TYPE_VOID || equal(from->ir, to->ir)) return value;
    if (to->kind == TYPE_BOOL)
        return emit_value(f, NULL, "%s %s %s, zeroinitializer",
                          from->kind == TYPE_FLOAT ? "fcmp une" : "icmp ne", from->ir, value);
    if (to->kind == TYPE_POINTER)
        return emit_value(f, NULL, "inttoptr i64 %s to ptr",
                          emit_cast(f, value, from, basic(LONG_TYPE)));
    /* A GPU converts to at least 32 bits. */
    if (from->kind == TYPE_FLOAT && to->kind == TYPE_INTEGER && to->size < 4) {
        const Type *wide = basic(to->is_unsigned ? UNSIGNED_TYPE : INT_TYPE);
        return emit_cast(f, emit_cast(f, value, from, wide), wide, to);
    }
    return emit_value(f, NULL, "%s %s %s to %s", cast_opcode(from, to), from->ir, value, to->ir);
}

static const char *emit_binary(Front *f, Expr *expr) {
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
    const char *left = emit_expression(f, expr->left), *right = emit_expression(f, expr->right);
    return emit_value(f, expr->op == OP_DIV || expr->op == OP_REM ? expr->at : NULL, "%s %s %s, %s",
                      opcodes[expr->op][type->kind == TYPE_FLOAT ? 2 : type->is_unsigned], type->ir,
                      left, right);
}

void emit_branch(Front *f, Expr *test, unsigned yes, unsigned no) {
    if (test->kind == EXPR_AND || test->kind == EXPR_OR) {
        unsigned second = new_label(f);
        emit_branch(f, test->left, test->kind == EXPR_AND ? second : yes,
                    test->kind == EXPR_AND ? no : second);
        emit_label(f, second);
        emit_branch(f, test->right, yes, no);
    } else if (test->kind == EXPR_NUMBER) {
        emit_jump(f, test->bits ? yes : no);
    } else if (test->kind == EXPR_CAST && test->left->type->kind == TYPE_BOOL) {
        emit_branch(f, test->left, yes, no);
    } else {
        emit(f, NULL, "br i1 %s, label %%.%u, label %%.%u", emit_expression(f, test), yes, no);
        f->body.label = 0;
    }
}

/* For ?:, and for && and || as choices between true and false. */
static const char *emit_choice(Front *f, const Type *type, Expr *test, Expr *alternatives[2]) {
    unsigned labels[2] = {new_label(f), new_label(f)}, end = new_label(f);
    const char *values[2] = {"true", "false"};
    emit_branch(f, test, labels[0], labels[1]);
    for (int i = 0; i < 2; i++) {
        emit_label(f, labels[i]);
        if (alternatives) values[i] = emit_expression(f, alternatives[i]);
        labels[i] = f->body.label;
        emit_jump(f, end);
    }
    emit_label(f, end);
    if (type->kind == TYPE_VOID) return NULL;
    return emit_value(f, NULL, "phi %s [%s, %%.%u], [%s, %%.%u]", type->ir, values[0], labels[0],
                      values[1], labels[1]);
}

/* Only what goes through a pointer can fail, and needs a position. */
static const Token *access_position(const Expr *target) {
    return target->kind == EXPR_VARIABLE && target->var->storage == IN_FRAME ? NULL : target->at;
}

static const char *emit_update(Front *f, Expr *update) {
    Expr *old = update->args.items[0], *operand = update->args.items[1];
    operand->text = emit_expression(f, update->right);
    Place place = emit_place(f, update->left);
    old->text = emit_load(f, access_position(update->left), place);
    const char *fresh =
        emit_store(f, access_position(update->left), place, emit_expression(f, update->third));
    return update->yields_old ? old->text : fresh;
}

const char *emit_expression(Front *f, Expr *expr) {
    const char *first = NULL;
    if (expr->type->kind == TYPE_RECORD) return emit_place(f, expr).address;
    switch (expr->kind) {
    case EXPR_NUMBER: return number_operand(f, expr);
    case EXPR_HELD: return expr->text;
    case EXPR_ADDRESS: return emit_place(f, expr->left).address;
    case EXPR_CAST:
        return emit_cast(f, emit_expression(f, expr->left), expr->left->type, expr->type);
    case EXPR_NEGATE:
        return emit_value(f, NULL, "fneg %s %s", expr->type->ir, emit_expression(f, expr->left));
    case EXPR_BINARY: return emit_binary(f, expr);
    case EXPR_OFFSET:
        first = emit_expression(f, expr->left);
        return emit_value(f, NULL, "getelementptr inbounds %s, ptr %s, i64 %s",
                          ir_memory_type(f, expr->type->base), first,
                          emit_expression(f, expr->right));
    case EXPR_AND:
    case EXPR_OR: return emit_choice(f, expr->type, expr, NULL);
    case EXPR_CHOICE:
        return emit_choice(f, expr->type, expr->left, (Expr *[]){expr->right, expr->third});
    case EXPR_COMMA: emit_expression(f, expr->left); return emit_expression(f, expr->right);
    case EXPR_ASSIGN:
        first = emit_expression(f, expr->right);
        return emit_store(f, access_position(expr->left), emit_place(f, expr->left), first);
    case EXPR_UPDATE: return emit_update(f, expr);
    case EXPR_CALL: return emit_call(f, expr);
    case EXPR_REGISTER: return emit_register(f, expr->text);
    case EXPR_STATEMENTS:
        emit_statements(f, expr->statements);
        return expr->left ? emit_expression(f, expr->left) : NULL;
    default: return emit_load(f, access_position(expr), emit_place(f, expr));
    }
}
