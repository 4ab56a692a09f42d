/* Chooses the sm and PTX versions, and knows which instructions each has. LLVM prints a warning or
 * aborts when asked for something that it lacks, so we keep tables. */
#include "ptx.h"

/* Each GPU generation, with the first LLVM and the first PTX that know it. */
static const struct {
    int sm;
    unsigned llvm;
    int ptx;
} generations[] = {
    {20, 15, 20},  {30, 15, 30},  {35, 15, 31},  {50, 15, 40},  {52, 15, 41}, {53, 15, 42},
    {60, 15, 50},  {61, 15, 50},  {62, 15, 50},  {70, 15, 60},  {72, 15, 61}, {75, 15, 63},
    {80, 15, 70},  {86, 15, 71},  {87, 16, 74},  {89, 16, 78},  {90, 16, 78}, {100, 20, 86},
    {103, 21, 88}, {110, 22, 90}, {120, 20, 87}, {121, 21, 88},
};

static const int newest_ptx_of_llvm[] = {75, 78, 81, 83, 85, 87, 88, 90};

/* Parts of names after "llvm.nvvm", and what they need. The first match counts. */
static const struct Requirement {
    const char *part;
    int sm, ptx;
} requirements[] = {
    {".tcgen05.", 100, 86},   {"launchcontrol.", 100, 86},
    {".st.bulk", 100, 86},    {".redux.sync.f", 100, 86},
    {".e2m", 100, 86},        {".e3m", 100, 86},
    {"ue8m0", 100, 86},       {".wgmma.", 90, 80},
    {".setmaxnreg.", 90, 80}, {".cp.async.bulk", 90, 80},
    {"cluster", 90, 78},      {".mapa", 90, 78},
    {".getctarank", 90, 78},  {".elect.", 90, 80},
    {".fence.proxy", 90, 80}, {".griddepcontrol", 90, 78},
    {".stmatrix.", 90, 78},   {"e4m3", 89, 78},
    {"e5m2", 89, 78},         {".cp.async", 80, 70},
    {".mbarrier.", 80, 70},   {".redux.", 80, 70},
    {"bf16", 80, 70},         {"tf32", 80, 70},
    {".xorsign", 86, 72},     {".nan.", 80, 70},
    {".relu", 80, 70},        {".m8n8k4.mma", 80, 70},
    {".m8n8k4.load", 80, 70}, {".m8n8k4.store", 80, 70},
    {".m16n8k16.", 80, 70},   {".m16n8k32.", 80, 70},
    {".m16n8k64.", 80, 70},   {".ldmatrix.", 75, 65},
    {".m16n8k8.", 75, 65},    {".m8n8k16.", 75, 65},
    {".m8n8k32.", 75, 63},    {".m8n8k128.", 75, 63},
    {".tanh.", 75, 70},       {"mma.", 70, 61},
    {".match.", 70, 60},      {".nanosleep", 70, 63},
    {".idp", 61, 50},         {".atomic.add.gen", 60, 50},
};

/* CUDA 11.4 reads PTX 7.4 and so on, except that 12.6 brought no new version. */
static int newest_ptx_of_driver(int version) {
    int ptx = (version / 1000 - 4) * 10 + version % 1000 / 10;
    return version >= 12060 && version < 13000 ? ptx - 1 : ptx;
}

/* Some instructions exist only in targets such as sm_90a, whose code runs on no other GPU. */
bool uses_exact_sm(const Job *job) {
    return job->program->needs_exact_sm && job->notes->sm == job->target->sm &&
           job->notes->sm >= 90;
}

enum { USUAL_EFFORT = 1 }; /* the driver's assembler does the rest again */

static void create_ptx_machine(Job *job, unsigned effort) {
    bool is_exact = uses_exact_sm(job) && llvm.version >= 18 && job->notes->ptx >= 80;
    create_machine(job, "nvptx64-nvidia-cuda",
                   format(job->arena, "sm_%d%s", job->notes->sm, is_exact ? "a" : ""),
                   format(job->arena, "+ptx%d", job->notes->ptx), effort, IR_CODE_MODEL_DEFAULT);
}

static int compiled_ptx(const Target *target) {
    int ptx = newest_ptx_of_llvm[llvm.version - OLDEST_LLVM];
    return target->ptx && target->ptx < ptx ? target->ptx : ptx;
}

static int compiled_sm(const Target *target) {
    int sm = 0;
    for (size_t i = 0; i < COUNT_OF(generations); i++)
        if (generations[i].sm <= target->sm && generations[i].llvm <= llvm.version &&
            generations[i].ptx <= compiled_ptx(target))
            sm = generations[i].sm;
    return sm;
}

static void configure_ptx(Job *job) {
    job->notes->ptx = compiled_ptx(job->target);
    job->notes->sm = compiled_sm(job->target);
    job->notes->max_argument_bytes =
        job->notes->sm >= 70 && job->notes->ptx >= 81 ? MAX_ARGUMENT_BYTES : 4096;
    create_ptx_machine(job, USUAL_EFFORT);
}

/* The time of LLVM's strength reduction grows with the square of a function's addresses, or the
 * cube. The assembler does much the same. */
void choose_effort(Job *job) {
    enum { MOST_REDUCED_ACCESSES = 1024 };
    if (most_accesses(job) <= MOST_REDUCED_ACCESSES) return;
    run_passes(job, "function(infer-address-spaces,dce)");
    create_ptx_machine(job, 0);
}

static const struct Requirement *requirement_of(const char *name) {
    for (size_t i = 0; i < COUNT_OF(requirements); i++)
        if (strstr(name, requirements[i].part)) return &requirements[i];
    return NULL;
}

static bool lacks_sync(const char *name) {
    return (after_prefix(name, ".shfl.") || after_prefix(name, ".vote.")) && !strstr(name, ".sync");
}

/* sm_90a adds a few instructions. Later ones add dozens, down to single forms of cvt and mma. */
static bool may_need_exact_sm(const Job *job, const char *name, bool is_unusual) {
    if (job->notes->sm >= 100) return is_unusual;
    return strstr(name, "wgmma.") || strstr(name, "setmaxnreg.") ||
           strstr(name, "tensormap.replace");
}

static const char *refuse_on_ptx(Job *job, IrValue call) {
    const char *assembly = assembly_of(job, call);
    const char *name = assembly ? assembly : name_of(callee_of(call));
    const char *rest = assembly ? NULL : after_prefix(name, "llvm.nvvm");
    const struct Requirement *needs = rest ? requirement_of(rest) : NULL;
    job->program->has_assembly |= assembly != NULL;
    job->program->needs_exact_sm |= may_need_exact_sm(job, name, assembly || needs);
    if (rest && lacks_sync(rest) && job->notes->sm >= 70)
        return format(job->arena, "%s does not exist on sm_70 and later; use its .sync form", name);
    if (!needs || (needs->sm <= job->notes->sm && needs->ptx <= job->notes->ptx)) return NULL;
    if (needs->sm > job->target->sm)
        return format(job->arena, "%s needs sm_%d, but the target is sm_%d", name, needs->sm,
                      job->target->sm);
    return format(job->arena,
                  "%s needs sm_%d and PTX %d.%d, but LLVM %u and the driver offer sm_%d and PTX "
                  "%d.%d",
                  name, needs->sm, needs->ptx / 10, needs->ptx % 10, llvm.version, job->notes->sm,
                  job->notes->ptx / 10, job->notes->ptx % 10);
}

Target ptx_target(int sm, int driver_version) {
    Target target = {.compiled_sm = compiled_sm,
                     .configure = configure_ptx,
                     .maths_type = libdevice_type,
                     .refuse = refuse_on_ptx,
                     .branches_late = true,
                     .divides_by_zero = true,
                     .has_fast_warps = true,
                     .measures_stack = true,
                     .sm = sm,
                     .ptx = driver_version ? newest_ptx_of_driver(driver_version) : 0};
    set_ptx_passes(&target);
    return target;
}
