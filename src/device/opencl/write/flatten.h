/* What the files share that make the form from IR. */
#ifndef GJ_FLATTEN_H
#define GJ_FLATTEN_H

#include "form.h"

typedef struct Flattener {
    Job *job;
    FormModule form;
    Spaces spaces;
    Map constants; /* by their type and bits */
    Map functions;
    Values sources; /* of those, in order */
    Map places;     /* a variable -> its offset in the block, plus one */

    Package package;
    LIST(PackageItem) items;
    Text stored;

    /* Of the function at hand. */
    IrValue source;
    FormFunction *function;
    FormOps *into, prologue;
    Map parts;     /* by value, or a label by block */
    Map arguments; /* by their kind and offset */
    size_t kernel_item;
} Flattener;

/* form.c */

#define OPS(...) (FormOp *[]){__VA_ARGS__}, sizeof((FormOp *[]){__VA_ARGS__}) / sizeof(FormOp *)

INTERNAL FormOp *new_op(Flattener *f, FormCode code, FormType type); /* in no block */
INTERNAL FormOp *add_op(Flattener *f, FormCode code, FormType type, FormOp **args, size_t count);
INTERNAL FormOp *add_binary(Flattener *f, FormCode code, FormOp *a, FormOp *b);
INTERNAL FormOp *add_with(Flattener *f, FormCode code, FormOp *a, uint64_t b);
INTERNAL FormOp *add_choice(Flattener *f, FormOp *test, FormOp *yes, FormOp *no);
INTERNAL FormOp *form_constant(Flattener *f, FormType type, uint64_t bits);
/* Between integers, pointers and flat ones, or to and from the bits of a float. */
INTERNAL FormOp *coerced(Flattener *f, FormOp *op, FormType type);
INTERNAL FormOps only_part(Flattener *f, FormOp *op);

/* parts.c */

typedef struct Leaf {
    uint64_t offset; /* in bits */
    unsigned bits;
    FormType type;
} Leaf;

typedef LIST(Leaf) Leaves;

INTERNAL uint64_t bit_offset_of_element(Job *job, IrType type, unsigned index);
INTERNAL IrType type_of_element(IrType type, unsigned index);
INTERNAL Values elements_of_constant(Job *job, IrValue constant); /* none for a scalar */
INTERNAL Leaves leaves_of(Flattener *f, IrType type); /* one for each part; pointers are flat */
INTERNAL FormType type_of_pointer(const Flattener *f, IrValue pointer);
INTERNAL uint64_t bits_of_constant(Job *job, IrValue number, unsigned from_bit);
INTERNAL FormOps new_parts(Flattener *f, FormCode code, IrValue value); /* in no block */
INTERNAL void remember_parts(Flattener *f, IrValue value, FormOps parts);
INTERNAL FormOps value_parts(Flattener *f, IrValue value);
INTERNAL FormOps flat_parts_of(Flattener *f, IrValue value);
INTERNAL FormOps parts_like(Flattener *f, FormOps parts,
                            IrValue model);               /* with its pointer's type */
INTERNAL FormOp *first_part(Flattener *f, IrValue value); /* its first */

/* words.c: values as the U32s that they would be in memory. */
INTERNAL FormOps words_of_parts(Flattener *f, FormOps parts, IrType type);
INTERNAL FormOps parts_of_words(Flattener *f, FormOps words, IrType type);
INTERNAL FormOps lanes_of_vector(Flattener *f, FormOp *vector);
INTERNAL FormOps flatten_load(Flattener *f, IrValue load);
INTERNAL void flatten_store(Flattener *f, IrValue store);

/* integers.c */
INTERNAL FormOp *fitted(Flattener *f, FormOp *op, unsigned bits); /* cut to an integer's part */
INTERNAL FormOps resized(Flattener *f, FormOps parts, unsigned from, unsigned to, bool is_signed);
INTERNAL FormOps flatten_arithmetic(Flattener *f, IrValue instruction);
INTERNAL FormOp *flatten_comparison(Flattener *f, IrValue instruction);
INTERNAL FormOps flatten_bit_count(Flattener *f, const char *builtin, IrValue value);

/* operations.c, calls.c */
INTERNAL FormOps flatten_operation(Flattener *f, IrValue value); /* or constant expression */
INTERNAL FormOp *flatten_to_integer(Flattener *f, IrValue cast, bool is_signed);
INTERNAL FormOps flatten_call(Flattener *f, IrValue call);
INTERNAL FormOps flatten_atomic(Flattener *f, IrValue atomic);
INTERNAL NORETURN void cannot_flatten(Flattener *f, IrValue value);

/* arguments.c: what a kernel gets from its launch, as far as it asks for it. */
INTERNAL FormOp *kernel_argument(Flattener *f, ItemKind kind, uint64_t offset, FormType type);
INTERNAL FormOp *flatten_parameter(Flattener *f, IrValue param);
INTERNAL FormOp *flatten_variable(Flattener *f, IrValue variable); /* or alloca */

/* functions.c, data.c */
INTERNAL FormFunction *form_function(Flattener *f, IrValue function);
INTERNAL void flatten_functions(Flattener *f);
INTERNAL void add_named_item(Flattener *f, PackageItem item, const char *name);
INTERNAL void lay_out_variables(Flattener *f);

#endif
