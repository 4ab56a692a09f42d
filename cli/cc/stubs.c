/* A kernel's body becomes a call that hands its parameters to the runtime; see gj_launch.hpp. */
#include "cc.h"
#include "names.h"

#define QUALIFIERS \
    "const volatile __restrict__ __restrict restrict register typename struct class enum union"
#define BASIC_TYPES \
    "void bool char short int long signed unsigned float double __int128 wchar_t char16_t char32_t auto"

/* The comma or bracket after it. */
static Token *end_of_param(Token *at) {
    int angles = 0;
    for (bool is_default = false; at->length && !is(at, ")") && (angles || !is(at, ",")); at++) {
        if (is(at, "( [ {") && !(at = partner_of(at))->length) break;
        is_default |= is(at, "=") && !angles;
        if (!is_default) angles += is(at, "<") - is(at, ">");
    }
    return at;
}

/* Its name is the first word after a whole type. Without one, it gets one where that would stand.
 */
static const char *name_of_param(Token *at, const Token *end, size_t number) {
    bool has_type = false;
    for (int angles = 0; at < end && (angles || !is(at, "= [ )")); at++) {
        if (is(at, "__attribute__ decltype __typeof__") || (angles && is(at, "("))) {
            has_type |= !is(at, "__attribute__");
            at = partner_of(at + !is(at, "("));
        } else if (is(at, "< >")) {
            angles += is(at, "<") ? 1 : -1;
        } else if (!angles && is_name(at) && !is(at, QUALIFIERS " template")) {
            if (has_type && !is(at, BASIC_TYPES) && !is(at - 1, ":: template") && !is(at + 1, "::"))
                return formatted("%.*s", (int)at->length, at->start);
            has_type = true;
        }
    }
    const char *name = formatted(" gj_cc_%zu", number);
    add_before(at, name);
    return name;
}

static bool is_pack(Token *at, const Token *end) {
    for (int angles = 0; at < end; at++) {
        angles += is(at, "<") - is(at, ">");
        if (!angles && is(at, "...")) return true;
    }
    return false;
}

void write_stub(Token *params, Token *body, bool shares_name) {
    const char *tag = shares_name ? VALUE_OF(GJ_OVERLOAD_TAG) : VALUE_OF(GJ_KERNEL_TAG),
               *types = "", *values = "";
    const Token *last = partner_of(params);
    size_t number = 0;
    for (Token *at = params + 1, *end = NULL; at < last && !(is(at, "void") && at + 1 == last);
         at = end + 1) {
        end = end_of_param(at);
        const char *name = name_of_param(at, end, number++), *dots = is_pack(at, end) ? "..." : "";
        types = formatted("%s, decltype(%s)%s", types, name, dots);
        values = formatted("%s, %s%s", values, name, dots);
    }
    add_after(body, formatted("struct %s {}; ::gj_cc_stub<%s%s>(&gj_cc_this_unit%s);", tag, tag,
                              types, values));
}
