/* What an llvm.nvvm.wmma intrinsic does, as plain data. */
#ifndef GJ_MATRIX_H
#define GJ_MATRIX_H

#include "ir.h"

typedef enum MatrixElement {
    MATRIX_HALF,
    MATRIX_BFLOAT,
    MATRIX_FLOAT /* and rarer ones */
} MatrixElement;

/* Eight bytes, so that generated code can hold it as one constant. D = A * B + C, where A is m by k
 * and B is k by n. */
typedef struct MatrixOperation {
    char part; /* 'a', 'b' or 'c' is loaded, 'd' is stored, and '*' multiplies */
    uint8_t m, n, k;
    bool is_by_column;
    uint8_t element;              /* in memory, or of a product's factors */
    uint8_t c_element, d_element; /* of a product */
} MatrixOperation;

static inline unsigned matrix_rows(MatrixOperation op) { return op.part == 'b' ? op.k : op.m; }
static inline unsigned matrix_columns(MatrixOperation op) { return op.part == 'a' ? op.k : op.n; }

/* matrix.c */
INTERNAL bool read_matrix_operation(IrValue call, MatrixOperation *op); /* false if it is none */
INTERNAL unsigned matrix_element_bits(MatrixOperation op);
/* The elements from one row or column to the next, as an i32. */
INTERNAL IrValue matrix_stride(Job *job, IrValue call, MatrixOperation op);

#endif
