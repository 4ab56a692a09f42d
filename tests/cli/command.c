/* The gpujit command. */
#include "../test.h"

#include <sys/wait.h>

static const char *const kernels =
    "#include \"factor.h\"\n"
    "__global__ void saxpy(float a, const float *x, float *y) { y[threadIdx.x] += FACTOR * a * x[threadIdx.x]; }\n"
    "__global__ void kinds(half *h, unsigned char *c, double *d, size_t *u, float2 *v, int n) {\n"
    "    h[0] /= 4, c[0]++, d[0] /= 3, u[0]--, v->y = n; }\n"
    "__global__ void shape(int *out) { extern __shared__ int s[]; s[1] = 0; atomicAdd(out, 1); }\n";

/* Each row is a command line, its exit status, and a part of what it prints. */
typedef struct Row {
    const char *line;
    int status;
    const char *printed;
} Row;

static void check_rows(const Row *rows, size_t count) {
    const char *program = realpath(built("gpujit"), scratch(4096)),
               *header = "#ifndef FACTOR\n#define FACTOR 1\n#endif\n";
    CHECK(program && shell(text("mkdir -p %s", scratch_path("headers"))));
    write_file("headers/factor.h", header, strlen(header));
    write_file("k.cu", kernels, strlen(kernels));
    write_file("numbers",
               "\xEF\xBB\xBF"
               "1 2,\r\n3\r\n",
               12);
    for (const Row *row = rows; row < rows + count; row++) {
        int status = system(
            text("cd %s; gpujit() { %s \"$@\"; }; export ASAN_OPTIONS=detect_leaks=0; { %s; } 2>&1",
                 scratch_path(""), program, row->line));
        const char *output = take_output();
        note(text("%s\n%s", row->line, output));
        CHECK(WIFEXITED(status) && WEXITSTATUS(status) == row->status &&
              strstr(output, row->printed));
    }
}

TEST(the_command_explains_itself_and_the_machine) {
    static const Row rows[] = {
        {"gpujit --help", 0, "usage: gpujit info"},
        {"gpujit run --help", 0, "--items"},
        {"gpujit --version", 0, "gpujit " GJ_VERSION},
        {"gpujit", 2, "Try 'gpujit --help'"},
        {"gpujit frobnicate", 2, "no command 'frobnicate'"},
        {"gpujit info --verbose", 2, "no option --verbose"},
        {"gpujit info", 0, "libLLVM"},
        {"GPUJIT_CACHE_DIR=/some/where gpujit info", 0, "cache      /some/where"},
        {"GPUJIT_LIBDEVICE=/none gpujit info", 0, "It comes with the CUDA toolkit"},
        {"GPUJIT_LLVM=/none gpujit info", 1, "LLVM       missing: GPUJIT_LLVM=/none"},
        {"gpujit info >/dev/full", 1, "cannot write"}};
    check_rows(rows, COUNT_OF(rows));
}

TEST(the_command_compiles) {
    static const Row rows[] = {
        {"gpujit compile -Iheaders k.cu && echo end", 0, "end"},
        {"gpujit compile k.cu", 1, "k.cu:2:78: error: unknown name 'FACTOR'"},
        {"gpujit compile k.cu -DFACTOR=2", 0, "k.cu:1:10: warning:"},
        {"gpujit compile k.cu -I headers --device=sm_75 --emit asm", 0, ".target sm_75"},
        {"gpujit compile k.cu -I headers --emit opt --time", 0, "optimise"},
        {"gpujit compile k.cu -I headers --emit ir -o k.ll && gpujit run k.ll --kernel saxpy 2 1,2 0,0",
         0, "y = 2 4\n"},
        {"echo 'int x = ;  __global__ void k() { y; }' | gpujit compile -", 1, "<stdin>:1:"},
        {"gpujit compile k.cu --emit ptx", 2, "ir, opt, asm or spirv"},
        {"gpujit compile k.cu --emit", 2, "--emit needs a value"},
        {"gpujit compile k.cu k.cu", 2, "too many"},
        {"gpujit compile absent.cu", 2, "cannot read absent.cu"},
        {"gpujit compile k.cu --device abacus", 1, "no device \"abacus\""},
        {"gpujit compile k.cu -Iheaders --emit ir -o no/k.ll", 1, "cannot write no/k.ll"}};
    check_rows(rows, COUNT_OF(rows));
}

#define RUN_LINE "gpujit run k.cu -Iheaders --kernel "

TEST(the_command_runs_kernels) {
    static const Row rows[] = {
        {RUN_LINE "saxpy -0.5 range:4 ones:4", 0, "y = 1 0.5 0 -0.5\n"},
        {RUN_LINE "saxpy -D FACTOR=10 0.1 @numbers zeros:3 --items 2", 0, "y = 1 2 0\n"},
        {RUN_LINE "kinds 1 254 1 0 float:0,0 -3 --items 1", 0,
         "h = 0.25\nc = 255\nd = 0.3333333333333333\nu = 18446744073709551615\nv = 0 "},
        {RUN_LINE "shape --grid 2,3 --block 4,1,2 --shared 8 0", 0, "out = 48\n"},
        {RUN_LINE "shape 0", 1, "k.cu:5:62: out-of-bounds write of s[1]"},
        {RUN_LINE "saxpy 1 1,2 1,2,3", 1, "read of x[2]: x has 2 elements"},
        {RUN_LINE "saxpy 1 1,2", 2, "saxpy takes 3 arguments, not 2"},
        {RUN_LINE "saxpy one 1 1", 2, "'one' is not a number"},
        {RUN_LINE "saxpy 1 @absent 1", 2, "cannot read absent"},
        {RUN_LINE "saxpy 1 1 1 --items 1,x", 2, "no size"},
        {RUN_LINE "saxpy 1 1 1 --grid 1", 2, "--grid needs --block"},
        {RUN_LINE "kinds 1 256 1 0 float:0,0 0", 2, "does not fit 'unsigned char'"},
        {RUN_LINE "kinds 1 1.5 1 0 float:0,0 0", 2, "'1.5' is not an integer"},
        {RUN_LINE "kinds 1 1 1 0 0,0 0", 2, "as in float:0,0"},
        {RUN_LINE "kinds 1 1 1 0 float:0,0 3000000000", 2, "cannot hold 3000000000"},
        {"gpujit run k.cu -Iheaders", 2, "saxpy, kinds, shape"}};
    check_rows(rows, COUNT_OF(rows));
}

#define SQUARE \
    "echo '__global__ void k(float *y, const float *x, double a) { y[threadIdx.x] = a * *x * *x; }' | gpujit run - --block 2 --grid 1 "

TEST(the_command_shows_adjoints) {
    static const Row rows[] = {
        {SQUARE "--gradient y,x,a 0,0 3 2", 0, "d_y = 0 0\nd_x = 24\nd_a = 18\n"},
        {SQUARE "--gradient x,y 0,0 3 2 1 0,10", 0, "d_x = 121\n"},
        {SQUARE "--gradient y,z 0,0 3 2", 2, "'z' is no parameter of k(y, x, a)"}};
    check_rows(rows, COUNT_OF(rows));
}

#define SAVE \
    "echo 'template <class T> __global__ void k(T *x) { *x *= *x; }' >t.cu; gpujit compile t.cu --device sm_80,sm_90 --kernel 'k<float>' --gradient x --save "

TEST(the_command_saves_modules) {
    static const Row rows[] = {
        {SAVE "t.gjm && rm t.cu && gpujit run t.gjm --kernel 'k<float>' --gradient x 3", 0,
         "d_x = 6\n"},
        {SAVE
         "t.gjm --save 1-t.h && printf '#include <stdio.h>\\n#include \"1-t.h\"\\nint main() { fwrite(module_1_t_gjm, 1, sizeof module_1_t_gjm, stdout); }'"
         " | cc -xc - -o show && ./show | cmp - t.gjm && echo same",
         0, "same"},
        {SAVE "none/t.gjm", 1, "cannot write none/t.gjm"}};
    check_rows(rows, COUNT_OF(rows));
}

#define SPIN "echo '__global__ void k(int *x) { while (!*x) {} }' >spin.cu; "

TEST(the_command_stops_kernels_and_is_strict_about_pointers) {
    static const Row rows[] = {
        {SPIN "gpujit run spin.cu 0 --timeout 0.2", 1, "spin.cu:1:29: stopped in this loop"},
        {SPIN "gpujit run spin.cu 1 --timeout 100", 0, "x = 1\n"},
        {SPIN "gpujit run spin.cu 1 --timeout soon", 2, "--timeout"},
        {SPIN "gpujit run spin.cu 1 --sanitize --device sm_90", 2, "runs only on the CPU"},
        {"echo '__global__ void k(long *x) { *(int *)*x = 1; }' | gpujit run - 123456789012", 1,
         "in no known object"}};
    check_rows(rows, COUNT_OF(rows));
}

/* The handler shows in the process's status once the kernel is about to be launched. */
TEST(the_command_names_the_loop_on_ctrl_c) {
    if (under_qemu()) skip_test("qemu catches every signal from the start");
    const char *source = "__global__ void k() { for (;;) {} }",
               *path = write_file("ever.cu", source, strlen(source));
    const char *alarm_is_caught = "grep -Eq '^SigCgt:.*[2367abef]...$' /proc/$$/status";
    int status =
        system(text("(until %s; do sleep 0.1; done; sleep 0.3; kill -INT $$) & exec %s run %s 2>&1",
                    alarm_is_caught, built("gpujit"), path));
    CHECK(strstr(take_output(), "ever.cu:1:23: stopped in this loop") && WIFEXITED(status) &&
          WEXITSTATUS(status) == 1);
}

#define KEEP "echo '__global__ void k(TYPE *x) {}' >keep.cu; "
#define READ(type, bytes) \
    KEEP "printf '" bytes "' >in.txt; gpujit run keep.cu -DTYPE=" type " @in.txt"

TEST(the_command_reads_text_as_people_save_it) {
    static const Row rows[] = {
        {READ("int", "a,b\\r\\n1.0e+00,\"2\" # two\\r\\n\\r\\n3,4,\\r\\n"), 0,
         "read 2 rows of 2 columns from in.txt\nx = 1 2 3 4\n"},
        {READ("float", "sep=;\\n\"x; m\";y\\r1,5;-2,25e1\\r;;\\r"), 0, "x = 1.5 -22.5\n"},
        {READ("float", "\\377\\3761\\0\\t\\0002\\0\\n\\0"), 0, "x = 1 2\n"},
        {READ("double", "y = 0.1 inf\\n"), 0, "x = 0.1 inf\n"},
        {READ("int", "1, 2, 3,\\n4, 5, 6,\\n7\\n"), 0, "3 rows of up to 3 columns"},
        {READ("int", "1,2,3\\n4,,6"), 2, "in.txt:2: a cell is empty"},
        {READ("int", "1,2,3\\n,5,6"), 2, "in.txt:2: a cell is empty"},
        {READ("int", "1,2,\\n4,5,6"), 2, "in.txt:1: a cell is empty"},
        {READ("int", "1,2,3\\n4,5,\\n7,8,9"), 2, "in.txt:2: a cell is empty"},
        {READ("int", "1\\t2\\t3\\n4\\t\\t6"), 2, "in.txt:2: a cell is empty"},
        {READ("int", "1,#DIV/0!,3\\n4,5,6"), 2, "in.txt:1: '#DIV/0!' is not"},
        {READ("int", "1\\n#N/A\\n3"), 2, "in.txt:2: '#N/A' is not"},
        {READ("int", "1\\n2.5"), 2, "in.txt:2: '2.5' is not an integer"},
        {READ("float", "a\\n1\\nNA"), 2, "in.txt:3: 'NA' is not a number"},
        {READ("float", "\"1,500\",2"), 2, "decimals or thousands"},
        {READ("float", "1,5;2\\n1.000;3"), 2, "in.txt:2: this has a point"},
        {READ("float", "x = 1\\ny = 2"), 2, "in.txt:2: a second array"}};
    check_rows(rows, COUNT_OF(rows));
}

#define WITH_NUMPY(code) "/usr/bin/python3 -c \"import numpy as n; " code "\""

TEST(the_command_exchanges_arrays_with_numpy) {
    if (under_qemu()) skip_test("NumPy has the long double of another processor");
    static const Row rows[] = {
        {KEEP WITH_NUMPY(
             "a = n.arange(24).reshape(2, 3, 4) - 3; n.save('a', a.astype('f4'));"
             "[n.save('t%d' % i, n.asarray(a, t, 'FC'[i % 2])) for i, t in enumerate('>i2 i1 f2 >f8 i8 g'.split())]") "; for f in t?.npy; do gpujit run keep.cu -DTYPE=float @$f --save x=b.npy && " WITH_NUMPY("assert (n.load('a.npy') == n.load('b.npy')).all()") " || exit 1; done",
         0, ""},
        {KEEP WITH_NUMPY(
             "n.save('c', n.asfortranarray([[1+2j, 3], [5, 7j]], 'c8'))") "; gpujit run keep.cu -DTYPE=float2 @c.npy",
         0, "x = 1 2 3 0 5 0 0 7\n"},
        {KEEP "gpujit run keep.cu -DTYPE=half 1.5,2 --save x=h.npy; " WITH_NUMPY(
             "print(repr(n.load('h.npy')))"),
         0, "[1.5, 2. ], dtype=float16"},
        {KEEP "gpujit run keep.cu -DTYPE=int @h.npy", 2, "element 0 is 1.5"},
        {KEEP "head -c 130 a.npy >cut.npy; gpujit run keep.cu -DTYPE=int @cut.npy", 2, "cut short"},
        {KEEP WITH_NUMPY("n.save('s', ['a'])") "; gpujit run keep.cu -DTYPE=int @s.npy", 2,
         "not plain numbers"}};
    if (!shell(WITH_NUMPY("pass") " 2>/dev/null")) skip_test("no NumPy");
    check_rows(rows, COUNT_OF(rows));
}

#define SCALE \
    "printf '%s\\n' '#ifndef TILE' '#define TILE 1' '#endif' '__constant__ float by[2]; struct P { char n; double v; };' " \
    "'__global__ void k(float *y, P p, int2 q) { int i = blockIdx.x * blockDim.x + threadIdx.x;' " \
    "'if (i < 6) y[i] += by[1] + p.n * p.v * q.y + (TILE > 8); }' >scale.cu; gpujit run scale.cu "
#define SCALED SCALE "range:2x3 char:2,double:0.5 0,3 "

TEST(the_command_carries_an_experiment) {
    static const Row rows[] = {
        {SCALED "--set by=float:0,10", 0, "y = 13 14 15 16 17 18\n"},
        {SCALED "--set by=float:1,2,3", 2, "by has 8 bytes"},
        {SCALE "0 char:2 0,3", 2, "a struct of 16 bytes"},
        {SCALED "--save y=y.csv && cat y.csv", 0, "3,4,5\n6,7,8\n"},
        {SCALED "--expect y=3,4,5,6,7,8.00001 && echo met", 0, "met"},
        {SCALED "--expect y=3,4,5,6,7.1,8.1 --tolerance 1e-3", 1,
         "y[4] is 7, not 7.1; 2 of 6 differ"},
        {SCALED "--expect z=1", 2, "does not begin with an array"},
        {SCALED "--bench --expect y=3,4,5,6,7,8", 0, "GB/s"},
        {SCALED "--sweep block=2,4x1 --sweep TILE=4,8 | grep -c ' ok$'", 0, "3\n"},
        {SCALED "--sweep TILE=8,16 --block TILE", 1, "WRONG"},
        {SCALED "--sweep block=4,5000", 1, "FAILED"},
        {KEEP
         "for s in 1 1 2; do gpujit run keep.cu -DTYPE=float random:3 --seed $s; done | uniq | grep -c '^x = 0\\.'",
         0, "2\n"},
        {KEEP "gpujit run keep.cu -DTYPE=int range:2000 | wc -w", 0, "2002\n"},
        {KEEP "gpujit run keep.cu -DTYPE=int zeros:4 --save x=x.png", 2,
         "needs an array with a shape"}};
    check_rows(rows, COUNT_OF(rows));
    if (!shell("/sbin/ldconfig -p | grep -q libpng16")) return;
    check_rows(
        &(Row){
            KEEP
            "gpujit run keep.cu -DTYPE=float range:2x3x3 --save x=x.png && od -An -tu1 -j16 -N10 x.png | tr -s ' '",
            0, " 0 0 0 3 0 0 0 2 8 2"},
        1);
}
