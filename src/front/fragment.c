/* Tensor cores. A fragment's type says which llvm.nvvm.wmma intrinsic an operation on it means. */
#include "syntax.h"

struct Fragment {
    char use; /* 'a', 'b', or 'c' for an accumulator */
    int m, n;
    const Type *element;
    bool is_by_column;
};

static const char *element_name(const Fragment *fragment) {
    const Type *type = fragment->element;
    return type->size == 4 ? "f32" : same_type(type, basic(HALF_TYPE)) ? "f16" : "bf16";
}

/* Each lane holds its share of the matrix in registers of four bytes. Inputs of half always take
 * eight, some of which repeat. */
static unsigned register_count(const Fragment *fragment) {
    if (fragment->use == 'c') return 2 * fragment->element->size;
    if (equal(element_name(fragment), "f16")) return 8;
    return (unsigned)(fragment->use == 'a' ? fragment->m : fragment->n) / 4;
}

static const char *register_ir(const Fragment *fragment) {
    const char *name = element_name(fragment);
    return equal(name, "f32") ? "float" : equal(name, "f16") ? "<2 x half>" : "i32";
}

/* The type */

static const char *fragment_name(Front *f, const Fragment *fragment) {
    bool is_input = fragment->use != 'c';
    return format(f->arena, "wmma_fragment(wmma_%s, %d, %d, 16, %s%s)",
                  is_input ? format(f->arena, "matrix_%c", fragment->use) : "accumulator",
                  fragment->m, fragment->n, fragment->element->name,
                  !is_input                ? ""
                  : fragment->is_by_column ? ", wmma_col_major"
                                           : ", wmma_row_major");
}

/* It is a struct with one array, x. */
static const Type *fragment_type(Front *f, Fragment fragment) {
    const char *name = fragment_name(f, &fragment);
    Type *type = map_get_name(&f->fragment_types, name, strlen(name));
    if (type) return type;
    unsigned bytes = 4 * register_count(&fragment);
    Layout *layout = NEW(f->arena, Layout, 1);
    *layout =
        (Layout){.by_name = {.arena = f->arena}, .size = bytes, .align = 4, .is_complete = true};
    layout->fragment = COPY_OF(f->arena, Fragment, &fragment);
    Member x = {name_for(f, "x"), array_of(f, fragment.element, bytes / fragment.element->size), 0,
                0, 0};
    PUSH(f->arena, layout->members, x);
    map_put(&layout->by_name, x.name, layout->members.items);
    type = copy_type(f, &(Type){TYPE_RECORD, name, .layout = layout});
    map_put_name(&f->fragment_types, name, strlen(name), type);
    return type;
}

static int64_t parse_next_constant(Front *f) {
    expect(f, ",");
    return parse_constant(f);
}

static void parse_fragment_shape(Front *f, Fragment *fragment) {
    const Token *at = f->at + 1;
    int64_t m = parse_next_constant(f), n = parse_next_constant(f), k = parse_next_constant(f);
    if (k != 16 || !((m == 16 && n == 16) || (m == 32 && n == 8) || (m == 8 && n == 32)))
        error_at(f, at, "a fragment's shape must be 16, 16, 16 or 32, 8, 16 or 8, 32, 16");
    fragment->m = (int)m;
    fragment->n = (int)n;
}

static void parse_fragment_element(Front *f, Fragment *fragment) {
    const Token *at = expect(f, ",") + 1;
    const Type *type = fragment->element = unqualified(f, parse_type_name(f));
    const Type *other = basic(fragment->use == 'c' ? FLOAT_TYPE : BFLOAT_TYPE);
    if (!same_type(type, basic(HALF_TYPE)) && !same_type(type, other))
        error_at(f, at, "this fragment's elements must be __half or %s", other->name);
}

/* fragment: "wmma_fragment" "(" use "," m "," n "," k "," type-name ["," layout] ")" */
const Type *parse_fragment(Front *f) {
    take(f);
    expect(f, "(");
    const Token *at = f->at;
    int64_t use = parse_constant(f);
    if (use < 'a' || use > 'c')
        error_at(f, at, "expected wmma_matrix_a, wmma_matrix_b or wmma_accumulator");
    Fragment fragment = {.use = (char)use};
    parse_fragment_shape(f, &fragment);
    parse_fragment_element(f, &fragment);
    at = f->at;
    int64_t layout = use == 'c' ? 0 : looking_at(f, ",") ? parse_next_constant(f) : -1;
    if (layout != 0 && layout != 1) error_at(f, at, "expected wmma_row_major or wmma_col_major");
    fragment.is_by_column = layout;
    expect(f, ")");
    return fragment_type(f, fragment);
}

/* The operations. Each becomes a built-in with a pattern of its own. */

static const Fragment *fragment_of(Front *f, const Expr *value, const char *uses) {
    const Fragment *fragment =
        value->type->kind == TYPE_RECORD ? value->type->layout->fragment : NULL;
    if (fragment && strchr(uses, fragment->use)) return fragment;
    error_at(f, value->at, "expected %s, not '%s'",
             uses[1]        ? "a fragment"
             : *uses == 'c' ? "an accumulator"
                            : format(f->arena, "a fragment of wmma_matrix_%c", *uses),
             type_name(f, value->type));
}

static const char *registers_ir(Front *f, const Fragment *fragment) {
    Text type = {.arena = f->arena};
    for (unsigned i = 0; i < register_count(fragment); i++)
        text_add(&type, "%s%s", i ? ", " : "{", register_ir(fragment));
    text_add(&type, "}");
    return type.data;
}

/* Adds instructions that read the fragment at $operand, and lists its registers as arguments. */
static void unpack_fragment(Front *f, const Fragment *fragment, int operand, Text *pattern,
                            Text *list) {
    const char *type = registers_ir(f, fragment);
    text_add(pattern, "%%f%d = load %s, ptr $%d; ", operand, type, operand);
    for (unsigned i = 0; i < register_count(fragment); i++) {
        text_add(pattern, "%%f%d_%u = extractvalue %s %%f%d, %u; ", operand, i, type, operand, i);
        text_add(list, ", %s %%f%d_%u", register_ir(fragment), operand, i);
    }
}

static const char *wmma_name(Front *f, const Fragment *fragment, const char *operation) {
    return format(f->arena, "@llvm.nvvm.wmma.m%dn%dk16.%s", fragment->m, fragment->n, operation);
}

static const char *layout_name(bool is_by_column) { return is_by_column ? "col" : "row"; }

static Expr *pattern_call(Front *f, const Token *at, const char *pattern, Exprs args) {
    Func *func = NEW(f->arena, Func, 1);
    func->pattern = pattern;
    Expr call = {EXPR_CALL, .type = basic(VOID_TYPE), at, .func = func};
    for (size_t i = 0; i < args.count; i++) PUSH(f->arena, call.args, args.items[i]);
    return new_expr(f, call);
}

static Expr *fragment_address(Front *f, Expr *fragment, bool is_written) {
    if (is_written) require_writable(f, fragment->at, fragment);
    return make_address(f, fragment->at, fragment);
}

/* $0 is the fragment, $1 the memory and $2 the stride. */
static const char *transfer_pattern(Front *f, const Fragment *fragment, bool stores,
                                    bool is_by_column) {
    Text pattern = {.arena = f->arena}, list = {.arena = f->arena};
    const char *type = registers_ir(f, fragment);
    const char *name = wmma_name(f, fragment,
                                 format(f->arena, "%s.%c.%s.stride.%s.p0",
                                        stores ? "store" : "load", stores ? 'd' : fragment->use,
                                        layout_name(is_by_column), element_name(fragment)));
    if (!stores)
        return format(f->arena, "%%r = call %s %s(ptr $1, i32 $2); store %s %%r, ptr $0", type,
                      name, type);
    unpack_fragment(f, fragment, 0, &pattern, &list);
    text_add(&pattern, "call void %s(ptr $1%s, i32 $2)", name, list.data);
    return pattern.data;
}

static Expr *matrix_memory(Front *f, Expr *pointer, const Fragment *fragment, bool is_written) {
    const Type *wanted =
        pointer_to(f, qualified(f, fragment->element, is_written ? 0 : QUALIFIER_CONST));
    pointer = value_of(f, pointer);
    int cost = conversion_cost(pointer, wanted);
    if (cost < 0 || cost > 100)
        error_at(f, pointer->at, "this fragment needs '%s', not '%s'", type_name(f, wanted),
                 type_name(f, pointer->type));
    return cast_to(f, pointer, wanted);
}

static void require_count(Front *f, const Token *at, Exprs args, size_t count, const char *names) {
    if (args.count != count)
        error_at(f, at, "'%s' takes %zu arguments, not %zu: %s", at->name->text, count, args.count,
                 names);
}

/* An accumulator's layout is an argument, which need not be a constant. */
static Expr *make_transfer(Front *f, const Token *at, Exprs args, bool stores) {
    const Fragment *fragment =
        args.count > 1 ? fragment_of(f, args.items[stores], stores ? "c" : "abc") : NULL;
    bool takes_layout = fragment ? fragment->use == 'c' : stores;
    require_count(f, at, args, 3 + takes_layout,
                  stores         ? "pointer, accumulator, stride, layout"
                  : takes_layout ? "accumulator, pointer, stride, layout"
                                 : "fragment, pointer, stride");
    Exprs operands = EXPRS(fragment_address(f, args.items[stores], !stores),
                           matrix_memory(f, args.items[!stores], fragment, stores),
                           convert(f, args.items[2], basic(UNSIGNED_TYPE)));
    Expr *by_row = pattern_call(f, at, transfer_pattern(f, fragment, stores, false), operands);
    Expr *by_column = pattern_call(f, at, transfer_pattern(f, fragment, stores, true), operands);
    if (takes_layout) return make_choice(f, args.items[3], by_column, by_row);
    return fragment->is_by_column ? by_column : by_row;
}

static void check_product(Front *f, Exprs args, const Fragment *const parts[4]) {
    bool is_bfloat = equal(element_name(parts[1]), "bf16");
    for (size_t i = 0; i < 4; i++) {
        const Token *at = args.items[i]->at;
        if (parts[i]->m != parts[0]->m) error_at(f, at, "these fragments have different shapes");
        if (is_bfloat && parts[i]->use == 'c' && parts[i]->element->size != 4)
            error_at(f, at, "a product of __nv_bfloat16 needs an accumulator of float");
    }
    if (!same_type(parts[1]->element, parts[2]->element))
        error_at(f, args.items[2]->at, "the two factors must have elements of one type");
}

/* d = a * b + c */
static Expr *make_product(Front *f, const Token *at, Exprs args) {
    const Fragment *parts[4];
    Expr *addresses[4];
    Text pattern = {.arena = f->arena}, list = {.arena = f->arena};
    require_count(f, at, args, 4, "d, a, b, c");
    for (int i = 0; i < 4; i++) {
        parts[i] = fragment_of(f, args.items[i], (const char[]){"cabc"[i], 0});
        addresses[i] = fragment_address(f, args.items[i], i == 0);
        if (i) unpack_fragment(f, parts[i], i, &pattern, &list);
    }
    check_product(f, args, parts);
    const char *types =
        equal(element_name(parts[1]), "bf16")
            ? "bf16"
            : format(f->arena, "%s.%s", element_name(parts[0]), element_name(parts[3]));
    const char *operation = format(f->arena, "mma.%s.%s.%s", layout_name(parts[1]->is_by_column),
                                   layout_name(parts[2]->is_by_column), types);
    const char *result = registers_ir(f, parts[0]);
    text_add(&pattern, "%%r = call %s %s(%s); store %s %%r, ptr $0", result,
             wmma_name(f, parts[0], operation), list.data + strlen(", "), result);
    return pattern_call(f, at, pattern.data, (Exprs){addresses, 4, 0});
}

static Expr *make_fill(Front *f, const Token *at, Exprs args) {
    require_count(f, at, args, 2, "fragment, value");
    const Fragment *fragment = fragment_of(f, args.items[0], "abc");
    const Type *element = fragment->element;
    return call_builtin(
        f, at, "__gj_fill",
        EXPRS(cast_to(f, fragment_address(f, args.items[0], true), pointer_to(f, element)),
              integer_expr(f, at, basic(INT_TYPE), 4 * register_count(fragment) / element->size),
              convert(f, args.items[1], element)));
}

Expr *make_fragment_call(Front *f, const Token *at, const char *name, Exprs args) {
    if (equal(name, "wmma_fill_fragment")) return make_fill(f, at, args);
    if (equal(name, "wmma_mma_sync")) return make_product(f, at, args);
    return make_transfer(f, at, args, equal(name, "wmma_store_matrix_sync"));
}
