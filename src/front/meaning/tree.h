/* What a source means, as plain data: types, variables, functions, and the trees of their
 * expressions and statements. Every conversion is a node, and constants are already folded. */
#ifndef GJ_TREE_H
#define GJ_TREE_H

#include "../lex/lex.h"

/* docs/language.md states these. */
enum { MAX_TYPE_DEPTH = 100, MAX_EXPRESSION_DEPTH = 10000, MAX_INITIAL_BYTES = 64 << 20 };
#define MAX_OBJECT_BYTES ((size_t)INT32_MAX)

typedef struct Type Type;
typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Var Var;
typedef struct Func Func;
typedef struct Scope Scope;
typedef struct Object Object;
typedef struct Layout Layout;
typedef struct Template Template;
typedef struct Instance Instance;
typedef LIST(Expr *) Exprs;
typedef LIST(Var *) Vars;
typedef LIST(Func *) Funcs;

/* Types */

typedef enum TypeKind {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_INTEGER, /* an enum is one too */
    TYPE_FLOAT,
    TYPE_POINTER, /* a reference is one too */
    TYPE_ARRAY,
    TYPE_FUNCTION,
    TYPE_RECORD, /* a struct, a class or a union */
    TYPE_PATTERN /* stands for what depends on a template's parameters, or on an initial value */
} TypeKind;

enum { QUALIFIER_CONST = 1, QUALIFIER_VOLATILE = 2, QUALIFIER_RESTRICT = 4 };

typedef enum Reference { NO_REFERENCE, LVALUE_REFERENCE, RVALUE_REFERENCE } Reference;

/* A default value. It is read anew for each use. */
typedef struct Deferred {
    const Token *tokens;
    Scope *scope;
    size_t horizon;
} Deferred;

typedef struct Member {
    Name *name; /* NULL for a base, or an anonymous struct or union */
    const Type *type;
    uint64_t offset;
    unsigned first_bit, bits; /* of a bit-field, whose offset is that of its first byte */
    const Deferred *fallback;
    bool is_base, is_mutable;
    bool is_dependent; /* a base that a template's parameter names, so plain names skip it */
} Member;

typedef struct TemplateArgs {
    struct TemplateArg *items;
    size_t count, capacity;
} TemplateArgs;

/* One of the first three, or a pack. With none, it is not known yet. */
typedef struct TemplateArg {
    const Type *type;
    Expr *value;
    Template *generic;
    TemplateArgs pack;
    bool is_pack;
    bool is_expansion; /* in a pattern, ... follows it */
} TemplateArg;

typedef enum PatternKind {
    PATTERN_PARAM,
    PATTERN_INSTANCE, /* as Vector<T> */
    PATTERN_OPAQUE,   /* nothing can be deduced from it, as from T::type */
    PATTERN_AUTO,
    PATTERN_DECLTYPE /* decltype(auto) */
} PatternKind;

typedef struct Pattern {
    PatternKind kind;
    const char *key; /* the same for patterns that are alike */
    size_t index;    /* of a parameter */
    Template *generic;
    TemplateArgs args;
} Pattern;

/* A matrix for tensor cores, of which each lane holds a share. */
typedef struct Fragment {
    char use; /* 'a', 'b', or 'c' for an accumulator */
    int m, n;
    const Type *element;
    bool is_by_column;
} Fragment;

/* Where an object points to a table of its virtual functions. */
typedef struct VirtualTable {
    uint64_t offset;
    Var *var;
} VirtualTable;

struct Layout {
    LIST(Member) members; /* its bases come first */
    const Type *type;
    Scope *scope, *friends;
    const Name *tag, *plain_tag; /* the second lacks a template's arguments */
    uint64_t size;
    uint64_t data_size; /* without the padding at its end, if a derived class may use that */
    unsigned align;
    unsigned flags;                      /* of its Attributes */
    unsigned base_count;                 /* direct or not */
    bool is_union, is_open, is_complete; /* it is open from its first brace on */
    bool has_defaults;                   /* a variable without an initializer needs some work */
    bool has_constructors;               /* so it is no aggregate */
    bool has_copier, has_assigner;       /* copying its bytes would not do */
    bool is_built_in_place;              /* its address may matter from the start */
    bool is_empty, is_dynamic, is_closure;
    bool lends_padding, has_device_methods, inherits_constructors;
    Func *destructor; /* if it needs one */
    Funcs methods;
    Funcs slots; /* of its own table of virtual functions */
    LIST(VirtualTable) tables;
    Instance *instance;
    const Fragment *fragment;
    const Complaint *complaint; /* why its definition was skipped */
};

typedef struct Enumeration {
    Scope *scope;
    const Name *tag;
    const Type *underlying;
    bool is_distinct; /* from that type, as it is not in C */
    bool is_scoped, is_fixed, is_complete;
    bool is_natural; /* no value is negative, so its bit-fields are unsigned */
} Enumeration;

struct Type {
    TypeKind kind;
    const char *name;     /* of a basic type, or a struct's first typedef */
    unsigned size, align; /* of a scalar; an aligned typedef sets `align` on any type */
    int rank;
    bool is_unsigned;
    int fraction_bits; /* of a 16-bit float, else 0 */
    unsigned qualifiers;
    unsigned bracketed;       /* the qualifiers in an array parameter's brackets */
    const Type *base;         /* what is pointed to, held or returned */
    int64_t length;           /* of an array, or -1 if unknown */
    Var *length_var;          /* holds the length, if that is not a constant */
    const Type *open_length;  /* the pattern that stands for it */
    Reference reference;      /* what a pointer really is; or how a method takes its object */
    unsigned self_qualifiers; /* of a method */
    const Pattern *pattern;
    Layout *layout;
    Enumeration *enumeration;
    Vars params;
    Scope *scope;  /* of the parameters */
    Exprs lengths; /* what sets the length_var of arrays among them */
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
    INT128_TYPE,
    UNSIGNED_INT128_TYPE,
    HALF_TYPE,
    BFLOAT_TYPE,
    FLOAT_TYPE,
    DOUBLE_TYPE,
    LONG_DOUBLE_TYPE
} Basic;

/* Variables and functions */

/* All that a declaration says besides its type. */
typedef struct Attributes {
    unsigned flags, align;
    unsigned launch_bounds[2], max_registers, cluster[3];
    /* Only the library has these; see library/common.cuh. */
    const char *symbol, *registers;
    Strings instructions;
    char matrix_operation;
} Attributes;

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
    IS_NORETURN = 1 << 11,
    IS_PACKED = 1 << 12,
    IS_DISJOINT = 1 << 13, /* the host has found that its arguments do not overlap */
    IS_INLINE = 1 << 14,
    /* The library's */
    IS_BARRIER = 1 << 15,
    IS_PROMOTING = 1 << 16,
    IS_EXTRA = 1 << 17,
    IS_FORMATTING = 1 << 18,
    IS_LIBDEVICE = 1 << 19,
    IS_TRIPLE = 1 << 20,
    IS_PAIR = 1 << 21,
    /* Of members */
    IS_VIRTUAL = 1 << 22,
    IS_EXPLICIT = 1 << 23,
    IS_FRIEND = 1 << 24,
    IS_MUTABLE = 1 << 25,
    IS_DELETED = 1 << 26,
    IS_DEFAULTED = 1 << 27, /* we write its body */
    IS_PURE = 1 << 28,
    IS_SPECIALIZING = 1 << 29 /* it follows template <> */
};

/* One step of initialising a variable. A later step overwrites an earlier one. */
typedef struct Initial {
    uint64_t offset;
    const Type *type;
    const Member *bit_field;
    Expr *value;      /* NULL clears the place */
    uint64_t repeats; /* how many more places, one after another, get it too */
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
    const char *name, *full_name; /* the second has its namespaces */
    const Type *type;
    Storage storage;
    unsigned align;
    bool is_defined, has_initializer, is_exported, is_literal, is_constexpr;
    bool is_pack; /* a parameter in a pattern */
    bool varies;  /* it is const, but its initials were found not to be constants */
    Initials initials;
    Object *contents;         /* what those come to, if that is known */
    Expr *constant;           /* the value of a const scalar */
    const Deferred *fallback; /* a parameter's default */
    const Func *owner;        /* whose frame it is in, if it has a name */
    const Layout *member_of;  /* if it is static */
    const char *text;         /* of a string literal */
    const char *registers;    /* that it stands for, as "tid" for threadIdx */
    const Complaint *missing; /* why what may have been its definition was skipped */
};

typedef enum BodyState { BODY_UNREAD, BODY_OPEN, BODY_READ } BodyState;

typedef enum FuncRole { PLAIN_FUNCTION, CONSTRUCTOR, DESTRUCTOR, CONVERSION } FuncRole;

/* A method takes `self` before its parameters. A constructor returns its class, and there `self`
 * points to the result. */
struct Func {
    const Token *at, *body, *end; /* its name; its first brace, or the colon before; its last */
    const char *name, *full_name;
    const Type *type;
    Attributes attributes;
    FuncRole role;
    Layout *owner;
    Var *self;
    size_t slot;       /* among its owner's virtual functions, counting from 1 */
    Template *generic; /* if this is only a pattern */
    Instance *instance;
    Func *inherited; /* the constructor of a base, that this one passes its arguments to */
    const Instantiation *within;
    bool is_library, is_written_guide;
    size_t horizon; /* the number of names that were declared before its body */
    BodyState state;
    Stmt *statements;
    Complaints complaints; /* about its body */
    const Complaint *missing;
    Object *address; /* that constants point to */
};

/* An address that is stored in an Object. */
typedef struct Link {
    Object *target;
    uint64_t offset; /* where it is stored; the bytes there say how far into the target it points */
} Link;

/* The bytes of a variable, as far as they are known at compile time; or a function. */
struct Object {
    Var *var;
    Func *func;
    uint8_t *bytes;
    Link *links; /* if it has any: for each eight bytes, the one that starts there */
    uint64_t size, length, capacity; /* what lies beyond `length` is zeros */
    bool is_known, is_writable;
};

/* Expressions */

typedef enum ExprKind {
    EXPR_NUMBER,
    EXPR_VARIABLE,
    EXPR_FUNCTION,
    EXPR_DEREF,
    EXPR_MEMBER,
    EXPR_LITERAL, /* `var`, which has no name and is initialised here */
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
    EXPR_UPDATE,     /* as += or ++: `third` makes the new value from the two below */
    EXPR_OLD_VALUE,  /* of `left` */
    EXPR_OPERAND,    /* the value of `right`; or what came out of inline assembly */
    EXPR_CALL,       /* of `func`, or else of `left` */
    EXPR_MATRIX,     /* on tensor cores; `bits` is a MatrixAction */
    EXPR_STATEMENTS, /* `statements`, then `left` */
    EXPR_INITIALIZE, /* the place `left` gets the initials of `var` */
    EXPR_CLEANUP,    /* `left`, then `statements`, which destroy its temporaries */
    /* These wait for their use, and are in no finished tree. */
    EXPR_OVERLOADS, /* a function's name; `left` is the object, for a method */
    EXPR_LIST,      /* { ... } */
    EXPR_DESIGNATOR /* in a list: the member `at` or the index `right`, then `left` */
} ExprKind;

typedef enum MatrixAction {
    MATRIX_FILL = 'f',
    MATRIX_LOAD = 'l',
    MATRIX_STORE = 's',
    MATRIX_PRODUCT = '*'
} MatrixAction;

struct Expr {
    ExprKind kind;
    Operator op;
    const Type *type;
    const Token *at;
    Expr *left, *right, *third;
    unsigned depth;
    unsigned packs_from; /* in a variadic call, one more than the number of fixed arguments */
    bool is_lvalue;
    bool is_xvalue;        /* an lvalue that references take for a temporary */
    bool is_parenthesised; /* a list then has the arguments of a constructor */
    bool yields_old;       /* a postfix update */
    bool is_by_column;     /* a matrix in memory */
    uint64_t bits; /* an integer or address, extended by its sign; a call's printed strings */
    uint64_t high; /* the upper half of an __int128 */
    double real;
    Var *var;
    Func *func;
    const Member *member;
    const struct Found *overloads;
    Stmt *statements;
    Exprs args;
};

/* Statements */

typedef struct Label {
    const Token *first_use;
    const struct Cleanup *cleanups; /* that are still due there */
    bool is_defined;
} Label;

typedef struct Case {
    Expr *value;
    Label *label;
} Case;

typedef struct Operand {
    const char *constraint; /* one letter */
    const Type *type;       /* of the register */
    Expr *value;            /* that goes in, if any */
    Expr *store;            /* of an output */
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
    STMT_JUMP, /* goto, break or continue */
    STMT_RETURN,
    STMT_ASSEMBLY
} StmtKind;

enum { UNROLL_FULLY = -1 };

struct Stmt {
    StmtKind kind;
    const Token *at;
    Stmt *next;
    Expr *value;            /* or the test, which a loop may lack */
    Stmt *body, *otherwise; /* the body of a jump or a return destroys variables */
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

/* A chain of else-ifs may be long, so it is walked in a loop. */
static inline bool is_else_if(const Stmt *otherwise) {
    return otherwise && otherwise->kind == STMT_IF && !otherwise->next;
}

/* type.c */
INTERNAL const Type *basic(Basic which);
INTERNAL const Type *pointer_to(Arena *arena, const Type *base);
INTERNAL const Type *array_of(Arena *arena, const Type *base, int64_t length);
INTERNAL const Type *qualified(Arena *arena, const Type *type, unsigned qualifiers);
INTERNAL const Type *unqualified(Arena *arena, const Type *type);
INTERNAL const Type *without_qualifiers(Arena *arena, const Type *type, unsigned qualifiers);
INTERNAL const Type *reference_to(Arena *arena, const Type *base, Reference kind);
INTERNAL bool is_dependent(const Type *type); /* it holds a pattern */
INTERNAL bool is_integer(const Type *type);
INTERNAL bool is_arithmetic(const Type *type);
INTERNAL bool is_scalar(const Type *type);
INTERNAL bool is_unchanging(const Type *type);
INTERNAL bool is_variable_length(const Type *type);
INTERNAL bool is_complete(const Type *type);
INTERNAL bool same_type(const Type *a, const Type *b); /* outer qualifiers aside */
INTERNAL bool same_params(const Type *a, const Type *b);
INTERNAL uint64_t type_size(const Type *type);
INTERNAL uint64_t data_size(const Type *type); /* the bytes that a copy may overwrite */
INTERNAL unsigned type_align(const Type *type);
INTERNAL const Type *promoted(const Type *type);
INTERNAL const Type *common_type(const Type *a, const Type *b);
INTERNAL const char *type_name(Arena *arena, const Type *type);

static inline bool is_pointer_type(const Type *type) { return type->kind == TYPE_POINTER; }
static inline bool is_reference(const Type *type) {
    return type->kind == TYPE_POINTER && type->reference;
}
static inline const Type *referent(const Type *type) {
    return is_reference(type) ? type->base : type;
}
static inline const Type *element_of(const Type *type) {
    while (type->kind == TYPE_ARRAY) type = type->base;
    return type;
}
static inline bool is_built_in_place(const Type *type) {
    return type->layout && type->layout->is_built_in_place;
}
static inline bool takes_self(const Func *func) { return func->self && func->role != CONSTRUCTOR; }
static inline bool is_int128(const Type *type) {
    return type->kind == TYPE_INTEGER && type->size == 16;
}
static inline bool is_narrow(const Type *type) { return type->fraction_bits != 0; }
static inline bool is_bfloat(const Type *type) {
    return type->fraction_bits == BFLOAT_FRACTION_BITS;
}
static inline bool is_enum(const Type *type) {
    return type->enumeration && type->enumeration->is_distinct;
}
static inline bool has_signed_fields(const Type *type) {
    return !type->is_unsigned && !(type->enumeration && type->enumeration->is_natural);
}
static inline bool is_kernel(const Func *func) { return (func->attributes.flags & IS_KERNEL) != 0; }
static inline const char *name_in_traces(const Func *func) {
    return func->owner ? func->full_name : func->name;
}
static inline bool is_intrinsic(const Func *func) {
    return func->attributes.symbol || func->attributes.instructions.count;
}

#endif
