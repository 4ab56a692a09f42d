/* Turns a program or its code into bytes and back. One description of each struct serves both
 * directions. */
#include "program.h"

typedef struct Transfer {
    Text *out; /* NULL when reading */
    Arena *arena;
    const char *in;
    size_t left;
    bool damaged;
} Transfer;

static const char *consume(Transfer *t, size_t bytes) {
    if (bytes > t->left) t->damaged = true;
    if (t->damaged) return NULL;
    t->in += bytes;
    t->left -= bytes;
    return t->in - bytes;
}

static void transfer_raw(Transfer *t, void *value, size_t bytes) {
    if (t->out) {
        text_bytes(t->out, value, bytes);
        return;
    }
    const char *stored = consume(t, bytes);
    if (stored) memcpy(value, stored, bytes);
}

#define TRANSFER(t, field) transfer_raw(t, &(field), sizeof(field))

/* The bytes are followed by a NUL, which is stored too. */
static void transfer_bytes(Transfer *t, const char **bytes, size_t *length) {
    TRANSFER(t, *length);
    if (t->out) {
        text_bytes(t->out, *bytes, *length + 1);
        return;
    }
    *bytes = consume(t, *length);
    const char *end = consume(t, 1);
    if (end && *end) t->damaged = true;
}

static void transfer_string(Transfer *t, const char **string) {
    size_t length = t->out ? strlen(*string) : 0;
    transfer_bytes(t, string, &length);
}

static void *transfer_count(Transfer *t, void *items, size_t *count, size_t size) {
    TRANSFER(t, *count);
    if (t->out) return items;
    if (*count > t->left) t->damaged = true;
    if (t->damaged) *count = 0;
    return arena_alloc(t->arena, *count, size);
}

#define TRANSFER_LIST(t, list, transfer_item) \
    do { \
        (list).items = transfer_count(t, (list).items, &(list).count, sizeof *(list).items); \
        for (size_t i = 0; i < (list).count; i++) transfer_item(t, &(list).items[i]); \
    } while (0)

#define TRANSFER_PLAIN(t, item) transfer_raw(t, item, sizeof *(item))

static void transfer_symbol(Transfer *t, Symbol *symbol) {
    transfer_string(t, &symbol->name);
    transfer_string(t, &symbol->plain);
    transfer_string(t, &symbol->inside);
}

static void transfer_member(Transfer *t, PointerMember *member) {
    transfer_string(t, &member->path);
    TRANSFER(t, member->offset);
}

static void transfer_param(Transfer *t, Param *param) {
    transfer_string(t, &param->name);
    transfer_string(t, &param->type);
    TRANSFER_LIST(t, param->members, transfer_member);
    TRANSFER(t, param->element_bytes);
    TRANSFER(t, param->is_read_only);
    TRANSFER(t, param->is_function);
    TRANSFER(t, param->is_written);
    TRANSFER(t, param->primal);
    TRANSFER(t, param->kind);
    TRANSFER(t, param->bits);
    TRANSFER(t, param->offset);
    TRANSFER(t, param->bytes);
}

static void transfer_kernel(Transfer *t, Kernel *kernel) {
    transfer_symbol(t, &kernel->symbol);
    TRANSFER_LIST(t, kernel->params, transfer_param);
    TRANSFER(t, kernel->hidden_offset);
    TRANSFER_LIST(t, kernel->pointers, TRANSFER_PLAIN);
    TRANSFER_LIST(t, kernel->proof.steps, TRANSFER_PLAIN);
    TRANSFER_LIST(t, kernel->proof.goals, TRANSFER_PLAIN);
    TRANSFER(t, kernel->proof.check_count);
    TRANSFER(t, kernel->argument_bytes);
    TRANSFER(t, kernel->max_threads);
    TRANSFER(t, kernel->required_block);
    TRANSFER(t, kernel->cluster);
    TRANSFER(t, kernel->min_blocks);
    TRANSFER(t, kernel->max_registers);
    TRANSFER(t, kernel->shared_bytes);
    TRANSFER(t, kernel->residence);
    TRANSFER(t, kernel->instructions);
    TRANSFER(t, kernel->is_streaming);
    TRANSFER(t, kernel->needs_trial);
    TRANSFER(t, kernel->is_cooperative);
    TRANSFER(t, kernel->takes_objects);
    TRANSFER(t, kernel->uses_heap);
    TRANSFER(t, kernel->doubles_shared);
}

static void transfer_global(Transfer *t, Global *global) {
    transfer_symbol(t, &global->symbol);
    TRANSFER(t, global->bytes);
    TRANSFER(t, global->is_borrowed);
    TRANSFER(t, global->is_constant);
}

static void transfer_frame(Transfer *t, gj_frame *frame) {
    transfer_string(t, &frame->function);
    transfer_string(t, &frame->file);
    TRANSFER(t, frame->line);
    TRANSFER(t, frame->column);
}

static void transfer_refusal(Transfer *t, Refusal *refusal) {
    transfer_symbol(t, &refusal->symbol);
    transfer_string(t, &refusal->message);
    transfer_frame(t, &refusal->frame);
    TRANSFER(t, refusal->is_template);
}

static void transfer_site(Transfer *t, Site *site) {
    TRANSFER(t, site->kind);
    TRANSFER(t, site->element_bytes);
    TRANSFER(t, site->align);
    TRANSFER(t, site->rows);
    TRANSFER(t, site->is_update);
    transfer_string(t, &site->name);
    transfer_string(t, &site->line);
    TRANSFER_LIST(t, site->frames, transfer_frame);
}

static void transfer_file(Transfer *t, SourceFile *file) {
    transfer_string(t, &file->path);
    transfer_bytes(t, &file->text, &file->length);
    TRANSFER(t, file->kind);
    TRANSFER(t, file->is_renumbered);
}

static void transfer_program(Transfer *t, Program *program) {
    TRANSFER_LIST(t, program->kernels, transfer_kernel);
    TRANSFER_LIST(t, program->refusals, transfer_refusal);
    TRANSFER_LIST(t, program->globals, transfer_global);
    TRANSFER_LIST(t, program->names, transfer_string);
    transfer_string(t, &program->warnings);
    TRANSFER_LIST(t, program->files, transfer_file);
    transfer_bytes(t, &program->ir.start, &program->ir.length);
    transfer_bytes(t, &program->lowered.start, &program->lowered.length);
    TRANSFER_LIST(t, program->templates, transfer_string);
    TRANSFER(t, program->has_assembly);
    TRANSFER(t, program->has_function_pointers);
    TRANSFER(t, program->calls_pointers);
    TRANSFER(t, program->needs_exact_sm);
}

static void transfer_code(Transfer *t, Code *code) {
    transfer_bytes(t, &code->bytes.start, &code->bytes.length);
    TRANSFER_LIST(t, code->imports, TRANSFER_PLAIN);
    TRANSFER_LIST(t, code->sites, transfer_site);
    TRANSFER_LIST(t, code->calls, transfer_site);
    TRANSFER(t, code->call_bits);
    TRANSFER(t, code->stack_bytes);
    TRANSFER(t, code->may_not_end);
    TRANSFER(t, code->has_lines);
}

void program_write(const Program *program, Text *into) {
    Program copy = *program;
    transfer_program(&(Transfer){.out = into}, &copy);
}

bool program_read(Program *program, Arena *arena, Bytes bytes) {
    Transfer t = {.arena = arena, .in = bytes.start, .left = bytes.length};
    *program = (Program){0};
    transfer_program(&t, program);
    return !t.damaged && !t.left;
}

void code_write(const Code *code, Text *into) {
    Code copy = *code;
    transfer_code(&(Transfer){.out = into}, &copy);
}

bool code_read(Code *code, Arena *arena, Bytes bytes) {
    Transfer t = {.arena = arena, .in = bytes.start, .left = bytes.length};
    *code = (Code){0};
    transfer_code(&t, code);
    return !t.damaged && !t.left;
}
