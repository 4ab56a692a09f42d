/* Initializers (C99 6.7.8). Each becomes a flat list of values with their offsets. */
#include "meaning.h"

/* What is left of one pair of braces. */
typedef struct Filling {
    Semantics *s;
    Var *var;
    Expr *head; /* the next item, less the designators that were followed; NULL at the end */
    Expr *const *rest, *const *end;
} Filling;

static uint64_t fill_object(Filling *in, Initial place);

void add_initial(Semantics *s, Var *var, Initial place, Expr *value) {
    place.value = value;
    PUSH(s->arena, var->initials, place);
}

static Expr *take_item(Filling *in) {
    Expr *item = in->head;
    in->head = in->rest == in->end ? NULL : *in->rest++;
    return item;
}

static uint64_t part_count(const Type *type) {
    return type->kind == TYPE_ARRAY ? (uint64_t)type->length : type->layout->members.count;
}

Initial part_of(Initial whole, uint64_t index) {
    const Type *type = whole.type;
    if (type->kind == TYPE_ARRAY)
        return (Initial){.offset = whole.offset + index * type_size(type->base),
                         .type = type->base};
    const Member *member = &type->layout->members.items[index];
    return (Initial){.offset = whole.offset + member->offset,
                     .type = member->type,
                     .bit_field = member->bits ? member : NULL};
}

static bool has_constructors(const Type *type) {
    return type->kind == TYPE_RECORD && type->layout->has_constructors;
}

/* A default value may name other members. */
static Expr *address_of_part(Semantics *s, Var *var, Initial part) {
    Member member = {.type = unqualified(s->arena, part.type), .offset = part.offset};
    return address_expr(s, var->at,
                        new_expr(s, (Expr){.kind = EXPR_MEMBER,
                                           .type = member.type,
                                           .at = var->at,
                                           .left = variable_expr(s, var->at, var),
                                           .member = COPY_OF(s->arena, Member, &member),
                                           .is_lvalue = true}));
}

static void fill_with(Semantics *s, Var *var, Initial place, Expr *value);

/* Gives their default values to those of the parts from `first` up to `end` that have any. */
static void add_defaults(Semantics *s, Var *var, Initial whole, uint64_t first, uint64_t end) {
    if (!has_defaults(whole.type) || (int64_t)end < 0) return;
    if (has_constructors(whole.type)) {
        add_initial(s, var, whole, construct_by_default(s, var->at, whole.type));
        return;
    }
    if (whole.type->kind == TYPE_ARRAY && first < end) {
        Initial elements = part_of(whole, first);
        const Type *element = element_of(elements.type);
        elements.repeats =
            (end - first) * (type_size(elements.type) / max_size(type_size(element), 1)) - 1;
        elements.type = element;
        add_initial(s, var, elements, make_literal(s, element, list_expr(s, var->at, (Exprs){0})));
        return;
    }
    for (uint64_t i = first; i < end; i++) {
        Initial part = part_of(whole, i);
        const Deferred *fallback = whole.type->layout->members.items[i].fallback;
        if (fallback)
            fill_with(s, var, part, read_deferred(s, fallback, address_of_part(s, var, whole)));
        else if (!whole.type->layout->is_union && has_defaults(part.type))
            add_defaults(s, var, part, 0, part_count(part.type));
    }
}

/* A name inside an anonymous member is left for that. */
static uint64_t follow_designator(Filling *in, const Type *type) {
    const Expr *designator = in->head;
    const Token *at = designator->at;
    if (is_scalar(type) || (designator->right != NULL) != (type->kind == TYPE_ARRAY))
        error_at(at, "this designator does not fit '%s'", type_name(in->s->arena, type));
    if (designator->right) {
        uint64_t index = designator->right->bits;
        if (index >=
            min_size(part_count(type), MAX_OBJECT_BYTES / max_size(type_size(type->base), 1)))
            error_at(at, "this index is outside the array");
        in->head = designator->left;
        return index;
    }
    for (uint64_t i = 0; i < part_count(type); i++) {
        const Member *member = &type->layout->members.items[i];
        if (member->name == at->name) in->head = designator->left;
        if (member->name ? member->name == at->name
                         : find_here(member->type->layout->scope, at->name, MEANS_MEMBER) != NULL)
            return i;
    }
    no_such_member(in->s, type, at);
}

typedef enum Entrance { BY_BRACES, BY_DESIGNATOR, BY_ORDER } Entrance;

static uint64_t fill_parts(Filling *in, Initial whole, Entrance entrance);

static void fill_designated(Filling *in, Initial place, bool is_new) {
    if (in->head->kind != EXPR_DESIGNATOR) {
        if (in->head->kind == EXPR_LIST) add_initial(in->s, in->var, place, NULL);
        fill_object(in, place);
        return;
    }
    if (has_constructors(place.type))
        error_at(in->head->at, "a class with constructors takes no designators");
    if (is_new && has_defaults(place.type))
        add_defaults(in->s, in->var, place, 0, part_count(place.type));
    fill_parts(in, place, BY_DESIGNATOR);
}

/* Without braces of its own, an aggregate takes what it needs from the list around it. Returns how
 * many parts were reached. */
static uint64_t fill_parts(Filling *in, Initial whole, Entrance entrance) {
    Semantics *s = in->s;
    bool is_union = whole.type->kind == TYPE_RECORD && whole.type->layout->is_union;
    uint64_t reached = 0;
    descend(in->var->at);
    for (uint64_t index = 0; in->head; reached = max_size(reached, ++index)) {
        bool is_designated = in->head->kind == EXPR_DESIGNATOR;
        bool is_full = !is_designated && (index >= part_count(whole.type) || (is_union && reached));
        if (entrance != BY_BRACES && reached && (is_designated || is_full)) break;
        if (is_full && entrance == BY_BRACES)
            error_at(in->head->at, "too many values for '%s'", type_name(s->arena, whole.type));
        if (is_full) error_at(in->head->at, "an empty member needs braces of its own");
        if (!is_designated) {
            fill_object(in, part_of(whole, index));
            continue;
        }
        index = follow_designator(in, whole.type);
        if (entrance == BY_BRACES && !is_union) add_defaults(s, in->var, whole, reached, index);
        fill_designated(in, part_of(whole, index), index >= reached);
    }
    if (entrance != BY_DESIGNATOR && !(is_union && reached))
        add_defaults(s, in->var, whole, reached, part_count(whole.type));
    ascend(in->var->at);
    return reached;
}

static bool takes_string(const Type *type, const Expr *value) {
    return type->kind == TYPE_ARRAY && type->base->kind == TYPE_INTEGER && type->base->size == 1 &&
           literal_text(value);
}

static uint64_t fill_from_string(Filling *in, Initial place) {
    Expr *string = take_item(in);
    uint64_t length = (uint64_t)string->type->length;
    if (length - 1 > part_count(place.type)) error_at(string->at, "this string is too long");
    place.type =
        array_of(in->s->arena, place.type->base, (int64_t)min_size(length, part_count(place.type)));
    add_initial(in->s, in->var, place, string);
    return length;
}

static bool is_whole_record(const Type *type, const Expr *value) {
    return type->kind == TYPE_RECORD && value->type->kind == TYPE_RECORD &&
           (base_distance(value->type, type) >= 0 || converts_to_triple(value->type, type));
}

static uint64_t fill_braced(Semantics *s, Var *var, Initial place, const Expr *list) {
    Exprs items = list->args;
    if (has_constructors(place.type) || (is_reference(place.type))) {
        add_initial(s, var, place,
                    is_reference(place.type) ? bind_reference(s, (Expr *)list, place.type)
                                             : make_construction(s, list->at, place.type, items));
        return 1;
    }
    Filling in = {.s = s, .var = var, .rest = items.items, .end = END_OF(items)};
    take_item(&in);
    if (!in.head && is_scalar(place.type))
        in.head = cast_to(s, integer_expr(s, list->at, basic(INT_TYPE), 0), place.type);
    if (in.head && is_scalar(place.type) && in.head->kind != EXPR_LIST &&
        (in.head->type->layout ||
         (is_enum(place.type) && place.type->enumeration->is_fixed && is_integer(in.head->type))))
        in.head = cast_to(s, in.head, place.type);
    bool is_one_value = in.head && in.head->kind != EXPR_DESIGNATOR &&
                        (is_scalar(place.type) || takes_string(place.type, in.head) ||
                         is_whole_record(place.type, in.head));
    descend(list->at);
    uint64_t reached = is_one_value ? fill_object(&in, place) : fill_parts(&in, place, BY_BRACES);
    if (in.head) error_at(in.head->at, "too many values for '%s'", type_name(s->arena, place.type));
    ascend(list->at);
    return reached;
}

static uint64_t fill_object(Filling *in, Initial place) {
    Semantics *s = in->s;
    Expr *value = in->head;
    if (place.type->kind == TYPE_ARRAY && place.type->length < 0 && place.type != in->var->type)
        error_at(value->at, "a member without a length cannot be initialised");
    if (value->kind == EXPR_LIST) return fill_braced(s, in->var, place, take_item(in));
    if (takes_string(place.type, value)) return fill_from_string(in, place);
    bool constructs =
        has_constructors(place.type) || (!s->here.has_c_types && place.type->layout &&
                                         rank_of(s, value, place.type, true).rank < NO_CONVERSION);
    if (!is_scalar(place.type) && !is_whole_record(place.type, value) && !constructs)
        return fill_parts(in, place, BY_ORDER);
    add_initial(s, in->var, place, convert(s, take_item(in), place.type));
    return 1;
}

static void fill_with(Semantics *s, Var *var, Initial place, Expr *value) {
    if (value->kind != EXPR_LIST && place.type->kind != TYPE_ARRAY) {
        add_initial(s, var, place, convert(s, value, place.type));
        return;
    }
    if (!is_scalar(place.type)) add_initial(s, var, place, NULL);
    fill_object(&(Filling){.s = s, .var = var, .head = value}, place);
}

void initialize(Semantics *s, Var *var, Expr *initializer) {
    Initial whole = {.type = var->type};
    bool is_array = var->type->kind == TYPE_ARRAY, is_list = initializer->kind == EXPR_LIST;
    if (!is_array) require_complete(var->at, var->type);
    if (is_variable_length(var->type))
        error_at(var->at, "the length of an array must be a constant");
    if (!is_array && (!is_list || initializer->is_parenthesised)) {
        add_initial(s, var, whole,
                    is_list ? make_construction(s, initializer->at, var->type, initializer->args)
                            : convert(s, initializer, var->type));
        return;
    }
    if (!is_list && !takes_string(var->type, initializer))
        error_at(initializer->at, "expected '{', to initialise an array");
    if (!is_scalar(var->type) && !has_constructors(var->type)) add_initial(s, var, whole, NULL);
    uint64_t reached = fill_object(&(Filling){.s = s, .var = var, .head = initializer}, whole);
    if (!is_complete(var->type))
        var->initials.items[0].type = var->type =
            array_of(s->arena, var->type->base, (int64_t)reached);
}

void initialize_by_default(Semantics *s, Var *var) {
    complete_if_instance(var->at, var->type);
    if (has_defaults(var->type) && !is_variable_length(var->type))
        add_defaults(s, var, (Initial){.type = var->type}, 0, part_count(var->type));
}

Expr *literal_expr(Semantics *s, const Token *at, Var *var) {
    unsigned depth = 0;
    var->is_literal = true;
    for (size_t i = 0; i < var->initials.count; i++)
        if (var->initials.items[i].value)
            depth = (unsigned)max_size(depth, var->initials.items[i].value->depth);
    return new_expr(
        s, (Expr){.kind = EXPR_LITERAL, .type = var->type, .at = at, .var = var, .depth = depth});
}

Expr *make_literal(Semantics *s, const Type *type, Expr *list) {
    Var *var = new_var(s, list->at, "literal", type);
    initialize(s, var, list);
    return literal_expr(s, list->at, var);
}
