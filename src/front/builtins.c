/* Declares a built-in from its rows of the table, the first time that its name is looked up. */
#include "syntax.h"

enum { INDEX_SLOTS = 4096 };

typedef struct IndexSlot {
    const char *word; /* "name" or "name:argument", up to a space */
    const BuiltinRow *row;
} IndexSlot;

/* Open addressing keeps the rows of one name in the table's order. */
static IndexSlot builtin_index[INDEX_SLOTS];

static size_t word_name_length(const char *word) { return strcspn(word, ": "); }

static void index_table(const BuiltinRow *(*table)(size_t *count)) {
    size_t count = 0;
    const BuiltinRow *rows = table(&count);
    for (const BuiltinRow *row = rows; row < rows + count; row++) {
        for (const char *word = row->names; *word;
             word += strcspn(word, " "), word += *word == ' ') {
            size_t slot = hash_bytes(word, word_name_length(word)) % INDEX_SLOTS;
            while (builtin_index[slot].word) slot = (slot + 1) % INDEX_SLOTS;
            builtin_index[slot] = (IndexSlot){word, row};
        }
    }
}

static void index_builtins(void) {
    index_table(builtin_rows);
    index_table(half_rows);
}

/* The next slot for the name after `previous`, which is NULL at first. */
static const IndexSlot *next_slot(const char *name, size_t length, const IndexSlot *previous) {
    size_t slot = previous ? (size_t)(previous - builtin_index) + 1 : hash_bytes(name, length);
    for (const IndexSlot *found; (found = &builtin_index[slot % INDEX_SLOTS])->word; slot++)
        if (word_name_length(found->word) == length && !memcmp(found->word, name, length))
            return found;
    return NULL;
}

static const struct BuiltinType {
    char letter;
    const char *c, *ir, *suffix, *float_mark, *sign;
} builtin_types[] = {
    {'f', "float", "float", "f32", "f", "s"},  {'d', "double", "double", "f64", "", "s"},
    {'i', "int", "i32", "i32", "", "s"},       {'u', "unsigned", "i32", "i32", "", "u"},
    {'l', "long", "i64", "i64", "", "s"},      {'L', "unsigned long", "i64", "i64", "", "u"},
    {'q', "long long", "i64", "i64", "", "s"}, {'Q', "unsigned long long", "i64", "i64", "", "u"},
    {'c', "signed char", "i8", "i8", "", "s"}, {'C', "unsigned char", "i8", "i8", "", "u"},
    {'s', "short", "i16", "i16", "", "s"},     {'S', "unsigned short", "i16", "i16", "", "u"},
    {'h', "__half", "half", "f16", "", "s"},   {'b', "__nv_bfloat16", "i16", "", "", "s"},
    {'V', "uint4", "<4 x i32>", "", "", ""},   {'H', "__half2", "", "", "", ""},
    {'B', "__nv_bfloat162", "", "", "", ""},
};

static const struct BuiltinType *builtin_type(char letter) {
    const struct BuiltinType *type = builtin_types;
    while (letter && type->letter != letter) type++;
    return type;
}

static const char *scope_of_atomic(const char *name) {
    if (ends_with(name, "_system")) return "";
    return ends_with(name, "_block") ? "syncscope(\\\"block\\\")" : "syncscope(\\\"device\\\")";
}

static const char *instantiate(Front *f, const IndexSlot *slot, const char *name, char letter) {
    const struct BuiltinType *type = builtin_type(letter);
    const char *colon = slot->word + word_name_length(slot->word);
    const char *argument = *colon == ':' ? colon + 1 : slot->word;
    static const char letters[] = "NATISFUC";
    const char *values[] = {name,         copy_bytes(f->arena, argument, strcspn(argument, " ")),
                            type->c,      type->ir,
                            type->suffix, type->float_mark,
                            type->sign,   scope_of_atomic(name)};
    Text text = {.arena = f->arena};
    for (const char *at = slot->row->text; *at;) {
        const char *found = *at == '$' ? strchr(letters, at[1]) : NULL;
        size_t length = found ? 2 : 1 + strcspn(at + 1, "$");
        if (found)
            text_add(&text, "%s", values[found - letters]);
        else
            text_bytes(&text, at, length);
        at += length;
    }
    return text.data;
}

/* sinf is the float form of sin, if that row's types end with '+'. */
static const IndexSlot *next_float_slot(const Name *name, const IndexSlot *slot) {
    if (name->text[name->length - 1] != 'f') return NULL;
    do slot = next_slot(name->text, name->length - 1, slot);
    while (slot && !ends_with(slot->row->types, "+"));
    return slot;
}

void note_builtins(Front *f, Name *name) {
    static Once once = NOT_YET_RUN;
    run_once(&once, index_builtins);
    const IndexSlot *slot = next_slot(name->text, name->length, NULL);
    if (!slot || *slot->row->text != '#') {
        name->has_builtins = slot || next_float_slot(name, NULL);
        return;
    }
    Tokens line = lex_text(f, BUILTIN_PATH, instantiate(f, slot, name->text, 0));
    define_macro(f, line.items, (Tokens){line.items + 2, line.count - 3, 0});
}

Meaning *find_builtin(Front *f, Name *name) {
    if (!name->has_builtins) return name->builtin;
    name->has_builtins = false;
    Text text = {.arena = f->arena};
    text_add(&text, ";");
    for (const IndexSlot *slot = NULL;
         (slot = next_slot(name->text, name->length, slot)) != NULL;) {
        const char *letter = slot->row->types;
        do text_add(&text, "%s\n", instantiate(f, slot, name->text, *letter));
        while (*letter && is_letter(*++letter));
    }
    for (const IndexSlot *slot = NULL; (slot = next_float_slot(name, slot)) != NULL;)
        text_add(&text, "%s\n", instantiate(f, slot, name->text, 'f'));
    Context outer = enter_context(f, lex_text(f, BUILTIN_PATH, text.data).items + 1, NULL, true);
    while (f->at->kind != TOKEN_END) parse_declaration(f);
    leave_context(f, outer);
    return name->builtin;
}

Strings builtin_names(Front *f) {
    Strings names = {0};
    for (const IndexSlot *slot = builtin_index; slot < builtin_index + INDEX_SLOTS; slot++) {
        if (!slot->word || after_prefix(slot->word, "__gj")) continue;
        const char *name = copy_bytes(f->arena, slot->word, word_name_length(slot->word));
        PUSH(f->arena, names, name);
        if (ends_with(slot->row->types, "+")) PUSH(f->arena, names, format(f->arena, "%sf", name));
    }
    return names;
}

/* One that was never looked up cannot be it. */
bool is_builtin_record(Front *f, const Type *type, const char *name) {
    const Meaning *meaning = type->kind == TYPE_RECORD ? name_for(f, name)->builtin : NULL;
    return meaning && meaning->type->layout == type->layout;
}

Expr *call_builtin(Front *f, const Token *at, const char *name, Exprs args) {
    Func *func = find_builtin(f, name_for(f, name))->func;
    return make_call(f, new_expr(f, (Expr){EXPR_FUNCTION, .type = func->type, at, .func = func}),
                     args);
}
