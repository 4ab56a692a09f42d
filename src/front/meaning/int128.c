/* Constants of 128 bits. */
#include "meaning.h"

__extension__ typedef __int128 Int128;
__extension__ typedef unsigned __int128 Bits128;

static const Bits128 top_bit_of_128 = (Bits128)1 << 127;

static Bits128 joined_halves(Scalar value) { return (Bits128)value.high << 64 | value.bits; }

static Scalar split_in_halves(Bits128 x) {
    return (Scalar){.bits = (uint64_t)x, .high = (uint64_t)(x >> 64)};
}

static Bits128 real_to_int128(double real, bool is_unsigned) {
    if (real != real) return 0;
    if (is_unsigned) return real >= 0x1p128 ? ~(Bits128)0 : real > 0 ? (Bits128)real : 0;
    return real >= 0x1p127   ? ~top_bit_of_128
           : real > -0x1p127 ? (Bits128)(Int128)real
                             : top_bit_of_128;
}

Scalar cast_int128(Scalar value, const Type *from, const Type *to) {
    if (from->kind == TYPE_FLOAT)
        return split_in_halves(real_to_int128(value.real, to->is_unsigned));
    if (!is_int128(from))
        value.high = !from->is_unsigned && (int64_t)value.bits < 0 ? UINT64_MAX : 0;
    Bits128 x = joined_halves(value);
    if (to->kind == TYPE_FLOAT && to->size == 4)
        value = (Scalar){.real = from->is_unsigned ? (float)x : (float)(Int128)x};
    else if (to->kind == TYPE_FLOAT)
        value = (Scalar){.real = from->is_unsigned ? (double)x : (double)(Int128)x};
    return as_type(to, value);
}

static Bits128 shifted_128(Operator op, Bits128 x, uint32_t count, bool is_unsigned) {
    if (op == OP_SHR && !is_unsigned) return (Bits128)((Int128)x >> min_size(count, 127));
    return count >= 128 ? 0 : op == OP_SHL ? x << count : x >> count;
}

bool compute_int128(Operator op, Scalar left, Scalar right, bool is_unsigned, Scalar *result) {
    Bits128 x = joined_halves(left), y = joined_halves(right), z = 0;
    switch (op) {
    case OP_MUL: z = x * y; break;
    case OP_ADD: z = x + y; break;
    case OP_SUB: z = x - y; break;
    case OP_AND: z = x & y; break;
    case OP_XOR: z = x ^ y; break;
    case OP_OR: z = x | y; break;
    case OP_SHL:
    case OP_SHR: z = shifted_128(op, x, (uint32_t)y, is_unsigned); break;
    case OP_DIV:
    case OP_REM:
        if (!y || (!is_unsigned && !~y && x == top_bit_of_128)) return false;
        z = is_unsigned ? x / y : (Bits128)((Int128)x / (Int128)y);
        if (op == OP_REM) z = x - z * y;
        break;
    default:
        z = left.high == right.high ? compare_integers(op, left.bits, right.bits, true)
                                    : compare_integers(op, left.high, right.high, is_unsigned);
    }
    *result = split_in_halves(z);
    return true;
}
