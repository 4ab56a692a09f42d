/* Ctrl-C and --timeout. A kernel that cannot be stopped ends with the process. */
#define _DEFAULT_SOURCE
#include "cli.h"

#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

enum { TICK_MICROSECONDS = 50000, MOST_TICKS = 100 };

static gj_stream *watched;
static volatile sig_atomic_t ticks;

static void start_ticks(double seconds) {
    long microseconds = (long)(seconds * 1e6) + (seconds > 0);
    struct itimerval timer = {{0, TICK_MICROSECONDS},
                              {microseconds / 1000000, microseconds % 1000000}};
    setitimer(ITIMER_REAL, &timer, NULL);
}

static void stop_stream(int number) {
    static const char message[] =
        "gpujit: the kernel did not stop; it is in no loop that looks for that\n";
    gj_stop(watched);
    if (number == SIGINT) start_ticks(TICK_MICROSECONDS * 1e-6);
    if (++ticks <= MOST_TICKS) return;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_FAILURE);
}

/* A second Ctrl-C ends the process at once. */
void watch_stream(gj_stream *stream, double timeout) {
    watched = stream;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = stop_stream, .sa_flags = SA_RESTART},
              NULL);
    sigaction(SIGINT,
              &(struct sigaction){.sa_handler = stop_stream,
                                  .sa_flags = (int)(SA_RESTART | SA_RESETHAND)},
              NULL);
    start_ticks(timeout);
}

void end_watch(void) {
    signal(SIGINT, SIG_DFL);
    start_ticks(0);
}
