/* Attributes: GCC's, C++'s and CUDA's. Those that we do not know are hints, and are passed over. */
#include "parse.h"

static const struct FlagAttribute {
    const char *names;
    unsigned flag;
} flag_attributes[] =
    {
        {"packed __packed__", IS_PACKED},
        {"noinline __noinline__", IS_NOINLINE},
        {"always_inline", IS_FORCEINLINE},
        {"noreturn __noreturn__", IS_NORETURN},
        {"gj_disjoint", IS_DISJOINT},
        {"global", IS_KERNEL},
        {"device", IS_DEVICE},
        {"shared", IS_SHARED},
        {"constant", IS_CONSTANT},
},
  library_flag_attributes[] = {
      {"gj_barrier", IS_BARRIER},   {"gj_promotes", IS_PROMOTING},  {"gj_extra", IS_EXTRA},
      {"gj_format", IS_FORMATTING}, {"gj_libdevice", IS_LIBDEVICE}, {"gj_triple", IS_TRIPLE},
      {"gj_pair", IS_PAIR},
};

static unsigned flag_named(const Token *name, const struct FlagAttribute *table, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (spelt_as_any(name, table[i].names)) return table[i].flag;
    return 0;
}

static void parse_alignment(Parser *p, Attributes *into) {
    const Token *at = p->at;
    int64_t align = 16;
    if (take_if(p, "(")) {
        align = starts_type(p, p->at) ? type_align(parse_type_name(p)) : parse_constant(p);
        expect(p, ")");
    }
    if (align < 0 || align > 1024 || align & (align - 1))
        error_at(at, "an alignment must be a power of two up to 1024");
    into->align = (unsigned)max_size(into->align, (size_t)align);
}

/* Any beyond the first `count` are hints. */
static void parse_bounds(Parser *p, unsigned *bounds, size_t count) {
    expect(p, "(");
    for (size_t i = 0; !i || take_if(p, ","); i++) {
        const Token *at = p->at;
        int64_t bound = parse_constant(p);
        if (bound < 0 || bound > 1024) error_at(at, "a launch bound must be from 0 to 1024");
        if (i < count) bounds[i] = (unsigned)bound;
    }
    expect(p, ")");
}

/* See library/common.cuh. */
static void parse_library_argument(Parser *p, const Token *name, Attributes *into) {
    if (spelt(name, "gj_fragments")) {
        into->matrix_operation = (char)parse_constant(p);
        return;
    }
    do {
        const char *text = parse_strings(p).data;
        if (spelt(name, "gj_symbol")) into->symbol = text;
        if (spelt(name, "gj_registers")) into->registers = text;
        if (spelt(name, "gj_ir")) PUSH(p->arena, into->instructions, text);
    } while (take_if(p, ","));
}

static void parse_attribute(Parser *p, Attributes *into) {
    if (p->at->kind == TOKEN_WORD && spelt(p->at + 1, "::")) p->at += 2;
    if (p->at->kind != TOKEN_WORD) return;
    const Token *name = take(p);
    bool is_librarys = is_library_token(name) && after_prefix(name->name->text, "gj_");
    if (spelt_as_any(name, "vector_size __vector_size__ ext_vector_type mode __mode__"))
        lack_at(name, "the attribute %s is not supported", name->name->text);
    if (is_librarys)
        into->flags |= flag_named(name, library_flag_attributes, COUNT_OF(library_flag_attributes));
    else
        into->flags |= flag_named(name, flag_attributes, COUNT_OF(flag_attributes));
    if (is_librarys && take_if(p, "(")) {
        parse_library_argument(p, name, into);
        expect(p, ")");
    } else if (spelt_as_any(name,
                            "aligned __aligned__ __align__ __builtin_align__ alignas _Alignas")) {
        parse_alignment(p, into);
    } else if (spelt_as_any(name, "launch_bounds __launch_bounds__")) {
        parse_bounds(p, into->launch_bounds, COUNT_OF(into->launch_bounds));
    } else if (spelt(name, "__maxnreg__")) {
        parse_bounds(p, &into->max_registers, 1);
    } else if (spelt(name, "__cluster_dims__")) {
        into->cluster[1] = into->cluster[2] = 1;
        parse_bounds(p, into->cluster, COUNT_OF(into->cluster));
    } else if (looking_at(p, "(")) {
        p->at = after_group(p->at);
    }
}

static void parse_attribute_list(Parser *p, Attributes *into, const char *open, const char *close) {
    expect(p, open);
    expect(p, open);
    do parse_attribute(p, into);
    while (take_if(p, ","));
    expect(p, close);
    expect(p, close);
}

/* attributes: {"__attribute__" "((" list "))" | "[[" list "]]" | one of CUDA's, as __align__(8)} */
void parse_attributes(Parser *p, Attributes *into) {
    while (starts_attribute(p->at)) {
        if (looking_at(p, "["))
            parse_attribute_list(p, into, "[", "]");
        else if (take_if(p, "__attribute__") || take_if(p, "__attribute"))
            parse_attribute_list(p, into, "(", ")");
        else
            parse_attribute(p, into);
    }
}
