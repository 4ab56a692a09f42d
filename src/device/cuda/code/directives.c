/* The directives of PTX that not every LLVM can write. */
#include "ptx.h"

enum { FIRST_PTX_WITH_EXACT_SM = 80 };

/* Replaces `length` bytes at a place in the code. */
static void splice_code(Job *job, const char *at, size_t length, const char *text) {
    Bytes *ptx = &job->code->bytes;
    ptx->start =
        format(job->arena, "%.*s%s%s", (int)(at - ptx->start), ptx->start, text, at + length);
    ptx->length = strlen(ptx->start);
}

static void set_directive(Job *job, const char *name, const char *value) {
    const char *old = strstr(job->code->bytes.start, name) + strlen(name);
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
    const char *entry =
        strstr(job->code->bytes.start, format(job->arena, ".entry %s(", kernel->symbol.inside));
    splice_code(job, strstr(entry, "\n{"), 0,
                format(job->arena, "\n.explicitcluster\n.reqnctapercluster %u, %u, %u", size[0],
                       size[1], size[2]));
}

void add_directives(Job *job) {
    if (job->program->has_assembly) open_up_to_assembly(job);
    for (size_t i = 0; i < job->notes->entries.count; i++) {
        const Kernel *kernel = kernel_of_entry(job, &job->notes->entries.items[i]);
        if (kernel->cluster[0]) require_cluster(job, kernel);
    }
}
