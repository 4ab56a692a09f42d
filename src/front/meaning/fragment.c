/* Tensor cores: the types of fragments, and what the four operations on them accept. */
#include "meaning.h"

/* Each lane holds its share of the matrix in registers of four bytes. Inputs of half always take
 * eight, some of which repeat. */
static unsigned register_count(const Fragment *fragment) {
    if (fragment->use == 'c') return 2 * fragment->element->size;
    if (!is_bfloat(fragment->element)) return 8;
    return (unsigned)(fragment->use == 'a' ? fragment->m : fragment->n) / 4;
}

static const char *fragment_name(Arena *arena, const Fragment *fragment) {
    const char *shape =
        format(arena, "%d, %d, 16, %s", fragment->m, fragment->n, fragment->element->name);
    if (fragment->use == 'c') return format(arena, "wmma_fragment(wmma_accumulator, %s)", shape);
    return format(arena, "wmma_fragment(wmma_matrix_%c, %s, wmma_%s_major)", fragment->use, shape,
                  fragment->is_by_column ? "col" : "row");
}

/* It is a struct with one array, x. */
const Type *fragment_type(Semantics *s, Fragment fragment) {
    const char *name = fragment_name(s->arena, &fragment);
    const Type *type = map_get_name(&s->fragment_types, name, strlen(name));
    if (type) return type;
    type = new_record(s, name_for(s->lexer, name), false);
    type->layout->scope->parent = s->library;
    type->layout->fragment = COPY_OF(s->arena, Fragment, &fragment);
    unsigned count = 4 * register_count(&fragment) / fragment.element->size;
    Field x = {.at = &s->lexer->end,
               .member = {.name = name_for(s->lexer, "x"),
                          .type = array_of(s->arena, fragment.element, count)}};
    lay_out_record(s, x.at, type->layout, (Fields){.items = &x, .count = 1},
                   (Attributes){.align = 4}, 0);
    map_put_name(&s->fragment_types, name, strlen(name), (void *)type);
    return type;
}

static const Fragment *fragment_of(Semantics *s, const Expr *value, const char *uses) {
    const Fragment *fragment = value->type->layout ? value->type->layout->fragment : NULL;
    if (fragment && strchr(uses, fragment->use)) return fragment;
    const char *wanted =
        *uses == 'c' ? "an accumulator" : format(s->arena, "a fragment of wmma_matrix_%c", *uses);
    error_at(value->at, "expected %s, not '%s'", uses[1] ? "a fragment" : wanted,
             type_name(s->arena, value->type));
}

static Expr *matrix_expr(Semantics *s, const Token *at, MatrixAction operation, Exprs args) {
    Expr matrix = {.kind = EXPR_MATRIX, .type = basic(VOID_TYPE), .at = at, .bits = operation};
    for (size_t i = 0; i < args.count; i++) PUSH(s->arena, matrix.args, args.items[i]);
    return new_expr(s, matrix);
}

static Expr *fragment_address(Semantics *s, Expr *fragment, bool is_written) {
    if (is_written) require_writable(fragment->at, fragment);
    return make_address(s, fragment->at, fragment);
}

static Expr *matrix_memory(Semantics *s, Expr *pointer, const Fragment *fragment, bool is_written) {
    const Type *wanted = pointer_to(
        s->arena, qualified(s->arena, fragment->element, is_written ? 0 : QUALIFIER_CONST));
    pointer = value_of(s, pointer);
    if (conversion_cost(pointer, wanted) > 100)
        error_at(pointer->at, "this fragment needs '%s', not '%s'", type_name(s->arena, wanted),
                 type_name(s->arena, pointer->type));
    return cast_to(s, pointer, wanted);
}

static void require_count(const Token *at, Exprs args, size_t count, const char *names) {
    if (args.count != count)
        error_at(at, "'%s' takes %zu arguments, not %zu: %s", at->name->text, count, args.count,
                 names);
}

/* Its arguments are the fragment, the memory and the stride. An accumulator's layout is an argument
 * too, which need not be a constant. */
static Expr *make_transfer(Semantics *s, const Token *at, MatrixAction operation, Exprs args) {
    bool stores = operation == MATRIX_STORE;
    const Fragment *fragment =
        args.count > 1 ? fragment_of(s, args.items[stores], stores ? "c" : "abc") : NULL;
    bool takes_layout = fragment ? fragment->use == 'c' : stores;
    const char *names =
        takes_layout ? "accumulator, pointer, stride, layout" : "fragment, pointer, stride";
    require_count(at, args, 3 + takes_layout,
                  stores ? "pointer, accumulator, stride, layout" : names);
    Exprs operands = EXPRS(fragment_address(s, args.items[stores], !stores),
                           matrix_memory(s, args.items[!stores], fragment, stores),
                           convert(s, args.items[2], basic(UNSIGNED_TYPE)));
    Expr *by_row = matrix_expr(s, at, operation, operands),
         *by_column = matrix_expr(s, at, operation, operands);
    by_column->is_by_column = true;
    if (takes_layout) return make_choice(s, args.items[3], by_column, by_row);
    return fragment->is_by_column ? by_column : by_row;
}

static void check_product(Exprs args, const Fragment *const parts[4]) {
    for (size_t i = 0; i < 4; i++) {
        const Token *at = args.items[i]->at;
        if (parts[i]->m != parts[0]->m) error_at(at, "these fragments have different shapes");
        if (is_bfloat(parts[1]->element) && parts[i]->use == 'c' && parts[i]->element->size != 4)
            error_at(at, "a product of __nv_bfloat16 needs an accumulator of float");
    }
    if (!same_type(parts[1]->element, parts[2]->element))
        error_at(args.items[2]->at, "the two factors must have elements of one type");
}

/* d = a * b + c */
static Expr *make_product(Semantics *s, const Token *at, Exprs args) {
    const Fragment *parts[4];
    Expr *addresses[4];
    require_count(at, args, 4, "d, a, b, c");
    for (int i = 0; i < 4; i++) {
        parts[i] = fragment_of(s, args.items[i], (const char[]){"cabc"[i], 0});
        addresses[i] = fragment_address(s, args.items[i], i == 0);
    }
    check_product(args, parts);
    return matrix_expr(s, at, MATRIX_PRODUCT, (Exprs){.items = addresses, .count = 4});
}

static Expr *make_fill(Semantics *s, const Token *at, Exprs args) {
    require_count(at, args, 2, "fragment, value");
    const Fragment *fragment = fragment_of(s, args.items[0], "abc");
    const Type *element = fragment->element;
    Expr *first =
        cast_to(s, fragment_address(s, args.items[0], true), pointer_to(s->arena, element));
    Expr *count =
        integer_expr(s, at, basic(INT_TYPE), 4 * register_count(fragment) / element->size);
    return call_builtin(s, at, "__gj_fill",
                        EXPRS(first, count, convert(s, args.items[1], element)));
}

Expr *make_matrix_call(Semantics *s, const Token *at, MatrixAction operation, Exprs args) {
    if (operation == MATRIX_FILL) return make_fill(s, at, args);
    if (operation == MATRIX_PRODUCT) return make_product(s, at, args);
    return make_transfer(s, at, operation, args);
}
