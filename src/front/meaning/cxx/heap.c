/* new and delete. The library has their loops over arrays. */
#include "../meaning.h"

/* The class's or the source's own, or else the library's. */
static Expr *call_allocator(Semantics *s, const Token *at, const char *const names[2],
                            const Layout *layout, Exprs args) {
    const Token *name = renamed_token(at, names[0]);
    Found found = layout ? find_member(s, layout, name->name, MEANS_FUNCTION) : (Found){0};
    if (!found.meaning) found = find_outside_classes(s, name->name);
    Candidates all = {0};
    add_found(s, &all, name->name, found);
    Func *own = best_candidate(s, &all, &(Invocation){.at = name, .operands = args});
    bool is_usable =
        own && (own->body || own->owner) && (own->attributes.flags & IS_DEVICE || own->owner);
    return is_usable ? make_function_call(s, at, own, NULL, args, true)
                     : call_builtin(s, at, names[1], args);
}

static Expr *allocate_for(Semantics *s, const NewObject *asked, Expr *bytes) {
    static const char *const names[][2] = {{"operator new", "__gj_new"},
                                           {"operator new[]", "__gj_new"}};
    Exprs args = {0};
    PUSH(s->arena, args, bytes);
    for (size_t i = 0; i < asked->placement.count; i++)
        PUSH(s->arena, args, asked->placement.items[i]);
    return call_allocator(s, asked->at, names[asked->count != NULL],
                          asked->is_global ? NULL : element_of(asked->type)->layout, args);
}

/* An array whose elements have destructors has their number in front of it. */
static size_t bytes_before(const Type *element) {
    return needs_destruction(element) ? max_size(sizeof(uint64_t), type_align(element)) : 0;
}

static Expr *new_array(Semantics *s, const NewObject *asked) {
    const Token *at = asked->at;
    const Type *size = basic(SIZE_TYPE), *type = asked->type, *pointer = pointer_to(s->arena, type);
    Expr *count = NULL, *first = NULL, *initializer = asked->initializer;
    Expr *before = integer_expr(s, at, size, asked->placement.count ? 0 : bytes_before(type));
    Expr *bytes = call_builtin(
        s, at, "__gj_array_bytes",
        EXPRS(held(s, convert(s, asked->count, size), &count), make_size(s, at, type), before));
    Expr *memory = call_builtin(s, at, "__gj_start_array",
                                EXPRS(allocate_for(s, asked, bytes), count, before));
    Expr *work = held(s, make_cast(s, memory, pointer), &first);
    size_t listed = initializer ? initializer->args.count : 0;
    Expr *listed_count = integer_expr(s, at, size, listed);
    if (listed) {
        Expr *start =
            make_cast(s, first, pointer_to(s->arena, array_of(s->arena, type, (int64_t)listed)));
        work = make_sequence(s, work, initialize_at(s, make_deref(s, at, start), initializer));
    }
    if (initializer || has_defaults(type))
        work =
            make_sequence(s, work,
                          call_builtin(s, at, initializer ? "__gj_clear_all" : "__gj_construct_all",
                                       EXPRS(first, listed_count, count)));
    return make_sequence(s, work, make_cast(s, first, pointer));
}

Expr *make_new(Semantics *s, const NewObject *asked) {
    const Token *at = asked->at;
    require_complete(at, asked->type);
    if (asked->count) return new_array(s, asked);
    const Type *pointer = pointer_to(s->arena, asked->type);
    Expr *object = NULL;
    Expr *memory = held(
        s, make_cast(s, allocate_for(s, asked, make_size(s, at, asked->type)), pointer), &object);
    Expr *work = initialize_at(s, make_deref(s, at, object), asked->initializer);
    return make_sequence(s, make_sequence(s, memory, work), make_cast(s, object, pointer));
}

static Expr *free_memory(Semantics *s, const Token *at, const Layout *layout, Expr *memory,
                         bool is_array) {
    static const char *const names[][2] = {{"operator delete", "free"},
                                           {"operator delete[]", "free"}};
    return call_allocator(s, at, names[is_array], layout,
                          EXPRS(make_cast(s, memory, pointer_to(s->arena, basic(VOID_TYPE)))));
}

/* Returns where the memory begins. A virtual destructor takes the whole object. */
static Expr *destroy_allocated(Semantics *s, const Token *at, Expr *pointer, bool is_array) {
    const Type *type = pointer->type->base;
    if (!needs_destruction(type)) return pointer;
    if (is_array)
        return call_builtin(
            s, at, "__gj_end_array",
            EXPRS(pointer, integer_expr(s, at, basic(SIZE_TYPE), bytes_before(type))));
    Func *destructor = element_of(type)->layout->destructor;
    Expr *object = make_deref(s, at, pointer), *whole = pointer, *start = pointer;
    if (!destructor->slot) return make_sequence(s, make_destruction(s, at, object), pointer);
    Expr *work = find_in_table(s, destructor, &whole);
    work = make_sequence(s, work, held(s, whole, &start));
    return make_sequence(
        s, make_sequence(s, work, make_function_call(s, at, destructor, object, (Exprs){0}, false)),
        start);
}

Expr *make_delete(Semantics *s, const Token *at, Expr *pointer, bool is_array) {
    pointer = value_of(s, plain_operand(s, pointer, is_pointer_type));
    if (!is_pointer_type(pointer->type))
        error_at(at, "expected a pointer, not '%s'", type_name(s->arena, pointer->type));
    const Type *type = without_qualifiers(s->arena, pointer->type->base, UINT32_MAX);
    if (type->layout) require_complete(at, type);
    Expr *again = NULL, *test = held(s, make_cast(s, pointer, pointer_to(s->arena, type)), &again);
    Expr *work = free_memory(s, at, element_of(type)->layout,
                             destroy_allocated(s, at, again, is_array), is_array);
    return make_choice(s, test, work, cast_to(s, again, basic(VOID_TYPE)));
}
