/* The part of meaning.h that is C++ alone: classes, the lives of objects, and templates.
 *
 * A template keeps its tokens. For each set of arguments they are read again, in a scope that binds
 * the parameters, so nothing after the parser knows of templates. Only a declaration's head is also
 * read without arguments, into patterns to deduce against. */
#ifndef GJ_CXX_H
#define GJ_CXX_H

/* docs/language.md states these. */
enum {
    MAX_INSTANCE_DEPTH = 256,
    MAX_INSTANCES = 50000,
    MAX_BASES = 1024,
    MAX_COPIED_ELEMENTS = 1024
};

/* No source can spell these. All of a class's conversions have one name. */
#define CONSTRUCTOR_NAME "(constructor)"
#define DESTRUCTOR_NAME "(destructor)"
#define CONVERSION_NAME "(conversion)"
#define TABLE_NAME "(table)"
#define CAPTURED_THIS "(this)"

/* base.c */
INTERNAL int base_distance(const Type *derived,
                           const Type *base); /* 0 if the same, -1 if no base */
INTERNAL Expr *subobject_of(Semantics *s, Expr *object, const Layout *base);
/* Up or down among classes. NULL if they are not related in that way. */
INTERNAL Expr *cast_among_classes(Semantics *s, Expr *pointer, const Type *type);
INTERNAL Expr *this_expr(Semantics *s, const Token *at);
INTERNAL Expr *implicit_object(Semantics *s, const Token *at, const Layout *owner); /* or NULL */

/* reference.c */
typedef enum CastKind { C_CAST, STATIC_CAST, REINTERPRET_CAST } CastKind;

INTERNAL Expr *bind_reference(Semantics *s, Expr *value, const Type *type); /* gives its pointer */
INTERNAL Expr *make_explicit_cast(Semantics *s, Expr *value, const Type *type, CastKind kind);
INTERNAL Expr *moved(Semantics *s, Expr *object);
INTERNAL const Type *declared_type_of(Semantics *s, Expr *expr); /* as by decltype */

/* construct.c */
typedef struct Converter {
    Func *func; /* a constructor or a conversion; NULL if there is none */
    int rank;   /* of what must follow it */
} Converter;

INTERNAL Converter find_converter(Semantics *s, Expr *value, const Type *to, bool is_direct);
/* From a class or to one. NULL if no class helps. */
INTERNAL Expr *convert_object(Semantics *s, Expr *value, const Type *to, bool is_direct);
/* What an operator of C can take: an object through its one conversion that fits. */
INTERNAL Expr *plain_operand(Semantics *s, Expr *value, bool (*fits)(const Type *));
INTERNAL Func *find_constructor(Semantics *s, const Type *type, const Invocation *call);
INTERNAL Expr *make_construction(Semantics *s, const Token *at, const Type *type, Exprs args);
INTERNAL Expr *construct_by_default(Semantics *s, const Token *at, const Type *type); /* no zeros */

/* lifetime.c */
INTERNAL bool needs_destruction(const Type *type);
INTERNAL Expr *make_destruction(Semantics *s, const Token *at, Expr *object); /* directly */
INTERNAL Expr *materialized(Semantics *s, Expr *value); /* an lvalue stays as it is */
INTERNAL Expr *discarded(Semantics *s, Expr *value);
INTERNAL Expr *held(Semantics *s, Expr *value, Expr **again); /* to use a scalar twice */
INTERNAL Expr *finish_expression(Semantics *s, Expr *value);  /* its temporaries end with it */
INTERNAL void add_cleanup(Semantics *s, const Token *at, Expr *object);
INTERNAL void begin_life(Semantics *s, Var *var); /* of a variable in a frame */
INTERNAL Stmt *cleanups_between(Semantics *s, const Token *at, const Cleanup *from,
                                const Cleanup *to);
INTERNAL Expr *initialization_expr(Semantics *s, Expr *place, Var *holder);
INTERNAL Expr *initialize_at(Semantics *s, Expr *place, Expr *initializer);  /* which may be NULL */
INTERNAL void add_copy(Semantics *s, Var *var, Initial place, Expr *source); /* also of an array */

/* special.c */

/* What a constructor says of a member or a base. */
typedef struct MemberValue {
    const Token *at;
    const Layout *base; /* or NULL, for the member that `at` names */
    Expr *value;
    Temporaries temporaries;
    bool is_used;
} MemberValue;

typedef LIST(MemberValue) MemberValues;

INTERNAL void complete_class(Semantics *s, const Token *at, Layout *layout);
INTERNAL Expr *initialize_members(Semantics *s, const Token *at, Layout *layout, Expr *self,
                                  MemberValues given);
INTERNAL Expr *begin_destructor(Semantics *s, const Func *func);
INTERNAL Func *constructor_in(Semantics *s, Layout *layout,
                              Func *constructor); /* itself, or inherited */
INTERNAL void write_defaulted_body(Semantics *s, Func *func);

/* virtual.c */
INTERNAL void assign_slots(Semantics *s, Layout *layout);
INTERNAL Expr *set_tables(Semantics *s, const Token *at, Layout *layout, Expr *self);
/* Gives the function to call, and changes the pointer to what that takes. */
INTERNAL Expr *find_in_table(Semantics *s, const Func *method, Expr **pointer);

/* overloaded.c. The first gives NULL where C's operator is meant. */
INTERNAL Expr *call_operator(Semantics *s, const Token *at, const char *sign, Exprs operands);
INTERNAL Expr *follow_arrow(Semantics *s, const Token *at, Expr *pointer);

/* heap.c */
typedef struct NewObject {
    const Token *at;
    Exprs placement;
    const Type *type;
    Expr *count, *initializer; /* either may be NULL */
    bool is_global;
} NewObject;

INTERNAL Expr *make_new(Semantics *s, const NewObject *asked);
INTERNAL Expr *make_delete(Semantics *s, const Token *at, Expr *pointer, bool is_array);

/* facts.c */
INTERNAL unsigned facts_of(const Token *at, const Type *type);

/* closure.c */
typedef struct Closure {
    const Token *at;
    Layout *layout;
    Fields fields;
    Exprs values;
} Closure;

INTERNAL Closure begin_closure(Semantics *s, const Token *at);
INTERNAL void capture_value(Semantics *s, Closure *closure, const Token *name, const Type *type,
                            Expr *value);
/* False if it is nothing of the enclosing function's. */
INTERNAL bool capture_name(Semantics *s, Closure *closure, const Token *name, bool by_reference);
INTERNAL void capture_this(Semantics *s, Closure *closure, const Token *at, bool by_reference);
INTERNAL Expr *finish_closure(Semantics *s, Closure *closure);
INTERNAL Expr *function_of_closure(Semantics *s, const Expr *closure); /* NULL if it captures */

/* Templates */

typedef enum ParamSort { TAKES_TYPE, TAKES_VALUE, TAKES_TEMPLATE } ParamSort;

typedef struct TemplateParam {
    const Token *start, *fallback;
    Name *name;      /* or NULL */
    const char *key; /* of a value's type */
    ParamSort sort;
    bool is_pack;
} TemplateParam;

/* One declaration that begins with `template`. */
typedef struct Form {
    LIST(TemplateParam) params;
    Scope *scope; /* around it */
    size_t horizon;
    const Token *tokens;  /* after its parameters */
    const Token *angle;   /* that opens the arguments of a specialisation */
    const Token *body;    /* of a class, from its bases on */
    TemplateArgs pattern; /* the instances that it is for */
    const char *key;      /* of a function: the same for a declaration and its definition */
} Form;

typedef LIST(Form *) Forms;

typedef enum TemplateKind {
    CLASS_TEMPLATE,
    ALIAS_TEMPLATE,
    VARIABLE_TEMPLATE,
    FUNCTION_TEMPLATE
} TemplateKind;

struct Template {
    TemplateKind kind;
    Semantics *s;
    const Token *name;
    Scope *home;
    Form *declared, *defined;
    Forms specializations;
    Forms members; /* defined outside the class */
    Map instances;
    Func *pattern;           /* of a function */
    const Type *placeholder; /* if this stands for a parameter */
    bool has_guides;         /* from its constructors */
};

struct Instance {
    Template *generic;
    TemplateArgs args; /* one for each parameter */
    const Token *name; /* with those, where it was first mentioned */
    Meaning meaning;
    const Form *form; /* that it was made from */
    size_t members_read;
    bool is_begun;
    const Complaint *complaint, *lost_member;
};

/* pattern.c */
INTERNAL const Type *auto_type(Semantics *s, PatternKind kind);
INTERNAL bool has_auto(const Type *type);
INTERNAL TemplateArg placeholder_for(Semantics *s, const TemplateParam *param, size_t index);
INTERNAL const Type *opaque_type(Semantics *s, const Token *start, const Token *end);
INTERNAL const Type *instance_pattern(Semantics *s, const Token *at, Template *generic,
                                      TemplateArgs args);
INTERNAL Expr *pattern_expr(Semantics *s, const Token *at, const Type *pattern);
INTERNAL const Type *pattern_in(const TemplateArg *arg); /* if it is no more than one */
INTERNAL bool are_dependent(TemplateArgs args);
INTERNAL bool is_dependent_meaning(const Meaning *meaning);
INTERNAL const char *key_of(const Token *at, TemplateArgs args);
INTERNAL const char *name_with_arguments(Semantics *s, const char *name, TemplateArgs args);
INTERNAL TemplateArgs flattened(Semantics *s, TemplateArgs args);

/* bind.c */
static inline bool is_known_argument(const TemplateArg *arg) {
    return arg->type || arg->value || arg->generic || arg->is_pack;
}
INTERNAL void bind_parameter(Semantics *s, Scope *scope, const Name *name, TemplateArg arg);
INTERNAL Scope *bind_arguments(Semantics *s, const Form *form, TemplateArgs args);
INTERNAL void declare_pack(Semantics *s, Scope *scope, const Name *name, Meanings elements);
/* One for each parameter, as far as they are given. Its items are NULL if there are too many. */
INTERNAL TemplateArgs group_arguments(Semantics *s, const Form *form, TemplateArgs given);
/* Adds the defaults, and converts values. The other form may have defaults too. */
INTERNAL void settle_arguments(Semantics *s, const Token *at, const Form *form, const Form *other,
                               TemplateArgs args);

/* deduce.c. Each takes arguments for the form's parameters, of which some may be given. */
INTERNAL bool deduce_from_call(Semantics *s, const Form *form, TemplateArgs args,
                               const Type *pattern, Exprs values);
INTERNAL bool deduce_from_type(Semantics *s, const Form *form, TemplateArgs args,
                               const Type *pattern, const Type *type);
INTERNAL bool deduce_from_arguments(Semantics *s, const Form *form, TemplateArgs args,
                                    TemplateArgs actual);
INTERNAL bool is_more_specialized(Semantics *s, const Func *a, const Func *b, size_t count);
INTERNAL const Type *deduced_type(Semantics *s, const Type *declared, Expr *value); /* for auto */

/* instance.c */
INTERNAL Template *declare_template(Semantics *s, TemplateKind kind, const Token *name, Form *form,
                                    bool defines);
INTERNAL const Instantiation *instantiation_at(Semantics *s, const Token *at, const char *name);
INTERNAL Instance *instance_for(Semantics *s, const Token *at, Template *generic,
                                TemplateArgs settled);
INTERNAL Meaning *instantiate(Semantics *s, const Token *at, Template *generic, TemplateArgs given);
INTERNAL void complete_if_instance(const Token *at, const Type *type); /* without complaining */
INTERNAL void read_outer_members(Semantics *s, const Layout *layout);

/* generic.c: templates of functions. The instances are NULL where the template does not fit. */
INTERNAL void declare_function_template(Semantics *s, Form *form, const Signature *signature);
INTERNAL Func *instance_for_call(Semantics *s, const Func *pattern, const Invocation *call,
                                 Exprs args, const Complaint **why);
INTERNAL Func *instance_of_type(Semantics *s, const Token *at, const Func *pattern,
                                const TemplateArgs *given, const Type *type);
INTERNAL Func *find_specialized(Semantics *s, const Signature *signature);
INTERNAL void keep_only_instance(Semantics *s, const Token *name); /* of all the kernels */
INTERNAL void find_definition(Semantics *s, Func *func);           /* if a template has it */

#endif
