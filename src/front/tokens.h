/* The front end's first half: from text to tokens, with macros expanded. */
#ifndef GJ_TOKENS_H
#define GJ_TOKENS_H

#include "front.h"

/* docs/language.md states these. */
enum {
    MAX_SOURCE_BYTES = 32 << 20, /* of one file */
    MAX_BYTES_READ = 256 << 20,  /* counting a file each time it is included */
    MAX_INCLUDE_DEPTH = 200,
    MAX_EXPANDED_TOKENS = 4 << 20,
    MAX_NESTING = 2000,
    MAX_TYPE_DEPTH = 100,
    MAX_EXPRESSION_DEPTH = 10000
};
#define MAX_OBJECT_BYTES ((size_t)INT32_MAX)

typedef struct Front Front;
typedef struct Token Token;
typedef LIST(Token) Tokens;

typedef struct Source {
    const char *path;
    const char *text; /* lines end with \n alone, and are already joined at backslashes */
    LIST(uint32_t) line_starts;
    int line_shift; /* from #line */
    const Token *included_at;
} Source;

typedef struct Macro {
    Tokens body;
    size_t param_count;
    bool is_function, is_variadic, is_builtin;
    bool active;           /* being expanded, so it must not expand again */
    struct Macro *earlier; /* from #pragma push_macro */
} Macro;

/* One for each spelling, with everything that it stands for. */
typedef struct Name {
    const char *text;
    size_t length;
    Macro *macro, *pushed_macros;
    int keyword;
    int sign;                       /* an Operator plus one, negated for the form that assigns */
    bool has_builtins;              /* that are not declared yet */
    struct Meaning *meaning, *tag;  /* the innermost */
    struct Meaning *builtin;        /* behind all of the user's */
    const struct Complaint *broken; /* why a declaration of it was skipped */
} Name;

typedef enum TokenKind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_NUMBER,
    TOKEN_CHARACTER,
    TOKEN_STRING,
    TOKEN_SIGN,
    TOKEN_STRAY,
    TOKEN_PARAM /* in a macro's body */
} TokenKind;

struct Token {
    Name *name;
    const Source *source;
    const Token *from; /* the use of the macro whose body it came from */
    uint32_t offset;
    uint8_t kind;
    uint8_t param;   /* which, for TOKEN_PARAM */
    uint8_t packing; /* from #pragma pack, or 0 */
    bool starts_line : 1, after_space : 1, never_expands : 1;
};

static inline bool spelt(const Token *token, const char *text) {
    return *token->name->text == *text && equal(token->name->text, text);
}

static inline bool is_builtin_token(const Token *token) {
    return equal(token->source->path, BUILTIN_PATH);
}

typedef struct Cursor {
    const Source *source;
    const char *at;
    bool at_line_start;
    size_t open_conditions; /* when the file was entered */
} Cursor;

/* Tokens that are read before the file goes on. */
typedef struct Input {
    const Token *next, *end;
    Macro *macro;
    bool is_fence; /* reading stops at its end */
} Input;

typedef struct Condition {
    Token start;
    bool taken, after_else;
} Condition;

typedef struct Preprocessor {
    LIST(Cursor) files;
    LIST(Input) inputs;
    LIST(Condition) conditions;
    LIST(uint8_t) packings;
    Map sources, included_once; /* by path, and by real path */
    Text missing_headers;
    size_t bytes_read, tokens_expanded;
    unsigned counter;
    uint8_t packing;
    bool in_condition;
} Preprocessor;

/* An error. Many are in code that no kernel needs, so the message is only put together later. */
typedef struct Complaint {
    Token at;
    const char *text;
    const Name *misspelt;
    const struct Type *lacking; /* the struct that has no member of that name */
    const Token *needed_at;
    bool on_device; /* it is about a declaration marked for the device */
} Complaint;

/* source.c */
INTERNAL Source *new_source(Front *f, const char *path, const char *bytes, size_t length);
INTERNAL gj_frame position_in(const Source *source, uint32_t offset);
INTERNAL const Token *written_at(const Token *token); /* the outermost use of a macro */
INTERNAL gj_frame position_of(const Token *token);    /* where it was written */

/* diagnose.c. Only a `limit` ends the compilation even in a declaration that could be skipped. */
INTERNAL NORETURN void complain(Front *f, Complaint complaint);
INTERNAL void complain_if_broken(Front *f, const Name *name, const Token *needed_at);
INTERNAL NORETURN void error_at(Front *f, const Token *at, const char *pattern, ...) PRINTF_LIKE(3);
INTERNAL NORETURN void limit_at(Front *f, const Token *at, const char *what, size_t limit);
INTERNAL NORETURN void needs_cxx(Front *f, const Token *at, const char *feature);
INTERNAL void warn_at(Front *f, const Token *at, const char *pattern, ...) PRINTF_LIKE(3);
INTERNAL size_t edit_distance(const char *a, const char *b); /* b has at most 63 bytes */
INTERNAL void descend(Front *f, const Token *at);            /* counts nesting */
INTERNAL void ascend(Front *f);

/* lex.c */
INTERNAL Name *intern(Front *f, const char *text, size_t length);
INTERNAL Name *name_for(Front *f, const char *text);
INTERNAL Token lex(Front *f, Cursor *cursor);
INTERNAL Tokens lex_rest_of_line(Front *f, Cursor *cursor);
INTERNAL Tokens lex_text(Front *f, const char *path, const char *text); /* ends with TOKEN_END */

/* macro.c */
INTERNAL void define_macro(Front *f, const Token *directive, Tokens line);
INTERNAL void push_tokens(Front *f, Tokens tokens);
INTERNAL Tokens expand_tokens(Front *f, Tokens tokens, const Token *near);
INTERNAL Tokens expand_source(Front *f); /* with TOKEN_END at both ends */

/* directive.c */
INTERNAL void define_option(Front *f, const char *path, const char *option);
INTERNAL Tokens preprocess(Front *f);
INTERNAL bool next_from_file(Front *f, Token *token); /* false after a directive */
INTERNAL void run_pragma(Front *f, const Token *at, Tokens line);

/* parts.c */
INTERNAL void add_parts(Front *f);
/* For a token of the source around a formula, the last of the user's before it. */
INTERNAL const Token *in_users_text(Front *f, const Token *at);

/* include.c */
INTERNAL void enter_file(Front *f, const Source *source);
INTERNAL void include_header(Front *f, const Token *directive, Tokens line);
INTERNAL bool has_header(Front *f, const Token *at, Tokens line);
INTERNAL void include_only_once(Front *f, const Source *source);

#endif
