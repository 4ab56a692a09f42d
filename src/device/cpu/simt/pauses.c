/* One worker runs a whole block, so a thread pauses where it may be waiting for another. */
#include "simt.h"

void add_pauses(Job *job) {
    bool shares_memory = find_function(job, "gj.shared") != NULL;
    FOR_BODIES (function, job->module) {
        if (after_prefix(name_of(function), "gj.")) continue;
        Graph graph = graph_of(job, function);
        bool may_share = shares_memory || shares_by_volatile(job, function);
        FOR_INSTRUCTIONS (access, function) {
            if (job->request->sanitize &&
                calls_named(access, "gj.poll")) { /* it may wait with a race */
                build_after(job, access);
                build_yield(job, THREAD_PAUSED);
            }
            if (!needs_pause(job, &graph, access, may_share)) continue;
            build_before(job, llvm.GetNextInstruction(access));
            build_yield(job, THREAD_PAUSED);
        }
    }
}
