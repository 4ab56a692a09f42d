/* What the parser calls, to turn what it has read into trees. Nothing here reads tokens on its own:
 * for a function's body, a template's instance or the library's declarations, it asks through
 * `parse`. */
#ifndef GJ_MEANING_H
#define GJ_MEANING_H

#include "tree.h"

#define EXPRS(...) \
    ((Exprs){.items = (Expr *[]){__VA_ARGS__}, \
             .count = sizeof((Expr *[]){__VA_ARGS__}) / sizeof(Expr *)})

enum { MAX_ERRORS = 20 };

/* Names */

typedef enum MeaningKind {
    MEANS_TYPE = 1 << 0, /* a typedef */
    MEANS_TAG = 1 << 1,
    MEANS_NAMESPACE = 1 << 2,
    MEANS_VARIABLE = 1 << 3,
    MEANS_FUNCTION = 1 << 4, /* each overload has a Meaning of its own */
    MEANS_VALUE = 1 << 5,    /* an enumerator, or a member of an anonymous union */
    MEANS_MEMBER = 1 << 6,
    MEANS_SKIPPED = 1 << 7,  /* its declaration could not be read */
    MEANS_TEMPLATE = 1 << 8, /* one of a function is among that function's overloads instead */
    MEANS_PACK = 1 << 9
} MeaningKind;

/* Sets of those */
enum {
    ANY_MEANING = 0x3FF,
    ANY_BUT_TAG = ANY_MEANING & ~MEANS_TAG,
    ANY_QUALIFIER =
        MEANS_TYPE | MEANS_TAG | MEANS_NAMESPACE | MEANS_SKIPPED | MEANS_TEMPLATE | MEANS_PACK,
    ANY_CALLED = MEANS_FUNCTION | MEANS_SKIPPED
};

/* What can be told of a declaration that was skipped. */
typedef struct Skipped {
    const Complaint *complaint;
    bool is_function;
    bool on_device;     /* a kernel might call it */
    bool may_take_enum; /* or a half, for an operator */
} Skipped;

typedef LIST(struct Meaning *) Meanings;

typedef struct Meaning {
    MeaningKind kind;
    bool is_parameter;       /* of a template */
    bool is_expansion;       /* an element of a pack, which itself stands for many */
    size_t order;            /* among all that were declared */
    struct Meaning *earlier; /* of the same name, in the same scope */
    const Type *type;
    Scope *scope;
    Var *var;
    Func *func;
    Expr *value;
    const Member *member;
    const Layout *owner; /* of that */
    Template *generic;
    const Meanings *pack; /* which an element has too, while it stands for its pack */
    const Skipped *skipped;
} Meaning;

typedef enum ScopeKind {
    SCOPE_LIBRARY, /* around the file's */
    SCOPE_NAMESPACE,
    SCOPE_RECORD,
    SCOPE_ENUM,
    SCOPE_TEMPLATE, /* binds parameters; nothing else is declared in it */
    SCOPE_PARAMS,
    SCOPE_BLOCK
} ScopeKind;

/* From `using namespace`, or from a namespace that is inline or has no name. */
typedef struct Directive {
    Scope *used;
    size_t order;
    bool is_inline;
} Directive;

struct Scope {
    ScopeKind kind;
    Scope *parent;
    const Name *name;
    Map table;  /* a name -> its latest Meaning */
    Map strays; /* a name -> the first scope within this one that declares it */
    LIST(Directive) directives;
    const Complaint *complaint; /* why the rest of it was skipped */
    size_t last_search;
    Layout *layout; /* of a record */
    size_t horizon; /* of a record in a function: it does not see what that declares later */
    bool has_packs; /* or one around it has */
};

/* Why C++ would not have found it. Such names are taken, with a warning. */
typedef enum Doubt {
    NO_DOUBT,
    DOUBT_LATER,     /* it is declared after this use */
    DOUBT_STRAY,     /* it is in a namespace that is not in use */
    DOUBT_QUALIFIER, /* it is not where its qualifier says */
    DOUBT_AMBIGUOUS
} Doubt;

typedef struct Found {
    Meaning *meaning; /* or NULL */
    Meanings others;  /* more overloads */
    Doubt doubt;
    bool is_qualified;
    const TemplateArgs *given; /* after a function's name */
} Found;

/* A variable that must be destroyed when its scope is left. */
typedef struct Cleanup {
    Expr *call;
    const struct Cleanup *outer;
} Cleanup;

typedef struct Temporary {
    Var *var, *is_alive;
} Temporary;

typedef LIST(Temporary) Temporaries;

/* Where in the source the work is. */
typedef struct Here {
    Scope *scope;
    Func *func;
    Expr *self; /* points to the object whose members may be named alone */
    const Cleanup *cleanups;
    Temporaries temporaries; /* of the expression being read, if they have destructors */
    size_t horizon;          /* a namespace's names are seen only if their order is below this */
    unsigned unevaluated;    /* as inside sizeof */
    bool has_c_types;
    bool in_pattern; /* a template's parameters have no arguments yet */
    bool is_strict;  /* an error only rules out an overload, so nothing doubtful may pass */
    Exprs lengths;   /* of variable-length arrays in the declarator being read */
} Here;

/* A kernel that needs what we lack. */
typedef struct Refused {
    const char *name;
    const Complaint *complaint;
    bool is_template;
} Refused;

typedef struct Specifiers {
    const Type *type;
    Attributes attributes;
} Specifiers;

typedef struct Declarator {
    const Token *name; /* NULL if it is abstract */
    const Type *type;
    bool is_qualified; /* the current scope is then that of its qualifier */
    bool is_pack;
    const Token *angle; /* that follows the name, in a specialisation */
    TemplateArgs given;
    Template *generic;
    const Type *conversion; /* that an operator makes */
    const Type *outer;      /* the qualifier, if it is a pattern; nothing more was read then */
} Declarator;

/* A function's whole declaration. */
typedef struct Signature {
    Attributes attributes;
    Declarator d;
    FuncRole role;
    const Token *body;
} Signature;

typedef enum Wanted {
    WANT_BODY, /* of s->here.func */
    WANT_DECLARATIONS,
    WANT_DECLARATION,
    WANT_VALUE,
    WANT_TYPE,
    WANT_PARAM_TYPE, /* of a template's parameter that is a value */
    WANT_ARGUMENT,   /* of a template */
    WANT_ARGUMENTS,
    WANT_SIGNATURE,
    WANT_CLASS,   /* the definition of `instance` */
    WANT_VARIABLE /* the same */
} Wanted;

/* What meaning/ asks the parser to read, and gets back. */
typedef struct Reading {
    Wanted wanted;
    const Token *tokens, *end;
    Instance *instance;
    const Type *type;
    Expr *value;
    TemplateArgs args;
    Signature signature;
} Reading;

typedef struct Semantics Semantics;

typedef void (*ParseHook)(Semantics *s, Reading *reading);

struct Semantics {
    Arena *arena;
    Lexer *lexer;
    ParseHook parse;
    Scope *library, *file;
    Here here;
    size_t declared, searches, steps, instances;
    Meanings journal; /* what the current declaration at file level has declared so far */
    Map fragment_types;
    bool has_operators;            /* the source overloads some */
    const char *lacking_namespace; /* the feature, after `using namespace` of one that we lack */

    Funcs kernels, kernel_templates;
    Vars device_variables;
    LIST(Refused) refused;
    Complaints errors;
};

/* scope.c */
INTERNAL Semantics *new_semantics(Lexer *lexer, ParseHook parse);
INTERNAL Scope *new_scope(Semantics *s, ScopeKind kind, Scope *parent, const Name *name);
INTERNAL Scope *open_scope(Semantics *s, ScopeKind kind);
INTERNAL void close_scope(Semantics *s);
INTERNAL bool is_local_scope(const Scope *scope);
INTERNAL bool is_in_library(const Semantics *s, const Scope *scope);
INTERNAL Scope *outside_records(Scope *scope);
INTERNAL Scope *declaring_scope(const Semantics *s); /* the current one, past those of templates */
INTERNAL Here here_in(const Semantics *s, Scope *scope, size_t horizon); /* outside any function */
INTERNAL void read_at(Semantics *s, Here here, Reading *reading);
INTERNAL const Complaint *try_here(Semantics *s, void (*work)(void *), void *data);
INTERNAL Scope *scope_named_by(const Meaning *meaning); /* that it names; else NULL */
INTERNAL const char *full_name_in(Arena *arena, const Scope *scope, const char *name);
INTERNAL Meaning *declare(Semantics *s, Scope *scope, const Name *name, Meaning model);
INTERNAL Meaning *find_here(const Scope *scope, const Name *name, unsigned kinds);
INTERNAL NORETURN void already_declared(const Token *name, const char *how);
INTERNAL void use_namespace(Semantics *s, Scope *used, bool is_inline);
INTERNAL void open_namespace(Semantics *s, const Token *name, bool is_inline); /* NULL: unnamed */
INTERNAL void declare_skipped(Semantics *s, const Name *name, Skipped skipped);
INTERNAL void retract_journal(Semantics *s, Skipped skipped);

/* lookup.c */
INTERNAL Found find_name(Semantics *s, Name *name, unsigned kinds);
INTERNAL Found find_within(Semantics *s, Scope *scope, Name *name, unsigned kinds);
/* At file level, wherever in the source it is declared. */
INTERNAL Found find_linked(Semantics *s, Name *name, unsigned kinds);
INTERNAL Found find_member(Semantics *s, const Layout *layout, Name *name, unsigned kinds);
INTERNAL Found find_outside_classes(Semantics *s, Name *name); /* functions, as for an operator */
INTERNAL Found find_builtin(Semantics *s, Name *name);
INTERNAL Found find_by_arguments(Semantics *s, Name *name, Exprs args);
INTERNAL Found find_every_function(Semantics *s, Name *name);                    /* hidden or not */
INTERNAL void accept_found(Semantics *s, const Found *found, const Token *name); /* or complains */
/* A warning, for what C++ forbids but has only one meaning. */
INTERNAL void tolerate(Semantics *s, const Token *at, const char *text);

static inline size_t found_count(const Found *found) {
    return found->meaning ? found->others.count + 1 : 0;
}
static inline Meaning *found_at(const Found *found, size_t index) {
    return index ? found->others.items[index - 1] : found->meaning;
}

/* unknown.c */
INTERNAL NORETURN void unknown_name(Semantics *s, const Token *name, const char *what);
INTERNAL const char *lacking_namespace(const Name *name); /* the feature; else NULL */
INTERNAL NORETURN void lacks_namespace(const Token *qualifier, const Token *name);
INTERNAL size_t edit_distance(const char *a, const char *b); /* b has at most 63 bytes */
INTERNAL const char *text_with_suggestion(Semantics *s, const Complaint *complaint);

/* Declarations */

/* derive.c */
INTERNAL void require_complete(const Token *at, const Type *type);
INTERNAL void check_derived(const Token *at, const Type *type); /* a pointer, array or function */
INTERNAL void set_length(Semantics *s, Type *array, const Token *at, Expr *length);
INTERNAL Expr *after_lengths(Semantics *s, Expr *value); /* first sets the pending lengths */
INTERNAL void declare_typedef(Semantics *s, const Token *name, const Type *type, unsigned align);

/* layout.c */

typedef struct Field {
    const Token *at;
    Member member;
    bool is_bit_field;
    Attributes attributes;
} Field;

typedef LIST(Field) Fields;

INTERNAL const Type *new_record(Semantics *s, const Name *tag, bool is_union);
INTERNAL const Type *record_named(Semantics *s, const Token *tag, bool is_union, bool declares);
INTERNAL void inject_class_name(Semantics *s, const Layout *layout); /* into its own scope */
INTERNAL void declare_field(Semantics *s, const Field *field);
INTERNAL void lay_out_record(Semantics *s, const Token *at, Layout *layout, Fields fields,
                             Attributes own, unsigned packing);
INTERNAL Scope *home_of_tags(const Semantics *s);
INTERNAL bool has_defaults(const Type *type);

/* enum.c */
INTERNAL Type *declare_enum(Semantics *s, const Token *tag, const Type *fixed, bool is_scoped);
INTERNAL Expr *declare_enumerator(Semantics *s, const Type *type, const Token *name,
                                  uint64_t value);
INTERNAL void complete_enum(Type *type, Exprs values);

/* variable.c */
INTERNAL Var *new_var(Semantics *s, const Token *at, const char *name, const Type *type);
INTERNAL Var *declare_param(Semantics *s, const Token *start, Declarator d);
INTERNAL Var *declare_variable(Semantics *s, const Attributes *attributes, Declarator d);
INTERNAL void define_variable(Semantics *s, const Token *name, Var *var,
                              Expr *initializer); /* which may be NULL */
INTERNAL Var *declare_anonymous_union(Semantics *s, const Token *at, const Specifiers *specifiers);

/* function.c */
INTERNAL Func *new_function(Semantics *s, const Signature *signature, Scope *home); /* undeclared */
INTERNAL void merge_function(Semantics *s, Func *func, const Signature *signature);
INTERNAL Scope *home_of_function(Semantics *s, const Signature *signature);
INTERNAL void add_function(Semantics *s, Scope *scope, const Name *name, Func *func);
INTERNAL Func *declare_function(Semantics *s, const Signature *signature);
INTERNAL void deduce_result(Semantics *s, const Token *at, Func *func); /* if that is auto */
INTERNAL Expr *read_deferred(Semantics *s, const Deferred *deferred, Expr *self);
INTERNAL void read_body(Semantics *s, Func *func); /* once; what is wrong goes to its complaints */
INTERNAL Expr *returned_value(Semantics *s, const Token *at, Expr *value);

/* initializer.c */
INTERNAL void initialize(Semantics *s, Var *var, Expr *initializer); /* may complete its type */
INTERNAL void initialize_by_default(Semantics *s, Var *var);
INTERNAL void add_initial(Semantics *s, Var *var, Initial place, Expr *value);
INTERNAL Initial part_of(Initial whole, uint64_t index);
INTERNAL Expr *literal_expr(Semantics *s, const Token *at, Var *var);
INTERNAL Expr *make_literal(Semantics *s, const Type *type, Expr *list);

/* Expressions */

/* primary.c */
INTERNAL Expr *new_expr(Semantics *s, Expr model);
INTERNAL Expr *integer_expr(Semantics *s, const Token *at, const Type *type, uint64_t bits);
INTERNAL Expr *real_expr(Semantics *s, const Token *at, const Type *type, double real);
INTERNAL Expr *variable_expr(Semantics *s, const Token *at, Var *var);
INTERNAL Expr *referred(Semantics *s, Expr *expr); /* to by a reference; else the same */
INTERNAL Expr *stand_in(Semantics *s, const Token *at, const Type *type); /* for ranking alone */
INTERNAL Expr *number_expr(Semantics *s, const Token *token);
INTERNAL Expr *character_expr(Semantics *s, const Token *token);
INTERNAL Expr *string_expr(Semantics *s, const Token *at, Text bytes);
INTERNAL Expr *list_expr(Semantics *s, const Token *at, Exprs items);
INTERNAL Expr *name_expr(Semantics *s, const Token *name, Found found);
INTERNAL const char *literal_text(const Expr *expr); /* NULL unless it is a string literal */

/* convert.c */
INTERNAL Expr *value_of(Semantics *s, Expr *expr); /* arrays and functions become pointers */
INTERNAL Expr *promote(Semantics *s, Expr *expr);
INTERNAL const Type *promoted_type_of(const Expr *value);
INTERNAL bool can_cast(const Type *from, const Type *to);
INTERNAL Expr *make_cast(Semantics *s, Expr *value, const Type *type); /* with no checks */
INTERNAL Expr *cast_to(Semantics *s, Expr *expr, const Type *type);
INTERNAL Expr *convert(Semantics *s, Expr *expr, const Type *type); /* as by assignment */
INTERNAL Expr *condition_of(Semantics *s, Expr *expr);
INTERNAL bool is_null_pointer(const Expr *expr);
INTERNAL bool is_string_literal(const Expr *value); /* as a pointer */
INTERNAL bool converts_to_triple(const Type *from, const Type *to);

/* rank.c. Lower is better, and each gives NO_CONVERSION if there is none. */
enum { NO_CONVERSION = 1000 };

typedef struct Rank {
    int rank;    /* as C++ has it */
    int binding; /* decides between two references; 0 for any other type */
    int cost;    /* for where those do not decide */
} Rank;

INTERNAL int conversion_rank(const Expr *value, const Type *to);
INTERNAL int conversion_cost(const Expr *value, const Type *to);
/* With references and bases; and with a class's own conversions, if it may convert. */
INTERNAL Rank rank_of(Semantics *s, Expr *arg, const Type *to, bool may_convert);
INTERNAL Rank rank_of_object(const Expr *object, const Func *method);
INTERNAL int compare_ranks(Rank a, Rank b);
INTERNAL bool is_conversion_of_class(int rank);
INTERNAL int rank_of_ellipsis(void);

/* operators.c, access.c */
INTERNAL Expr *make_unary(Semantics *s, const Token *at, char sign, Expr *operand);
INTERNAL Expr *make_binary(Semantics *s, const Token *at, Operator op, Expr *left, Expr *right);
/* The same, without regard to operators that the source declares. */
INTERNAL Expr *make_operation(Semantics *s, const Token *at, Operator op, Expr *left, Expr *right);
INTERNAL Expr *make_choice(Semantics *s, Expr *test, Expr *yes, Expr *no);
INTERNAL Expr *make_sequence(Semantics *s, Expr *first, Expr *second); /* either may be NULL */
INTERNAL bool may_have_effect(const Expr *expr);
INTERNAL Expr *make_comma(Semantics *s, Expr *left, Expr *right);
INTERNAL Expr *make_size(Semantics *s, const Token *at, const Type *type);
INTERNAL Expr *make_offset(Semantics *s, const Token *at, Expr *pointer, Expr *index);
INTERNAL Expr *make_assign(Semantics *s, const Token *at, Expr *target, Expr *value);
INTERNAL Expr *make_update(Semantics *s, const Token *at, Operator op, Expr *target, Expr *value);
INTERNAL Expr *make_step(Semantics *s, const Token *sign, Expr *target,
                         bool is_postfix); /* ++, -- */
INTERNAL Expr *make_index(Semantics *s, const Token *at, Expr *array, Expr *index);
INTERNAL Expr *make_deref(Semantics *s, const Token *at, Expr *pointer);
INTERNAL Expr *make_address(Semantics *s, const Token *at, Expr *object);
INTERNAL const Layout *layout_for_member(Semantics *s, const Expr *record, const Token *name);
INTERNAL Expr *make_member(Semantics *s, Expr *record, const Token *name, Found found);
INTERNAL Expr *member_named(Semantics *s, Expr *record, const Token *name);
INTERNAL Expr *plain_assignment(Semantics *s, Expr *target, Expr *value); /* of its own type */
INTERNAL Expr *address_expr(Semantics *s, const Token *at, Expr *object); /* of any place */
INTERNAL Expr *member_expr(Semantics *s, Expr *record, const Member *member);
INTERNAL NORETURN void no_such_member(Semantics *s, const Type *record, const Token *name);
INTERNAL void require_writable(const Token *at, const Expr *target);

/* overload.c, call.c, format.c */

typedef enum Lead {
    NO_OBJECT,
    HAS_OBJECT, /* the first operand is one */
    IS_OPERATOR /* it is one for methods, and an argument for the others */
} Lead;

typedef struct Invocation {
    const Token *at;
    Exprs operands;
    Lead lead;
    const TemplateArgs *given;
    bool bars_conversions, bars_explicit; /* of classes */
} Invocation;

typedef struct Candidates {
    Funcs funcs;
    const Skipped *skipped;   /* a declaration of the name that could not be read */
    const Complaint *failure; /* why the last template did not fit */
} Candidates;

INTERNAL void add_found(Semantics *s, Candidates *all, Name *name, Found found);
INTERNAL Func *choose_function(Semantics *s, const Expr *name, const Type *wanted);   /* or NULL */
INTERNAL Func *best_candidate(Semantics *s, Candidates *all, const Invocation *call); /* or NULL */
INTERNAL NORETURN void no_overload(Semantics *s, const Candidates *all, const Invocation *call);
INTERNAL Func *resolve_call(Semantics *s, const Expr *name, Exprs args);
INTERNAL size_t required_count(const Type *function);
INTERNAL bool takes_count(const Type *function, size_t count);
INTERNAL Expr *make_call(Semantics *s, Expr *callee, Exprs args);
/* The object may be NULL. A virtual function is looked up in it, unless the call is direct. */
INTERNAL Expr *make_function_call(Semantics *s, const Token *at, Func *func, Expr *object,
                                  Exprs args, bool is_direct);
INTERNAL Expr *call_builtin(Semantics *s, const Token *at, const char *name, Exprs args);
/* Returns a mask of the arguments after the format that are printed as strings. */
INTERNAL uint64_t check_format(Semantics *s, const Token *at, Exprs args);

/* half.c. The last two give NULL unless the operands are pairs that the operator takes. */
INTERNAL Expr *expand_narrow(Semantics *s, Expr *expr); /* any other expression is left as it is */
INTERNAL bool is_half_pair(const Type *type);
INTERNAL Expr *make_pair_binary(Semantics *s, const Token *at, Operator op, Expr *left,
                                Expr *right);
INTERNAL Expr *make_pair_update(Semantics *s, const Token *at, Operator op, Expr *target,
                                Expr *value);

/* fragment.c */
INTERNAL const Type *fragment_type(Semantics *s, Fragment fragment);
INTERNAL Expr *make_matrix_call(Semantics *s, const Token *at, MatrixAction operation, Exprs args);

/* operand.c */
INTERNAL Operand make_operand(Semantics *s, const Token *at, const char *constraint, Expr *written,
                              bool is_output);

/* Constants */

/* A number; or an address, which is `bits` past its target. */
typedef struct Scalar {
    uint64_t bits, high;
    double real;
    Object *target;
} Scalar;

/* fold.c */
INTERNAL Scalar as_type(const Type *type, Scalar value); /* cut or rounded to fit */
INTERNAL Scalar cast_scalar(Scalar value, const Type *from, const Type *to);
INTERNAL bool compute_binary(const Expr *binary, Scalar x, Scalar y, Scalar *result);
INTERNAL Expr *scalar_expr(Semantics *s, const Token *at, const Type *type, Scalar value);
INTERNAL Expr *fold(Semantics *s, Expr *expr); /* whose operands are folded already */

/* int128.c: the same, for that type. */
INTERNAL Scalar cast_int128(Scalar value, const Type *from, const Type *to);
INTERNAL bool compute_int128(Operator op, Scalar x, Scalar y, bool is_unsigned, Scalar *result);

static inline Scalar scalar_of(const Expr *number) {
    return (Scalar){.bits = number->bits, .high = number->high, .real = number->real};
}

/* object.c */

typedef struct Spot {
    Object *object;
    uint64_t offset;
    const Type *type;
    const Member *bit_field;
} Spot;

INTERNAL uint64_t spot_bytes(Spot spot);
INTERNAL bool read_spot(Spot spot, Scalar *value); /* false for a part of an address */
INTERNAL void write_spot(const Token *at, Spot spot, Scalar value);
INTERNAL void copy_spot(const Token *at, Spot to, Spot from);
INTERNAL void clear_spot(Spot spot);

/* constant.c. These run constexpr functions, and read const variables. */
INTERNAL Expr *constant_if_cheap(Semantics *s, Expr *value); /* else the same */
INTERNAL Expr *constant_if_any(Semantics *s, Expr *value);
INTERNAL int64_t integer_constant(Semantics *s, const Token *at, Expr *value);
INTERNAL void evaluate_contents(Semantics *s, Var *var);

/* The whole source */

/* flow.c */
INTERNAL void check_flow(Arena *arena, const Func *func);

/* reach.c: reads all that the kernels need, and leaves in s->kernels those that can be compiled. */
INTERNAL void reach_from_kernels(Semantics *s);
INTERNAL void report_error(Semantics *s, const Complaint *complaint);

#include "cxx/cxx.h"

#endif
