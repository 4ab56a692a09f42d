/* Tensor cores. The types of the fragments say which llvm.nvvm.wmma intrinsic an operation means.
 */
#include "emit.h"

/* The arguments of one call, with their types and without. */
typedef struct MatrixCall {
    Text types, values;
} MatrixCall;

static const Layout *layout_at(const Expr *address) { return address->type->base->layout; }

static const char *element_name(const Fragment *fragment) {
    if (fragment->element->size == 4) return "f32";
    return is_bfloat(fragment->element) ? "bf16" : "f16";
}

static const char *register_ir(const Fragment *fragment) {
    if (fragment->element->size == 4) return "float";
    return is_bfloat(fragment->element) ? "i32" : "<2 x half>";
}

static const char *registers_ir(Emitter *e, const Layout *layout) {
    Text type = {.arena = e->arena};
    for (uint64_t i = 0; i < layout->size / 4; i++)
        text_add(&type, "%s%s", i ? ", " : "{", register_ir(layout->fragment));
    text_add(&type, "}");
    return type.data;
}

static const char *order_name(bool is_by_column) { return is_by_column ? "col" : "row"; }

static void add_matrix_argument(MatrixCall *call, const char *type, const char *value) {
    const char *comma = call->types.length ? ", " : "";
    text_add(&call->types, "%s%s", comma, type);
    text_add(&call->values, "%s%s %s", comma, type, value);
}

static void add_registers(Emitter *e, const Token *at, MatrixCall *call, const Layout *layout,
                          const char *address) {
    const char *type = registers_ir(e, layout),
               *all = emit_value(e, at, "load %s, ptr %s", type, address);
    for (unsigned i = 0; i < layout->size / 4; i++)
        add_matrix_argument(call, register_ir(layout->fragment),
                            emit_value(e, NULL, "extractvalue %s %s, %u", type, all, i));
}

/* The rest of the intrinsic's name, after its shape. */
static const char *operation_name(Emitter *e, const Expr *expr) {
    const Fragment *parts[4] = {layout_at(expr->args.items[0])->fragment};
    const char *order = order_name(expr->is_by_column), *element = element_name(parts[0]);
    if (expr->bits == MATRIX_LOAD)
        return format(e->arena, "load.%c.%s.stride.%s.p0", parts[0]->use, order, element);
    if (expr->bits == MATRIX_STORE)
        return format(e->arena, "store.d.%s.stride.%s.p0", order, element);
    for (int i = 1; i < 4; i++) parts[i] = layout_at(expr->args.items[i])->fragment;
    const char *types = is_bfloat(parts[1]->element)
                            ? "bf16"
                            : format(e->arena, "%s.%s", element, element_name(parts[3]));
    return format(e->arena, "mma.%s.%s.%s", order_name(parts[1]->is_by_column),
                  order_name(parts[2]->is_by_column), types);
}

/* The first argument is the fragment that is loaded, stored or computed. */
void emit_matrix_operation(Emitter *e, const Expr *expr) {
    const Layout *own = layout_at(expr->args.items[0]);
    const char *operands[4] = {NULL};
    bool stores = expr->bits == MATRIX_STORE;
    MatrixCall call = {.types = {.arena = e->arena}, .values = {.arena = e->arena}};
    for (size_t i = 0; i < expr->args.count; i++)
        operands[i] = emit_expression(e, expr->args.items[i]);
    if (expr->bits == MATRIX_PRODUCT) {
        for (int i = 1; i < 4; i++)
            add_registers(e, expr->at, &call, layout_at(expr->args.items[i]), operands[i]);
    } else {
        add_matrix_argument(&call, "ptr", operands[1]);
        if (stores) add_registers(e, expr->at, &call, own, operands[0]);
        add_matrix_argument(&call, "i32", operands[2]);
    }
    const char *result = stores ? "void" : registers_ir(e, own);
    const char *callee = format(e->arena, "%s @llvm.nvvm.wmma.m%dn%dk16.%s", result,
                                own->fragment->m, own->fragment->n, operation_name(e, expr));
    declare_external(e, format(e->arena, "%s(%s)", callee, call.types.data));
    e->has_barrier |= stores;
    if (stores)
        emit(e, expr->at, "call %s(%s)", callee, call.values.data);
    else
        emit(e, expr->at, "store %s %s, ptr %s", result,
             emit_value(e, expr->at, "call %s(%s)", callee, call.values.data), operands[0]);
}
