/* Random C++ programs give the same results as under g++. Every constructor, destructor, operator
 * and overload leaves its mark in a hash, so the result shows which ran, and in what order. No
 * expression has two effects whose order C++ leaves open. GPUJIT_TEST_PROGRAMS sets the count. */
#include "../test.h"

#include <dlfcn.h>

enum { BATCH = 10, CLASSES = 4 };

static FILE *out;
static unsigned marks, names, classes, base; /* so far; and of the class being written */

static unsigned below(unsigned limit) { return random_bits() % limit; }
#define ONE_OF(...) \
    (((const char *[]){__VA_ARGS__})[below(COUNT_OF(((const char *[]){__VA_ARGS__})))])

static const char *object_pattern(int depth) {
    if (depth <= 0) return ONE_OF("$C($d)", "$C()", "$C{$d}", "own", "same(own)");
    return ONE_OF("$C($N)", "make<$C>($N)", "copy($O)", "same($O)", "($O + $d)", "(-$O)", "A($O)",
                  "($N % 2 ? A($O) : A($d))", "(mark($m), $O)", "$O.self()", "Box<$C>{}.get()",
                  "[=] { return own; }()");
}

static const char *number_pattern(int depth) {
    if (depth <= 0)
        return ONE_OF("$du", "unsigned(own.v)", "unsigned(sizeof($C))", "Fib<$d + 3>::value",
                      "kind<$T>");
    return ONE_OF("pick($O)", "pick($O)", "pick(($T)$N)", "pick(($T)$N)", "pick(($T *)0)",
                  "$O.who()", "through($O)", "$O.how()", "unsigned($O)", "$O[$d]",
                  "unsigned($N && $N)", "($N ? $N : $N)", "sum($N, ($T)$d, ($T)$d)", "fits($O, 0)",
                  "fits(($T)$d, 0)",
                  "[&](auto &&x) { return pick(static_cast<decltype(x)>(x)); }($O)",
                  "Box<$T>{}.tell()", "Box<$T *>{}.tell()");
}

static const char *statement_pattern(int depth) {
    if (depth <= 1 || below(2))
        return ONE_OF("$C $n{$N};", "auto $n = $O;", "const auto &$n = $C($N);", "A &&$n = $C($N);",
                      "mark($N);", "mark($N);", "(void)$O;", "own = $O;", "A $n[2] = {$C($N)};",
                      "if ($N % 5 == 0) return $m;",
                      "{ A *p = new $C($d); mark(p->who()); delete p; }", "delete[] new $C[2];",
                      "{ $C a($d), b = a; a = b; b = static_cast<decltype(a) &&>(a); }",
                      "{ auto [x, y] = two($C($d), ($T)$d); mark(x.v + y); }");
    return ONE_OF(
        "{ $S $S }", "if ($C t{$N}; t.v % 2) { $S } else { $S }",
        "for ($C i(0); i.v < 2; i.v++) { $S if ($N % 2) continue; $S if ($N % 3 == 0) break; }",
        "for (auto x : Box<$C>{}) { mark(x.v); $S }",
        "switch (A t{$N}; t.v % 3) { case 0: { $S } case 1: { $S break; } default: { $S } }",
        "[&, kept = $O]() -> unsigned { $S return kept.v; }();",
        "if constexpr (sizeof($C) > sizeof($C)) { $S } else { $S }");
}

/* After a $, O is an object, N a number, S a statement, C any class, K the one being written, B its
 * base, T a type, d a digit, m a new mark and n a new name. */
static void put(const char *at, int depth) {
    for (; *at; at++) {
        switch (*at == '$' ? *++at : 0) {
        case 'O': put(object_pattern(depth - 1), depth - 1); break;
        case 'N': put(number_pattern(depth - 1), depth - 1); break;
        case 'S': put(statement_pattern(depth - 1), depth - 1); break;
        case 'C': fputc((int)('A' + below(classes)), out); break;
        case 'K': fputc((int)('A' + classes), out); break;
        case 'B': fputc((int)('A' + base), out); break;
        case 'T':
            fputs(ONE_OF("bool", "char", "short", "int", "unsigned", "long", "size_t",
                         "unsigned char"),
                  out);
            break;
        case 'd': fprintf(out, "%u", below(2)); break;
        case 'm': fprintf(out, "%u", ++marks); break;
        case 'n': fprintf(out, "n%u", names++); break;
        default: fputc(*at, out);
        }
    }
}

static void put_maybe(const char *pattern) {
    if (below(2)) put(pattern, 0);
}

static void put_class(void) {
    base = below(classes);
    put(ONE_OF("struct $K : $B {\n", "struct $K : Side<$m>, $B {\n",
               "struct $K : $B, Side<$m> {\n"),
        0);
    put(ONE_OF("using $B::$B;\n", "$K(unsigned v = $m) : $B(v) { mark($m + who()); }\n",
               "$K(unsigned v) : $B(v) {}\n$K() : $K($m) { mark($m); }\n"),
        0);
    put_maybe("$C $n{$d}; $T $n = $d;\n");
    put_maybe("A $n[2];\n");
    put(ONE_OF("", "", "~$K() { mark($m + who()); }\n",
               "$K(const $K &o) : $B(o) { mark($m); }\n$K &operator=(const $K &) = default;\n"),
        0);
    put_maybe("unsigned who() const override { return $m + $B::who(); }\n");
    put_maybe("$K operator-() const { return $K(v + $m); }\n");
    put_maybe("friend $K operator+(const $K &a, int b) { return $K(a.v + b); }\n");
    put("};\n", 0);
    put_maybe("unsigned pick(const $K &) { return $m; }\nunsigned pick($K &&) { return $m; }\n");
    classes++;
}

static void put_program(int number) {
    fprintf(out, "namespace p%d {\n", number);
    put("template <int N> struct Side { $T pad = N; Side() { mark(N); } ~Side() { mark(N + 1); } };\n"
        "struct A {\nunsigned v;\nA(unsigned v = $m) : v(v) { mark($m + v); }\nA(const A &o) : v(o.v) { mark($m); }\n"
        "A &operator=(const A &o) { mark($m); v = o.v; return *this; }\n",
        0);
    put_maybe(
        "A(A &&o) : v(o.v++) { mark($m); }\nA &operator=(A &&o) { mark($m); v = o.v; return *this; }\n");
    put("virtual ~A() { mark($m + v); }\nvirtual unsigned who() const { return $m; }\nexplicit operator unsigned() const { return v; }\n"
        "unsigned how() const & { return $m; } unsigned how() & { return $m; } unsigned how() && { return $m; }\n"
        "unsigned operator[](int i) { return $m + i; } unsigned operator[](int i) const { return $m; }\n"
        "const A &self() const { return *this; } A operator-() const { return A(~v); }\n};\n"
        "A operator+(const A &a, long b) { return A(a.v + b); }\nunsigned pick(const A &) { return $m; }\n"
        "template <class T> std::enable_if_t<std::is_arithmetic_v<T> && (sizeof(T) > 1 + $d), unsigned> pick(T) { return $m + sizeof(T); }\n"
        "unsigned pick(int) { return $m; }\nunsigned pick(const void *) { return $m; }\n",
        0);
    put_maybe("unsigned pick(long) { return $m; }\n");
    put_maybe("unsigned pick(char) { return $m; }\nunsigned pick(short *) { return $m; }\n");
    put_maybe("template <class T> unsigned pick(const T *) { return $m; }\n");
    for (classes = 1; classes < CLASSES;) put_class();
    put("template <class T> constexpr unsigned kind = $m;\ntemplate <> constexpr unsigned kind<$T> = $m;\n"
        "template <class T> struct Box { T all[2]; T get() { return all[$d]; } T *begin() { return all; } T *end() { return all + 2; } unsigned tell() { return kind<T>; } };\n"
        "template <class T> struct Box<T *> { unsigned tell() { return $m + sizeof(T); } };\n"
        "template <class T> auto fits(const T &x, int) -> decltype(x.who()) { return $m; }\ntemplate <class T> unsigned fits(const T &, long) { return $m; }\n"
        "unsigned through(const A &a) { return a.who(); }\n__attribute__((noinline)) unsigned program() {\nA own(7);\n",
        0);
    for (int i = 0; i < 5; i++) put("$S\n", 4);
    put("return own.v; } }\n", 0);
}

static const char *const helpers =
    "#include <type_traits>\n#ifndef __CUDACC__\n#define __device__\n#define __global__\nusing size_t = unsigned long;\n#endif\n"
    "__device__ unsigned long hash;\n__attribute__((noinline)) void mark(unsigned n) { hash = hash * 1000003 + n; }\n"
    "template <class T> T make(unsigned v) { return T(v); }\ntemplate <class T> T copy(const T &x) { return x; }\n"
    "template <class T> T &&same(T &&x) { return static_cast<T &&>(x); }\n"
    "template <class... T> unsigned sum(T... x) { return (0u + ... + (x * unsigned(sizeof x))); }\n"
    "template <int N> struct Fib { static const unsigned value = Fib<N - 1>::value + Fib<N - 2>::value; };\n"
    "template <> struct Fib<1> { enum { value = 1 }; };\ntemplate <> struct Fib<0> : Fib<1> {};\n"
    "template <class A, class B> struct Two { A a; B b; };\ntemplate <class A, class B> Two<A, B> two(const A &a, B b) { return {a, b}; }\n";

static const char *write_batch(int batch) {
    const char *path = scratch_path(text("random%d.cpp", batch));
    CHECK((out = fopen(path, "w")));
    fputs(helpers, out);
    for (int i = 0; i < BATCH; i++) put_program(i);
    fputs("extern \"C\" __global__ void run(unsigned long *x) {\n", out);
    for (int i = 0; i < BATCH; i++)
        fprintf(out, "hash = 0; mark(p%d::program()); x[%d] = hash;\n", i, i);
    fputs("}\n", out);
    CHECK(fclose(out) == 0);
    return path;
}

TEST_BESIDE(random_cxx_programs_agree_with_the_host_s_compiler) {
    need_program("g++");
    for (int batch = 0; batch * BATCH * 5 < programs_wanted(75); batch++) {
        uint64_t expected[BATCH], got[BATCH];
        seed_random(first_seed() + (uint64_t)batch);
        const char *path = write_batch(batch);
        CHECK(shell(text("g++ -std=c++17 -w -shared -fPIC -o %s.so %s", path, path)));
        void *library = dlopen(text("%s.so", path), RTLD_NOW);
        CHECK(library);
        ((void (*)(uint64_t *))dlsym(library, "run"))(expected);
        gj_module *module = gj_compile_file(device(), path, NULL);
        OK(RUN(gj_get_kernel(module, "run"), ONE_THREAD, OUT(got)));
        gj_unload(module);
        for (int i = 0; i < BATCH; i++) {
            note(text("program %d of batch %d", i, batch));
            CHECK(got[i] == expected[i]);
        }
    }
}
