/* The CPU back end's compiler: from a kernel, which describes one thread, to a function that runs
 * a block. target.c lists the steps.
 *
 * There are two ways. In lockstep, the code between barriers becomes loops over the threads, which
 * LLVM vectorises. Where threads wait for each other in ways that lockstep cannot follow, the
 * kernel becomes resumable: it returns whenever it must wait, and a scheduler calls it again.
 *
 * Until the last step, these calls stand for what depends on the way:
 *
 *   gj.read(Word)          a special register
 *   gj.shared()            the block's shared memory
 *   gj.yield(ThreadState)  waits for other threads
 *   gj.exit()              ends the thread */
#ifndef GJ_SIMT_H
#define GJ_SIMT_H

#include "../../../ir/divergence.h"
#include "../../portable/portable.h"
#include "../worker.h"

/* The parameters of CpuKernel.run. */
enum { RUN_ARGUMENTS, RUN_WORKER, RUN_LOCALS };

/* The steps. Those that take plans fill in one for each entry. */
INTERNAL void lower_collectives(Job *job);
INTERNAL void add_pauses(Job *job);
INTERNAL Map lower_leaving(Job *job); /* returns the set of functions that may yield */
INTERNAL bool run_in_lockstep(Job *job, IrValue function, const Map *yielding, KernelPlan *plan);
INTERNAL uint64_t make_resumable(Job *job, IrValue function, const Map *yielding); /* frame bytes */
INTERNAL bool is_collective(Job *job, IrValue call);

/* placeholders.c */
INTERNAL IrValue build_read(Job *job, Word word);
INTERNAL IrValue build_constant_call(Job *job, const char *name); /* gj.shared or gj.worker */
INTERNAL IrValue build_yield(Job *job, ThreadState state);
INTERNAL int word_read_by(IrValue instruction); /* or -1 */
INTERNAL bool is_barrier(IrValue instruction);
INTERNAL void gather_reads(Job *job, IrValue function); /* at its start */
INTERNAL void link_cpu_runtime(Job *job);
INTERNAL void lower_placeholders(Job *job);

/* leave.c */
INTERNAL bool may_call(const Map *functions, IrValue instruction);
INTERNAL void build_leave(Job *job, IrValue function); /* a return whose value is not used */

/* thread_loop.c */

/* Instructions that become the body of one loop over the threads. */
typedef struct Run {
    IrValue first, end; /* the end is not part of it */
    Values members;
    Values deaths;    /* its branches to the exit */
    Values saves;     /* its stores of values for later runs */
    const Node *node; /* where it begins */
    bool masked;      /* some threads may have ended before it */
    Map copies;       /* a value of another run -> what stands for it here */
} Run;

typedef struct Lockstep {
    Job *job;
    IrValue function;
    Divergence divergence;
    LIST(Run *) runs;
    Map run_of; /* by instruction */
    Map array_of_save;
    uint64_t thread_bytes; /* of the arrays that hold a value for each thread */
    uint64_t alive;        /* the array that says which threads have not ended */
    bool is_parallel;      /* the threads have their own local variables */
} Lockstep;

INTERNAL uint64_t add_thread_array(Lockstep *lockstep, uint64_t bytes, uint64_t alignment);
INTERNAL IrValue build_element(Lockstep *lockstep, uint64_t array, IrType type, IrValue thread);
INTERNAL void build_thread_loops(Lockstep *lockstep);

/* Arrays of 1,024 would all compete for the same few sets of the cache. */
enum { THREAD_ARRAY_LENGTH = MAX_BLOCK_THREADS + 16 };

#endif
