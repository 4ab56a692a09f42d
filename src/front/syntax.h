/* The front end's second half: from tokens to IR.
 *
 * Declarations at file level are parsed in order, and one that fails is set aside until something
 * needs it. A function's body is parsed only once a kernel reaches it. Expressions become typed
 * trees, with constants folded as they are built. Statements are trees too. */
#ifndef GJ_SYNTAX_H
#define GJ_SYNTAX_H

#include "tokens.h"

typedef struct Type Type;
typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Var Var;
typedef struct Func Func;
typedef struct Fragment Fragment;
typedef LIST(Expr *) Exprs;
typedef LIST(Var *) Vars;

#define EXPRS(...) \
    ((Exprs){(Expr *[]){__VA_ARGS__}, sizeof((Expr *[]){__VA_ARGS__}) / sizeof(Expr *), 0})

/* Types */

typedef enum TypeKind {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_INTEGER,
    TYPE_FLOAT,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_FUNCTION,
    TYPE_RECORD /* a struct or a union */
} TypeKind;

enum { QUALIFIER_CONST = 1, QUALIFIER_VOLATILE = 2, QUALIFIER_RESTRICT = 4 };

typedef struct Member {
    const Name *name; /* NULL for an anonymous struct or union */
    const Type *type;
    uint64_t offset;
    unsigned first_bit, bits; /* of a bit-field, whose offset is that of its first byte */
} Member;

typedef struct Layout {
    LIST(Member) members;
    Map by_name; /* with those of anonymous members */
    const Name *tag;
    uint64_t size;
    unsigned align;
    bool is_union, is_complete;
    const Fragment *fragment; /* if it is one, for tensor cores */
} Layout;

struct Type {
    TypeKind kind;
    const char *name, *ir; /* of a scalar */
    unsigned size, align;  /* of a scalar; an aligned typedef sets `align` on any type */
    int rank;
    bool is_unsigned;
    int fraction_bits;    /* of a 16-bit float, else 0 */
    bool is_natural_enum; /* an int, except that its bit-fields are unsigned */
    unsigned qualifiers;
    unsigned bracketed; /* the qualifiers in an array parameter's brackets */
    const Type *base;   /* what is pointed to, held or returned */
    int64_t length;     /* of an array, or -1 if unknown */
    Var *length_var;    /* holds the length, if that is not a constant */
    Layout *layout;
    Vars params;
    Exprs lengths; /* what sets the length_var of arrays among the parameters */
    bool is_variadic, lacks_prototype;
};

typedef enum Basic {
    VOID_TYPE,
    BOOL_TYPE,
    CHAR_TYPE,
    SIGNED_CHAR_TYPE,
    UNSIGNED_CHAR_TYPE,
    SHORT_TYPE,
    UNSIGNED_SHORT_TYPE,
    INT_TYPE,
    UNSIGNED_TYPE,
    LONG_TYPE,
    SIZE_TYPE,
    LONG_LONG_TYPE,
    UNSIGNED_LONG_LONG_TYPE,
    HALF_TYPE,
    BFLOAT_TYPE,
    FLOAT_TYPE,
    DOUBLE_TYPE,
    LONG_DOUBLE_TYPE
} Basic;

/* What names stand for */

typedef struct Initial {
    uint64_t offset;
    const Type *type;
    const Member *bit_field;
    Expr *value; /* NULL clears the place */
} Initial;

typedef LIST(Initial) Initials;

typedef enum Storage {
    IN_FRAME,
    IN_UNMARKED, /* at file level without __device__ */
    IN_DEVICE,
    IN_CONSTANT,
    IN_SHARED
} Storage;

struct Var {
    const Token *at;
    const char *name;
    const Type *type;
    Storage storage;
    unsigned align;
    bool is_defined, is_exported, is_literal;
    Initials initials;
    Expr *constant;      /* the value of a const scalar */
    Expr *fallback;      /* a parameter's default */
    const char *text;    /* of a string literal */
    const char *address; /* in IR, once it is needed */
    const char *symbol;
    const Func *owner; /* of its frame */
};

struct Func {
    const Token *at, *body;
    const char *name;
    const Type *type;
    const char *space;   /* its namespace, or NULL */
    const char *pattern; /* for a built-in, the IR that a call becomes */
    Func *overload;
    bool is_kernel, is_builtin, is_constexpr, never_inline, always_inline, is_disjoint;
    uint64_t launch_bounds[2];
    const char *symbol; /* in IR, once it is needed */
    Text locals, code;
    unsigned scope_node;
};

typedef struct Meaning {
    Name *name;
    const Type *type; /* of a typedef or a tag */
    Var *var;
    Func *func;
    Expr *constant;
    size_t number; /* its place among the meanings */
    unsigned depth;
    bool is_tag, is_builtin;
    const char *space;
    struct Meaning *hidden;
} Meaning;

/* Expressions */

typedef enum ExprKind {
    EXPR_NUMBER,
    EXPR_VARIABLE,
    EXPR_FUNCTION,
    EXPR_DEREF,
    EXPR_MEMBER,
    EXPR_LITERAL, /* a compound literal: `var`, which is initialised here */
    EXPR_ADDRESS,
    EXPR_CAST,
    EXPR_NEGATE,
    EXPR_BINARY,
    EXPR_OFFSET, /* a pointer plus a number of elements */
    EXPR_AND,
    EXPR_OR,
    EXPR_CHOICE,
    EXPR_COMMA,
    EXPR_ASSIGN,
    EXPR_UPDATE, /* as += or ++: `third` makes the new value from two EXPR_HELD */
    EXPR_HELD,   /* a value that was computed just before */
    EXPR_CALL,
    EXPR_REGISTER,  /* `text` names it, as "tid.x" */
    EXPR_STATEMENTS /* ({ ... }): `statements`, then `left` */
} ExprKind;

typedef enum Operator {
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

/* Initialisers follow this order after a named field: {EXPR_CAST, .type = type, at, left}. */
struct Expr {
    ExprKind kind;
    Operator op;
    const Type *type;
    const Token *at;
    Expr *left, *right, *third;
    unsigned depth;
    bool yields_old;     /* a postfix update */
    bool is_chosen;      /* a function's name, whose overload is settled */
    unsigned packs_from; /* in a variadic call, one more than the number of fixed arguments */
    uint64_t bits;       /* an integer or address, extended by its sign */
    double real;
    Var *var;
    Func *func;
    const Member *member;
    const char *text;
    Stmt *statements;
    Exprs args; /* of a call; for an update, the held old value and the held operand */
};

/* Statements */

typedef struct Label {
    const Token *first_use;
    bool is_defined;
    unsigned number; /* in IR, once it is needed */
} Label;

typedef struct Case {
    Expr *value;
    Label *label;
} Case;

typedef struct Operand {
    const char *constraint; /* one letter */
    const Type *type;       /* of the register */
    Expr *value;            /* that goes in, if any */
    Expr *held, *store;     /* of an output: what comes out, and its assignment */
} Operand;

typedef LIST(Operand) Operands;

typedef struct InlineAssembly {
    const char *text;
    Operands outputs, inputs;
    bool is_volatile, touches_memory;
} InlineAssembly;

typedef enum StmtKind {
    STMT_EXPRESSION,
    STMT_VARIABLE, /* `var` gets its initial values */
    STMT_IF,
    STMT_SWITCH,
    STMT_LOOP,
    STMT_LABEL,
    STMT_JUMP,
    STMT_RETURN,
    STMT_ASSEMBLY
} StmtKind;

enum { UNROLL_FULLY = -1 };

struct Stmt {
    StmtKind kind;
    const Token *at;
    Stmt *next;
    Expr *value; /* or the test, which a loop may lack */
    Stmt *body, *otherwise;
    Expr *step;
    Var *var;
    Label *label; /* for a loop or a switch, the one after it */
    Label *again; /* where `continue` goes */
    Label *fallback;
    LIST(Case) cases;
    bool tests_last;
    int unroll; /* a count, or 0 */
    const InlineAssembly *assembly;
};

typedef struct Specifiers {
    const Type *type;
    unsigned flags, align;
    uint64_t launch_bounds[2];
} Specifiers;

/* Flags of Specifiers. */
enum {
    IS_TYPEDEF = 1 << 0,
    IS_STATIC = 1 << 1,
    IS_EXTERN = 1 << 2,
    IS_AUTO = 1 << 3,
    IS_CONSTEXPR = 1 << 4,
    IS_KERNEL = 1 << 5,
    IS_DEVICE = 1 << 6,
    IS_SHARED = 1 << 7,
    IS_CONSTANT = 1 << 8,
    IS_NOINLINE = 1 << 9,
    IS_FORCEINLINE = 1 << 10,
    IS_PACKED = 1 << 11,
    IS_DISJOINT = 1 << 12, /* the host has found that its arguments do not overlap */
    LACKS_TYPE = 1 << 13   /* auto */
};

typedef struct Declarator {
    const Token *name; /* NULL if it is abstract */
    const Type *type;
} Declarator;

/* The function being written */

typedef struct Place {
    const char *address;
    const Type *type;
    unsigned align;
    const Member *bit_field;
} Place;

typedef struct Jumps {
    Label *on_break, *on_continue;
    Stmt *in_switch;
    Map *seen_cases;
} Jumps;

typedef struct Body {
    Func *func;
    const char *path; /* of its file */
    Text locals, code;
    unsigned numbered; /* values and labels */
    unsigned label;    /* of the open block, or 0 after a branch */
    Stmt **tail;       /* where the next statement goes */
    Jumps jumps;
    Map labels;
    LIST(struct Label *) gotos;
} Body;

typedef struct Output {
    Text variables, declarations, metadata;
    LIST(Func *) functions; /* that a kernel reaches */
    Vars globals;
    Map symbols, declared, file_nodes;
    unsigned node_count;
    bool has_barrier;
} Output;

struct Front {
    Arena *arena;
    const Unit *unit;
    Translation result;
    Map names;
    LIST(Name *) words;
    Preprocessor pre;

    Tokens tokens;
    const Token *at; /* the next token to parse */
    unsigned nesting, scope_depth;
    unsigned unevaluated; /* inside the branch that a constant condition rules out */
    LIST(Meaning *) meanings;
    size_t first_visible; /* local meanings before this one belong to another function */
    const char *space;    /* the enclosing namespace, or NULL */
    bool in_builtin;
    Exprs lengths; /* of variable-length arrays in the declarator being read */
    jmp_buf *recover;
    Complaint complaint;
    size_t warning_count, folded_calls;
    bool has_operators; /* the source overloads some */
    LIST(Func *) kernels;
    Vars device_variables;
    Map fragment_types;                               /* by name */
    const Complaint *template_kernel, *first_skipped; /* the latter did not even end as C does */

    Body body;
    Output out;
};

/* Where the parser was, while it reads something from elsewhere. */
typedef struct Context {
    const Token *at;
    const char *space;
    bool in_builtin;
    unsigned scope_depth;
    size_t scope_mark;
    Exprs lengths;
    Func *func;
    size_t first_visible;
} Context;

/* parse.c: reading tokens. */
static inline bool looking_at(const Front *f, const char *text) { return spelt(f->at, text); }
INTERNAL const Token *take(Front *f);
INTERNAL bool take_if(Front *f, const char *text);
INTERNAL const Token *expect(Front *f, const char *text);
INTERNAL const Token *expect_name(Front *f, const char *what);
INTERNAL NORETURN void expected(Front *f, const char *what);
INTERNAL const Token *after_group(Front *f, const Token *open); /* of brackets of any kind */

/* scope.c */
INTERNAL size_t open_scope(Front *f);
INTERNAL void close_scope(Front *f, size_t mark);
/* Built-ins are declared at file level; anything else gets a scope that hides the function's. */
INTERNAL Context enter_context(Front *f, const Token *at, const char *space, bool is_builtin);
INTERNAL void leave_context(Front *f, Context outer);
INTERNAL void forget_since(Front *f, size_t mark);
INTERNAL Meaning *declare(Front *f, Name *name, Meaning meaning);
INTERNAL Meaning *declare_within(Front *f, const char *space, Name *name, Meaning meaning);
INTERNAL void use_namespace(Front *f, const char *space);
INTERNAL Meaning *find_meaning(Front *f, Name *name);
INTERNAL Meaning *find_tag(Front *f, Name *name);
INTERNAL Meaning *find_here(Front *f, Name *name, bool is_tag); /* in the innermost scope */
/* Reads a name such as a::b without taking it; *end is set past it. */
INTERNAL Meaning *find_qualified(Front *f, const Token *start, const Token **end);
INTERNAL NORETURN void unknown_name(Front *f, const Token *name, const char *what);

/* type.c */
INTERNAL const Type *basic(Basic which);
INTERNAL Type *copy_type(Front *f, const Type *type);
INTERNAL const Type *pointer_to(Front *f, const Type *base);
INTERNAL const Type *array_of(Front *f, const Type *base, int64_t length);
INTERNAL const Type *qualified(Front *f, const Type *type, unsigned qualifiers);
INTERNAL const Type *unqualified(Front *f, const Type *type);
INTERNAL bool is_integer(const Type *type);
INTERNAL bool is_arithmetic(const Type *type);
static inline bool is_narrow(const Type *type) { return type->fraction_bits != 0; }
INTERNAL bool is_scalar(const Type *type);
INTERNAL bool is_unchanging(const Type *type);
INTERNAL bool is_variable_length(const Type *type);
INTERNAL bool is_complete(const Type *type);
INTERNAL void require_complete(Front *f, const Token *at, const Type *type);
INTERNAL bool same_type(const Type *a, const Type *b); /* outer qualifiers aside */
INTERNAL bool same_params(const Type *a, const Type *b);
INTERNAL uint64_t type_size(const Type *type);
INTERNAL unsigned type_align(const Type *type);
INTERNAL const Type *promoted(const Type *type);
INTERNAL const Type *common_type(const Type *a, const Type *b);
INTERNAL const char *type_name(Front *f, const Type *type);

/* specifiers.c, record.c, declarator.c */
INTERNAL void add_keywords(Front *f);
INTERNAL bool is_basic_word(const Token *token); /* such as int */
INTERNAL bool starts_type(Front *f, const Token *token);
INTERNAL Specifiers parse_specifiers(Front *f);
INTERNAL unsigned parse_qualifiers(Front *f);
INTERNAL void parse_attributes(Front *f, Specifiers *into);
INTERNAL const Type *parse_record(Front *f);
INTERNAL const Type *parse_enum(Front *f);
INTERNAL Declarator parse_declarator(Front *f, const Type *base);
INTERNAL const Type *parse_type_name(Front *f);
INTERNAL Expr *after_lengths(Front *f, Expr *value); /* first sets the pending lengths */

/* declaration.c, initializer.c, unit.c */
INTERNAL void parse_declaration(Front *f);
INTERNAL bool parse_alias_or_assertion(Front *f);
INTERNAL Var *new_var(Front *f, const Token *at, const char *name, const Type *type);
INTERNAL void parse_initializer(Front *f, Var *var); /* may complete its type */
INTERNAL void initialize_by_default(Front *f, Var *var);
INTERNAL void check_static_initials(Front *f, Var *var);
INTERNAL void parse_unit(Front *f);

/* literal.c */
INTERNAL Expr *parse_number(Front *f);
INTERNAL Expr *parse_character(Front *f);
INTERNAL Text parse_strings(Front *f);
INTERNAL Expr *string_expr(Front *f, const Token *at, Text bytes);
INTERNAL const char *literal_text(const Expr *expr); /* NULL unless it is a string literal */

/* expression.c, primary.c */
INTERNAL void add_operators(Front *f);
INTERNAL Expr *parse_expression(Front *f);
INTERNAL Expr *parse_assignment(Front *f);
INTERNAL Expr *parse_conditional(Front *f);
INTERNAL int64_t parse_constant(Front *f);
INTERNAL Expr *parse_primary(Front *f);
INTERNAL Expr *parse_braced(Front *f, const Type *type); /* { ... } as a value of the type */
INTERNAL Expr *parse_construction(Front *f, const Token *at, const Type *type); /* ( ... ) */
INTERNAL Exprs parse_arguments(Front *f);

/* convert.c, operators.c, fold.c, call.c, format.c: the meaning of expressions. */
INTERNAL Expr *new_expr(Front *f, Expr model);
INTERNAL Expr *integer_expr(Front *f, const Token *at, const Type *type, uint64_t bits);
INTERNAL Expr *real_expr(Front *f, const Token *at, const Type *type, double real);
INTERNAL Expr *variable_expr(Front *f, const Token *at, Var *var);
INTERNAL Expr *value_of(Front *f, Expr *expr); /* arrays and functions become pointers */
INTERNAL Expr *promote(Front *f, Expr *expr);
INTERNAL bool can_cast(const Type *from, const Type *to);
INTERNAL Expr *cast_to(Front *f, Expr *expr, const Type *type);
INTERNAL Expr *convert(Front *f, Expr *expr, const Type *type); /* as by assignment */
INTERNAL Expr *condition_of(Front *f, Expr *expr);
INTERNAL int conversion_cost(const Expr *value, const Type *to); /* -1 if there is none */
INTERNAL bool is_null_pointer(const Expr *expr);
INTERNAL bool is_lvalue(const Expr *expr);
INTERNAL Expr *make_unary(Front *f, const Token *op, Expr *operand);
INTERNAL Expr *make_binary(Front *f, const Token *at, Operator op, Expr *left, Expr *right);
INTERNAL Expr *make_choice(Front *f, Expr *test, Expr *yes, Expr *no);
INTERNAL Expr *make_assign(Front *f, const Token *at, Expr *target, Expr *value);
INTERNAL Expr *make_update(Front *f, const Token *at, Operator op, Expr *target, Expr *value);
INTERNAL Expr *make_index(Front *f, const Token *at, Expr *array, Expr *index);
INTERNAL Expr *make_deref(Front *f, const Token *at, Expr *pointer);
INTERNAL Expr *make_address(Front *f, const Token *at, Expr *object);
INTERNAL Expr *make_member(Front *f, Expr *record, const Token *name);
INTERNAL NORETURN void no_such_member(Front *f, const Type *record, const Token *name);
INTERNAL Expr *make_size(Front *f, const Token *at, const Type *type);
INTERNAL void require_writable(Front *f, const Token *at, const Expr *target);
INTERNAL Expr *fold(Front *f, Expr *expr);
/* Whether it is a constant address: of a variable or a function, or NULL, plus an offset. */
INTERNAL bool fold_address(const Expr *pointer, const Expr **root, uint64_t *offset);
INTERNAL Expr *fold_call(Front *f, Expr *call);
INTERNAL Expr *make_call(Front *f, Expr *callee, Exprs args);
INTERNAL Func *choose_function(Front *f, const Expr *name, const Type *wanted);
/* Returns a mask of the arguments after the format that are printed as strings. */
INTERNAL uint64_t check_format(Front *f, const Token *at, Exprs args);

/* half.c. The last two give NULL unless the operands are pairs that the operator takes. */
INTERNAL Expr *expand_narrow(Front *f, Expr *expr); /* any other expression is left as it is */
INTERNAL bool is_half_pair(Front *f, const Type *type);
INTERNAL Expr *make_pair_binary(Front *f, const Token *at, Operator op, Expr *left, Expr *right);
INTERNAL Expr *make_pair_update(Front *f, const Token *at, Operator op, Expr *target, Expr *value);

/* fragment.c */
INTERNAL const Type *parse_fragment(Front *f);
INTERNAL Expr *make_fragment_call(Front *f, const Token *at, const char *name, Exprs args);

/* builtins.c, builtin_table.c, half_table.c */

#define IR(instructions) " = \"" instructions "\";"

typedef struct BuiltinRow {
    const char *names, *types, *text;
} BuiltinRow;

INTERNAL const BuiltinRow *builtin_rows(size_t *count);
INTERNAL const BuiltinRow *half_rows(size_t *count);
INTERNAL bool is_builtin_record(Front *f, const Type *type, const char *name);
INTERNAL void note_builtins(Front *f, Name *name); /* defines it at once if it is a macro */
INTERNAL Meaning *find_builtin(Front *f, Name *name);
INTERNAL Strings builtin_names(Front *f);
INTERNAL Expr *call_builtin(Front *f, const Token *at, const char *name, Exprs args);

/* statement.c, assembly.c */
INTERNAL Stmt *add_statement(Front *f, Stmt model);
INTERNAL Stmt *parse_body(Front *f, Func *func);
INTERNAL Expr *parse_statement_expression(Front *f);
INTERNAL bool is_assembly(const Token *token);
INTERNAL void parse_assembly(Front *f);

/* emit.c: instructions and blocks. An operand is its text, without its type. */
INTERNAL void emit(Front *f, const Token *at, const char *pattern, ...) PRINTF_LIKE(3);
INTERNAL const char *emit_value(Front *f, const Token *at, const char *pattern, ...) PRINTF_LIKE(3);
INTERNAL unsigned new_label(Front *f);
INTERNAL void emit_label(Front *f, unsigned label); /* the open block falls into it */
INTERNAL void emit_jump(Front *f, unsigned label);
INTERNAL const char *emit_local(Front *f, const char *name, const Type *type, unsigned align);
INTERNAL const char *emit_load(Front *f, const Token *at, Place place);
INTERNAL const char *emit_store(Front *f, const Token *at, Place place, const char *value);
INTERNAL void emit_copy(Front *f, const Token *at, Place to, Place from);
INTERNAL void emit_clear(Front *f, Place place);
INTERNAL void emit_return(Front *f, const Token *at, Expr *value);
INTERNAL Place natural_place(const char *address, const Type *type); /* aligned as its type is */
INTERNAL Place place_within(Front *f, Place whole, uint64_t offset, const Type *type);
INTERNAL const char *ir_type(const Type *type); /* a record's value is its address */
INTERNAL const char *ir_memory_type(Front *f, const Type *type);
INTERNAL const char *ir_quoted(Front *f, const char *bytes, size_t length);

/* emit_statement.c */
INTERNAL void emit_statements(Front *f, const Stmt *first);

/* emit_expression.c, emit_call.c */
INTERNAL const char *emit_expression(Front *f, Expr *expr);
INTERNAL Place emit_place(Front *f, Expr *expr);
INTERNAL void emit_branch(Front *f, Expr *test, unsigned yes, unsigned no);
INTERNAL void emit_assignment(Front *f, const Token *at, Place place, Expr *value);
INTERNAL void emit_initials(Front *f, Var *var);
INTERNAL const char *emit_call(Front *f, Expr *call);
INTERNAL const char *emit_register(Front *f, const char *name);

/* emit_data.c, emit_module.c */
INTERNAL const char *address_of_global(Front *f, const Token *at, Var *var);
INTERNAL void emit_global(Front *f, const Var *var);
INTERNAL const char *symbol_of_function(Front *f, const Token *at, Func *func);
INTERNAL const char *unique_symbol(Front *f, const char *name, bool keep_if_free);
INTERNAL void declare_external(Front *f, const char *name, const char *declaration);
INTERNAL unsigned add_metadata(Front *f, const char *pattern, ...) PRINTF_LIKE(2);
INTERNAL unsigned scope_node_for(Front *f, const char *path);
INTERNAL void start_module(Front *f);
INTERNAL void emit_module(Front *f);

#endif
