/* Groups that are larger than a warp. */
#include "../test.h"

static const char *const passing = "#include <cooperative_groups.h>\n"
                                   "__global__ void pass(int *x, int rounds, int culprit) {\n"
                                   "    auto grid = cooperative_groups::this_grid();\n"
                                   "    int i = grid.thread_rank(), n = grid.size();\n"
                                   "    for (int round = 0; round < rounds; round++) {\n"
                                   "        int next = x[(i + 67) % n + (i == culprit) * n];\n"
                                   "        grid.sync();\n"
                                   "        x[i] = next + 1;\n"
                                   "        sync(grid);\n"
                                   "    }\n}";

TEST(a_grid_sync_orders_all_blocks_and_survives_a_fault) {
    enum { COUNT = 6 * 5 * 64, ROUNDS = 9 };
    gj_kernel *kernel = kernel_of(passing);
    gj_shape shape = {.grid = {6, 5}, .block = {16, 4}};
    int x[COUNT];
    for (int culprit = 0; culprit < 200; culprit += 64 + 1) {
        for (int i = 0; i < COUNT; i++) x[i] = 100 * i;
        FAILS(RUN(kernel, shape, INOUT(x), gj_int(ROUNDS), gj_int(culprit)), GJ_ERROR_EXCEPTION,
              "kernel.cu:6:");
        OK(RUN(kernel, shape, INOUT(x), gj_int(ROUNDS), gj_int(-1)));
        for (int i = 0; i < COUNT; i++) CHECK(x[i] == 100 * ((i + 67 * ROUNDS) % COUNT) + ROUNDS);
    }
    FAILS(RUN(kernel, BLOCKS(100000, 64), INOUT(x), gj_int(0), gj_int(-1)), GJ_ERROR_USAGE,
          "100000 blocks", "room for");
    const gj_kernel_info *info = gj_describe_kernel(kernel);
    OK(RUN(kernel, BLOCKS(info->best_blocks, info->best_threads), INOUT(x), gj_int(0), gj_int(-1)));
}

TEST(tiles_of_several_warps_sync_shuffle_reduce_and_scan) {
    gj_kernel *kernel = kernel_of(
        "namespace cg = cooperative_groups;\n"
        "__global__ void k(int (*y)[6]) {\n"
        "    auto big = cg::tiled_partition<128>(cg::this_thread_block());\n"
        "    int i = threadIdx.x, *own = y[i];\n"
        "    if (big.meta_group_rank() == 1) return;\n"
        "    cg::thread_block_tile<64> small = cg::tiled_partition<64>(big);\n"
        "    own[0] = cg::reduce(big, i, cg::plus<int>()), own[1] = small.shfl(i * .5, 37) * 2;\n"
        "    own[2] = cg::exclusive_scan(small, i), own[3] = big.any(i == 300) + 2 * small.all(i > 10);\n"
        "    small.sync();\n"
        "    own[4] = y[i ^ 63][2], own[5] = small.meta_group_rank();\n}");
    int y[384][6];
    OK(RUN(kernel, BLOCKS(1, 384), OUT(y)));
    for (int i = 0; i < 384; i += i == 127 ? 129 : 1) {
        int first = i & -64;
        CHECK(y[i][0] == (i & -128) * 128 + 127 * 64 && y[i][1] == first + 37 &&
              y[i][2] == (i - first) * (first + i - 1) / 2);
        CHECK(y[i][3] == (i >= 256) + 2 * (i >= 64) && y[i][4] == y[i ^ 63][2] &&
              y[i][5] == i / 64 % 2);
    }
}
