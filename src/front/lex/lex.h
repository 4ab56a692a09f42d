/* From text to tokens, with macros expanded; and errors, which are told by their tokens. */
#ifndef GJ_LEX_H
#define GJ_LEX_H

#include "../front.h"
#include "../library/library.h"

/* docs/language.md states these. */
enum {
    MAX_SOURCE_BYTES = 32 << 20, /* of one file */
    MAX_BYTES_READ = 256 << 20,  /* counting a file each time it is included */
    MAX_INCLUDE_DEPTH = 200,
    MAX_EXPANDED_TOKENS = 4 << 20,
    MAX_NESTING = 2000
};

typedef struct Lexer Lexer;
typedef struct Token Token;
typedef LIST(Token) Tokens;

typedef struct Source {
    Lexer *lexer;
    const char *path;
    const char *text; /* lines end with \n alone, and are already joined at backslashes */
    LIST(uint32_t) line_starts;
    int line_shift; /* from #line */
    const Token *included_at;
    bool is_library;
} Source;

typedef struct Macro {
    Tokens body;
    size_t param_count;
    bool is_function, is_variadic, is_builtin;
    bool active;           /* being expanded, so it must not expand again */
    struct Macro *earlier; /* from #pragma push_macro */
} Macro;

typedef enum Operator {
    OP_NONE,
    OP_MUL,
    OP_DIV,
    OP_REM,
    OP_ADD,
    OP_SUB,
    OP_SHL,
    OP_SHR,
    OP_AND,
    OP_XOR,
    OP_OR,
    OP_LT, /* this and the next five compare */
    OP_GT,
    OP_LE,
    OP_GE,
    OP_EQ,
    OP_NE,
    OP_LOGICAL_AND,
    OP_LOGICAL_OR
} Operator;

/* One for each spelling. */
typedef struct Name {
    const char *text;
    size_t length;
    const LibraryEntry *entry; /* the first, if the library has any */
    Macro *macro, *builtin_macro, *pushed_macros;
    bool has_own_macro;            /* `macro` is what counts, even if it is NULL */
    bool was_read[2];              /* from the library: outside its namespaces, and inside */
    bool names_template;           /* somewhere, so a < after it may open its arguments */
    uint8_t op, assigning_op;      /* the Operator that it is, as + or as += */
    int keyword;                   /* for the parser */
    const struct Name *stands_for; /* the sign, for a word such as `and` */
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
    bool starts_shift : 1; /* the parser gets >> as two tokens, of which this is the first */
};

static inline Lexer *lexer_of(const Token *token) { return token->source->lexer; }

static inline bool spelt(const Token *token, const char *text) {
    return *token->name->text == *text && equal(token->name->text, text);
}

static inline bool spelt_as_any(const Token *token, const char *space_separated) {
    return is_listed(token->name->text, space_separated);
}

static inline bool is_builtin_token(const Token *token) {
    return equal(token->source->path, BUILTIN_PATH);
}

typedef enum ComplaintKind {
    COMPLAINT_ERROR,
    COMPLAINT_LACK,      /* the source may be right, but needs what we do not have */
    COMPLAINT_REDEFINED, /* an error, except at file level, where the first definition stays */
    COMPLAINT_TOLD,      /* it follows from an error that is reported already */
    COMPLAINT_LIMIT      /* it ends the compilation, whatever was being attempted */
} ComplaintKind;

/* One link in the chain of templates whose tokens are being read. */
typedef struct Instantiation {
    const Token *at;
    const char *name;
    const struct Instantiation *outer;
    unsigned depth;
} Instantiation;

/* Many are about code that no kernel needs, so the message is only put together later. */
typedef struct Complaint {
    ComplaintKind kind;
    Token at;
    const char *text;
    const Token *needed_at;
    const Instantiation *within;
    const char *function;  /* that it is in, or NULL */
    const void *sought_in; /* if `at` may be misspelt, where meaning/ can find others to offer */
    bool is_member;        /* and whether those are members */
} Complaint;

typedef LIST(const Complaint *) Complaints;

/* How a source is read. translate.c says when it is not the default, which is nvcc's way. */
typedef struct Dialect {
    bool has_c_types;
    bool hides_compiler; /* the macros of compiler_macros.cuh are not defined */
} Dialect;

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

struct Lexer {
    Arena *arena;
    const Unit *unit;
    Dialect dialect;
    Map names;
    LIST(Name *) words;
    Token end;     /* of no file */
    Tokens tokens; /* of the source, once it is preprocessed */

    LIST(Cursor) files;
    LIST(Input) inputs;
    LIST(Condition) conditions;
    LIST(uint8_t) packings;
    Map sources, included_once; /* by path, and by real path */
    SourceFiles files_seen;     /* as in a Translation */
    Text missing_headers;
    size_t bytes_read, tokens_expanded;
    unsigned counter;
    uint8_t packing;
    bool in_condition, in_library, asked_for_compiler;

    jmp_buf *handler;
    const Complaint *complaint; /* on its way to the handler */
    const Instantiation *within;
    unsigned nesting;
    Text warnings;
    Map warned;
};

/* source.c */
INTERNAL Source *new_source(Lexer *lx, const char *path, const char *bytes, size_t length);
INTERNAL gj_frame position_in(const Source *source, uint32_t offset);
INTERNAL const Token *written_at(const Token *token); /* the outermost use of a macro */
INTERNAL gj_frame position_of(const Token *token);    /* where it was written */

/* diagnose.c. A complaint jumps out to the innermost attempt, which returns it. */
INTERNAL const Complaint *attempt(Lexer *lx, void (*work)(void *), void *data);
INTERNAL NORETURN void complain(Complaint complaint);
INTERNAL NORETURN void complain_again(const Complaint *earlier, const Token *needed_at);
INTERNAL NORETURN void error_at(const Token *at, const char *pattern, ...) PRINTF_LIKE(2);
INTERNAL NORETURN void lack_at(const Token *at, const char *pattern, ...) PRINTF_LIKE(2);
INTERNAL NORETURN void limit_at(const Token *at, const char *what, size_t limit);
INTERNAL NORETURN void lacks_feature(const Token *at, const char *feature);
INTERNAL void warn_at(const Token *at, const char *pattern, ...) PRINTF_LIKE(2);
INTERNAL void add_diagnostic(Text *text, const Token *at, const char *kind, const char *what);
INTERNAL bool is_library_token(const Token *at);
/* For an error in the library's own text, where the source asked for that. */
INTERNAL const Token *blamed_token(const Complaint *complaint);
INTERNAL void descend(const Token *at); /* counts nesting */
INTERNAL void ascend(const Token *at);

/* names.c */
INTERNAL Lexer *new_lexer(Arena *arena, const Unit *unit, Dialect dialect);
INTERNAL Name *intern(Lexer *lx, const char *text, size_t length);
INTERNAL Name *name_for(Lexer *lx, const char *text);
INTERNAL Token *renamed_token(const Token *at, const char *text); /* a copy, without neighbours */
INTERNAL const char *sign_of(Operator op);
INTERNAL int precedence_of(Operator op); /* 0 for OP_NONE */

/* arithmetic.c */
INTERNAL bool takes_only_integers(Operator op);
INTERNAL bool compare_reals(Operator op, double x, double y);
INTERNAL bool compare_integers(Operator op, uint64_t x, uint64_t y, bool is_unsigned);
INTERNAL double compute_reals(Operator op, double x, double y);
/* False for a division that has no value. */
INTERNAL bool compute_integers(Operator op, uint64_t x, uint64_t y, bool is_unsigned,
                               uint64_t *result);

/* lex.c */
INTERNAL Token lex(Cursor *cursor);
INTERNAL Tokens lex_rest_of_line(Cursor *cursor);
INTERNAL Tokens lex_source(const Source *source);
INTERNAL Tokens lex_text(Lexer *lx, const char *path, const char *text);

/* literal.c */

typedef struct Numeral {
    uint64_t bits;
    double real;
    bool is_real, is_single, is_unsigned, is_decimal;
    unsigned longs; /* in its suffix */
} Numeral;

INTERNAL Numeral read_numeral(const Token *token);
INTERNAL int64_t read_character(const Token *token, bool *is_char); /* else it is an int */
INTERNAL void add_string_contents(const Token *token, Text *text);

/* define.c */
INTERNAL Macro *macro_named(Lexer *lx, Name *name);
INTERNAL void set_macro(Name *name, Macro *macro);
INTERNAL void define_macro(const Token *directive, Tokens line);
INTERNAL void define_option(Lexer *lx, const char *path, const char *option);

/* expand.c. What the parser gets has a TOKEN_END before it and several after it. */
INTERNAL void push_tokens(Lexer *lx, Tokens tokens);
INTERNAL Tokens expand_tokens(Tokens tokens, const Token *near);
INTERNAL const Token *expand_source(Lexer *lx);
INTERNAL const Token *library_declarations(Lexer *lx, Name *name,
                                           bool in_namespaces); /* only once; else NULL */
INTERNAL const Token *expand_text(Lexer *lx, const char *path, const char *text);

/* condition.c */
INTERNAL bool condition_holds(const Token *directive, Tokens line);

/* directive.c */
INTERNAL const Token *preprocess(Lexer *lx);
INTERNAL bool next_from_file(Lexer *lx, Token *token); /* false after a directive */
INTERNAL void run_pragma(const Token *at, Tokens line);

/* given.c */
INTERNAL void add_given_parts(Lexer *lx);
/* For a token of the source around a formula, the last of the user's before it. */
INTERNAL const Token *in_users_text(const Token *at);

/* include.c */
INTERNAL void enter_file(const Source *source);
INTERNAL void include_header(const Token *directive, Tokens line);
INTERNAL bool has_header(const Token *at, Tokens line);
INTERNAL void include_only_once(const Source *source);

#endif
