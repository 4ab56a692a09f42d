/* Random kernels that reach memory through tables, lists, integers and structs, against a model
 * that knows which object each pointer was made from. */
#include "../test.h"

enum {
    KERNELS = 10,
    LAUNCHES = 100,
    STEPS = 4,
    SLOTS = 8,
    INDICES = 16,
    NODES = 4,
    LONGEST = 70,
    THREADS = 6
};

/* Half of the allocations are read and half are added to, so the order of threads does not matter.
 * The kernel's own arrays hold the same as those that are read. */
enum { READ_OBJECTS = 3, OBJECTS = 2 * READ_OBJECTS, WILD = -1 };
static const long lengths[OBJECTS] = {9, 16, LONGEST, 9, 64, 33};
static const long own_lengths[] = {8, 7, 10, 9}; /* shared, local, variable and heap */

typedef struct Pointer {
    int object;
    long offset;
} Pointer;

typedef struct Node {
    struct Node *next;
    int *data;
} Node;

typedef struct Input {
    int *reads[SLOTS], *writes[SLOTS];
    long at[INDICES];
    Node *head;
    int rounds, sum;
} Input;

typedef struct World {
    gj_context *gj;
    int *objects[OBJECTS], *freed, values[OBJECTS][LONGEST];
    Node *nodes[NODES];
    Input input, *on_device;
    Pointer reads[SLOTS], writes[SLOTS], data[NODES];
    int list_length;
    bool is_strict, ends_wild, is_ambiguous;
} World;

static const char *const preamble =
    "struct Node { Node *next; int *data; };\n"
    "struct Input { int *reads[8], *writes[8]; long at[16]; Node *head; int rounds, sum; };\n"
    "struct Holder { long pad[4]; int *p; };\n"
    "__device__ int variable[10] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};\n"
    "__device__ __noinline__ int through(Holder h, long i) { return h.p[i]; }\n"
    "__device__ void number(int *p, int n) { while (n--) p[n] = n + 1; }\n"
    "__device__ int *blocks[6];\n"
    "__global__ void allocate() { number(blocks[threadIdx.x] = new int[9], 9); }\n"
    "__global__ void adopt(int *block, int t) { number(blocks[t] = block, 9); }\n"
    "#define P(table, c) in->table[(t + c) % 8]\n#define I(c) in->at[(t + c) % 16]\n";

typedef enum Form { READ, ADD, ROW, COLUMN, LIST, INTEGER, STRUCT, EITHER, OWN, FORMS } Form;
static const char *const forms[FORMS] = {
    [READ] = "s += P(reads, %d)[I(%d)];",
    [ADD] = "atomicAdd(P(writes, %d) + I(%d), 1);",
    [ROW] = "for (int j = 0; j < in->rounds; j++) s += P(reads, %d)[I(%d) + j];",
    [COLUMN] = "for (int j = 0; j < in->rounds; j++) s += P(reads, %d + j)[I(%d)];",
    [LIST] = "for (Node *n = in->head; n; n = n->next) s += %d * n->data[I(%d)];",
    [INTEGER] = "s += ((int *)((size_t *)in->reads)[(t + %d) %% 8])[I(%d)];",
    [STRUCT] = "s += through({{}, P(reads, %d)}, I(%d));",
    [EITHER] = "s += (t & 1 ? variable : P(reads, %d))[I(%d)];",
    [OWN] = "s += owns[(t + %d) %% 4][I(%d)];"};

typedef struct Step {
    Form form;
    int pointer, index;
} Step;

static int below(long limit) { return (int)(random_bits() % limit); }

static const char *random_kernel(int number, Step steps[STEPS]) {
    const char *body = "";
    for (Step *step = steps; step < steps + STEPS; step++) {
        *step = (Step){(Form)below(FORMS), below(SLOTS), below(INDICES)};
        body = text("%s %s", body, text(forms[step->form], step->pointer, step->index));
    }
    return text(
        "__global__ void k%d(Input *in) { int t = blockIdx.x * 3 + threadIdx.x, s = 0;"
        "__shared__ int tile[8]; int own[7], *owns[] = {tile, own, variable, blocks[t]};"
        "number(own, 7); if (!threadIdx.x) number(tile, 8); __syncthreads(); %s atomicAdd(&in->sum, s); }\n",
        number, body);
}

/* The model. Each of these returns whether the thread goes on. */

static bool is_in(uintptr_t address, const void *start, size_t bytes) {
    return address - (uintptr_t)start < bytes;
}

/* An overrun may land in another object, which a pointer near an edge may then be taken for. */
static int *element(World *w, Pointer p, long index) {
    if (p.object == WILD) return NULL;
    long at = p.offset + index;
    if (at >= 0 && at < lengths[p.object]) return &w->values[p.object][at];
    uintptr_t address = (uintptr_t)w->objects[p.object] + (uintptr_t)at * sizeof(int);
    for (int i = 0; i < OBJECTS; i++)
        w->is_ambiguous |= is_in(address, w->objects[i], sizeof(int) * (size_t)lengths[i]);
    for (int i = 0; i < NODES; i++) w->is_ambiguous |= is_in(address, w->nodes[i], sizeof(Node));
    w->is_ambiguous |= is_in(address, w->on_device, sizeof(Input));
    w->is_ambiguous |= !w->is_strict && p.offset < 0 && at < 0; /* or in the application's memory */
    return NULL;
}

static bool read_at(World *w, Pointer p, long index, int factor, int *sum) {
    const int *at = element(w, p, index);
    if (at) *sum += factor * *at;
    return at != NULL;
}

static bool read_own(long length, long index, int *sum) {
    *sum += (int)(index % 1000) + 1;
    return index >= 0 && index < length;
}

static bool take_step(World *w, Step step, int t, int *sum) {
    long index = w->input.at[(t + step.index) % INDICES];
    int slot = (t + step.pointer) % SLOTS, *at = NULL;
    bool goes_on = true;
    switch (step.form) {
    case ADD: return (at = element(w, w->writes[slot], index)) != NULL && ++*at;
    case ROW:
    case COLUMN:
        for (int j = 0; j < w->input.rounds && goes_on; j++)
            goes_on = step.form == ROW ? read_at(w, w->reads[slot], index + j, 1, sum)
                                       : read_at(w, w->reads[(slot + j) % SLOTS], index, 1, sum);
        return goes_on;
    case LIST:
        for (int i = 0; i < w->list_length && goes_on; i++)
            goes_on = read_at(w, w->data[i], index, step.pointer, sum);
        return goes_on && !w->ends_wild;
    case OWN:
        w->is_ambiguous |= slot % 4 == 2 && index < 0; /* a variable may be another's end */
        return read_own(own_lengths[slot % 4], index, sum);
    default:
        return step.form == EITHER && t & 1 ? read_own(own_lengths[2], index, sum)
                                            : read_at(w, w->reads[slot], index, 1, sum);
    }
}

/* The data */

static void *wild_value(const World *w) {
    static int on_host[64];
    uintptr_t good = (uintptr_t)w->objects[2];
    uintptr_t values[] = {8 + 8 * (uintptr_t)below(500),
                          (uintptr_t)random_bits() << 32 | random_bits() | 1ULL << 62,
                          good ^ 1ULL << (57 + below(7)),
                          good + 1 + (uintptr_t)below(3),
                          UINTPTR_MAX - 1023,
                          0x3F8000003F800000,
                          good + (1ULL << 52),
                          (uintptr_t)w->freed,
                          (uintptr_t)(on_host + 32)};
    return (void *)values[below((long)COUNT_OF(values) - (w->is_strict ? 0 : 3))];
}

static int *random_pointer(const World *w, Pointer *p, int first, int risk) {
    int object = first + below(READ_OBJECTS);
    long length = lengths[object];
    *p = (Pointer){object,
                   below(risk) ? below(3) : (long[]){-1, -1, length, below(length)}[below(4)]};
    if (below(2L * risk))
        return (int *)((uintptr_t)w->objects[object] + (uintptr_t)p->offset * sizeof(int));
    p->object = WILD;
    return below(4) ? wild_value(w) : NULL;
}

static void make_input(World *w) {
    int risk = (int[]){4, 30, 200}[below(3)];
    Input *in = &w->input;
    *in = (Input){.rounds = below(4)};
    for (int i = 0; i < SLOTS; i++) {
        in->reads[i] = random_pointer(w, &w->reads[i], 0, risk);
        in->writes[i] = random_pointer(w, &w->writes[i], READ_OBJECTS, risk);
    }
    for (int i = 0; i < INDICES; i++)
        in->at[i] = below(risk)
                        ? 1 + below(4)
                        : (long[]){-1, -2, 0, 7, 8, 9, 10, 16, 3L << 54, -(5L << 55)}[below(10)];
    w->list_length = below(NODES + 1);
    w->ends_wild = !below(2L * risk);
    in->head = w->ends_wild ? wild_value(w) : NULL;
    for (int i = w->list_length; i--; in->head = w->nodes[i]) {
        Node node = {in->head, random_pointer(w, &w->data[i], 0, risk)};
        OK(gj_copy(w->gj, w->nodes[i], &node, sizeof node));
    }
    OK(gj_copy(w->gj, w->on_device, in, sizeof *in));
    for (int i = 0; i < OBJECTS; i++) {
        for (int at = 0; at < LONGEST; at++) w->values[i][at] = 100 * i + at;
        OK(gj_copy(w->gj, w->objects[i], w->values[i], sizeof(int) * (size_t)lengths[i]));
    }
}

/* Returns whether there was a fault. */
static bool compare_launch(World *w, gj_kernel *kernel, const Step steps[STEPS]) {
    int total = 0, got[LONGEST];
    bool failed = w->is_ambiguous = false;
    for (int t = 0; t < THREADS; t++) {
        int sum = 0, done = 0;
        while (done < STEPS && take_step(w, steps[done], t, &sum)) done++;
        failed |= done < STEPS;
        if (done == STEPS) total += sum;
    }
    OK(RUN(kernel, BLOCKS(2, THREADS / 2), gj_ptr(w->on_device)));
    gj_status status = gj_sync(w->gj);
    CHECK(status == GJ_OK || status == GJ_ERROR_EXCEPTION);
    if (w->is_ambiguous) return false;
    CHECK(!status == !failed);
    OK(gj_copy(w->gj, got, &w->on_device->sum, sizeof total));
    CHECK(*got == total);
    for (int i = 0; i < OBJECTS; i++) {
        OK(gj_copy(w->gj, got, w->objects[i], sizeof(int) * (size_t)lengths[i]));
        CHECK(!memcmp(got, w->values[i], sizeof(int) * (size_t)lengths[i]));
    }
    return failed;
}

static int compare_batch(bool is_strict) {
    World w = {.gj = gj_open(&(gj_options){.strict_pointers = is_strict}), .is_strict = is_strict};
    Step steps[KERNELS][STEPS];
    const char *kernels[KERNELS], *all = preamble;
    int faults = 0;
    for (int i = 0; i < KERNELS; i++)
        all = text("%s%s", all, kernels[i] = random_kernel(i, steps[i]));
    gj_module *module = gj_compile(w.gj, all, NULL);
    gj_kernel *allocate = gj_get_kernel(module, "allocate");
    if (!lacking_capability(allocate)) OK(gj_launch(allocate, BLOCKS(1, THREADS), NULL, 0));
    for (int t = 0; t < THREADS && !allocate; t++)
        OK(RUN(gj_get_kernel(module, "adopt"), ONE_THREAD, gj_ptr(gj_alloc(w.gj, sizeof(int[9]))),
               gj_int(t)));
    for (int i = 0; i < OBJECTS; i++)
        w.objects[i] = gj_alloc(w.gj, sizeof(int) * (size_t)lengths[i]);
    for (int i = 0; i < NODES; i++) w.nodes[i] = gj_alloc(w.gj, sizeof(Node));
    w.on_device = gj_alloc(w.gj, sizeof(Input));
    OK(gj_free(w.gj, w.freed = gj_alloc(w.gj, 1000)));
    w.freed += 100;
    for (int i = 0; i < KERNELS * LAUNCHES; i++) {
        note(kernels[i % KERNELS]);
        make_input(&w);
        faults +=
            compare_launch(&w, gj_get_kernel(module, text("k%d", i % KERNELS)), steps[i % KERNELS]);
    }
    OK(gj_close(w.gj));
    return faults;
}

TEST_BESIDE(random_pointers_fault_exactly_when_they_leave_their_objects) {
    int faults = 0, launches = 0;
    for (int batch = 0; batch * KERNELS < programs_wanted(10); batch++) {
        seed_random(first_seed() + (uint64_t)batch);
        faults += compare_batch(batch % 2 == 0);
        launches += KERNELS * LAUNCHES;
    }
    CHECK(faults > launches / 10 && faults < launches * 9 / 10);
}
