// What the threads of a block or of a warp do together.

BARRIER void __syncthreads(void) IS("llvm.nvvm.barrier0");
BARRIER int __syncthreads_count(int) IS("llvm.nvvm.barrier0.popc");
BARRIER int __syncthreads_and(int) IS("llvm.nvvm.barrier0.and");
BARRIER int __syncthreads_or(int) IS("llvm.nvvm.barrier0.or");
BARRIER void __syncwarp(unsigned = -1) IS("llvm.nvvm.bar.warp.sync");

unsigned __activemask(void) IR("call i32 asm sideeffect \"activemask.b32 $$0;\", \"=r\"() convergent");

// Shuffles move 32 bits at a time. The last operand has the width, and the last lane that may be read.
#define SHUFFLE_WORD(name, how) int name(unsigned, int, int, int) IS("llvm.nvvm.shfl.sync." #how ".i32");
SHUFFLE_WORD(__gj_shuffle, idx) SHUFFLE_WORD(__gj_shuffle_up, up)
SHUFFLE_WORD(__gj_shuffle_down, down) SHUFFLE_WORD(__gj_shuffle_xor, bfly)

#define SHUFFLE(T, name, f, last) \
    T name(unsigned mask, T x, int lane, int width = 32) { \
        union { T whole; int words[2]; } u = {x}; \
        int clamp = (32 - width) << 8 | last; \
        u.words[0] = f(mask, u.words[0], lane, clamp); \
        if (sizeof x == 8) u.words[1] = f(mask, u.words[1], lane, clamp); \
        return u.whole; \
    }
#define EACH_NUMBER(F, ...) EACH_INTEGER(F, __VA_ARGS__) F(float, __VA_ARGS__) F(double, __VA_ARGS__)
#define EACH_SHUFFLED(F, ...) \
    EACH_NUMBER(F, __VA_ARGS__) EACH_NARROW(F, __VA_ARGS__) F(__half2, __VA_ARGS__) F(__nv_bfloat162, __VA_ARGS__)
FOR(__shfl_sync, EACH_SHUFFLED, SHUFFLE, __gj_shuffle, 31)
FOR(__shfl_up_sync, EACH_SHUFFLED, SHUFFLE, __gj_shuffle_up, 0)
FOR(__shfl_down_sync, EACH_SHUFFLED, SHUFFLE, __gj_shuffle_down, 31)
FOR(__shfl_xor_sync, EACH_SHUFFLED, SHUFFLE, __gj_shuffle_xor, 31)

#define VOTE(name, how) \
    int name(unsigned, int) IR("declare i1 @llvm.nvvm.vote." #how ".sync(i32, i1)", "%a = icmp ne i32 $1, 0", \
                               "%b = call i1 @llvm.nvvm.vote." #how ".sync(i32 $0, i1 %a)", "zext i1 %b to i32");
VOTE(__all_sync, all) VOTE(__any_sync, any) VOTE(__uni_sync, uni)
unsigned __ballot_sync(unsigned, int)
    IR("declare i32 @llvm.nvvm.vote.ballot.sync(i32, i1)", "%a = icmp ne i32 $1, 0",
       "call i32 @llvm.nvvm.vote.ballot.sync(i32 $0, i1 %a)");

// From before sm_70
#define OLD_SHUFFLE(T, name) \
    T name(T x, int lane, int width = 32) { return name##_sync(__activemask(), x, lane, width); }
#define OLD_VOTE(name, R) R name(int x) { return name##_sync(__activemask(), x); }
FOR(__shfl, EACH_NUMBER, OLD_SHUFFLE) FOR(__shfl_up, EACH_NUMBER, OLD_SHUFFLE)
FOR(__shfl_down, EACH_NUMBER, OLD_SHUFFLE) FOR(__shfl_xor, EACH_NUMBER, OLD_SHUFFLE)
OLD_VOTE(__all, int) OLD_VOTE(__any, int) OLD_VOTE(__ballot, unsigned)

#define MATCH_ANY(T, name) \
    unsigned name(unsigned, T) IR("declare i32 @llvm.nvvm.match.any.sync.#1(i32, #1)", \
                                  "call i32 @llvm.nvvm.match.any.sync.#1(i32 $0, #1 $1)");
#define MATCH_ALL(T, name) \
    unsigned name(unsigned, T, int *) \
        IR("declare {i32, i1} @llvm.nvvm.match.all.sync.#1p(i32, #1)", \
           "%a = call {i32, i1} @llvm.nvvm.match.all.sync.#1p(i32 $0, #1 $1)", \
           "%b = extractvalue {i32, i1} %a, 1", "%c = zext i1 %b to i32", "store i32 %c, ptr $2", \
           "extractvalue {i32, i1} %a, 0");
#define MATCH_ANY_REAL(T, name) unsigned name(unsigned mask, T x) { return name(mask, __double_as_longlong(x)); }
#define MATCH_ALL_REAL(T, name) \
    unsigned name(unsigned mask, T x, int *all) { return name(mask, __double_as_longlong(x), all); }
FOR(__match_any_sync, EACH_INTEGER, MATCH_ANY) FOR(__match_any_sync, EACH_REAL, MATCH_ANY_REAL)
FOR(__match_all_sync, EACH_INTEGER, MATCH_ALL) FOR(__match_all_sync, EACH_REAL, MATCH_ALL_REAL)

#define REDUCE(name, T, op) \
    T name(unsigned, T) IR("declare i32 @llvm.nvvm.redux.sync." #op "(i32, i32)", \
                           "call i32 @llvm.nvvm.redux.sync." #op "(i32 $1, i32 $0)");
REDUCE(__reduce_add_sync, int, add) REDUCE(__reduce_add_sync, unsigned, add)
REDUCE(__reduce_min_sync, int, min) REDUCE(__reduce_min_sync, unsigned, umin)
REDUCE(__reduce_max_sync, int, max) REDUCE(__reduce_max_sync, unsigned, umax)
REDUCE(__reduce_and_sync, unsigned, and) REDUCE(__reduce_or_sync, unsigned, or)
REDUCE(__reduce_xor_sync, unsigned, xor)

// Tensor cores. A fragment's type decides what these four do; see meaning/fragment.c.
constexpr int wmma_matrix_a = 'a';
constexpr int wmma_matrix_b = 'b';
constexpr int wmma_accumulator = 'c';
constexpr int wmma_row_major = 0;
constexpr int wmma_col_major = 1;
constexpr int wmma_mem_row_major = 0;
constexpr int wmma_mem_col_major = 1;

#define ON_FRAGMENTS(name, operation) void name() __attribute__((gj_fragments(operation)));
ON_FRAGMENTS(wmma_fill_fragment, 'f') ON_FRAGMENTS(wmma_load_matrix_sync, 'l')
ON_FRAGMENTS(wmma_mma_sync, '*') ON_FRAGMENTS(wmma_store_matrix_sync, 's')

#define FILL(T, name) void name(T *x, int count, T value) { for (int i = 0; i < count; i++) x[i] = value; }
WITH(__gj_fill, float, FILL) FOR(__gj_fill, EACH_NARROW, FILL)
