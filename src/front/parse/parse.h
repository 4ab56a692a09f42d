/* The grammar: one function for each rule, which reads tokens and calls meaning/.
 *
 * Declarations at file level are read in order, and one that fails is set aside until something
 * needs it. A function's body is passed over, and read once a kernel reaches it. */
#ifndef GJ_PARSE_H
#define GJ_PARSE_H

#include "../meaning/meaning.h"

typedef struct Jumps {
    Label *on_break, *on_continue;
    Stmt *in_switch;
    Map *seen_cases;
} Jumps;

/* Each stretch of tokens has its own: the file, a body, or the library's entries for a name. */
typedef struct Parser {
    Semantics *s;
    Arena *arena;
    const Token *at; /* the next token */
    Stmt **tail;     /* where the next statement goes */
    Jumps jumps;
    Map labels;
    LIST(Label *) gotos;
    const Complaint *first_unended; /* of a skipped declaration that did not even end as C's do */
} Parser;

/* cursor.c */
static inline bool looking_at(const Parser *p, const char *text) { return spelt(p->at, text); }
static inline bool is_name(const Token *token) {
    return token->kind == TOKEN_WORD && !token->name->keyword;
}
INTERNAL const Token *take(Parser *p);
INTERNAL bool take_if(Parser *p, const char *text);
INTERNAL const Token *expect(Parser *p, const char *text);
INTERNAL const Token *expect_name(Parser *p, const char *what);
INTERNAL NORETURN void expected(Parser *p, const char *what);
INTERNAL const Token *after_group(const Token *open); /* of brackets of any kind */
INTERNAL Text parse_strings(Parser *p);

/* path.c */

/* A name with its qualifiers, as a::b::c. */
typedef struct Path {
    const Token *name; /* the last, which the text may lack */
    Found found;
    Scope *within;         /* its qualifier's, if that is known */
    const Token *lacking;  /* a qualifier that names a library which we lack */
    const Token *doubtful; /* a qualifier that was found with a doubt */
    Found found_for_doubtful;
} Path;

static inline bool starts_path(const Token *token) { return is_name(token) || spelt(token, "::"); }
static inline const Type *type_named_by(const Path *path) {
    return path->found.meaning ? path->found.meaning->type : NULL;
}
INTERNAL Path peek_path(Parser *p, const Token *start, unsigned kinds); /* it never complains */
INTERNAL void take_path(Parser *p, const Path *path);

/* specifiers.c, attributes.c, record.c, fragment.c, declarator.c */
INTERNAL void add_keywords(Lexer *lexer);
INTERNAL bool is_basic_word(const Token *token); /* such as int */
INTERNAL bool starts_attribute(const Token *token);
INTERNAL bool starts_type(Parser *p, const Token *token);
INTERNAL Specifiers parse_specifiers(Parser *p);
INTERNAL unsigned parse_qualifiers(Parser *p);
INTERNAL void parse_attributes(Parser *p, Attributes *into);
INTERNAL const Type *parse_record(Parser *p);
INTERNAL const Type *parse_enum(Parser *p);
INTERNAL const Type *parse_fragment(Parser *p);
INTERNAL Declarator parse_declarator(Parser *p, const Type *base);
INTERNAL Declarator parse_plain_declarator(Parser *p, const Type *base); /* without a qualifier */
INTERNAL const Type *parse_type_name(Parser *p);

/* declaration.c, list.c */
INTERNAL void parse_declaration(Parser *p);
INTERNAL void parse_declarators(Parser *p, Specifiers common); /* what follows the specifiers */
INTERNAL Var *parse_variable(Parser *p, const Specifiers *specifiers, Declarator d);
INTERNAL bool starts_alias_or_assertion(const Token *token);
INTERNAL Expr *parse_list(Parser *p);
INTERNAL Expr *parse_value(Parser *p); /* an assignment or a list */

/* expression.c, primary.c */
INTERNAL Expr *parse_expression(Parser *p);
INTERNAL Expr *parse_assignment(Parser *p);
INTERNAL Expr *parse_conditional(Parser *p);
INTERNAL int64_t parse_constant(Parser *p);
INTERNAL Expr *parse_primary(Parser *p);
INTERNAL Exprs parse_arguments(Parser *p);

/* block.c, statement.c, assembly.c */
INTERNAL Stmt *add_statement(Parser *p, Stmt model);
INTERNAL void add_expression(Parser *p, Expr *value);
INTERNAL bool starts_declaration(Parser *p);
INTERNAL void parse_statement(Parser *p);
INTERNAL void parse_block(Parser *p);
INTERNAL void parse_body(Parser *p, Func *func);
INTERNAL Expr *parse_statement_expression(Parser *p);
INTERNAL bool is_assembly(const Token *token);
INTERNAL void parse_assembly(Parser *p);

/* skip.c */
INTERNAL void set_aside(Parser *p, const Token *start, const Complaint *complaint);

/* unit.c */
INTERNAL void parse_unit(Semantics *s, const Token *tokens);
INTERNAL void parse_on_demand(Semantics *s, const Token *tokens); /* the ParseHook */

#endif
