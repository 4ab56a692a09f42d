/* The directives of PTX that not every LLVM can write. */
#include "ptx.h"

enum { FIRST_PTX_WITH_EXACT_SM = 80 };

/* Replaces `length` bytes at a place in the code. */
static void splice_code(Job *job, const char *at, size_t length, const char *text) {
    Program *program = job->program;
    program->code =
        format(job->arena, "%.*s%s%s", (int)(at - program->code), program->code, text, at + length);
    program->code_bytes = strlen(program->code);
}

static void set_directive(Job *job, const char *name, const char *value) {
    const char *old = strstr(job->program->code, name) + strlen(name);
    splice_code(job, old, strcspn(old, ",\n"), value);
}

/* Inline PTX may be newer than LLVM. */
static void open_up_to_assembly(Job *job) {
    bool is_exact = uses_exact_sm(job);
    int ptx = job->target->ptx ? job->target->ptx : is_exact ? FIRST_PTX_WITH_EXACT_SM : 0;
    if (ptx > job->notes->ptx)
        set_directive(job, "\n.version ", format(job->arena, "%d.%d", ptx / 10, ptx % 10));
    if (is_exact) set_directive(job, "\n.target ", format(job->arena, "sm_%da", job->notes->sm));
}

static void require_cluster(Job *job, const Kernel *kernel) {
    const uint32_t *size = kernel->cluster;
    if (job->notes->sm < 90)
        stop(job, "the clusters of %s need sm_90, but the code is for sm_%d", kernel->symbol.plain,
             job->notes->sm);
    const char *entry =
        strstr(job->program->code, format(job->arena, ".entry %s(", kernel->symbol.inside));
    splice_code(job, strstr(entry, "\n{"), 0,
                format(job->arena, "\n.explicitcluster\n.reqnctapercluster %u, %u, %u", size[0],
                       size[1], size[2]));
}

void add_directives(Job *job) {
    if (job->notes->has_assembly) open_up_to_assembly(job);
    for (size_t i = 0; i < job->notes->entries.count; i++) {
        const Kernel *kernel = &job->program->kernels.items[job->notes->entries.items[i].kernel];
        if (kernel->cluster[0]) require_cluster(job, kernel);
    }
}
