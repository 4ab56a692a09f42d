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

typedef struct Goto {
    Stmt *jump;
    const Cleanup *cleanups;
} Goto;

/* Each stretch of tokens has its own: the file, a body, an instance, or the library's entries for a
 * name. */
typedef struct Parser {
    Semantics *s;
    Arena *arena;
    const Token *at; /* the next token */
    Stmt **tail;     /* where the next statement goes */
    Jumps jumps;
    Map labels;
    LIST(Goto) gotos;
    Map paths;       /* that have arguments, by their first token: each is peeked at often */
    bool in_angles;  /* so a > ends the expression */
    bool takes_dots; /* the next declarator is that of a pack */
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
    const Token *name;      /* the last; the same as `end` if the text lacks it */
    const Token *qualifier; /* the one before */
    const Token *end;
    Found found;
    Scope *within;         /* its qualifier's, if that is known */
    const Type *outer;     /* its first qualifier that is a pattern */
    const Token *lacking;  /* a qualifier that names a library which we lack */
    const Token *doubtful; /* a qualifier that was found with a doubt */
    Found found_for_doubtful;
    const Token *angle; /* after the last name */
    TemplateArgs given;
    Template *generic; /* that those are for, with AS_DECLARED */
    const Type *conversion;
    bool is_qualified, is_in_type, has_arguments;
} Path;

enum { AS_DECLARED = ANY_MEANING + 1 }; /* among the kinds: no instance is made of the last name */

INTERNAL bool starts_path(const Token *token);
/* C may use the words of C++ as names, so each counts only if nothing is called so. */
INTERNAL bool is_cxx_word(Parser *p, const Token *token, const char *word);
static inline const Type *type_named_by(const Path *path) {
    return path->found.meaning ? path->found.meaning->type : NULL;
}
/* These complain only of a template's arguments. */
INTERNAL Path peek_path(Parser *p, const Token *start, unsigned kinds);
INTERNAL Path peek_path_in(Parser *p, const Token *start, unsigned kinds, const Layout *object);
INTERNAL void take_path(Parser *p, const Path *path);

/* specifiers.c, attributes.c, record.c, fragment.c, declarator.c */
INTERNAL void add_keywords(Lexer *lexer);
INTERNAL bool is_basic_word(const Token *token); /* such as int */
INTERNAL bool starts_attribute(const Token *token);
INTERNAL bool starts_type(Parser *p, const Token *token);
INTERNAL const Token *after_simple_type(Parser *p,
                                        const Token *token); /* of one word or path; or NULL */
INTERNAL const Type *
no_result(void); /* what a constructor, a destructor or a conversion begins with */
INTERNAL const Type *parse_typeof(Parser *p);
INTERNAL Specifiers parse_specifiers(Parser *p);
INTERNAL unsigned parse_qualifiers(Parser *p);
INTERNAL void parse_attributes(Parser *p, Attributes *into);
INTERNAL const Type *parse_record(Parser *p);
INTERNAL void parse_class_instance(Parser *p, const Instance *instance);
INTERNAL const Type *parse_enum(Parser *p);
INTERNAL const Type *parse_fragment(Parser *p);
INTERNAL bool opens_params(Parser *p, const Token *open);
INTERNAL Scope *moved_into(Parser *p, const Scope *scope, Scope *within);
INTERNAL void enter_scope_of(Parser *p, const Path *path); /* its qualifier's */
INTERNAL const Deferred *pass_over_value(Parser *p);
INTERNAL const Type *parse_pointers(Parser *p, const Type *base);
INTERNAL const Type *parse_dimensions(Parser *p, const Type *base);
INTERNAL Declarator parse_declarator(Parser *p, const Type *base);
INTERNAL Declarator parse_plain_declarator(Parser *p, const Type *base); /* without a qualifier */
INTERNAL const Type *parse_type_name(Parser *p);

/* declaration.c, list.c */
INTERNAL void parse_declaration(Parser *p);
/* What follows a declarator. Returns whether it ended the declaration, as a body does. */
INTERNAL bool parse_declared(Parser *p, Specifiers specifiers, Declarator d);
/* With this value, or else with the initializer that follows. */
INTERNAL Var *parse_variable(Parser *p, const Specifiers *specifiers, Declarator d, Expr *value);
INTERNAL Signature parse_rest_of_function(Parser *p, Attributes attributes, Declarator d);
INTERNAL Signature parse_signature(Parser *p);
INTERNAL bool starts_alias_or_assertion(const Token *token);
INTERNAL Expr *parse_list(Parser *p);
INTERNAL Expr *parse_value(Parser *p); /* an assignment or a list */

INTERNAL Expr *parse_direct_value(Parser *p); /* a list, in braces or in parentheses */

/* expression.c, primary.c */
INTERNAL bool opens_type(Parser *p);
INTERNAL Expr *parse_unary(Parser *p);
INTERNAL Expr *parse_expression(Parser *p);
INTERNAL Expr *parse_assignment(Parser *p);
INTERNAL Expr *parse_conditional(Parser *p);
INTERNAL int64_t parse_constant(Parser *p);
INTERNAL Expr *parse_primary(Parser *p);
INTERNAL Exprs parse_arguments(Parser *p);

/* block.c, statement.c, assembly.c */
INTERNAL Stmt *add_statement(Parser *p, Stmt model);
INTERNAL void add_expression(Parser *p, Expr *value);
INTERNAL void add_cleanups(Parser *p, const Cleanup *down_to); /* and forgets them */
INTERNAL bool starts_declaration(Parser *p);
INTERNAL void parse_statement(Parser *p);
INTERNAL void parse_block(Parser *p);
INTERNAL void parse_body(Parser *p, Func *func);
INTERNAL Expr *parse_statement_expression(Parser *p);
INTERNAL bool is_assembly(const Token *token);
INTERNAL void parse_assembly(Parser *p);

/* skip.c */
INTERNAL const Token *end_of_declaration(const Token *start);
INTERNAL bool set_member_aside(Parser *p, const Token *start,
                               const Complaint *complaint); /* unless it is data */
INTERNAL void set_aside(Parser *p, const Token *start, const Complaint *complaint);

/* unit.c */
INTERNAL void parse_unit(Semantics *s, const Token *tokens);
INTERNAL void parse_on_demand(Semantics *s, Reading *reading); /* the ParseHook */

/* cxx/pack.c */

/* One element of a list, which may stand for many: while (take_element(p, &x)) parse it. */
typedef struct Elements {
    const Token *start, *dots; /* the second is NULL if it is just one */
    LIST(const Token *) names;
    size_t count, index;
    Scope *outer;
    bool is_open; /* the current element is a pattern for many */
} Elements;

INTERNAL const Token *after_angles(const Token *open);
INTERNAL const Token *end_of_element(const Token *token, bool in_angles);
INTERNAL Elements begin_elements(Parser *p, bool in_angles);
INTERNAL bool take_element(Parser *p, Elements *x);
INTERNAL Expr *parse_pack_size(Parser *p, const Token *at);
INTERNAL const Token *dots_of_fold(const Token *open); /* NULL if it is none */
INTERNAL Expr *parse_fold(Parser *p, const Token *dots);

/* cxx/argument.c, cxx/template.c */
INTERNAL Expr *parse_bound(Parser *p); /* a constant, or a pattern of one */
INTERNAL TemplateArg parse_template_argument(Parser *p);
INTERNAL TemplateArgs parse_template_arguments(Parser *p);
INTERNAL bool starts_template(Parser *p, const Token *token);
INTERNAL void parse_template(Parser *p);
INTERNAL Declarator parse_value_param(Parser *p);
INTERNAL void parse_variable_instance(Parser *p, Instance *instance);

/* cxx/class.c, cxx/operator.c, cxx/lambda.c */
INTERNAL Fields parse_bases(Parser *p, Layout *layout);
INTERNAL MemberValues parse_member_values(Parser *p, const Layout *layout);
INTERNAL Expr *parse_member_access(Parser *p, Expr *object);
INTERNAL bool starts_operator_name(Parser *p, const Token *token);
INTERNAL void peek_operator_name(Parser *p, Path *path);
INTERNAL bool starts_new_or_delete(Parser *p);
INTERNAL Expr *parse_new_or_delete(Parser *p);
INTERNAL Expr *parse_lambda(Parser *p);

/* cxx/guide.c. A class template without its arguments is an auto that knows the template. */
INTERNAL bool parse_guide(Parser *p); /* false if this is none */
static inline bool awaits_arguments(const Type *type) {
    return type->pattern && type->pattern->kind == PATTERN_AUTO && type->pattern->generic;
}
INTERNAL const Type *deduce_class(Parser *p, const Token *at, const Type *placeholder, Expr *value);

/* cxx/binding.c */
INTERNAL bool starts_bindings(const Token *token, const Specifiers *specifiers);
INTERNAL void parse_bindings(Parser *p, const Specifiers *specifiers, Expr *value); /* or NULL */
INTERNAL const Token *colon_of_range(const Token *token); /* after `for (`; NULL if it is none */
INTERNAL Expr *parse_range_head(Parser *p, Stmt *loop, const Token *colon);
INTERNAL void parse_range_variable(Parser *p, const Token *start, Expr *iterator);

#endif
