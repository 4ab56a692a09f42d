/* What to say of a name that nothing declares: that it belongs to a feature which we lack, or which
 * name may have been meant. */
#include "meaning.h"

enum { MAX_COMPARED_LENGTH = 63, ONE_EDIT = 2 };

typedef struct Lack {
    const char *names; /* one that ends with * stands for all that begin so */
    const char *feature;
} Lack;

static const Lack cxx_words[] = {
    {"try throw catch", "exceptions"},
    {"dynamic_cast typeid", "run-time type information"},
    {"concept requires co_await co_return co_yield consteval constinit", "C++20"},
    {0},
};

static const Lack lacking_names[] = {
    {"texture surface", "references to textures or surfaces"},
    {"tex1D* tex2D* tex3D* texCubemap* surf1D* surf2D* surf3D* surfCubemap*",
     "a part of CUDA's textures"},
    {"curand* skipahead*", "a part of cuRAND"},
    {"cufft* cublas*", "a library of the host's"},
    {"_Complex __complex__", "_Complex"},
    {"char16_t char32_t", "wide characters"},
    {"__nv_fp8* __nv_fp6* __nv_fp4*", "floats of fewer than 16 bits"},
    {"cuda*", "the CUDA runtime"},
    {"vector string complex tuple cout", "a part of the C++ library"},
    {0},
};

static const Lack lacking_namespaces[] = {
    {"cooperative_groups", "a part of cooperative groups"},
    {"cub", "CUB"},
    {"thrust", "Thrust"},
    {"cuda", "libcu++"},
    {"nvcuda wmma", "a part of nvcuda::wmma"},
    {"std", "a part of the C++ library"},
    {0},
};

static bool matches_any(const char *text, const char *names) {
    for (size_t length; *names; names += length + (names[length] == ' ')) {
        length = strcspn(names, " ");
        bool is_prefix = names[length - 1] == '*';
        if (!strncmp(text, names, length - is_prefix) && (is_prefix || !text[length])) return true;
    }
    return false;
}

static const char *feature_among(const Lack *lacks, const Name *name) {
    while (lacks->names && !matches_any(name->text, lacks->names)) lacks++;
    return lacks->feature;
}

/* Inserting, deleting, changing or swapping a letter costs 2; changing its case costs 1. */
size_t edit_distance(const char *a, const char *b) {
    size_t rows[3][MAX_COMPARED_LENGTH + 1] = {{0}}, length = strlen(b), i = 0;
    for (size_t j = 0; j <= length; j++) rows[0][j] = 2 * j;
    for (; a[i]; i++) {
        size_t *row = rows[(i + 1) % 3], *above = rows[i % 3], *two_above = rows[(i + 2) % 3];
        row[0] = 2 * (i + 1);
        for (size_t j = 0; j < length; j++) {
            size_t change = a[i] == b[j] ? 0 : 2 - ((a[i] ^ b[j]) == 32);
            row[j + 1] = min_size(above[j] + change, min_size(above[j + 1], row[j]) + 2);
            if (i && j && a[i] == b[j - 1] && a[i - 1] == b[j])
                row[j + 1] = min_size(row[j + 1], two_above[j - 1] + 2);
        }
    }
    return rows[i % 3][length];
}

static bool is_known_in(const Scope *scope, const Name *name, bool as_member) {
    if (as_member) return find_here(scope, name, MEANS_MEMBER) != NULL;
    for (; scope; scope = scope->parent)
        if (find_here(scope, name, ANY_MEANING & ~MEANS_MEMBER)) return true;
    return name->macro || name->keyword;
}

/* NULL unless one is within this distance. */
static const char *nearest_name(Semantics *s, const Complaint *complaint, size_t most) {
    const Token *wrong = &complaint->at;
    const Scope *scope = complaint->sought_in;
    bool is_member = complaint->is_member;
    const char *best = NULL;
    if (wrong->name->length > MAX_COMPARED_LENGTH) return NULL;
    Strings names = {0}, built_in = is_member ? names : library_names(s->arena);
    for (size_t i = 0; i < s->lexer->words.count; i++)
        if (is_known_in(scope, s->lexer->words.items[i], is_member))
            PUSH(s->arena, names, s->lexer->words.items[i]->text);
    for (size_t i = 0; i < names.count + built_in.count; i++) {
        const char *name = i < names.count ? names.items[i] : built_in.items[i - names.count];
        size_t distance = edit_distance(name, wrong->name->text);
        if (!distance || distance > most) continue;
        most = distance - 1;
        best = name;
    }
    return best;
}

const char *text_with_suggestion(Semantics *s, const Complaint *complaint) {
    if (!complaint->sought_in) return complaint->text;
    size_t most = ONE_EDIT * ((complaint->at.name->length + 1) / 3) + 1;
    const char *best = nearest_name(s, complaint, most);
    return best ? format(s->arena, "%s; did you mean '%s'?", complaint->text, best)
                : complaint->text;
}

const char *lacking_namespace(const Name *name) { return feature_among(lacking_namespaces, name); }

void lacks_namespace(const Token *qualifier, const Token *name) {
    lack_at(name, "'%s' needs %s, which gpujit does not have", name->name->text,
            lacking_namespace(qualifier->name));
}

void unknown_name(Semantics *s, const Token *name, const char *what) {
    const char *text = name->name->text, *feature = feature_among(cxx_words, name->name);
    if (feature) lacks_feature(name, feature);
    feature = feature_among(lacking_names, name->name);
    if (feature) lack_at(name, "'%s' needs %s, which gpujit does not have", text, feature);
    Complaint complaint = {.at = *name,
                           .text = format(s->arena, "unknown %s '%s'", what, text),
                           .sought_in = s->here.scope};
    /* Names that begin so are the toolkit's. */
    bool may_be_lacking = s->lacking_namespace || after_prefix(text, "__");
    if (may_be_lacking && !nearest_name(s, &complaint, ONE_EDIT)) {
        complaint.kind = COMPLAINT_LACK;
        complaint.text =
            format(s->arena, "%s, perhaps of %s, which gpujit does not have", complaint.text,
                   s->lacking_namespace ? s->lacking_namespace : "a part of CUDA");
    }
    complain(complaint);
}
