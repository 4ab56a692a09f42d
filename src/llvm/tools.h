/* General tools for LLVM IR. They know nothing of GPUs. */
#ifndef GJ_TOOLS_H
#define GJ_TOOLS_H

#include "llvm.h"

typedef LIST(IrValue) Values;

/* One use of LLVM. It owns all LLVM objects below, so that a failure anywhere can free them. */
typedef struct Job {
    Arena *arena;
    const char *name; /* of the source, for messages */

    IrContext context;
    IrModule module, library;
    IrBuilder builder;
    IrDebugBuilder debug_builder;
    IrMachine machine;
    IrLayout layout;
    IrBuffer output;
    char *message;
    IrType void_type, i1, i8, i16, i32, i64, f32, f64, ptr;

    char diagnostic[1024]; /* the first error that LLVM reported */
    bool abandoned;        /* LLVM failed fatally, so its objects must not be touched */

    /* What it is for. Only ir/ and the back ends look inside these. */
    const struct Request *request;
    const struct Target *target;
    struct Program *program;
    struct Code *code;
    struct Notes *notes;
} Job;

/* job.c. Each escapes from the arena on failure. */
INTERNAL void run_job(Job *job, void (*steps)(void *job));
INTERNAL void create_machine(Job *job, const char *triple, const char *cpu, const char *features,
                             unsigned effort, unsigned code_model);
INTERNAL void run_passes(Job *job, const char *passes);
INTERNAL const char *instcombine_pass(void);
/* Parses into job->library and returns NULL, or returns the parser's complaint. */
INTERNAL const char *parse_library(Job *job, const char *name, const char *text, size_t length);
INTERNAL void link_library(Job *job); /* moves job->library into job->module */
INTERNAL Bytes emit_code(Job *job, unsigned kind);
INTERNAL Bytes write_bitcode(Job *job);
/* Into job->library, whose functions are read as the linker needs them. The bytes must stay. */
INTERNAL bool open_bitcode(Job *job, Bytes bitcode);
INTERNAL const char *take_message(Job *job, char *message); /* copies and frees an LLVM string */

/* signature.c */
INTERNAL IrType signature_type(Job *job, const char *signature);
INTERNAL bool signature_matches(Job *job, const char *signature, IrType function_type);

/* inspect.c: questions about IR. */
INTERNAL const char *name_of(IrValue value);
INTERNAL unsigned opcode_of(IrValue value); /* of an instruction or constant expression, or 0 */
INTERNAL unsigned kind_of(IrType type);
INTERNAL IrType scalar_type(IrType type); /* a vector's element, or the type itself */
INTERNAL IrType param_type(Job *job, IrType function_type, unsigned index);
INTERNAL uint64_t size_of(const Job *job, IrType type);
INTERNAL IrValue function_of(IrValue instruction);
INTERNAL IrValue callee_of(IrValue value); /* NULL unless this calls a function directly */
INTERNAL bool calls_named(IrValue value, const char *prefix);
INTERNAL bool is_memory_access(IrValue instruction); /* a load, a store or an atomic */
INTERNAL bool is_plain_access(IrValue instruction);  /* neither volatile nor atomic */
INTERNAL bool is_shift(IrValue instruction);
INTERNAL bool is_division(IrValue instruction); /* or remainder, of integers */
INTERNAL bool has_effect(IrValue instruction);  /* besides its value and where it branches */
INTERNAL IrValue address_of(IrValue access);
INTERNAL bool is_small_constant(IrValue value); /* an integer of up to 64 bits */
INTERNAL bool has_address_taken(IrValue function);
INTERNAL unsigned space_of(IrValue pointer);
INTERNAL uint64_t local_size(const Job *job, IrValue alloca);
INTERNAL unsigned metadata_kind(const Job *job, const char *name);
INTERNAL Values users_of(Job *job, IrValue value); /* each once */
/* The functions and variables that a function or a constant leads to, itself included. */
INTERNAL Values globals_reached(Job *job, IrValue start);
INTERNAL bool is_local(IrValue global);
INTERNAL IrValue first_instruction(IrValue function);
INTERNAL IrValue next_instruction(IrValue instruction); /* across blocks */
INTERNAL IrValue after_phis(IrValue instruction);       /* itself, if it is none */
INTERNAL IrValue next_body(IrValue function);           /* this one or a later one with a body */
INTERNAL Values calls_to(Job *job, IrValue function);   /* the function may be NULL */
INTERNAL Values arguments_of(Job *job, IrValue call);
INTERNAL Values operands_of(Job *job, IrValue user); /* without what it calls */
INTERNAL Values named_metadata(Job *job, const char *name);
INTERNAL Values operands_of_node(Job *job, IrValue node);
INTERNAL const char *assembly_of(Job *job, IrValue call);         /* NULL if it is not asm */
INTERNAL char *without_suffixes(Job *job, const char *intrinsic); /* those that spell its types */
INTERNAL const char *intrinsic_stem(Job *job, IrValue function);  /* "sin" for llvm.sin.f32 */
INTERNAL const char *show_type(Job *job, IrType type);
INTERNAL const char *show_value(Job *job, IrValue value);

/* edit.c: changes to IR. */
INTERNAL IrValue find_function(Job *job, const char *name);
INTERNAL IrValue const_i32(Job *job, int64_t value);
INTERNAL IrValue const_i64(Job *job, int64_t value);
INTERNAL IrValue splat(Job *job, IrType type, uint64_t value); /* an integer, or a vector of it */
INTERNAL void raise_alignment(Job *job, IrValue variable, unsigned align);
INTERNAL void set_name(IrValue value, const char *name);
INTERNAL void build_before(Job *job, IrValue instruction); /* and at its source position */
INTERNAL void build_after(Job *job, IrValue instruction);  /* and after any phis */
INTERNAL void build_at_end(Job *job, IrBlock block);
INTERNAL IrBlock add_block(Job *job, IrValue function, const char *name);
/* Moves what precedes the instruction into a new block, which it returns without a branch. */
INTERNAL IrBlock split_before(Job *job, IrValue instruction);
/* What is built next runs before the instruction, unless `skips`. Returns the block with that
 * branch. */
INTERNAL IrBlock build_aside(Job *job, IrValue instruction, IrValue skips);
INTERNAL IrValue gather_locals(Job *job, IrValue function); /* at its start; returns what follows */
INTERNAL void move_before(Job *job, IrValue instruction, IrValue place);
INTERNAL IrValue build_offset(Job *job, IrValue pointer, IrValue bytes);
INTERNAL IrValue build_field(Job *job, IrValue pointer,
                             uint64_t offset); /* the same, for a constant */
INTERNAL IrValue build_local(Job *job, IrType type);
INTERNAL IrValue build_call(Job *job, const char *name, IrType result, const IrValue *args,
                            size_t count);
INTERNAL IrValue build_intrinsic(Job *job, const char *name, const IrValue *args, size_t count);
/* Replaces an instruction of one operand, scalar or vector, with what `build` makes of each lane.
 */
INTERNAL void replace_by_lane(Job *job, IrValue old,
                              IrValue (*build)(Job *, IrValue old, IrValue x));
INTERNAL bool has_loop_hints(Job *job, IrValue branch); /* about unrolling */
INTERNAL void hint_loop(Job *job, IrValue branch, const char *hint, uint32_t value);
INTERNAL void set_empty_metadata(Job *job, IrValue instruction, const char *kind);
INTERNAL void set_number_metadata(Job *job, IrValue instruction, const char *kind, IrValue number);
INTERNAL size_t most_accesses(Job *job);                       /* to memory, in any one function */
INTERNAL void point_to_copies(const Map *copies, IrValue old); /* the operands of its own copy */
INTERNAL IrValue copy_function(Job *job, IrValue function);
INTERNAL void strip_positions(Job *job);
INTERNAL void replace_instruction(IrValue old, IrValue value); /* NULL if it has no uses */

#define VALUES(...) \
    (const IrValue[]){__VA_ARGS__}, sizeof((const IrValue[]){__VA_ARGS__}) / sizeof(IrValue)

/* expression.c. `call` builds the functions that a formula does not have by itself. */
typedef IrValue (*FormulaCall)(Job *job, const char *name, const IrValue *args, size_t count);
INTERNAL IrValue build_formula(Job *job, const char *text, FormulaCall call, const IrValue *args,
                               size_t count);

/* attributes.c. The holder is a function or a call; the index is IR_FUNCTION_INDEX, 0 for the
 * result, or 1 and up for parameters. */
INTERNAL IrAttribute get_attribute(IrValue holder, unsigned index, const char *name);
INTERNAL const char *get_text_attribute(Job *job, IrValue function, unsigned index,
                                        const char *key);
INTERNAL void add_attribute(Job *job, IrValue holder, unsigned index, const char *name,
                            uint64_t value);
INTERNAL void add_type_attribute(Job *job, IrValue holder, unsigned index, const char *name,
                                 IrType type);
INTERNAL void add_text_attribute(Job *job, IrValue function, const char *key, const char *value);
INTERNAL void add_flag(Job *job, IrValue holder, const char *name);
INTERNAL bool has_flag(IrValue holder, const char *name);
INTERNAL void mark_pure(Job *job, IrValue function); /* its result depends on its arguments alone */
INTERNAL void mark_apart(Job *job,
                         IrValue function); /* it has an effect, but on no memory of ours */
INTERNAL bool is_pure(IrValue function);
INTERNAL uint64_t promised_alignment(IrValue call, unsigned operand); /* counting from 0 */
INTERNAL void remove_attribute(IrValue holder, unsigned index, const char *name);
INTERNAL void copy_attributes(Job *job, IrValue to, IrValue from, unsigned index);
INTERNAL void clear_attributes(Job *job, IrValue holder, unsigned index);

/* Each loop's body may delete the current item. */
#define FOR_CHAIN(type, item, first, next) \
    for (type item = (first), item##_next; (item) && (item##_next = (next), true); \
         (item) = item##_next)
#define FOR_FUNCTIONS(f, module) \
    FOR_CHAIN(IrValue, f, llvm.GetFirstFunction(module), llvm.GetNextFunction(f))
#define FOR_BODIES(f, module) \
    FOR_CHAIN(IrValue, f, next_body(llvm.GetFirstFunction(module)), \
              next_body(llvm.GetNextFunction(f)))
#define FOR_GLOBALS(g, module) \
    FOR_CHAIN(IrValue, g, llvm.GetFirstGlobal(module), llvm.GetNextGlobal(g))
#define FOR_BLOCKS(b, function) \
    FOR_CHAIN(IrBlock, b, llvm.GetFirstBasicBlock(function), llvm.GetNextBasicBlock(b))
#define FOR_IN_BLOCK(i, block) \
    FOR_CHAIN(IrValue, i, llvm.GetFirstInstruction(block), llvm.GetNextInstruction(i))
#define FOR_INSTRUCTIONS(i, function) \
    FOR_CHAIN(IrValue, i, first_instruction(function), next_instruction(i))
#define FOR_USERS(user, value) \
    for (IrUse user##_use = llvm.GetFirstUse(value); user##_use; \
         user##_use = llvm.GetNextUse(user##_use)) \
        for (IrValue user = llvm.GetUser(user##_use); (user); (user) = NULL)

#endif
