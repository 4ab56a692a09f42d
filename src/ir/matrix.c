/* Reads names such as llvm.nvvm.wmma.m16n16k16.load.a.row.stride.f16.p0 and
 * llvm.nvvm.wmma.m16n16k16.mma.row.col.f32.f16, which LLVM has already found valid. */
#include "matrix.h"

static const struct {
    const char *name;
    unsigned bits;
} matrix_elements[] = {{".f16", 16}, {".bf16", 16}, {".f32", 32}, {".tf32", 32},
                       {".f64", 64}, {".s32", 32},  {".s8", 8},   {".u8", 8},
                       {".s4", 4},   {".u4", 4},    {".b1", 1}};

/* The first type at or after *at, which moves past it. */
static uint8_t next_element(const char **at) {
    for (; **at; ++*at)
        for (size_t i = 0; i < COUNT_OF(matrix_elements); i++)
            if (after_prefix(*at, matrix_elements[i].name)) {
                ++*at;
                return (uint8_t)i;
            }
    return MATRIX_FLOAT;
}

static uint8_t next_size(const char **at) { return (uint8_t)strtoul(*at + 1, (char **)at, 10); }

bool read_matrix_operation(IrValue call, MatrixOperation *op) {
    const char *at =
        callee_of(call) ? after_prefix(name_of(callee_of(call)), "llvm.nvvm.wmma.") : NULL;
    if (!at) return false;
    op->m = next_size(&at);
    op->n = next_size(&at);
    op->k = next_size(&at);
    op->part = (char)(after_prefix(at, ".mma.") ? '*' : strchr(at + 1, '.')[1]);
    op->is_by_column = strstr(at, ".col") != NULL;
    op->element = next_element(&at);
    op->c_element = op->d_element = MATRIX_FLOAT;
    if (op->part == '*' && (op->element == MATRIX_HALF || op->element == MATRIX_FLOAT)) {
        op->d_element = op->element; /* a product of halves is named by its accumulators */
        op->c_element = next_element(&at);
        op->element = MATRIX_HALF;
    }
    return true;
}

unsigned matrix_element_bits(MatrixOperation op) { return matrix_elements[op.element].bits; }

IrValue matrix_stride(Job *job, IrValue call, MatrixOperation op) {
    if (strstr(name_of(callee_of(call)), ".stride."))
        return llvm.GetOperand(call, llvm.GetNumArgOperands(call) - 1);
    return const_i32(job, op.is_by_column ? matrix_rows(op) : matrix_columns(op));
}
