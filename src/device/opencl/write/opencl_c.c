/* Spells the form in OpenCL C. Every name is a letter and an id, so nothing of the user's is in it.
 */
#include "form.h"

static const char c_prelude[] =
    "#pragma OPENCL FP_CONTRACT OFF\n"
    "#define ANY(T) typedef T __attribute__((may_alias)) any_##T;\n"
    "ANY(uchar) ANY(ushort) ANY(uint) ANY(ulong) ANY(float) ANY(uint2) ANY(uint4)\n"
    "#ifdef cl_khr_fp64\n"
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "ANY(double)\n"
    "#endif\n"
    "#ifdef cl_khr_int64_base_atomics\n"
    "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
    "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n"
    "#endif\n"
    "#define FENCE_0 mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n"
    "#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_scope_device)\n"
    "#define FENCE_1 atomic_work_item_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, \\\n"
    "                                       memory_order_acq_rel, memory_scope_device)\n"
    "#else\n"
    "#define FENCE_1 FENCE_0\n"
    "#endif\n";

static const char *const c_types[FORM_TYPES] = {"void",
                                                "bool",
                                                "uchar",
                                                "ushort",
                                                "uint",
                                                "ulong",
                                                "float",
                                                "double",
                                                "uint2",
                                                "uint4",
                                                "__global uchar *",
                                                "__local uchar *",
                                                "__private uchar *"};

static const char *signed_c_type(FormType type) { return type == FORM_U64 ? "long" : "int"; }

static const char *c_space(const FormOp *pointer) {
    static const char *const spaces[] = {"__global", "__local", "__private"};
    return spaces[pointer->type - FORM_GLOBAL];
}

static void add_c_operand(Text *text, const FormOp *op) {
    const char *suffix = bytes_of_form_type(op->type) == 8 ? "UL" : "U";
    if (op->code == FORM_PARAMETER && op->type == FORM_SHARED)
        text_add(text, "(__local uchar *)v%u", op->id);
    else if (op->code != FORM_CONSTANT)
        text_add(text, "%c%u", op->code == FORM_LABEL ? 'b' : 'v', op->id);
    else if (op->type >= FORM_F32)
        text_add(text, "as_%s(0x%" PRIX64 "%s)", c_types[op->type], op->number, suffix);
    else
        text_add(text, "%" PRIu64 "%s", op->number, suffix);
}

static void add_c_operands(Text *text, const FormOp *op, size_t first) {
    for (size_t i = first; i < op->args.count; i++) {
        text_add(text, "%s", i > first ? ", " : "");
        add_c_operand(text, op->args.items[i]);
    }
    text_add(text, ")");
}

static void fill_c_template(Text *text, const FormOp *op, const char *pattern) {
    FormOp *const *args = op->args.items;
    for (size_t plain;; pattern += plain + 2) {
        text_bytes(text, pattern, plain = strcspn(pattern, "$#"));
        if (!pattern[plain]) return;
        bool is_signed = pattern[plain] == '#';
        char key = pattern[plain + 1];
        if (key == 'T')
            text_add(text, "%s", is_signed ? signed_c_type(op->type) : c_types[op->type]);
        if (key == 'N') text_add(text, "%" PRIu64, op->number);
        if (key == 'M')
            text_add(text, "(%s%s any_%s *)", op->number ? "volatile " : "", c_space(*args),
                     c_types[op->type ? op->type : args[1]->type]);
        if (key != 'M' && !is_digit(key)) continue;
        const FormOp *operand = args[key == 'M' ? 0 : key - '0'];
        if (is_signed) text_add(text, "(%s)", signed_c_type(operand->type));
        add_c_operand(text, operand);
    }
}

static void add_c_atomic(Text *text, const FormOp *op) {
    const FormAtomic *atomic = form_atomic((unsigned)op->number);
    const char *type = atomic->is_signed ? signed_c_type(op->type) : c_types[op->type],
               *space = c_space(*op->args.items);
    if (op->type >= FORM_F32) {
        text_add(text, "atomic_fetch_add_explicit((volatile %s atomic_%s *)", space, type);
        fill_c_template(text, op, "$0, $1, memory_order_relaxed, memory_scope_device)");
        return;
    }
    text_add(text, "%s_%s((volatile %s %s *)", op->type == FORM_U64 ? "atom" : "atomic",
             atomic->name, space, type);
    fill_c_template(text, op,
                    atomic->is_signed    ? "$0, #1)"
                    : op->args.count > 2 ? "$0, $1, $2)"
                                         : "$0, $1)");
}

static char ptx_constraint(FormType type) {
    return (char)(type == FORM_F32 ? 'f' : type == FORM_F64 ? 'd' : type == FORM_U32 ? 'r' : 'l');
}

static void add_c_assembly(Text *text, const FormOp *op) {
    text_add(text, "__asm__ %s(\"", op->number ? "volatile" : "");
    for (const char *at = op->text; *at; at++) text_bytes(text, *at == '$' ? "%" : at, 1);
    text_add(text, "\" :");
    if (op->type) text_add(text, " \"=%c\"(v%u)", ptx_constraint(op->type), op->id);
    text_add(text, " :");
    for (size_t i = 0; i < op->args.count; i++) {
        FormType type = op->args.items[i]->type;
        text_add(text, "%s \"%c\"(%s", i ? "," : "", ptx_constraint(type),
                 type >= FORM_GLOBAL ? "(ulong)" : "");
        add_c_operand(text, op->args.items[i]);
        text_add(text, ")");
    }
    text_add(text, "%s)", op->number ? " : \"memory\"" : "");
}

static void add_c_statement(Text *text, const FormOp *op) {
#define FORM_TEXT(name, spirv, pattern) pattern,
    static const char *const patterns[] = {FORM_OPERATIONS(FORM_TEXT)};
#undef FORM_TEXT
    static const char *const coordinates[] = {"local_id", "local_size", "group_id", "num_groups"};
    text_add(text, "    ");
    if (op->type && op->code != FORM_ASSEMBLY) text_add(text, "v%u = ", op->id);
    switch (op->code) {
    case FORM_ATOMIC: add_c_atomic(text, op); break;
    case FORM_ASSEMBLY: add_c_assembly(text, op); break;
    case FORM_PHI: text_add(text, "next%u", op->id); break;
    case FORM_COORDINATE:
        text_add(text, "get_%s(%d)", coordinates[op->number / 3], (int)(op->number % 3));
        break;
    case FORM_CALL:
        text_add(text, "f%" PRIu64 "(", op->number);
        add_c_operands(text, op, 0);
        break;
    case FORM_BUILTIN:
        text_add(text, "%s(", op->text);
        if (is_listed(op->text, "ldexp pown"))
            fill_c_template(text, op, "$0, #1)");
        else
            add_c_operands(text, op, 0);
        break;
    default: fill_c_template(text, op, patterns[op->code]);
    }
    text_add(text, ";\n");
}

static void add_c_heading(Text *text, const FormFunction *function) {
    if (function->kernel < 0)
        text_add(text, "__attribute__((noinline)) %s f%u(", c_types[function->result],
                 function->id);
    else
        text_add(text, "__kernel %svoid k%d(",
                 function->stays_scalar ? "__attribute__((vec_type_hint(float4))) " : "",
                 function->kernel);
    for (size_t i = 0; i < function->params.count; i++) {
        const FormOp *param = function->params.items[i];
        /* Its type is all that tells a runtime how to align shared memory. */
        const char *type = param->type == FORM_SHARED && function->kernel >= 0
                               ? "__local uint4 *"
                               : c_types[param->type];
        text_add(text, "%s%s %sv%u", i ? ", " : "", type, param->number ? "restrict " : "",
                 param->id);
    }
    text_add(text, "%s)", function->params.count ? "" : "void");
}

/* Returns, by label, what that block must set for the phis after it. */
static Map declare_c_values(Text *text, const FormFunction *function) {
    Map feeding = {.arena = text->arena};
    for (size_t i = 0; i < function->variables.count; i++) {
        const FormOp *array = function->variables.items[i];
        text_add(text, "    %s uchar v%u[%" PRIu64 "] __attribute__((aligned(%u)));\n",
                 c_space(array), array->id, array->number, array->alignment);
    }
    for (size_t i = 0; i < function->ops.count; i++) {
        const FormOp *op = function->ops.items[i];
        if (op->type) text_add(text, "    %s v%u;\n", c_types[op->type], op->id);
        if (op->code != FORM_PHI) continue;
        text_add(text, "    %s next%u;\n", c_types[op->type], op->id);
        for (size_t a = 0; a < op->args.count; a += 2) {
            Text *sets = map_get(&feeding, op->args.items[a + 1]);
            if (!sets)
                map_put(&feeding, op->args.items[a + 1],
                        sets = COPY_OF(text->arena, Text, &(Text){.arena = text->arena}));
            text_add(sets, "    next%u = ", op->id);
            add_c_operand(sets, op->args.items[a]);
            text_add(sets, ";\n");
        }
    }
    return feeding;
}

static void add_c_function(Text *text, const FormFunction *function) {
    text_add(text, "\n");
    add_c_heading(text, function);
    text_add(text, " {\n");
    Map feeding = declare_c_values(text, function);
    const Text *sets = NULL;
    for (size_t i = 0; i < function->ops.count; i++) {
        const FormOp *op = function->ops.items[i];
        if (op->code == FORM_LABEL) {
            text_add(text, "b%u:\n", op->id);
            sets = map_get(&feeding, op);
            continue;
        }
        if (sets && (op->code == FORM_JUMP || op->code == FORM_BRANCH))
            text_bytes(text, sets->data, sets->length);
        add_c_statement(text, op);
    }
    text_add(text, "}\n");
}

void write_opencl_c(const FormModule *form, Text *into) {
    text_add(into, "%s", c_prelude);
    for (size_t i = 0; i < form->functions.count; i++) {
        if (form->functions.items[i]->kernel >= 0) continue;
        add_c_heading(into, form->functions.items[i]);
        text_add(into, ";\n");
    }
    for (size_t i = 0; i < form->functions.count; i++)
        add_c_function(into, form->functions.items[i]);
}
