/* Living in someone else's process: its threads' settings, its forks and its exit. */
#include "os.h"

#include <string.h>

/* The C library's functions for this are in libm, which a program need not link, and would add a
 * tenth to the time of a launch. */
#if defined(__x86_64__)

enum { USUAL_SSE = 0x1F80, USUAL_X87 = 0x37F, SSE_FLAGS = 0x3F };

static uint64_t x87_state(void) {
    uint16_t control = 0, status = 0;
    __asm__ volatile("fnstcw %0; fnstsw %1" : "=m"(control), "=m"(status) : : "memory");
    return (uint64_t)(status & 0xFF) << 16 | control;
}

static void set_x87_state(uint64_t state) {
    uint32_t environment[7] = {0};
    __asm__ volatile("fnstenv %0" : "=m"(environment));
    environment[0] = state & 0xFFFF;
    environment[1] = (environment[1] & ~0xFFU) | (uint32_t)(state >> 16);
    __asm__ volatile("fldenv %0" : : "m"(environment) : "memory");
}

static FloatState float_state(void) {
    uint32_t sse = 0;
    __asm__ volatile("stmxcsr %0" : "=m"(sse) : : "memory");
    return (FloatState){{sse, x87_state()}};
}

static void set_float_state(FloatState state) {
    FloatState now = float_state();
    uint32_t sse = (uint32_t)state.words[0];
    if (now.words[0] != sse) __asm__ volatile("ldmxcsr %0" : : "m"(sse) : "memory");
    if (now.words[1] != state.words[1]) set_x87_state(state.words[1]);
}

static FloatState usual_float_state(FloatState now) {
    return (FloatState){
        {USUAL_SSE | (now.words[0] & SSE_FLAGS), USUAL_X87 | (now.words[1] & SSE_FLAGS << 16)}};
}

#elif defined(__aarch64__)

static FloatState float_state(void) {
    FloatState state;
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr"
                     : "=r"(state.words[0]), "=r"(state.words[1])
                     :
                     : "memory");
    return state;
}

static void set_float_state(FloatState state) {
    __asm__ volatile("msr fpcr, %0; msr fpsr, %1"
                     :
                     : "r"(state.words[0]), "r"(state.words[1])
                     : "memory");
}

static FloatState usual_float_state(FloatState now) { return (FloatState){{0, now.words[1]}}; }

#else

static FloatState float_state(void) { return (FloatState){{0}}; }
static void set_float_state(FloatState state) { (void)state; }
static FloatState usual_float_state(FloatState now) { return now; }

#endif

CallerState put_caller_aside(void) {
    CallerState caller = {float_state(), 0};
    FloatState usual = usual_float_state(caller.floats);
    if (memcmp(&usual, &caller.floats, sizeof usual) != 0) set_float_state(usual);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &caller.cancel_state);
    return caller;
}

void restore_caller(CallerState caller) {
    set_float_state(caller.floats);
    pthread_setcancelstate(caller.cancel_state, NULL);
}

void end_if_cancelled(void) { pthread_testcancel(); }

void run_around_forks(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    pthread_atfork(before, in_parent, in_child);
}

static unsigned forks;
static void count_fork(void) { forks++; }
static void watch_forks(void) { run_around_forks(NULL, NULL, count_fork); }

unsigned fork_count(void) {
    static Once once = NOT_YET_RUN;
    run_once(&once, watch_forks);
    return forks;
}

/* What atexit is built on. A handler that has a key of its own can be taken off again, and is not
 * run when a plug-in is unloaded. */
int __cxa_atexit(void (*handler)(void *), void *data, void *key);
void __cxa_finalize(void *key);

static __thread bool is_withdrawing;

static void run_exit_hook(void *data) {
    ExitHook *hook = data;
    if (!is_withdrawing) hook->run();
}

void withdraw_exit_hook(ExitHook *hook) {
    is_withdrawing = true;
    __cxa_finalize(hook);
    is_withdrawing = false;
}

void run_first_at_exit(ExitHook *hook) {
    withdraw_exit_hook(hook);
    __cxa_atexit(run_exit_hook, hook, hook);
}
