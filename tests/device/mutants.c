/* Takes each barrier, fence and atomic out of the test and benchmark kernels in turn. The sanitizer
 * must find nothing in an original, and something in each mutant that is not listed as harmless. */
#include "../test.h"

/* An argument is a number, or else an array of zeros (z), threes (t), or random floats (f). */
typedef struct Call {
    const char *kernel;
    gj_shape shape;
    const char *arguments;
} Call;

#define ROW(blocks, threads) \
    { .grid = {blocks}, .block = {threads}, .shared_bytes = 1024 }
#define SQUARE(x, y) \
    { \
        .grid = {2, 2}, .block = { x, y } \
    }

static const struct Original {
    const char *path;
    Call calls[10];
    const char *harmless; /* lines on either side of which no two threads share data */
} originals[] = {
    {"bench/kernels/bitonic.cu", {{"bitonic", ROW(2, 256), "f"}}, ""},
    {"bench/kernels/blocked_matmul.cu", {{"blocked_matmul", SQUARE(16, 16), "f f f 128"}}, ""},
    {"bench/kernels/halo.cu", {{"halo", SQUARE(16, 16), "f f 32 32"}}, ""},
    {"bench/kernels/histogram.cu", {{"histogram", ROW(2, 256), "z f 4000"}}, ""},
    {"bench/kernels/reduction.cu", {{"reduction", ROW(2, 256), "f f 4000"}}, ""},
    {"bench/kernels/register_tile.cu", {{"register_tile", SQUARE(16, 16), "f f f 256 32"}}, ""},
    {"bench/kernels/scan.cu", {{"scan", ROW(2, 256), "f f 512"}}, ""},
    {"bench/kernels/softmax.cu", {{"softmax", ROW(2, 256), "f f 512"}}, ""},
    {"bench/kernels/tiled_matmul.cu", {{"tiled_matmul", SQUARE(16, 16), "f f f 32"}}, ""},
    {"bench/kernels/transpose.cu", {{"transpose", SQUARE(32, 8), "f f 64"}}, ""},
    {"bench/templates/particles.cu", {{"particles<float, 3, 128>", ROW(2, 128), "f f 256"}}, ""},
    {"bench/templates/tile_reduce.cu", {{"tile_reduce<float, 256>", ROW(2, 256), "f f 4000"}}, ""},
    {"bench/templates/tile_scan.cu", {{"tile_scan<float, 8>", ROW(2, 256), "f f"}}, ""},
    {"tests/kernels/classics.cu",
     {{"matmul", SQUARE(16, 16), "f f f 32"},
      {"reduce", ROW(2, 128), "f z 999"},
      {"histogram", ROW(2, 128), "f 999 z"},
      {"bond_energy", ROW(1, 8), "z z 8 z"}},
     ""},
    {"tests/kernels/threads.cu",
     {{"reverse_blocks", ROW(2, 64), "z"},
      {"scan", ROW(1, 64), "t 64"},
      {"dwindle", ROW(1, 64), "z t"},
      {"barriers_in_calls", ROW(1, 64), "z 0 1"},
      {"atomics", ROW(2, 64), "z z"},
      {"relay", ROW(1, 64), "z z"},
      {"active", ROW(1, 32), "z"},
      {"large_locals_at_barrier", ROW(1, 2), "z 64"},
      {"lists", ROW(1, 8), "z"}},
     " 65 117 124 144 162 169 188 195 "
     " 132 " /* old_style_reduction is not run, since it races as it is */},
};

static const char *const plain_updates =
    "template <class T, class V> __device__ T plain(T *p, V v, V = 0) { T old = *p; *p = old + v + 1; return old; }\n";

static gj_arg argument_for(const char *word) {
    enum { WORDS = 1 << 16 };
    if (*word <= '9') return gj_int(strtol(word, NULL, 10));
    int *words = *word == 'f' ? (int *)random_floats(WORDS) : scratch(sizeof(int[WORDS]));
    for (int i = 0; i < WORDS && *word == 't'; i++) words[i] = 3;
    return gj_inout(words, sizeof(int[WORDS]));
}

static bool raises_finding(const struct Original *original, const char *source) {
    gj_module *module = gj_compile(
        offline("cpu"), source, &(gj_compile_options){.sanitize = true, .prelude = plain_updates});
    bool raises = false;
    for (const Call *call = original->calls; call->kernel && !raises; call++) {
        gj_arg args[8];
        size_t count = 0;
        for (char *word = strtok(text("%s", call->arguments), " "); word; word = strtok(NULL, " "))
            args[count++] = argument_for(word);
        raises = gj_launch(gj_get_kernel(module, call->kernel), call->shape, args, count) != GJ_OK;
        CHECK(!raises || gj_last_error()->fault >= GJ_FAULT_RACE);
    }
    gj_unload(module);
    return raises;
}

/* NULL unless something that orders threads begins here. */
static const char *mutant_at(const char *source, const char *at) {
    static const char *const removed[] = {"__syncthreads()", "__syncwarp(ALL)", "__threadfence()",
                                          "__threadfence_block()", "block.sync()"};
    for (size_t i = 0; i < COUNT_OF(removed); i++)
        if (!strncmp(at, removed[i], strlen(removed[i])))
            return text("%.*s(void)0%s", (int)(at - source), source, at + strlen(removed[i]));
    return strncmp(at, "atomic", 6) != 0 || at[6] > 'Z' || at[6] < 'A'
               ? NULL
               : text("%.*splain%s", (int)(at - source), source, strchr(at, '('));
}

TEST_BESIDE(sanitizing_catches_every_mutant_that_can_do_harm) {
    int mutants = 0;
    for (const struct Original *o = originals; o < originals + COUNT_OF(originals); o++) {
        const char *source = slurp(o->path, NULL);
        int line = 1;
        note(o->path);
        CHECK(!raises_finding(o, source));
        for (const char *at = source; *at; line += *at++ == '\n') {
            const char *mutant = mutant_at(source, at);
            if (!mutant) continue;
            note(text("%s:%d", o->path, line));
            CHECK(raises_finding(o, mutant) == !strstr(o->harmless, text(" %d ", line)));
            mutants++;
        }
    }
    CHECK(mutants > 60);
}
