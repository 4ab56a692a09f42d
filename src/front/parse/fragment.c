/* The type of a fragment for tensor cores. */
#include "parse.h"

static int64_t parse_next_constant(Parser *p) {
    expect(p, ",");
    return parse_constant(p);
}

static void parse_fragment_shape(Parser *p, Fragment *fragment) {
    const Token *at = p->at + 1;
    int64_t m = parse_next_constant(p), n = parse_next_constant(p), k = parse_next_constant(p);
    if (k != 16 || !((m == 16 && n == 16) || (m == 32 && n == 8) || (m == 8 && n == 32)))
        lack_at(at, "a fragment's shape must be 16, 16, 16 or 32, 8, 16 or 8, 32, 16");
    fragment->m = (int)m;
    fragment->n = (int)n;
}

static void parse_fragment_element(Parser *p, Fragment *fragment) {
    const Token *at = expect(p, ",") + 1;
    const Type *type = fragment->element = unqualified(p->arena, parse_type_name(p));
    const Type *other = basic(fragment->use == 'c' ? FLOAT_TYPE : BFLOAT_TYPE);
    if (!same_type(type, basic(HALF_TYPE)) && !same_type(type, other))
        lack_at(at, "this fragment's elements must be __half or %s", other->name);
}

static bool parse_fragment_layout(Parser *p) {
    const Token *at = p->at;
    int64_t layout = looking_at(p, ",") ? parse_next_constant(p) : -1;
    if (layout != 0 && layout != 1) error_at(at, "expected wmma_row_major or wmma_col_major");
    return layout;
}

/* fragment: "wmma_fragment" "(" use "," m "," n "," k "," type-name ["," layout] ")" */
const Type *parse_fragment(Parser *p) {
    take(p);
    expect(p, "(");
    const Token *at = p->at;
    int64_t use = parse_constant(p);
    if (use < 'a' || use > 'c')
        error_at(at, "expected wmma_matrix_a, wmma_matrix_b or wmma_accumulator");
    Fragment fragment = {.use = (char)use};
    parse_fragment_shape(p, &fragment);
    parse_fragment_element(p, &fragment);
    fragment.is_by_column = use != 'c' && parse_fragment_layout(p);
    expect(p, ")");
    return fragment_type(p->s, fragment);
}
