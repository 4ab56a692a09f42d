/* The compiler proper: from LLVM IR as it arrives to IR that a back end can turn into code.
 * compile.c lists the steps in order. */
#ifndef GJ_IR_H
#define GJ_IR_H

#include "../base/program.h"
#include "llvm.h"

typedef struct Job Job;
typedef struct Target Target;
typedef LIST(IrValue) Values;

/* The half of a back end that makes code. */
struct Target {
    /* If not NULL, the generation that this LLVM makes code for, which may be older than `sm`. */
    int (*compiled_sm)(const Target *target);
    /* Creates job->machine and sets job->max_argument_bytes. */
    void (*configure)(Job *job);
    /* The type of a __nv_ function, or NULL if there is none of that name. */
    IrType (*maths_type)(Job *job, const char *name);
    /* Why this call of an intrinsic or of inline assembly cannot run, or NULL if it can. */
    const char *(*refuse)(Job *job, IrValue call);
    /* What must be done before the runtime is linked and calls are inlined. */
    void (*prepare)(Job *job);
    /* Rewrites the module in the device's own terms and optimises it. */
    void (*lower)(Job *job);
    /* If not NULL, changes the code that LLVM emitted. */
    void (*mend)(Job *job);
    bool shares_faults;   /* one block reports all of a function's failed checks */
    bool defers_reads;    /* a branch in a loop costs more than a few selects */
    bool measures_stack;  /* the addresses of local variables tell how much is in use */
    unsigned code_effort; /* LLVM's level of code generation, from 0 to 3 */
    unsigned code_model;
    unsigned code_kind; /* IR_ASSEMBLY_FILE or IR_OBJECT_FILE */
    int sm;             /* the GPU generation that kernels see, as in sm_90 */
    int ptx;            /* the newest PTX that the driver reads, as 87 for 8.7; 0 for any */
};

typedef struct Request {
    const Target *target;
    const char *name;
    const char *source; /* IR text or bitcode, followed by a NUL */
    size_t length;
    bool is_ours; /* the source is our front end's */
    bool unchecked, fast_math;
    /* Unless this is the module's first compilation: what that gave, and the checks to leave out.
     */
    const Program *first;
    const bool *omitted;
    /* For a variant: the addresses of the first image's globals, and for each kernel the largest
     * block that must still fit. */
    void *const *addresses;
    const uint32_t *block_limits;
    bool dump; /* stop at `stage` and give its text in place of code */
    gj_stage stage;
    gj_times *times; /* to add to */
} Request;

/* A kernel as the device sees it: a wrapper with legal parameters around the user's function. */
typedef struct Entry {
    IrValue function;
    size_t kernel;                                    /* its place in the program's list */
    uint32_t max_block[3], min_blocks, max_registers; /* launch bounds, or 0 */
} Entry;

/* One compilation. It owns all LLVM objects below, so that a failure anywhere can free them. */
struct Job {
    Arena *arena;
    const Request *request;
    const Target *target;
    Program *program;
    LIST(Entry) entries;
    size_t max_argument_bytes;
    int sm, ptx;          /* as far as this LLVM knows them */
    bool has_assembly;    /* of the user's */
    bool exact_sm_needed; /* the code needs a target such as sm_90a */

    IrContext context;
    IrModule module, library;
    IrBuilder builder;
    IrMachine machine;
    IrLayout layout;
    IrBuffer output;
    char *message;
    IrType void_type, i1, i8, i16, i32, i64, f32, f64, ptr;

    Text problems, warnings;
    size_t problem_count, slot_rounds;
    Frames first_trace;
    Map callers;           /* function -> a call on a shortest path from a kernel */
    Map source_names;      /* a variable's private name -> the name that the user gave it */
    Map source_lines;      /* a file's path -> its lines */
    const Map *handovers;  /* see Checker */
    Map warned;            /* the warnings so far, without their columns */
    Map misdeclared;       /* intrinsic's name -> what is wrong with its declaration */
    char diagnostic[1024]; /* the first error that LLVM reported */
    bool abandoned;        /* LLVM failed fatally, so its objects must not be touched */
};

/* compile.c. The program comes with the files that the source was made from. */
INTERNAL void compile_ir(Arena *arena, const Request *request, Program *program);
INTERNAL int sm_for_kernels(Arena *arena, const Target *target); /* as __CUDA_ARCH__ says it */

/* job.c */
INTERNAL void run_job(Job *job, void (*steps)(void *job));
INTERNAL void create_machine(Job *job, const char *triple, const char *cpu, const char *features);
INTERNAL void depend_on(Job *job, const char *library);
INTERNAL void run_passes(Job *job, const char *passes);
INTERNAL const char *instcombine_pass(void);
INTERNAL void link_library(Job *job); /* moves job->library into job->module */
INTERNAL void emit_code(Job *job, unsigned kind);
INTERNAL const char *take_message(Job *job, char *message); /* copies and frees an LLVM string */
INTERNAL void problem(Job *job, IrValue at, const char *pattern, ...) PRINTF_LIKE(3);
INTERNAL void warn_once(Job *job, IrValue at, const char *text); /* for each line */
INTERNAL NORETURN void raise_problems(Job *job);
INTERNAL NORETURN void stop(Job *job, const char *pattern, ...) PRINTF_LIKE(2);

/* The steps, each in the file of its subject. */
INTERNAL void read_module(Job *job);
INTERNAL void adopt_module(Job *job);
INTERNAL void validate_module(Job *job);
INTERNAL void define_operations(Job *job);
INTERNAL void mark_accesses(Job *job);
INTERNAL void lower_builtins(Job *job);
INTERNAL void lower_maths(Job *job);
INTERNAL void link_runtime(Job *job);
INTERNAL void inline_calls(Job *job);
INTERNAL void drop_safe_marks(Job *job);
INTERNAL void mark_printed_texts(Job *job);
INTERNAL void forbid_writes(Job *job);
INTERNAL void inline_runtime(Job *job); /* what was called since it was linked */
INTERNAL void define_unset_values(Job *job);
INTERNAL void merge_equal_values(Job *job);
INTERNAL void fuse_multiply_adds(Job *job);
INTERNAL void add_checks(Job *job);
INTERNAL void lower_exceptions(Job *job);
INTERNAL void freeze_local_reads(Job *job);
INTERNAL void branch_on_deferred_reads(Job *job); /* for a target that defers, after optimising */

/* defined.c */
INTERNAL void define_division(Job *job, IrValue division);
INTERNAL IrValue guarded_shift(IrValue select); /* what define_operations made it of, or NULL */
INTERNAL void allow_wrapping(Job *job, IrValue function, bool in_indices);

/* read.c */
INTERNAL bool is_bitcode(const char *source, size_t length);
/* Parses into job->library and returns NULL, or returns the parser's complaint. */
INTERNAL const char *parse_library(Job *job, const char *name, const char *text, size_t length);

/* intrinsics.c */
#define DISGUISED_PREFIX "llvm_" /* in place of "llvm.", so that LLVM leaves a name alone */
INTERNAL void screen_intrinsics(Job *job, IrModule disguised);
INTERNAL bool is_retired_access(const char *name, size_t length);
INTERNAL void upgrade_accesses(Job *job);
INTERNAL const char *intrinsic_stem(Job *job, IrValue function); /* "sin" for llvm.sin.f32 */
INTERNAL const char *wrong_declaration(Job *job, const char *name, IrType declared, IrType real);

/* signature.c */
INTERNAL IrType signature_type(Job *job, const char *signature);
INTERNAL bool signature_matches(Job *job, const char *signature, IrType function_type);

/* exceptions.c: gives the site its place, and returns its number. */
INTERNAL IrValue add_site(Job *job, IrValue at, Site site);
INTERNAL const char *users_line(Job *job, Frames frames); /* the innermost one's text, or "" */

/* location.c */
INTERNAL const char *source_line(Job *job, const gj_frame *frame); /* or "" */
INTERNAL void name_frames(Job *job);
INTERNAL Frames frames_of(Job *job, IrValue instruction);
INTERNAL const char *plain_name(Job *job, const char *mangled);

/* adopt.c */
INTERNAL const char *source_name(Job *job, IrValue variable);

/* entry.c */
INTERNAL void add_entry(Job *job, IrValue body, Entry *entry, Kernel *kernel);
INTERNAL void check_argument_bytes(Job *job, const Kernel *kernel);
INTERNAL bool is_entry(IrValue function);

/* builtins.c, maths.c */
INTERNAL const char *builtin_signature(const char *name);
INTERNAL const char *native_maths_signature(Job *job, const char *name);
INTERNAL bool is_trap(Job *job, IrValue call);
INTERNAL void fold_reflection(Job *job);

/* runtime.c: gives bodies to the functions that the module declares and the text defines. */
INTERNAL bool link_pieces(Job *job, const char *const *lines); /* false if there was none */

/* constants.c. Afterwards the function uses each wanted variable through one freeze. */
INTERNAL void expand_constants(Job *job, IrValue function, bool (*is_wanted)(IrValue variable));

/* hidden.c */
typedef IrValue (*Forward)(Job *job, IrValue call, IrValue own);
INTERNAL Values pass_hidden(Job *job, const char *placeholder_name, Forward forward);
INTERNAL IrValue add_params(Job *job, IrValue function, IrType type, unsigned count);
INTERNAL bool calls_users_function(IrValue instruction);  /* not the runtime's */
INTERNAL bool calls_module_function(IrValue instruction); /* directly or through a pointer */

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
INTERNAL bool is_local(IrValue global);
INTERNAL IrValue first_instruction(IrValue function);
INTERNAL IrValue next_instruction(IrValue instruction); /* across blocks */
INTERNAL IrValue after_phis(IrValue instruction);       /* itself, if it is none */
INTERNAL IrValue next_body(IrValue function);           /* this one or a later one with a body */
INTERNAL Values calls_to(Job *job, IrValue function);   /* the function may be NULL */
INTERNAL Values arguments_of(Job *job, IrValue call);
INTERNAL Values named_metadata(Job *job, const char *name);
INTERNAL Values operands_of_node(Job *job, IrValue node);
INTERNAL const char *constant_string(Job *job, IrValue pointer); /* NULL if it is not one */
INTERNAL const char *assembly_of(Job *job, IrValue call);        /* NULL if it is not asm */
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
INTERNAL void hint_loop(Job *job, IrValue branch, const char *hint, uint32_t value);
INTERNAL void set_empty_metadata(Job *job, IrValue instruction, const char *kind);
INTERNAL void replace_instruction(IrValue old, IrValue value); /* NULL if it has no uses */

#define VALUES(...) \
    (const IrValue[]){__VA_ARGS__}, sizeof((const IrValue[]){__VA_ARGS__}) / sizeof(IrValue)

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

/* NVPTX's address spaces. */
enum { SPACE_GENERIC = 0, SPACE_GLOBAL = 1, SPACE_SHARED = 3, SPACE_CONSTANT = 4, SPACE_LOCAL = 5 };

#endif
