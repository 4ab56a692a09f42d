// gpujit.h from C++, where GJ_ARGS is built differently.
#include "../../gpujit.h"

#include <cstring>

int main(int argc, char **) {
    gj_shape flat = gj_items(argc, 2L), tiled = gj_blocks(argc + 2, gj_items(16U, argc * 8));
    if (flat.items[1] != 2 || tiled.grid[0] != 3 || tiled.block[1] != 8 || tiled.items[0]) return 1;
    gj_options options = {};
    options.device = "sm_80";
    gj_context *gj = gj_open(&options);
    gj_module *module =
        gj_compile(gj, "define ptx_kernel void @k(i32 %a, i8 %b) { ret void }", nullptr);
    gj_status status =
        gj_launch(gj_get_kernel(module, "k"), gj_shape(), GJ_ARGS(gj_int(1), gj_int(300)));
    bool named = std::strstr(gj_last_error()->message, "argument 2 (i8 b) cannot hold 300");
    return gj_close(gj) || status != GJ_ERROR_USAGE || !named;
}
