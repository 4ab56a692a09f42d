/* What tensor cores do, for a whole warp at once. A matrix is divided into tiles of 8 by 8, and
 * each lane holds two neighbouring elements of every tile. */
#include "cpu.h"

enum { MOST_ROWS = 32, MOST_COLUMNS = 32 };

typedef float Matrix[MOST_ROWS][MOST_COLUMNS];

typedef struct Position {
    size_t row, column;
} Position;

static MatrixWork *work_of(const Thread *lane) {
    return (MatrixWork *)(uintptr_t)lane->meeting.value;
}

static size_t element_size(MatrixOperation op) { return op.element == MATRIX_FLOAT ? 4 : 2; }

/* The elements that a lane holds. In A and B, halves are repeated until there are 16. */
static size_t distinct_elements(MatrixOperation op) {
    return (size_t)matrix_rows(op) * matrix_columns(op) / WARP_LANES;
}

static size_t held_elements(MatrixOperation op) {
    return op.part < 'c' && op.element == MATRIX_HALF ? 16 : distinct_elements(op);
}

static Position position_held(MatrixOperation op, size_t lane, size_t index) {
    size_t tile = index % distinct_elements(op) / 2, tiles_down = matrix_rows(op) / 8;
    return (Position){tile % tiles_down * 8 + lane / 4,
                      tile / tiles_down * 8 + lane % 4 * 2 + index % 2};
}

static void transfer_lane(MatrixWork *work, size_t lane) {
    MatrixOperation op = work->operation;
    size_t size = element_size(op);
    for (size_t i = 0; i < held_elements(op); i++) {
        Position at = position_held(op, lane, i);
        char *held = work->registers + i * size;
        char *stored = work->memory + size * (op.is_by_column ? at.column * work->stride + at.row
                                                              : at.row * work->stride + at.column);
        memcpy(op.part == 'd' ? stored : held, op.part == 'd' ? held : stored, size);
    }
}

static float read_element(const char *bytes, MatrixElement element) {
    union {
        float wide;
        uint16_t narrow;
    } value = {0};
    memcpy(&value, bytes, element == MATRIX_FLOAT ? sizeof value.wide : sizeof value.narrow);
    if (element == MATRIX_FLOAT) return value.wide;
    return (float)widen_float(value.narrow,
                              element == MATRIX_HALF ? HALF_FRACTION_BITS : BFLOAT_FRACTION_BITS);
}

static void write_element(char *bytes, MatrixElement element, double value) {
    if (element == MATRIX_FLOAT)
        memcpy(bytes, &(float){(float)value}, sizeof(float));
    else
        memcpy(bytes, &(uint16_t){narrow_float(value, HALF_FRACTION_BITS)}, sizeof(uint16_t));
}

static MatrixOperation part_of_product(MatrixOperation op, char part) {
    op.part = part;
    op.element = part == 'c' ? op.c_element : part == 'd' ? op.d_element : op.element;
    return op;
}

/* Returns where the registers of the next operand begin. */
static size_t gather_matrix(const Thread *warp, MatrixOperation op, size_t start, Matrix into) {
    for (size_t lane = 0; lane < WARP_LANES; lane++) {
        for (size_t i = 0; i < distinct_elements(op); i++) {
            Position at = position_held(op, lane, i);
            const char *bytes = work_of(&warp[lane])->registers + start + i * element_size(op);
            into[at.row][at.column] = read_element(bytes, op.element);
        }
    }
    return start + held_elements(op) * element_size(op);
}

static void multiply_matrices(const Thread *warp, MatrixOperation op) {
    Matrix parts[3] = {{{0}}};
    MatrixOperation result = part_of_product(op, 'd');
    for (size_t i = 0, start = 0; i < COUNT_OF(parts); i++)
        start = gather_matrix(warp, part_of_product(op, "abc"[i]), start, parts[i]);
    for (size_t lane = 0; lane < WARP_LANES; lane++) {
        for (size_t i = 0; i < held_elements(result); i++) {
            Position at = position_held(result, lane, i);
            double sum = parts[2][at.row][at.column];
            for (size_t k = 0; k < op.k; k++)
                sum += (double)parts[0][at.row][k] * parts[1][k][at.column];
            write_element(work_of(&warp[lane])->registers + i * element_size(result),
                          result.element, sum);
        }
    }
}

void do_matrix_work(const Thread *warp) {
    MatrixOperation op = work_of(warp)->operation;
    if (op.part == '*')
        multiply_matrices(warp, op);
    else
        for (size_t lane = 0; lane < WARP_LANES; lane++) transfer_lane(work_of(&warp[lane]), lane);
}
