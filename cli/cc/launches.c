/* k<<<grid, block>>>(x) becomes (gj_cc_configure(grid, block), k(x)). */
#include "cc.h"

/* Some editors put spaces between them, which nvcc allows. */
static bool are_three(const Token *at, const char *chevron) {
    return is(at, chevron) && is(at + 1, chevron) && is(at + 2, chevron);
}

bool begins_launch(const Token *token) {
    return are_three(token, "<") && !is(token - 1, "operator");
}

static Token *start_of_template_arguments(Token *at) {
    for (int depth = 0; at->length; at--) {
        if (is(at, ") ] }")) at = partner_of(at);
        depth += is(at, ">") - is(at, "<");
        if (!depth || !at->length) break;
    }
    return at;
}

static bool is_operand(const Token *token) {
    return is_name(token) && !is(token, "return else do if while for switch constexpr template");
}

/* From its last token. It may be a qualified name, an element or a member, or stand in brackets. */
static Token *start_of_callee(Token *at) {
    for (;; at--) {
        bool is_group = is(at, ") ] >");
        if (is_group) at = is(at, ">") ? start_of_template_arguments(at) : partner_of(at);
        if (!at->length) return at + 1;
        if (is(at - 1, "template")) at--;
        if (is_group && (is_operand(at - 1) || is(at - 1, "]") || (is(at, "(") && is(at - 1, ">"))))
            continue;
        if (!is(at - 1, ":: . ->")) return at;
        if (!is_operand(--at - 1) && !is(at - 1, is(at, "::") ? ">" : ") ]")) return at;
    }
}

static Token *end_of_configuration(Token *at) {
    for (; at->length && !is(at, "; ) ] }"); at++) {
        if (are_three(at, ">") && is(at + 3, "(")) return at;
        if (is(at, "( [ {") && !(at = partner_of(at))->length) break;
    }
    return NULL;
}

/* The callee moves, and the rest stays on its lines. What is malformed is left to the host's
 * compiler. */
void rewrite_launch(Token *chevrons) {
    Token *end = end_of_configuration(chevrons + 3), *callee = start_of_callee(chevrons - 1);
    if (!end) return;
    add_before(chevrons, "(::gj_cc_configure(");
    add_before(end, "),");
    for (const Token *at = callee; at < chevrons; at++)
        add_before(end, formatted("%s%.*s", at[-1].start + at[-1].length < at->start ? " " : "",
                                  (int)at->length, at->start));
    drop_tokens(callee, chevrons + 2);
    drop_tokens(end, end + 2);
    add_after(partner_of(end + 3), ")");
}
