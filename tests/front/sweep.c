/* Every built-in and operator on special values and random ones, against what nvcc's code gave on a
 * GPU. Those results are kept in a file, so that the CPU is tested where there is no GPU. */
#include "sweep.h"

#include <float.h>

#define RECORDED "tests/front/sweep.recorded"

enum { MOST_WORDS = 32, OPERANDS = 4, RANDOM_ROWS = 24, LIVE_ROWS = 1024, MOST_SWEEPS = 128 };

static const struct SweepType {
    char letter;
    const char *name, *mark; /* the mark replaces # */
    int exponent_bits, fraction_bits;
} sweep_types[] = {
    {'f', "float", "f", 8, 23},     {'d', "double", "", 11, 52},
    {'h', "__half", "half", 5, 10}, {'b', "__nv_bfloat16", "bfloat16", 8, 7},
    {'i', "int", "", 0, 0},         {'n', "int", "", 0, 0}, /* a small one */
    {'l', "long long", "", 0, 0},
};

typedef const struct SweepType *Kind;

/* One group, for one choice of types. */
typedef struct Sweep {
    Kind types[1 + OPERANDS];
    const char *signature, *expressions[MOST_WORDS];
    size_t arity, count;
    const SweepGroup *group;
    size_t rows, recorded_rows;
    uint64_t (*in)[OPERANDS];
} Sweep;

static Kind kind_for(char letter) {
    Kind kind = sweep_types;
    while (kind->letter != letter) kind++;
    return kind;
}

static const char *replaced(const char *pattern, char sign, const char *word) {
    const char *at = strchr(pattern, sign);
    return at ? text("%.*s%s%s", (int)(at - pattern), pattern, word, replaced(at + 1, sign, word))
              : pattern;
}

/* Numbers and their bits */

static double value_of_real(Kind kind, uint64_t bits) {
    int top = (1 << kind->exponent_bits) - 1, exponent = (int)(bits >> kind->fraction_bits) & top;
    uint64_t one = 1ULL << kind->fraction_bits, fraction = bits & (one - 1);
    double size = ldexp((double)(exponent ? one + fraction : fraction),
                        (exponent ? exponent : 1) - top / 2 - kind->fraction_bits);
    if (exponent == top) size = fraction ? NAN : INFINITY;
    return bits >> (kind->exponent_bits + kind->fraction_bits) & 1 ? -size : size;
}

/* Rounds towards zero. */
static uint64_t bits_of_real(Kind kind, double value) {
    int top = (1 << kind->exponent_bits) - 1, least = 1 - top / 2;
    uint64_t sign = (uint64_t) !!signbit(value) << (kind->exponent_bits + kind->fraction_bits);
    uint64_t infinity = (uint64_t)top << kind->fraction_bits;
    if (!isfinite(value))
        return sign | infinity | (uint64_t) !!isnan(value) << (kind->fraction_bits - 1);
    int power = value != 0 && ilogb(value) > least ? ilogb(value) : least;
    if (power > top / 2) return sign | (infinity - 1);
    return sign | (((uint64_t)(power - least) << kind->fraction_bits) +
                   (uint64_t)ldexp(fabs(value), kind->fraction_bits - power));
}

/* The first few of each list are those that are combined with each other. */
static uint64_t special_value(Kind kind, size_t index) {
    const double tiny = value_of_real(kind, 1), least = ldexp(tiny, kind->fraction_bits);
    /* clang-format off */
    const double reals[] = {
        0, -1.5, INFINITY, NAN, tiny, DBL_MAX, -0.0, 1, -1, -INFINITY, 0.5, 2, -3, 1.1, -0.5, 1.5, 2.5,
        -2.5, 3, -2, 4.5, 10, 0.25, -tiny, least, -least, least - tiny, -DBL_MAX, 0.5 - 0x1p-54,
        1 - 0x1p-53, 127.5, -129, 255.5, 256, 32768, -32769, 65536, 89, -104, 710, -746, 0x1p23 + 1,
        0x1p31, -0x1p31 - 256, 0x1p32, 0x1p52 + 1, 0x1p63, -0x1p63, 0x1p64, 1e30};
    const int64_t wholes[] = {
        0, -1, 33, INT32_MIN, 1, INT32_MAX, 31, 32, 63, 64, 65, -32, 0x123456789abcdef1, INT64_MIN, 2,
        3, -2, 7, 8, 255, 256, 2049, 65519, 65520, -65537, 0x800000, 0x1000001, -0x1000003, 0x7fffffc0,
        1LL << 32, UINT32_MAX, (1LL << 53) + 1, INT64_MAX, INT64_MIN + 1};
    /* clang-format on */
    if (kind->letter == 'n') return index % 7 - 1;
    if (kind->fraction_bits) return bits_of_real(kind, reals[index % COUNT_OF(reals)]);
    return (uint64_t)wholes[index % COUNT_OF(wholes)];
}

static uint64_t random_value(Kind kind) {
    uint64_t bits = (uint64_t)random_bits() << 32;
    bits |= random_bits();
    unsigned choice = random_bits();
    if (kind->letter == 'n') return choice % 5;
    if (!kind->fraction_bits) return (uint64_t)((int64_t)bits >> choice % 64);
    return bits_of_real(kind,
                        ldexp((double)(int64_t)bits, (int[]){-63, -60, -66, -50}[choice % 4]));
}

static void make_rows(Sweep *s, size_t random_rows) {
    size_t specials = s->arity == 1 ? 50 : s->arity == 2 ? 14 : s->arity == 3 ? 6 : 4, combined = 1;
    for (size_t i = 0; i < s->arity; i++) combined *= specials;
    s->recorded_rows = combined + RANDOM_ROWS;
    s->rows = combined + random_rows;
    s->in = scratch(s->rows * sizeof *s->in);
    seed_random(1);
    for (size_t row = 0; row < s->rows; row++)
        for (size_t i = 0, rest = row; i < s->arity; i++, rest /= specials)
            s->in[row][i] = row < combined ? special_value(s->types[1 + i], rest % specials)
                                           : random_value(s->types[1 + i]);
}

static Sweep sweep_for(const SweepGroup *group, char generic, char letter, size_t random_rows) {
    Sweep s = {.signature = replaced(group->types, generic, text("%c", letter)),
               .arity = strlen(group->types) - 1,
               .group = group};
    for (size_t i = 0; i <= s.arity; i++) s.types[i] = kind_for(s.signature[i]);
    for (char *word = strtok(text("%s", group->words), " "); word; word = strtok(NULL, " "))
        s.expressions[s.count++] =
            replaced(replaced(group->pattern, '@', word), '#', kind_for(letter)->mark);
    make_rows(&s, random_rows);
    return s;
}

static size_t all_sweeps(Sweep *sweeps, size_t random_rows) {
    size_t groups = 0, count = 0;
    for (const SweepGroup *group = sweep_groups(&groups); groups--; group++) {
        const char *letters = strchr(group->types, 'R')   ? "fd"
                              : strchr(group->types, 'N') ? "hb"
                                                          : "i";
        for (const char *letter = letters; *letter; letter++)
            sweeps[count++] = sweep_for(group, *letters == 'f' ? 'R' : 'N', *letter, random_rows);
    }
    CHECK(count <= MOST_SWEEPS);
    return count;
}

/* Kernels. The results of one expression are together, and after them comes room for atomics. */

static const char *kernel_start(const Sweep *s, size_t number) {
    const char *type = s->types[s->arity]->name;
    return text(
        "__global__ void sweep%zu(const long long *in, long long *out) {\n"
        "  __shared__ long long room[256];\n"
        "  int row = blockIdx.x * 256 + threadIdx.x, whole;\n"
        "  if (row >= %zu) return;\n"
        "  %s two[2], *shared = (%s *)&room[threadIdx.x], *global = (%s *)&out[%zu + row];\n",
        number, s->rows, type, type, type, s->count * s->rows);
}

static const char *results_of_row(const Sweep *s, const char *row) {
    const char *lines = "";
    for (size_t i = 0; i < s->count; i++)
        lines = text("%s  *(%s *)&out[%zu + %s] = %s;\n", lines, s->types[0]->name, i * s->rows,
                     row, s->expressions[i]);
    return lines;
}

static const char *kernel_source(const Sweep *s, size_t number) {
    const char *source = kernel_start(s, number);
    for (size_t i = 0; i < s->arity; i++)
        source = text("%s  %s %c = *(const %s *)&in[row * %d + %zu];\n", source,
                      s->types[1 + i]->name, (int)('a' + i), s->types[1 + i]->name, OPERANDS, i);
    return text("%s%s}\n", source, results_of_row(s, "row"));
}

static const char *literal_for(Kind kind, uint64_t bits) {
    if (!kind->fraction_bits) return text("%#llxULL", (unsigned long long)bits);
    double value = value_of_real(kind, bits);
    if (isnan(value)) return "NAN";
    return isinf(value) ? text("%cINFINITY", value < 0 ? '-' : '+') : text("%a", value);
}

/* The front end folds what is const, and LLVM the rest. */
static const char *kernel_of_constants(const Sweep *s, size_t step, const char *qualifier) {
    const char *source = text("%s  if (row) return;\n", kernel_start(s, 0));
    for (size_t row = 0; row < s->rows; row += step) {
        source = text("%s  {\n", source);
        for (size_t i = 0; i < s->arity; i++)
            source = text("%s  %s %s %c = %s;\n", source, qualifier, s->types[1 + i]->name,
                          (int)('a' + i), literal_for(s->types[1 + i], s->in[row][i]));
        source = text("%s%s  }\n", source, results_of_row(s, text("%zu", row)));
    }
    return text("%s}\n", source);
}

static size_t result_bytes(const Sweep *s) { return (s->count + 1) * s->rows * sizeof(uint64_t); }

static uint64_t *run_sweep(gj_context *context, const Sweep *s, const char *source) {
    uint64_t *out = scratch(result_bytes(s));
    gj_module *module = gj_compile(context, source, NULL);
    note(s->expressions[0]);
    OK(RUN(gj_get_kernel(module, NULL), BLOCKS((s->rows + 255) / 256, 256),
           gj_in(s->in, s->rows * sizeof *s->in), gj_out(out, result_bytes(s))));
    gj_unload(module);
    return out;
}

/* Comparing. A difference is printed, which fails the test. */

static bool is_promised(const Sweep *s, size_t row) {
    double size = s->group->tolerance.largest ? fabs(value_of_real(s->types[1], s->in[row][0])) : 0;
    return size <= s->group->tolerance.largest || !isfinite(size);
}

static bool agrees(Kind kind, uint64_t bits, uint64_t wanted, Tolerance tolerance) {
    if (bits == wanted || !kind->fraction_bits) return bits == wanted;
    double x = value_of_real(kind, bits), y = value_of_real(kind, wanted);
    if (isnan(x) || isnan(y)) return isnan(x) && isnan(y);
    /* OpenCL's maths need not have the sign of a zero right, nor a subnormal result. */
    double least = value_of_real(kind, 1ULL << kind->fraction_bits);
    if (on_opencl() && kind->fraction_bits > 10 && fabs(x) < least && fabs(y) < least &&
        tolerance.ulps)
        return true;
    double steps = (double)(bits > wanted ? bits - wanted : wanted - bits);
    if (kind->letter == 'd') tolerance.absolute *= 1e-6;
    return (!signbit(x) == !signbit(y) && steps <= tolerance.ulps) ||
           fabs(x - y) < tolerance.absolute;
}

static const char *shown(Kind kind, uint64_t bits) {
    return kind->fraction_bits ? text("%.17g", value_of_real(kind, bits)) : text("%#lx", bits);
}

static void compare(const Sweep *s, size_t index, const uint64_t *ours, const uint64_t *wanted,
                    size_t step, bool is_exact) {
    enum { MOST_SHOWN = 4 };
    Tolerance tolerance = is_exact ? (Tolerance){0} : s->group->tolerance;
    for (size_t row = 0, wrong = 0; row < s->rows && wrong < MOST_SHOWN; row += step) {
        uint64_t got = ours[index * s->rows + row];
        if (agrees(s->types[0], got, wanted[row], tolerance) || (!is_exact && !is_promised(s, row)))
            continue;
        printf("%s %s of", s->signature, s->expressions[index]);
        for (size_t i = 0; i < s->arity; i++) printf(" %s", shown(s->types[1 + i], s->in[row][i]));
        printf(": %s, not %s\n", shown(s->types[0], got), shown(s->types[0], wanted[row]));
        wrong++;
    }
}

/* A line is the types, the expression, a tab, and each row's result in hexadecimal. */
static const uint64_t *recorded_results(const char *recorded, const Sweep *s, size_t index) {
    uint64_t *results = scratch(s->rows * sizeof *results);
    const char *key = text("\n%s %s\t", s->signature, s->expressions[index]);
    char *at = strstr(recorded, key);
    note(key);
    CHECK(at);
    at += strlen(key);
    for (size_t row = 0; row < s->rows; row++) results[row] = strtoull(at, &at, 16);
    CHECK(*at == '\n');
    return results;
}

/* Leaves out the expressions that an OpenCL device refuses, and the sum that only CUDA flushes. */
static void keep_supported(Sweep *s) {
    size_t kept = 0;
    for (size_t i = 0; i < s->count; i++) {
        Sweep one = *s;
        one.expressions[0] = s->expressions[i];
        one.count = 1;
        bool flushes =
            !strcmp(s->signature, "fff") && strstr(s->expressions[i], "atomicAdd(global");
        if (!flushes && !is_lacking(kernel_source(&one, 0)))
            s->expressions[kept++] = s->expressions[i];
    }
    s->count = kept;
}

static void sweep_against_record(const char *qualifier) {
    static Sweep sweeps[MOST_SWEEPS];
    const char *recorded = slurp(RECORDED, NULL);
    if (on_gpu()) need_libdevice();
    for (Sweep *s = sweeps, *end = s + all_sweeps(sweeps, RANDOM_ROWS); s < end; s++) {
        if (on_opencl()) keep_supported(s);
        if (!s->count || (qualifier && s->group->differs_for_constants)) continue;
        /* Each constant is compiled by itself, so there is time for only some. */
        size_t step = !qualifier
                          ? 1
                          : (s->count * s->rows / 120 * 2 + 1) * (s->group->tolerance.ulps ? 3 : 1);
        const uint64_t *ours = run_sweep(
            device(), s, qualifier ? kernel_of_constants(s, step, qualifier) : kernel_source(s, 0));
        for (size_t i = 0; i < s->count; i++)
            compare(s, i, ours, recorded_results(recorded, s, i), step, false);
    }
}

TEST_BESIDE(the_sweep_gives_what_nvcc_s_code_gave) { sweep_against_record(NULL); }
TEST_BESIDE(the_sweep_gives_the_same_for_constants) { sweep_against_record("const"); }
TEST_BESIDE(the_sweep_gives_the_same_for_variables_that_llvm_folds) { sweep_against_record(""); }

/* nvcc */

static const uint64_t *results_of_nvcc(const Sweep *sweeps, size_t count) {
    const char *program = scratch_path("sweep"), *calls = "";
    FILE *source = fopen(text("%s.cu", program), "w"), *in = fopen(text("%s.in", program), "wb");
    CHECK(source && in);
    fputs("#include \"tests/front/sources/sweep_main.cuh\"\n", source);
    for (size_t i = 0; i < count; i++) {
        fputs(kernel_source(&sweeps[i], i), source);
        fwrite(sweeps[i].in, sizeof *sweeps[i].in, sweeps[i].rows, in);
        calls =
            text("%s run(sweep%zu, %zu, %zu);", calls, i, sweeps[i].rows, result_bytes(&sweeps[i]));
    }
    fprintf(source, "int main() {%s }\n", calls);
    CHECK(!fclose(source) && !fclose(in));
    CHECK(shell(
        text("nvcc -w -I. -arch=native %1$s.cu -o %1$s && %1$s <%1$s.in >%1$s.out", program)));
    return (const uint64_t *)slurp(text("%s.out", program), NULL);
}

static void record(const char *path, const Sweep *sweeps, size_t count, const uint64_t *results) {
    FILE *file = fopen(path, "w");
    CHECK(file);
    fprintf(file, "What nvcc's code for tests/front/sweep_table.c gave on %s.\n",
            gj_device_name(device()));
    for (const Sweep *s = sweeps; s < sweeps + count;
         results += result_bytes(s++) / sizeof *results) {
        for (size_t i = 0; i < s->count; i++) {
            fprintf(file, "%s %s", s->signature, s->expressions[i]);
            for (size_t row = 0; row < s->recorded_rows; row++)
                fprintf(file, "%c%lx", row ? ' ' : '\t', results[i * s->rows + row]);
            fputc('\n', file);
        }
    }
    CHECK(fclose(file) == 0);
}

/* The same libdevice gives the same bits, but for halves, which we compute in float. */
TEST(the_sweep_agrees_with_nvcc_on_many_more_values) {
    static Sweep sweeps[MOST_SWEEPS];
    need_gpu();
    need_program("nvcc");
    size_t count = all_sweeps(sweeps, LIVE_ROWS);
    const uint64_t *theirs = results_of_nvcc(sweeps, count);
    if (getenv("GPUJIT_TEST_RECORD")) record(getenv("GPUJIT_TEST_RECORD"), sweeps, count, theirs);
    for (const Sweep *s = sweeps; s < sweeps + count;
         theirs += result_bytes(s++) / sizeof *theirs) {
        for (int on_cpu = 0; on_cpu < 2; on_cpu++) {
            const uint64_t *ours =
                run_sweep(on_cpu ? offline("cpu") : device(), s, kernel_source(s, 0));
            /* In the Bessel functions nvcc also fuses across libdevice's own calls. */
            bool is_bessel = strstr(s->group->words, "y0") || strstr(s->group->words, "yn");
            bool is_exact = !on_cpu && s->types[0]->fraction_bits > 10 && !is_bessel;
            for (size_t i = 0; i < s->count; i++)
                compare(s, i, ours, theirs + i * s->rows, 1, is_exact);
        }
    }
}
