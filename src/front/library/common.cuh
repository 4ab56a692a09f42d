// The library: all that a kernel may use without declaring it.
//
// Only what a source mentions is ever read. For that, library.c divides these files into entries
// and notes the name that each declares. An entry starts in the first column, and is one of:
//
//   #define NAME ...          for the library alone, except in the files named *_macros.cuh
//   FAMILY(name, ...)         a macro that declares its first argument; several may share a line
//   TEMPLATE(name, ...)       the same, where that is a template
//   #in NAME                  puts the entries after it into that namespace; alone, into none
//   any other declaration     its further lines are indented, or begin with }
//
// A call of a function that has IS or IR becomes instructions, at the caller's line.

// An external function or intrinsic. A * stands for the first parameter's type, as f32 or i64.
#define IS(symbol) __attribute__((gj_symbol(symbol)))

// Instructions, of which the last gives the result. $0 is the first argument, #0 its type and $$ a
// dollar sign. $* is all that are numbers, with their types, and #* is only those. A name such as %a
// is the call's own. A `declare` goes to the top of the module.
#define IR(...) __attribute__((gj_ir(__VA_ARGS__)))

// It orders memory between threads, which __restrict__ knows nothing of.
#define BARRIER __attribute__((gj_barrier))

// As in <cmath>, this form for double is chosen when any argument is not a float.
#define PROMOTES __attribute__((gj_promotes))

// CUDA has no such device function, so any that the source declares under this name replaces it.
#define EXTRA __attribute__((gj_extra))

#define NORETURN __attribute__((noreturn))

#define EACH_INTEGER(F, ...) \
    F(int, __VA_ARGS__) F(unsigned, __VA_ARGS__) F(long, __VA_ARGS__) F(unsigned long, __VA_ARGS__) \
    F(long long, __VA_ARGS__) F(unsigned long long, __VA_ARGS__)
#define EACH_SIGNED(F, ...) F(int, __VA_ARGS__) F(long, __VA_ARGS__) F(long long, __VA_ARGS__)
#define EACH_UNSIGNED(F, ...) \
    F(unsigned, __VA_ARGS__) F(unsigned long, __VA_ARGS__) F(unsigned long long, __VA_ARGS__)
#define EACH_REAL(F, ...) F(double, __VA_ARGS__) F(float, __VA_ARGS__)
#define EACH_NARROW(F, ...) F(__half, __VA_ARGS__) F(__nv_bfloat16, __VA_ARGS__)

// One function for each of several types: FOR(abs, EACH_SIGNED, ABS) gives ABS(int, abs) and so on.
#define FOR(name, each, F, ...) each(F, name, ##__VA_ARGS__)

// The same for one type.
#define WITH(name, T, F, ...) F(T, name, ##__VA_ARGS__)

namespace std {
    using namespace __gj_library;
}
namespace cuda {
    namespace std = __gj_library::std;
}
namespace cooperative_groups {}
namespace nvcuda {
    namespace wmma {}
}
