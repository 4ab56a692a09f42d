/* The smallest program: four threads say hello. */
#include "gpujit.h"

#include <stdio.h>

int main(void) {
    const char *source =
        "__global__ void hello() { printf(\"hello from thread %d\\n\", threadIdx.x); }";
    gj_context *gj = gj_open(NULL);
    gj_kernel *hello = gj_get_kernel(gj_compile(gj, source, NULL), "hello");
    bool failed = gj_launch(hello, (gj_shape){.items = {4}}, NULL, 0) || gj_sync(gj);
    if (failed) puts(gj_last_error()->message);
    return gj_close(gj) || failed;
}
