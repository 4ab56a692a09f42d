/* Writes trees as LLVM IR text. All that it gets is known to be right, so it reports no error.
 * Every variable lives in memory; LLVM's SROA makes the registers. An operand is its text, without
 * its type, and our own names are a dot and a number, which no C name can be. */
#ifndef GJ_EMIT_H
#define GJ_EMIT_H

#include "../meaning/tree.h"

typedef struct Place {
    const char *address;
    const Type *type;
    unsigned align;
    const Member *bit_field;
} Place;

/* One function's text. */
typedef struct Body {
    const Func *func;
    const char *symbol, *path;
    Text locals, code;
    Map addresses, labels; /* by Var, and by Label */
    unsigned scope_node;
    unsigned numbered; /* values and labels */
    unsigned label;    /* of the open block, or 0 after a branch */
} Body;

typedef struct Emitter {
    Arena *arena;
    const Unit *unit;
    Body *body;
    const Token *at; /* of the innermost expression or statement, if the unit places all */
    const char *old_value, *operand; /* of an update */
    Vars device_variables;

    LIST(Body *) bodies;
    Vars globals;
    Map symbols; /* a Var's text, or a Func's Body */
    Map taken, declared, file_nodes;
    Text variables, declarations, metadata;
    unsigned node_count;
    bool has_barrier;
} Emitter;

/* instruction.c */
INTERNAL void emit(Emitter *e, const Token *at, const char *pattern, ...) PRINTF_LIKE(3);
INTERNAL const char *emit_value(Emitter *e, const Token *at, const char *pattern, ...)
    PRINTF_LIKE(3);
INTERNAL const Token *move_position(Emitter *e, const Token *at); /* returns the old one */
INTERNAL unsigned new_label(Emitter *e);
INTERNAL void emit_label(Emitter *e, unsigned label); /* the open block falls into it */
INTERNAL void emit_jump(Emitter *e, unsigned label);
INTERNAL const char *emit_local(Emitter *e, const char *name, const Type *type, unsigned align);
INTERNAL const char *ir_type(const Type *type); /* a record's value is its address */
INTERNAL const char *ir_result_type(const Type *type);
INTERNAL const char *ir_memory_type(Emitter *e, const Type *type);
INTERNAL const char *ir_quoted(Emitter *e, const char *bytes, size_t length);
INTERNAL const char *ir_string(Emitter *e, const char *text);

/* place.c */
INTERNAL Place natural_place(const char *address, const Type *type); /* aligned as its type is */
INTERNAL Place place_within(Emitter *e, Place whole, uint64_t offset, const Type *type);
INTERNAL const char *emit_load(Emitter *e, const Token *at, Place place);
INTERNAL const char *emit_store(Emitter *e, const Token *at, Place place, const char *value);
INTERNAL void emit_copy(Emitter *e, const Token *at, Place to, Place from);
INTERNAL void emit_clear(Emitter *e, const Token *at, Place place);

/* expression.c */
INTERNAL const char *emit_expression(Emitter *e, const Expr *expr);
INTERNAL Place emit_place(Emitter *e, const Expr *expr);
INTERNAL void emit_branch(Emitter *e, const Expr *test, unsigned yes, unsigned no);
/* Makes a new object in the place, where an assignment may make it elsewhere and copy it. */
INTERNAL void emit_construction(Emitter *e, const Token *at, Place place, const Expr *value);
INTERNAL void emit_assignment(Emitter *e, const Token *at, Place place, const Expr *value);

/* variable.c */
INTERNAL Place place_of_variable(Emitter *e, Var *var);
INTERNAL const char *emit_register(Emitter *e, const Var *registers, const Member *axis);
INTERNAL void emit_initials(Emitter *e, Var *var);
INTERNAL void emit_initials_in(Emitter *e, Var *var,
                               Place place); /* which it lives in from now on */

/* statement.c, assembly.c */
INTERNAL void emit_statements(Emitter *e, const Stmt *first);
INTERNAL void emit_return(Emitter *e, const Token *at, const Expr *value, const Stmt *cleanups);
INTERNAL void emit_assembly(Emitter *e, const Token *at, const InlineAssembly *assembly);

/* call.c, intrinsic.c, matrix.c */
/* A struct is returned at the address, if that is not NULL. */
INTERNAL const char *emit_call(Emitter *e, const Expr *call, const char *address);
INTERNAL const char *emit_plain_call(Emitter *e, const Token *at, const char *callee,
                                     const Type *result, Strings types, Strings operands,
                                     const char *address);
INTERNAL Strings ir_param_types(Emitter *e, const Type *function);
INTERNAL const char *emit_intrinsic(Emitter *e, const Token *at, const Func *func,
                                    Strings operands);
INTERNAL void emit_matrix_operation(Emitter *e, const Expr *expr);

/* data.c */
INTERNAL const char *address_of_global(Emitter *e, Var *var);
INTERNAL void emit_global(Emitter *e, const Var *var);

/* function.c */
INTERNAL const char *symbol_of_function(Emitter *e, const Func *func);
INTERNAL void emit_body(Emitter *e, Body *body);
INTERNAL void add_function_text(Emitter *e, const Body *body, Text *ir);

/* module.c */
enum { UNIT_NODE, FLAG_NODE, SIGNATURE_NODE, FIRST_FREE_NODE };
INTERNAL const char *unique_symbol(Emitter *e, const char *name, bool keep_if_free);
INTERNAL void declare_external(Emitter *e, const char *declaration); /* once for each symbol */
INTERNAL unsigned add_metadata(Emitter *e, const char *pattern, ...) PRINTF_LIKE(2);
INTERNAL unsigned file_node(Emitter *e, const char *path);
INTERNAL unsigned scope_node_for(Emitter *e, const char *path);
INTERNAL Text emit_module(Arena *arena, const Unit *unit, Funcs kernels, Vars device_variables);

#endif
