/* Recursion needs a larger stack than CUDA's usual one. The limit belongs to the CUDA context,
 * which we share with the application and with our other contexts, and it costs gigabytes. */
#include "gpu.h"

enum { MOST_GPUS = 64 };

typedef struct StackLimit {
    size_t users;
    size_t theirs, ours; /* the application's last, and what we raised that to */
} StackLimit;

static StackLimit stack_limits[MOST_GPUS];
static Lock stack_limits_lock = LOCK_IS_FREE;

/* The application may have lowered it since the last time. */
gj_status raise_stack_limit(Gpu *gpu, size_t bytes) {
    StackLimit *limit = &stack_limits[gpu->handle % MOST_GPUS];
    size_t now = 0;
    take_lock(&stack_limits_lock);
    limit->users += !gpu->needs_stack;
    gpu->needs_stack = true;
    CuResult result = driver.CtxGetLimit(&now, LIMIT_STACK);
    if (!result && now < bytes) {
        if (now != limit->ours) limit->theirs = now;
        limit->ours = round_up(bytes, 16); /* as the driver would */
        result = driver.CtxSetLimit(LIMIT_STACK, limit->ours);
    }
    release_lock(&stack_limits_lock);
    return check_driver(result, "making room for recursion");
}

void restore_stack_limit(Gpu *gpu) {
    StackLimit *limit = &stack_limits[gpu->handle % MOST_GPUS];
    size_t now = 0;
    take_lock(&stack_limits_lock);
    if (gpu->needs_stack && !--limit->users) {
        if (!is_gone(&gpu->device) && !driver.CtxGetLimit(&now, LIMIT_STACK) && now == limit->ours)
            driver.CtxSetLimit(LIMIT_STACK, limit->theirs);
        *limit = (StackLimit){0};
    }
    release_lock(&stack_limits_lock);
}
