/* Spells the form in SPIR-V 1.0, for OpenCL's execution environment. The numbers are those of
 * Khronos's specification, and of its extended instruction set OpenCL.std. */
#include "form.h"

enum {
    SPV_EXTENSION = 10,
    SPV_IMPORT = 11,
    SPV_MEMORY_MODEL = 14,
    SPV_ENTRY_POINT = 15,
    SPV_EXECUTION_MODE = 16,
    SPV_CAPABILITY = 17,
    SPV_TYPE_VOID = 19,
    SPV_TYPE_BOOL = 20,
    SPV_TYPE_INT = 21,
    SPV_TYPE_FLOAT = 22,
    SPV_TYPE_VECTOR = 23,
    SPV_TYPE_ARRAY = 28,
    SPV_TYPE_POINTER = 32,
    SPV_TYPE_FUNCTION = 33,
    SPV_TRUE = 41,
    SPV_FALSE = 42,
    SPV_CONSTANT = 43,
    SPV_FUNCTION = 54,
    SPV_FUNCTION_END = 56,
    SPV_VARIABLE = 59,
    SPV_LOAD = 61,
    SPV_DECORATE = 71,
    SPV_EXTRACT = 81,
    SPV_RESIZE = 113,
    SPV_BITCAST = 124
};

enum {
    CAN_ADDRESS = 4,
    CAN_LINK = 5,
    CAN_KERNEL = 6,
    CAN_FLOAT64 = 10,
    CAN_INT64 = 11,
    CAN_INT64_ATOMICS = 12,
    CAN_INT16 = 22,
    CAN_INT8 = 39,
    CAN_ADD_FLOATS = 6033,
    CAN_ADD_DOUBLES = 6034
};
enum {
    DECORATE_BUILTIN = 11,
    DECORATE_CONSTANT = 22,
    DECORATE_SATURATED = 28,
    DECORATE_PARAMETER = 38,
    DECORATE_ALIGNMENT = 44
};
enum {
    STORAGE_INPUT = 1,
    STORAGE_WORKGROUP = 4,
    STORAGE_CROSS_WORKGROUP = 5,
    STORAGE_FUNCTION = 7
};
enum {
    SPV_DEVICE = 1,
    SPV_WORKGROUP = 2,
    ORDERS_ALL_MEMORY = 0x310,
    ACQUIRES_AND_RELEASES = 0x308
};
enum {
    SPV_PHYSICAL_64 = 2,
    SPV_OPENCL = 2,
    SPV_KERNEL = 6,
    SPV_VECTOR_HINT = 30,
    SPV_HINT_FLOAT4 = 4 << 16 | 5,
    SPV_CONTRACTION_OFF = 31,
    SPV_DONT_INLINE = 2,
    SPV_NO_ALIAS = 4,
    SPV_VOLATILE = 1,
    SPV_ALIGNED = 2
};

/* In the order in which a module has them. */
typedef enum SpirvSection {
    IN_CAPABILITIES,
    IN_EXTENSIONS,
    IN_PREAMBLE,
    IN_ENTRY_POINTS,
    IN_MODES,
    IN_DECORATIONS,
    IN_DECLARATIONS,
    IN_FUNCTIONS,
    SPIRV_SECTIONS
} SpirvSection;

typedef LIST(uint32_t) SpirvWords;

typedef struct Spirv {
    Arena *arena;
    Text sections[SPIRV_SECTIONS];
    Map written; /* an instruction that may be there only once -> its id */
    uint32_t last_id, builtins, coordinates[4];
} Spirv;

#define WORDS(...) \
    (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

static void put_words(Spirv *s, SpirvSection section, uint32_t opcode, const uint32_t *words,
                      size_t count) {
    text_bytes(&s->sections[section], &(uint32_t){(uint32_t)(count + 1) << 16 | opcode}, 4);
    text_bytes(&s->sections[section], words, 4 * count);
}

static void push_words(Spirv *s, SpirvWords *list, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++) PUSH(s->arena, *list, words[i]);
}

static void push_string(Spirv *s, SpirvWords *list, const char *string) {
    size_t count = strlen(string) / 4 + 1;
    push_words(s, list, memcpy(NEW(s->arena, uint32_t, count), string, strlen(string)), count);
}

/* A zero at `id_place` stands for its own id, which is returned. */
static uint32_t put_once(Spirv *s, SpirvSection section, size_t id_place, uint32_t opcode,
                         const uint32_t *words, size_t count) {
    Text key = {.arena = s->arena};
    text_bytes(&key, &opcode, 4);
    text_bytes(&key, words, 4 * count);
    uint32_t id = (uint32_t)(uintptr_t)map_get_name(&s->written, key.data, key.length);
    if (id) return id;
    id = ++s->last_id;
    map_put_name(&s->written, key.data, key.length, (void *)(uintptr_t)id);
    put_words(s, section, opcode, words, count);
    if (id_place < count)
        memcpy(s->sections[section].data + s->sections[section].length - 4 * (count - id_place),
               &id, 4);
    return id;
}

static void require_capability(Spirv *s, uint32_t capability) {
    put_once(s, IN_CAPABILITIES, SIZE_MAX, SPV_CAPABILITY, &capability, 1);
}

static uint32_t declare_type(Spirv *s, uint32_t opcode, const uint32_t *words, size_t count) {
    return put_once(s, IN_DECLARATIONS, 0, opcode, words, count);
}

static uint32_t spirv_pointer(Spirv *s, FormType pointer, uint32_t element) {
    static const uint32_t classes[] = {STORAGE_CROSS_WORKGROUP, STORAGE_WORKGROUP,
                                       STORAGE_FUNCTION};
    return declare_type(s, SPV_TYPE_POINTER, WORDS(0, classes[pointer - FORM_GLOBAL], element));
}

static uint32_t spirv_type(Spirv *s, FormType type) {
    uint32_t bits = 8 * bytes_of_form_type(type);
    if (type == FORM_F64) require_capability(s, CAN_FLOAT64);
    if (type >= FORM_GLOBAL) return spirv_pointer(s, type, spirv_type(s, FORM_U8));
    if (type >= FORM_PAIR)
        return declare_type(s, SPV_TYPE_VECTOR, WORDS(0, spirv_type(s, FORM_U32), bits / 32));
    if (type >= FORM_F32) return declare_type(s, SPV_TYPE_FLOAT, WORDS(0, bits));
    if (type >= FORM_U8) return declare_type(s, SPV_TYPE_INT, WORDS(0, bits, 0));
    return declare_type(s, type ? SPV_TYPE_BOOL : SPV_TYPE_VOID, WORDS(0));
}

static uint32_t spirv_constant(Spirv *s, FormType type, uint64_t bits) {
    uint32_t words[] = {spirv_type(s, type), 0, (uint32_t)bits, (uint32_t)(bits >> 32)};
    uint32_t opcode = type != FORM_BOOL ? SPV_CONSTANT : bits ? SPV_TRUE : SPV_FALSE;
    return put_once(s, IN_DECLARATIONS, 1, opcode, words, 2 + bytes_of_form_type(type) / 4);
}

static uint32_t spirv_id(Spirv *s, const FormOp *op) {
    return op->code == FORM_CONSTANT ? spirv_constant(s, op->type, op->number) : op->id;
}

/* An instruction of one operand, for which the form has no id. */
static uint32_t put_step(Spirv *s, uint32_t opcode, uint32_t type, uint32_t operand) {
    s->last_id++;
    put_words(s, IN_FUNCTIONS, opcode, WORDS(type, s->last_id, operand));
    return s->last_id;
}

static uint32_t typed_address(Spirv *s, const FormOp *pointer, FormType element) {
    if (element == FORM_U8) return pointer->id;
    return put_step(s, SPV_BITCAST, spirv_pointer(s, pointer->type, spirv_type(s, element)),
                    pointer->id);
}

static uint32_t builtin_number(const char *name) {
    static const char in_order[] =
        " acos acosh - asin asinh - atan atan2 atanh - - cbrt ceil copysign cos cosh cospi erfc erf exp exp2 exp10 "
        "expm1 fabs fdim floor fma fmax fmin fmod - - hypot ilogb ldexp lgamma - log log2 log10 log1p logb - - - - - "
        "nextafter pow pown - remainder - rint - round rsqrt sin - sinh sinpi sqrt tan tanh - tgamma trunc - - - - - "
        "- - - - - - - - - native_cos native_divide native_exp native_exp2 native_exp10 native_log native_log2 "
        "native_log10 - - - native_sin native_sqrt native_tan ";
    char spaced[32];
    snprintf(spaced, sizeof spaced, " %s ", name);
    const char *found = strstr(in_order, spaced);
    if (!found) return equal(name, "clz") ? 151 : equal(name, "popcount") ? 166 : 203; /* mul_hi */
    uint32_t number = 0;
    for (const char *at = in_order; at < found; at++) number += *at == ' ';
    return number;
}

/* Its operands after the result. Returns its opcode. */
static uint32_t push_atomic(Spirv *s, SpirvWords *words, const FormOp *op) {
    FormOp *const *args = op->args.items;
    uint32_t relaxed = spirv_constant(s, FORM_U32, 0);
    if (op->type == FORM_U64) require_capability(s, CAN_INT64_ATOMICS);
    if (op->type >= FORM_F32) {
        SpirvWords name = {0};
        push_string(s, &name, "SPV_EXT_shader_atomic_float_add");
        put_once(s, IN_EXTENSIONS, SIZE_MAX, SPV_EXTENSION, name.items, name.count);
        require_capability(s, op->type == FORM_F32 ? CAN_ADD_FLOATS : CAN_ADD_DOUBLES);
    }
    push_words(s, words,
               WORDS(typed_address(s, *args, op->type),
                     spirv_constant(s, FORM_U32,
                                    (*args)->type == FORM_SHARED ? SPV_WORKGROUP : SPV_DEVICE),
                     relaxed));
    if (op->args.count > 2) push_words(s, words, WORDS(relaxed, spirv_id(s, args[2])));
    push_words(s, words, WORDS(spirv_id(s, args[1])));
    return form_atomic((unsigned)op->number)->spirv;
}

static void push_access(Spirv *s, SpirvWords *words, const FormOp *op) {
    FormType type = op->type ? op->type : op->args.items[1]->type;
    push_words(s, words, WORDS(typed_address(s, *op->args.items, type)));
    if (!op->type) push_words(s, words, WORDS(spirv_id(s, op->args.items[1])));
    push_words(s, words,
               WORDS(SPV_ALIGNED | (op->number ? SPV_VOLATILE : 0), bytes_of_form_type(type)));
}

static uint32_t coordinates_type(Spirv *s) {
    return declare_type(s, SPV_TYPE_VECTOR, WORDS(0, spirv_type(s, FORM_U64), 3));
}

static uint32_t put_coordinate(Spirv *s, uint32_t number) {
    uint32_t all = put_step(s, SPV_LOAD, coordinates_type(s), s->coordinates[number / 3]);
    uint32_t type = spirv_type(s, FORM_U64);
    s->last_id++;
    put_words(s, IN_FUNCTIONS, SPV_EXTRACT, WORDS(type, s->last_id, all, number % 3));
    return s->last_id;
}

static void put_operation(Spirv *s, const FormOp *op) {
#define FORM_OPCODE(name, spirv, pattern) spirv,
    static const uint32_t opcodes[] = {FORM_OPERATIONS(FORM_OPCODE)};
#undef FORM_OPCODE
    uint32_t opcode = opcodes[op->code], number = (uint32_t)op->number;
    SpirvWords words = {0};
    if (op->type || op->code == FORM_CALL)
        push_words(s, &words, WORDS(spirv_type(s, op->type), op->id));
    switch (op->code) {
    case FORM_LABEL: push_words(s, &words, &op->id, 1); break;
    case FORM_CALL: push_words(s, &words, &number, 1); break;
    case FORM_BUILTIN: push_words(s, &words, WORDS(s->builtins, builtin_number(op->text))); break;
    case FORM_ATOMIC: opcode = push_atomic(s, &words, op); break;
    case FORM_LOAD:
    case FORM_STORE: push_access(s, &words, op); break;
    case FORM_COORDINATE:
        push_words(s, &words, WORDS(put_coordinate(s, number)));
        opcode = SPV_RESIZE;
        break;
    case FORM_BARRIER:
        number = spirv_constant(s, FORM_U32, SPV_WORKGROUP);
        push_words(s, &words,
                   WORDS(number, number, spirv_constant(s, FORM_U32, ORDERS_ALL_MEMORY)));
        break;
    case FORM_FENCE:
        push_words(s, &words,
                   WORDS(spirv_constant(s, FORM_U32, number ? SPV_DEVICE : SPV_WORKGROUP)));
        push_words(s, &words, WORDS(spirv_constant(s, FORM_U32, ACQUIRES_AND_RELEASES)));
        break;
    case FORM_TO_SIGNED:
    case FORM_TO_UNSIGNED:
        put_words(s, IN_DECORATIONS, SPV_DECORATE, WORDS(op->id, DECORATE_SATURATED));
        break;
    default: break;
    }
    bool has_operands = op->code == FORM_ATOMIC || op->code == FORM_LOAD || op->code == FORM_STORE;
    for (size_t i = 0; !has_operands && i < op->args.count; i++)
        push_words(s, &words, WORDS(spirv_id(s, op->args.items[i])));
    if (op->code == FORM_LANE) push_words(s, &words, &number, 1);
    put_words(s, IN_FUNCTIONS, opcode, words.items, words.count);
}

/* All are declared before any becomes a pointer to bytes. */
static void put_variables(Spirv *s, FormOps arrays) {
    uint32_t *ids = NEW(s->arena, uint32_t, arrays.count);
    for (size_t i = 0; i < arrays.count; i++) {
        const FormOp *array = arrays.items[i];
        bool is_shared = array->type == FORM_SHARED;
        uint32_t length = spirv_constant(s, FORM_U64, array->number);
        uint32_t type = spirv_pointer(
            s, array->type,
            declare_type(s, SPV_TYPE_ARRAY, WORDS(0, spirv_type(s, FORM_U8), length)));
        ids[i] = ++s->last_id;
        put_words(s, is_shared ? IN_DECLARATIONS : IN_FUNCTIONS, SPV_VARIABLE,
                  WORDS(type, ids[i], is_shared ? STORAGE_WORKGROUP : STORAGE_FUNCTION));
        put_words(s, IN_DECORATIONS, SPV_DECORATE,
                  WORDS(ids[i], DECORATE_ALIGNMENT, array->alignment));
    }
    for (size_t i = 0; i < arrays.count; i++)
        put_words(s, IN_FUNCTIONS, SPV_BITCAST,
                  WORDS(spirv_type(s, arrays.items[i]->type), arrays.items[i]->id, ids[i]));
}

static void put_entry_point(Spirv *s, const FormFunction *kernel) {
    SpirvWords words = {0};
    push_words(s, &words, WORDS(SPV_KERNEL, kernel->id));
    push_string(s, &words, format(s->arena, "k%d", kernel->kernel));
    push_words(s, &words, s->coordinates, COUNT_OF(s->coordinates));
    put_words(s, IN_ENTRY_POINTS, SPV_ENTRY_POINT, words.items, words.count);
    put_words(s, IN_MODES, SPV_EXECUTION_MODE, WORDS(kernel->id, SPV_CONTRACTION_OFF));
    if (kernel->stays_scalar)
        put_words(s, IN_MODES, SPV_EXECUTION_MODE,
                  WORDS(kernel->id, SPV_VECTOR_HINT, SPV_HINT_FLOAT4));
}

static void put_function(Spirv *s, const FormFunction *function) {
    SpirvWords types = {0};
    push_words(s, &types, WORDS(0, spirv_type(s, function->result)));
    for (size_t i = 0; i < function->params.count; i++)
        push_words(s, &types, WORDS(spirv_type(s, function->params.items[i]->type)));
    put_words(s, IN_FUNCTIONS, SPV_FUNCTION,
              WORDS(types.items[1], function->id, function->kernel < 0 ? SPV_DONT_INLINE : 0,
                    declare_type(s, SPV_TYPE_FUNCTION, types.items, types.count)));
    for (size_t i = 0; i < function->params.count; i++) {
        const FormOp *param = function->params.items[i];
        put_operation(s, param);
        if (param->number)
            put_words(s, IN_DECORATIONS, SPV_DECORATE,
                      WORDS(param->id, DECORATE_PARAMETER, SPV_NO_ALIAS));
    }
    for (size_t i = 0; i < function->ops.count; i++) {
        put_operation(s, function->ops.items[i]);
        if (!i) put_variables(s, function->variables);
    }
    put_words(s, IN_FUNCTIONS, SPV_FUNCTION_END, NULL, 0);
    if (function->kernel >= 0) put_entry_point(s, function);
}

static void put_preamble(Spirv *s) {
    static const uint32_t always[] = {CAN_ADDRESS, CAN_LINK,  CAN_KERNEL,
                                      CAN_INT8,    CAN_INT16, CAN_INT64};
    static const uint32_t numbers[] = {27, 25, 26, 24}; /* in the order of coordinate_number */
    SpirvWords import = {0};
    for (size_t i = 0; i < COUNT_OF(always); i++) require_capability(s, always[i]);
    s->builtins = ++s->last_id;
    push_words(s, &import, WORDS(s->builtins));
    push_string(s, &import, "OpenCL.std");
    put_words(s, IN_PREAMBLE, SPV_IMPORT, import.items, import.count);
    put_words(s, IN_PREAMBLE, SPV_MEMORY_MODEL, WORDS(SPV_PHYSICAL_64, SPV_OPENCL));
    uint32_t type = declare_type(s, SPV_TYPE_POINTER, WORDS(0, STORAGE_INPUT, coordinates_type(s)));
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        uint32_t id = s->coordinates[i] = ++s->last_id;
        put_words(s, IN_DECLARATIONS, SPV_VARIABLE, WORDS(type, id, STORAGE_INPUT));
        put_words(s, IN_DECORATIONS, SPV_DECORATE, WORDS(id, DECORATE_BUILTIN, numbers[i]));
        put_words(s, IN_DECORATIONS, SPV_DECORATE, WORDS(id, DECORATE_CONSTANT));
    }
}

void write_spirv(const FormModule *form, Text *into) {
    enum { MAGIC_NUMBER = 0x07230203, VERSION_1_0 = 0x10000 };
    Spirv s = {form->arena, .written = {.arena = form->arena}, .last_id = form->last_id};
    for (size_t i = 0; i < SPIRV_SECTIONS; i++) s.sections[i].arena = form->arena;
    put_preamble(&s);
    for (size_t i = 0; i < form->functions.count; i++) put_function(&s, form->functions.items[i]);
    uint32_t header[] = {MAGIC_NUMBER, VERSION_1_0, 0, s.last_id + 1, 0};
    text_bytes(into, header, sizeof header);
    for (size_t i = 0; i < SPIRV_SECTIONS; i++)
        text_bytes(into, s.sections[i].data, s.sections[i].length);
}
