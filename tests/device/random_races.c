/* Random sequences of accesses, barriers, meetings of lanes and flags, against a model that keeps
 * for each thread the set of steps that precede it. At most one pair in a sequence races. */
#include "../test.h"

enum { THREADS = 64, ACTORS = 6, MOST_STEPS = 64 };
enum { READS, WRITES, BARRIER, MEETS, SIGNALS };

/* `thread` counts through both blocks. `with` is a mask of lanes, or the thread that waits. */
typedef struct Step {
    unsigned kind, thread, with;
} Step;

/* Without the flags it has no fence, and with ~0U for the mask it orders only whole warps. */
static const char *const player =
    "struct Step { unsigned kind, thread, with; };"
    "__global__ void k(const Step *steps, int count, int *x, int *flags, int *sums) {"
    "  __shared__ int s; unsigned t = threadIdx.x, i = blockIdx.x * 64 + t;"
    "  if (!t) s = 0; __syncthreads();"
    "  for (int n = 0; n < count; n++) { Step step = steps[n];"
    "    if (step.kind == 0 && i == step.thread) sums[i] += PLACE;"
    "    if (step.kind == 1 && i == step.thread) PLACE = n + 1;"
    "    if (step.kind == 2 && i / 64 == step.thread / 64) __syncthreads();"
    "    if (step.kind == 3 && i / 32 == step.thread / 32 && step.with >> t % 32 & 1) __syncwarp(MASK);"
    "    if (FLAGS && step.kind == 4 && i == step.thread) __threadfence(), atomicExch(flags + n, 1);"
    "    if (FLAGS && step.kind == 4 && i == step.with) while (!*(volatile int *)(flags + n)) {}"
    "} }";

typedef struct Play {
    bool is_shared, has_masks, has_flags;
    unsigned actors[ACTORS];
    uint64_t known[2 * THREADS], reads, writes; /* sets of steps */
    Step steps[MOST_STEPS];
    int count;
} Play;

static bool is_in_meeting(Step step, unsigned thread) {
    if (step.kind == BARRIER) return thread / THREADS == step.thread / THREADS;
    return thread / 32 == step.thread / 32 && step.with >> thread % 32 & 1;
}

static void add_meeting(Play *p, Step step) {
    uint64_t all = 0;
    for (unsigned i = 0; i < 2 * THREADS; i++) all |= is_in_meeting(step, i) ? p->known[i] : 0;
    for (unsigned i = 0; i < 2 * THREADS; i++) p->known[i] |= is_in_meeting(step, i) ? all : 0;
    p->steps[p->count++] = step;
}

static unsigned random_actor(const Play *p) { return p->actors[random_bits() % ACTORS]; }

/* One that would race with several, or with a write, is mostly left out. Returns whether it races.
 */
static bool try_access(Play *p, Step step) {
    uint64_t own = (uint64_t)1 << p->count,
             rivals = (p->writes | (step.kind == WRITES ? p->reads : 0)) & ~p->known[step.thread];
    if (rivals & (rivals - 1) || (rivals & p->writes && random_bits() % 64)) return false;
    if (rivals && __builtin_popcountll(p->reads) < 4) return false;
    *(step.kind == WRITES ? &p->writes : &p->reads) |= own;
    p->known[step.thread] |= own;
    p->steps[p->count++] = step;
    return rivals != 0;
}

static bool make_play(Play *p) {
    unsigned spread = 32U << random_bits() % (p->is_shared ? 2 : 3);
    for (int i = 0; i < ACTORS; i++) p->actors[i] = random_bits() % spread;
    for (int length = 8 + (int)(random_bits() % (MOST_STEPS - 8)); p->count < length;) {
        unsigned choice = random_bits() % 32, thread = random_actor(p), other = random_actor(p);
        unsigned lanes = p->has_masks ? 1U << thread % 32 | 1U << other % 32 : ~0U;
        if (choice < 20) {
            if (try_access(p, (Step){choice < 8 ? READS : WRITES, thread, 0})) return true;
        } else if (choice == 20) {
            add_meeting(p, (Step){BARRIER, thread, 0});
        } else if (choice % 2 && p->has_flags) {
            p->known[other] |= p->known[thread];
            p->steps[p->count++] = (Step){SIGNALS, thread, other};
        } else if (p->has_masks || choice < 24) {
            add_meeting(p, (Step){MEETS, thread, lanes});
        }
    }
    return false;
}

static const char *describe_play(const Play *p) {
    const char *all = "";
    for (const Step *step = p->steps; step < p->steps + p->count; step++)
        all = text("%s %c%u:%x", all, "RWBMS"[step->kind], step -> thread, step -> with);
    return all;
}

static void compare_plays(Play model, long plays) {
    const char *defines[] = {model.is_shared ? "PLACE=s" : "PLACE=*x",
                             model.has_masks ? "MASK=step.with" : "MASK=~0U",
                             model.has_flags ? "FLAGS=1" : "FLAGS=0", NULL};
    gj_module *module = gj_compile(offline("cpu"), player,
                                   &(gj_compile_options){.sanitize = true, .defines = defines});
    long races = 0;
    for (long i = 0; i < plays; i++) {
        Play p = model;
        bool has_race = make_play(&p);
        gj_status status =
            RUN(gj_get_kernel(module, "k"), BLOCKS(2, THREADS), IN(p.steps), gj_int(p.count),
                OUT((int){0}), OUT((int[MOST_STEPS]){0}), OUT((int[2 *THREADS]){0}));
        bool agrees = has_race ? status && gj_last_error()->fault == GJ_FAULT_RACE : !status;
        if (!agrees)
            note(text("%s %s %s:%s", defines[0], defines[1], defines[2], describe_play(&p)));
        CHECK(agrees);
        races += has_race;
    }
    CHECK(races > plays / 10 && races < plays * 19 / 20);
    gj_unload(module);
}

TEST(random_accesses_race_exactly_when_nothing_orders_them) {
    seed_random(first_seed());
    for (int kind = 0; kind < 8; kind++)
        compare_plays((Play){.is_shared = kind & 1, .has_masks = kind & 2, .has_flags = kind & 4},
                      programs_wanted(200));
}
