/* A compiled module as plain data: its Program, the Code that is made from that for each kernel,
 * and the Record that a failing kernel leaves. Nothing here refers to LLVM or to a device. */
#ifndef GJ_PROGRAM_H
#define GJ_PROGRAM_H

#include "../base/format.h"
#include "objects.h"
#include "proof.h"

/* Heads the IR that gpujit writes. Without it LLVM's parser aligns an i64 to 4 bytes, and a GPU
 * then loads and stores it in halves. */
#define IR_LAYOUT_LINE "target datalayout = \"e-i64:64-i128:128-v16:16-v32:32-n16:32:64\"\n"

typedef enum ParamKind {
    PARAM_INTEGER, /* IR does not always say whether it is signed */
    PARAM_SIGNED,
    PARAM_UNSIGNED,
    PARAM_FLOAT,
    PARAM_BFLOAT,
    PARAM_POINTER,
    PARAM_STRUCT
} ParamKind;

/* A pointer inside a struct parameter. */
typedef struct PointerMember {
    const char *path; /* as "a.b[2]" */
    uint32_t offset;
} PointerMember;

typedef struct Param {
    const char *name, *type; /* for messages; the name may be "" */
    LIST(PointerMember) members;
    uint32_t kind, bits;
    uint32_t offset, bytes; /* its place among the packed arguments */
    uint32_t element_bytes; /* of a pointer, or 0 if that is not known */
    bool is_read_only;      /* a pointer to const */
    bool is_function;       /* a pointer to one */
    bool is_written;        /* in a gradient: by the kernel that it was made from */
    uint32_t primal;        /* of an adjoint: its parameter's place plus one */
} Param;

typedef struct Symbol {
    const char *name;   /* as in the source, perhaps mangled */
    const char *plain;  /* demangled, with its namespaces */
    const char *inside; /* in the machine code, where only some characters are legal */
} Symbol;

/* A pointer among the packed arguments whose Extent the kernel needs. */
typedef struct Pointer {
    uint32_t offset, param;
} Pointer;

/* One image of a module, its home, holds the variables. This is how a kernel depends on it. */
typedef enum Residence {
    LIVES_ANYWHERE, /* it uses no variable */
    VISITS_HOME,    /* it reaches them by their addresses */
    LIVES_AT_HOME,  /* it reads constants, which is faster there; its other variants visit */
    NEVER_LEAVES    /* it uses what has no meaning elsewhere, such as a function's address */
} Residence;

typedef struct Kernel {
    Symbol symbol;
    LIST(Param) params;
    uint32_t
        hidden_offset; /* of HiddenArgs. An Extent for each pointer follows, then its objects. */
    LIST(Pointer) pointers;
    Proof proof;
    uint32_t argument_bytes;
    uint32_t max_threads;               /* from launch bounds, or 0 */
    uint32_t required_block[3];         /* or zeros */
    uint32_t cluster[3];                /* the blocks that run together, or zeros */
    uint32_t min_blocks, max_registers; /* from launch bounds, or 0 */
    uint32_t shared_bytes;              /* static, before optimising */
    uint32_t residence;
    uint32_t instructions; /* a measure of how long its code takes to make */
    bool is_streaming;     /* it was marked "gj.streaming" */
    bool needs_trial;      /* only making its code shows whether it is valid */
    bool is_cooperative;   /* its blocks wait for each other */
    bool takes_objects;    /* see objects.h */
    bool uses_heap;
    bool doubles_shared; /* it keeps adjoints behind the launch's dynamic shared memory */
} Kernel;

/* A kernel of the source that needs what we lack. */
typedef struct Refusal {
    Symbol symbol;
    const char *message;
    gj_frame frame;
    bool is_template; /* so it has no one meaning, and is no rival to a kernel without a name */
} Refusal;

typedef LIST(Refusal) Refusals;

/* One without a name is listed only so that other images can reach it. */
typedef struct Global {
    Symbol symbol;
    uint64_t bytes;
    bool is_borrowed; /* an instance uses its parent's */
    bool is_constant;
} Global;

typedef LIST(gj_frame) Frames;

/* The file name of what the front end declares itself. Traces leave such frames out. */
#define BUILTIN_PATH "<built-in>"

typedef enum FileKind {
    FILE_GIVEN,  /* by the caller, as text */
    FILE_READ,   /* from the disk */
    FILE_ABSENT, /* it was sought in vain */
    FILE_LIBRARY /* its text is its file_stamp */
} FileKind;

typedef struct SourceFile {
    const char *path, *text;
    size_t length;
    uint32_t kind;
    bool is_renumbered; /* by #line */
} SourceFile;

typedef LIST(SourceFile) SourceFiles;

/* What a site reports, and so what the record's values and texts mean. */
typedef enum SiteKind {
    SITE_CALL,      /* not a failure: a call that was not inlined */
    SITE_TRAP,      /* nothing */
    SITE_THROW,     /* texts: the message, if any */
    SITE_ASSERT,    /* texts: condition, file, function; value: line */
    SITE_NO_HEAP,   /* value: the bytes asked for */
    SITE_STUCK,     /* value: a warp operation's mask, and above it the lanes that are missing */
    SITE_FORMATTED, /* texts: a format, then its strings; values: its packed arguments */
    SITE_FORBIDDEN, /* value: the tag of an object that cannot be written in this way */
    SITE_READ,      /* values: the four parts of its Bounds, then the bytes accessed */
    SITE_WRITE,
    SITE_ATOMIC,
    SITE_DIVIDE,     /* value: 1 for an overflow, 0 for a zero */
    SITE_STACK,      /* value: the bytes that recursion may use */
    SITE_BAD_CALL,   /* value: the pointer */
    SITE_OUTSIDE,    /* as SITE_FORMATTED, for a surface */
    SITE_NO_TEXTURE, /* value: the handle */
    SITE_HEAP,       /* values: a HeapFault, and the address */
    SITE_LOOP,       /* nothing */
    SITE_OVERFLOW,   /* this and the next are only for notices, findings and counts */
    SITE_WATCHED
} SiteKind;

typedef enum HeapFault { HEAP_USED_FREED, HEAP_FREED_TWICE, HEAP_FREED_OTHER } HeapFault;

/* The flags that rule out an access of this SiteKind. */
static inline unsigned forbidding_flags(unsigned access) {
    return access == SITE_READ ? 0 : access == SITE_WRITE ? TAG_CONSTANT : TAG_CONSTANT | TAG_LOCAL;
}

enum { RECURSION_STACK_BYTES = 16 << 10, MAX_STACK_BYTES = 256 << 10, MAX_ARGUMENT_BYTES = 32764 };

enum { MAX_ROWS = 4 };

/* A place in the source. Device code knows it only by its number. */
typedef struct Site {
    uint32_t kind, element_bytes, align;
    uint32_t rows[MAX_ROWS]; /* of an array of arrays, the inner lengths; then zeros */
    bool is_update;          /* it reads an element and writes it back */
    const char *name;        /* of the variable that may be unset, or "" */
    const char *line;        /* the text of the innermost line that is the user's, or "" */
    Frames frames;           /* innermost first, through inlining */
} Site;

typedef LIST(Site) Sites;

typedef struct Program {
    LIST(Kernel) kernels;
    Refusals refusals;
    Strings templates; /* of kernels, by their names */
    LIST(Global) globals;
    Strings names; /* of arrays and pointers, by their number in a tag */
    const char *warnings;
    SourceFiles files; /* all that it was made from */
    Bytes ir;          /* that our front end wrote; or empty */
    Bytes lowered;     /* bitcode, from which code is made */
    bool has_assembly; /* of the user's */
    bool has_function_pointers, calls_pointers;
    bool needs_exact_sm; /* a target such as sm_90a */
} Program;

#define NO_KERNEL UINT32_MAX
#define ALL_KERNELS (UINT32_MAX - 1)

/* What gj_fixed makes constant. Without any values, the block is not fixed either. */
typedef struct Fixed {
    uint32_t block[3], count;
    struct FixedValue {
        uint64_t param, bits;
    } * values;
} Fixed;

/* Which code to make of a program. */
typedef struct Variant {
    uint32_t kernel;       /* its place in the list, or one of the two above */
    bool is_home;          /* so it also has the variables, and the kernels that live there */
    const bool *kept;      /* of the kernel's checks that a proof can replace; NULL for none */
    uint32_t most_threads; /* a block of this size must fit, however many registers that leaves */
    Fixed fixed;
} Variant;

static inline bool has_kernel(const Program *program, const Variant *variant, size_t kernel) {
    return variant->kernel == kernel || variant->kernel == ALL_KERNELS ||
           (variant->is_home && program->kernels.items[kernel].residence >= LIVES_AT_HOME);
}

/* A variable of code that is not at home. It is filled with the addresses of its imports. */
#define IMPORTS_NAME "_gj$imports"

typedef struct Code {
    Bytes bytes;            /* followed by a NUL */
    LIST(uint32_t) imports; /* places among the program's globals */
    Sites sites;
    Sites calls;          /* a trail holds the numbers of these, counting from 1 */
    uint32_t call_bits;   /* the width of each number in a trail */
    uint64_t stack_bytes; /* that a thread needs if the code may recurse, else 0 */
    bool may_not_end;     /* it has a loop that looks for gj_stop */
    bool has_lines;       /* for profilers and debuggers */
} Code;

/* program.c. What is read points into the bytes. It fails unless those are whole. */

INTERNAL void program_write(const Program *program, Text *into);
INTERNAL bool program_read(Program *program, Arena *arena, Bytes bytes);
INTERNAL void code_write(const Code *code, Text *into);
INTERNAL bool code_read(Code *code, Arena *arena, Bytes bytes);

/* trace.c */

/* "file:line:column: ", with as much as is known. */
INTERNAL void add_position(Text *text, const gj_frame *frame);
/* A line of a source, counting from 1, or "" if there is no such line. */
INTERNAL const char *line_of(Arena *arena, const char *source, int line);
/* The line, and under it a caret at the column, which counts bytes from 1. */
INTERNAL void add_excerpt(Text *text, const char *line, int column);
/* Whether it is in a built-in, or in one of clang's headers, which traces leave out. */
INTERNAL bool is_runtime_frame(const gj_frame *frame);
INTERNAL const gj_frame *users_frame(Frames frames); /* the innermost; or NULL */
/* What is wrong with writing to an object that has these flags in its tag. */
INTERNAL void add_forbidden(Text *text, const char *name, uint64_t tag);
INTERNAL gj_status fail_as_refused(const Refusal *refusal);
/* A line for each frame. */
INTERNAL void add_trace(Text *text, const Frames *frames);

/* The next three layouts are repeated in runtime_ptx.ll and in src/ir/read/entry.c. */

enum { RECORD_VALUES = 32, RECORD_TEXT_BYTES = 2048, RECORD_NOTICES = 128 };

/* A stream's launches have odd numbers, which wrap. Zero is none. */
static inline bool is_stopped(uint32_t launch, uint32_t last_stopped) {
    return last_stopped && (int32_t)(last_stopped - launch) >= 0;
}

/* A warning from a run. For a SITE_WATCHED, which writes an array whose end was never touched, its
 * values are the array's tag, the bytes up to the last that was, and its size. */
typedef struct Notice {
    uint64_t origin; /* a kernel, and below it a site plus one; or zero */
    uint64_t values[3];
} Notice;

/* What the sanitizer found at a site. The record's values are then a Witness. */
typedef enum Finding {
    NO_FINDING,
    FOUND_RACE,
    FOUND_UNSET_USE,
    FOUND_UNSET_RESULT,
    FOUND_OTHER_BARRIER
} Finding;

/* The other side of a finding: an access, a barrier, or where an unset value was read. */
typedef struct Witness {
    uint32_t site, kinds[2]; /* the SiteKind of the record's own access, and of this */
    uint32_t block[3], thread[3];
    int64_t offset; /* in a race's object, or else the element that was unset, or -1 */
    uint64_t tag;
    bool is_in_same_warp;
} Witness;

/* What a GPU would do at a site, as in gj_line_profile. */
typedef struct Counts {
    uint64_t warps, lanes, global_requests, sectors, fewest_sectors, shared_requests, passes,
        bank_conflicts;
} Counts;

/* In host memory that the device can write. */
typedef struct Record {
    uint32_t ready, kernel, site, text_bytes;
    uint32_t block[3], thread[3];
    uint64_t trail; /* the calls that led here, the innermost in the lowest bits */
    uint64_t values[RECORD_VALUES];
    char texts[RECORD_TEXT_BYTES]; /* one after another, each ending with NUL */
    uint32_t last_stopped;         /* the launch that gj_stop came after */
    /* Only the CPU writes these. */
    uint32_t cut_kernel; /* plus one, if blocks of it were dropped */
    uint32_t finding;
    Notice notices[RECORD_NOTICES];
} Record;

/* In device memory, because atomics on host memory are not portable. One for each stream. */
typedef struct Channel {
    uint32_t claimed, arrived; /* the second counts blocks for a grid sync */
    uint32_t last_stopped;     /* a copy of the record's, which is slow to read */
    uint32_t last_failed;      /* the launch */
    Record *record;
    uint64_t copied_at; /* in nanoseconds */
    char harmless[96];  /* a bad read may be sent to the channel, and is no longer than it */
} Channel;

typedef struct HiddenArgs {
    Channel *channel;
    uint32_t kernel; /* the number that comes back in the record */
    uint32_t launch; /* its number; less one if no kernel before it may be stopped */
} HiddenArgs;

/* report.c. The kernel is the one that the record names, or NULL if there is none. */
INTERNAL gj_error *explain_record(const Program *program, const Code *code, const Kernel *kernel,
                                  const Record *record);
INTERNAL gj_error *explain_cut(const Kernel *kernel); /* a stop that no loop saw */

/* findings.c. A line of warnings; its gist is its start, without any numbers. */
INTERNAL const char *explain_notice(Arena *arena, const Program *program, const Site *site,
                                    const Notice *notice, const char **gist);

#endif
