/* Initializers (C99 6.7.8). Each becomes a flat list of values with their offsets, in order, so
 * that a later one overwrites an earlier one. */
#include "syntax.h"

typedef struct Filling {
    Front *f;
    Var *var;
    Expr *ahead; /* a value that was read to see whether it is a whole struct */
} Filling;

static uint64_t fill_object(Filling *in, Initial place);

static void add_initial(Filling *in, Initial place, Expr *value) {
    place.value = value;
    PUSH(in->f->arena, in->var->initials, place);
}

static Expr *take_value(Filling *in) {
    Expr *value = in->ahead ? in->ahead : parse_assignment(in->f);
    in->ahead = NULL;
    return value;
}

static uint64_t part_count(const Type *type) {
    return type->kind == TYPE_ARRAY ? (uint64_t)type->length : type->layout->members.count;
}

static Initial part_of(Initial whole, uint64_t index) {
    const Type *type = whole.type;
    if (type->kind == TYPE_ARRAY)
        return (Initial){whole.offset + index * type_size(type->base), type->base, NULL, NULL};
    const Member *member = &type->layout->members.items[index];
    return (Initial){whole.offset + member->offset, member->type, member->bits ? member : NULL,
                     NULL};
}

static bool at_designator(const Filling *in) {
    return !in->ahead && (looking_at(in->f, ".") || looking_at(in->f, "["));
}

/* designator: "[" constant "]" | "." name. A name inside an anonymous member is left to that. */
static uint64_t parse_designator(Front *f, const Type *type) {
    const Token *at = f->at;
    if (spelt(at, "[") != (type->kind == TYPE_ARRAY) || is_scalar(type))
        error_at(f, at, "this designator does not fit '%s'", type_name(f, type));
    if (take_if(f, "[")) {
        uint64_t index = (uint64_t)parse_constant(f);
        if (index >=
            min_size(part_count(type), MAX_OBJECT_BYTES / max_size(type_size(type->base), 1)))
            error_at(f, at + 1, "this index is outside the array");
        expect(f, "]");
        return index;
    }
    const Name *name = at[1].name;
    for (uint64_t i = 0; i < part_count(type); i++) {
        const Member *member = &type->layout->members.items[i];
        if (member->name == name) {
            f->at += 2;
            return i;
        }
        if (!member->name && map_get(&member->type->layout->by_name, name)) return i;
    }
    no_such_member(f, type, at + 1);
}

static uint64_t fill_parts(Filling *in, Initial whole, bool is_braced, bool is_designated);

static void fill_designated(Filling *in, Initial place) {
    if (at_designator(in)) {
        fill_parts(in, place, false, true);
        return;
    }
    expect(in->f, "=");
    if (looking_at(in->f, "{")) add_initial(in, place, NULL);
    fill_object(in, place);
}

/* Without braces of its own, an aggregate takes what it needs from the list around it. Returns how
 * many parts were reached. */
static uint64_t fill_parts(Filling *in, Initial whole, bool is_braced, bool is_designated) {
    Front *f = in->f;
    bool is_union = whole.type->kind == TYPE_RECORD && whole.type->layout->is_union;
    uint64_t reached = 0;
    descend(f, f->at);
    for (uint64_t index = 0; in->ahead || !looking_at(f, "}");) {
        if (at_designator(in) && (is_braced || is_designated)) {
            index = parse_designator(f, whole.type);
            fill_designated(in, part_of(whole, index));
        } else if (index < part_count(whole.type) && !(is_union && reached)) {
            fill_object(in, part_of(whole, index));
        } else if (is_braced) {
            error_at(f, f->at, "too many values for '%s'", type_name(f, whole.type));
        } else {
            error_at(f, f->at, "an empty member needs braces of its own");
        }
        reached = max_size(reached, ++index);
        is_designated = false;
        bool is_full = is_union || index == part_count(whole.type);
        if (!looking_at(f, ",")) break;
        if (!is_braced && (is_full || spelt(f->at + 1, ".") || spelt(f->at + 1, "["))) break;
        take(f);
    }
    ascend(f);
    return reached;
}

static bool takes_string(const Filling *in, const Type *type, const Token *next) {
    if (type->kind != TYPE_ARRAY || type->base->kind != TYPE_INTEGER || type->base->size != 1)
        return false;
    if (in->ahead) return literal_text(in->ahead) != NULL;
    while (next->kind == TOKEN_STRING) next++;
    return next[-1].kind == TOKEN_STRING && !spelt(next, "[");
}

static uint64_t fill_from_string(Filling *in, Initial place) {
    Expr *string = take_value(in);
    if (!literal_text(string)) error_at(in->f, string->at, "expected a string");
    uint64_t length = (uint64_t)string->type->length;
    if (length - 1 > part_count(place.type)) error_at(in->f, string->at, "this string is too long");
    place.type =
        array_of(in->f, place.type->base, (int64_t)min_size(length, part_count(place.type)));
    add_initial(in, place, string);
    return length;
}

static uint64_t fill_braced(Filling *in, Initial place) {
    Front *f = in->f;
    uint64_t reached = 0;
    descend(f, expect(f, "{"));
    if (is_scalar(place.type) && looking_at(f, "}"))
        add_initial(in, place, convert(f, integer_expr(f, f->at, basic(INT_TYPE), 0), place.type));
    else if (is_scalar(place.type) || takes_string(in, place.type, f->at))
        reached = fill_object(in, place);
    else
        reached = fill_parts(in, place, true, false);
    take_if(f, ",");
    if (!take_if(f, "}")) expected(f, "',' or '}'");
    ascend(f);
    return reached;
}

/* initializer: value | "{" [designators "="] initializer {"," ...} [","] "}" */
static uint64_t fill_object(Filling *in, Initial place) {
    Front *f = in->f;
    if (place.type->kind == TYPE_ARRAY && place.type->length < 0 && place.type != in->var->type)
        error_at(f, f->at, "a member without a length cannot be initialised");
    if (!in->ahead && looking_at(f, "{")) return fill_braced(in, place);
    if (takes_string(in, place.type, f->at)) return fill_from_string(in, place);
    if (place.type->kind == TYPE_RECORD) in->ahead = take_value(in);
    if (is_scalar(place.type) ||
        (place.type->kind == TYPE_RECORD && same_type(in->ahead->type, place.type))) {
        add_initial(in, place, convert(f, take_value(in), place.type));
        return 1;
    }
    return fill_parts(in, place, false, false);
}

void parse_initializer(Front *f, Var *var) {
    Filling in = {f, var, NULL};
    Initial whole = {0, var->type, NULL, NULL};
    if (var->type->kind != TYPE_ARRAY) require_complete(f, var->at, var->type);
    if (is_variable_length(var->type))
        error_at(f, var->at, "the length of an array must be a constant");
    if (looking_at(f, "(")) {
        add_initial(&in, whole, parse_construction(f, var->at, var->type));
        return;
    }
    take_if(f, "=");
    if (looking_at(f, "{") && !is_scalar(var->type)) add_initial(&in, whole, NULL);
    if (var->type->kind == TYPE_ARRAY && !looking_at(f, "{")) {
        if (!takes_string(&in, var->type, f->at)) expected(f, "'{', to initialise an array");
        add_initial(&in, whole, NULL);
    } else if (!looking_at(f, "{")) {
        add_initial(&in, whole, convert(f, parse_assignment(f), var->type));
        return;
    }
    uint64_t reached = fill_object(&in, whole);
    if (!is_complete(var->type))
        var->initials.items[0].type = var->type =
            qualified(f, array_of(f, var->type->base, (int64_t)reached), var->type->qualifiers);
}

void initialize_by_default(Front *f, Var *var) {
    if (var->storage != IN_FRAME || !is_builtin_record(f, var->type, "dim3") || var->initials.count)
        return;
    Expr *ones = call_builtin(f, var->at, "__gj_dim3", (Exprs){0});
    PUSH(f->arena, var->initials, (Initial){0, var->type, NULL, ones});
}

/* A compound literal gives its own values in its place. */
static void add_static_initials(Front *f, Initials *flat, Initials initials, uint64_t offset) {
    for (size_t i = 0; i < initials.count; i++) {
        Initial initial = initials.items[i];
        const Expr *value = initial.value, *root = NULL;
        initial.offset += offset;
        if (value && value->type->kind == TYPE_RECORD && value->var &&
            (value->kind == EXPR_LITERAL || value->var->is_literal ||
             (value->kind == EXPR_VARIABLE && value->type->qualifiers & QUALIFIER_CONST &&
              value->var->is_defined && value->var->storage != IN_FRAME))) {
            add_static_initials(f, flat, value->var->initials, initial.offset);
            continue;
        }
        if (value && value->kind != EXPR_NUMBER && !literal_text(value) &&
            (!fold_address(value, &root, &(uint64_t){0}) ||
             (root && root->var && root->var->storage == IN_SHARED)))
            error_at(f, value->at,
                     "a variable outside a function needs a constant as its initial value");
        PUSH(f->arena, *flat, initial);
    }
}

void check_static_initials(Front *f, Var *var) {
    Initials flat = {0};
    add_static_initials(f, &flat, var->initials, 0);
    var->initials = flat;
}
