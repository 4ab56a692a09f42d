/* Virtual functions. An object, and each of its further bases that has any, begins with a pointer
 * to a table. An entry there is a function, and the bytes to add to the object's address for it. */
#include "../meaning.h"

enum { ENTRY_WORDS = 2 };

static bool overrides(const Func *method, const Func *other) {
    if (method->role == DESTRUCTOR || other->role == DESTRUCTOR) return method->role == other->role;
    return method->self && !method->generic && equal(method->name, other->name) &&
           same_params(method->type, other->type);
}

static bool overrides_any_in(const Func *method, const Layout *layout) {
    for (size_t i = 0; i < layout->slots.count; i++)
        if (overrides(method, layout->slots.items[i])) return true;
    for (size_t i = 0; layout->base_count && i < layout->members.count; i++)
        if (layout->members.items[i].is_base &&
            overrides_any_in(method, layout->members.items[i].type->layout))
            return true;
    return false;
}

static bool has_table(const Member *member) {
    return member->is_base && member->type->layout->is_dynamic;
}

void assign_slots(Semantics *s, Layout *layout) {
    for (size_t i = 0; i < layout->members.count; i++) {
        const Member *base = &layout->members.items[i];
        for (size_t k = 0; has_table(base) && !base->offset && k < base->type->layout->slots.count;
             k++)
            PUSH(s->arena, layout->slots, base->type->layout->slots.items[k]);
    }
    for (size_t i = 0; i < layout->methods.count; i++) {
        Func *method = layout->methods.items[i];
        if (!(method->attributes.flags & IS_VIRTUAL) && !overrides_any_in(method, layout)) continue;
        size_t slot = 0;
        while (slot < layout->slots.count && !overrides(method, layout->slots.items[slot])) slot++;
        if (slot == layout->slots.count) PUSH(s->arena, layout->slots, method);
        layout->slots.items[slot] = method;
        method->slot = slot + 1;
    }
}

/* A base within a whole object, and the way out from it. */
typedef struct Subobject {
    const Layout *layout;
    uint64_t offset;
    const struct Subobject *outer;
} Subobject;

static bool is_callable(const Func *method) {
    unsigned flags = method->attributes.flags;
    bool is_host_only =
        method->owner->has_device_methods && !(flags & (IS_DEVICE | IS_DEFAULTED | IS_CONSTEXPR));
    return !(flags & (IS_PURE | IS_DELETED)) && !is_host_only;
}

static void check_result(const Func *method, const Func *declared) {
    const Type *given = method->type->base->base, *wanted = declared->type->base->base;
    const Layout *layout = given && wanted ? given->layout : NULL;
    while (layout && layout != wanted->layout)
        layout = layout->base_count && !layout->members.items->offset
                     ? layout->members.items->type->layout
                     : NULL;
    if (given && given->layout && !layout)
        lacks_feature(method->at, "a virtual function whose result must be moved to another base");
}

static void add_table_entry(Semantics *s, Var *table, const Subobject *part, size_t slot) {
    Func *method = part->layout->slots.items[slot];
    const Func *declared = method;
    uint64_t offset = part->offset;
    for (const Subobject *outer = part->outer; outer; outer = outer->outer)
        for (size_t i = 0; i < outer->layout->slots.count; i++) {
            Func *other = outer->layout->slots.items[i];
            if (other->owner != outer->layout || !overrides(other, method)) continue;
            method = other;
            offset = outer->offset;
        }
    if (!is_callable(method)) return;
    check_result(method, declared);
    const Type *word = table->type->base;
    Expr *function = new_expr(
        s, (Expr){.kind = EXPR_FUNCTION, .type = method->type, .at = method->at, .func = method});
    Initial whole = {.type = table->type};
    add_initial(s, table, part_of(whole, ENTRY_WORDS * slot),
                make_cast(s, value_of(s, function), word));
    add_initial(s, table, part_of(whole, ENTRY_WORDS * slot + 1),
                integer_expr(s, table->at, word, offset - part->offset));
}

static void add_tables(Semantics *s, const Token *at, Layout *whole, const Subobject *part) {
    const Layout *layout = part->layout;
    if (!part->outer || part->offset != part->outer->offset) {
        const Type *word =
            qualified(s->arena, pointer_to(s->arena, basic(VOID_TYPE)), QUALIFIER_CONST);
        Var *table = new_var(
            s, at, "virtual functions",
            array_of(s->arena, word, (int64_t)(ENTRY_WORDS * max_size(layout->slots.count, 1))));
        table->storage = IN_DEVICE;
        table->is_defined = true;
        for (size_t i = 0; i < layout->slots.count; i++) add_table_entry(s, table, part, i);
        evaluate_contents(s, table);
        PUSH(s->arena, whole->tables, (VirtualTable){part->offset, table});
    }
    for (size_t i = 0; i < layout->members.count; i++) {
        const Member *base = &layout->members.items[i];
        if (has_table(base))
            add_tables(s, at, whole,
                       &(Subobject){base->type->layout, part->offset + base->offset, part});
    }
}

static Expr *at_offset(Semantics *s, Expr *pointer, Expr *bytes, const Type *type) {
    pointer = make_cast(s, pointer, pointer_to(s->arena, basic(CHAR_TYPE)));
    return make_cast(s, make_offset(s, pointer->at, pointer, bytes), pointer_to(s->arena, type));
}

Expr *set_tables(Semantics *s, const Token *at, Layout *layout, Expr *self) {
    Expr *work = NULL;
    if (layout->is_dynamic && !layout->tables.count)
        add_tables(s, at, layout, &(Subobject){layout, 0, NULL});
    for (size_t i = 0; i < layout->tables.count; i++) {
        VirtualTable table = layout->tables.items[i];
        Expr *address = value_of(s, variable_expr(s, at, table.var));
        Expr *place =
            at_offset(s, self, integer_expr(s, at, basic(LONG_TYPE), table.offset), address->type);
        work = make_sequence(s, work, plain_assignment(s, make_deref(s, at, place), address));
    }
    return work;
}

static Expr *table_word(Semantics *s, Expr *object, size_t index, const Type *type) {
    const Token *at = object->at;
    Expr *table =
        make_deref(s, at, make_cast(s, object, pointer_to(s->arena, pointer_to(s->arena, type))));
    return make_index(s, at, table, integer_expr(s, at, basic(LONG_TYPE), index));
}

Expr *find_in_table(Semantics *s, const Func *method, Expr **pointer) {
    size_t first = ENTRY_WORDS * (method->slot - 1);
    Expr *again = NULL, *object = held(s, *pointer, &again);
    *pointer =
        at_offset(s, again, table_word(s, again, first + 1, basic(LONG_TYPE)), basic(VOID_TYPE));
    return table_word(s, object, first, pointer_to(s->arena, method->type));
}
