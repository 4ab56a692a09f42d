/* Ordinary kernels give right results. */
#include "../test.h"

TEST(saxpy_is_fused_and_exact) {
    enum { N = 100003 };
    float *x = random_floats(N), *y = random_floats(N), *result = scratch(sizeof(float[N]));
    gj_kernel *saxpy = kernel_in("classics", "saxpy");
    void *device_y = upload(y, sizeof(float[N]));
    OK(RUN(saxpy, ITEMS(N), gj_int(N), gj_float(0.3F), gj_ptr(upload(x, sizeof(float[N]))),
           gj_ptr(device_y)));
    OK(gj_sync(device()));
    OK(gj_copy(device(), result, device_y, sizeof(float[N])));
    for (int i = 0; i < N; i++) CHECK(result[i] == fmaf(0.3F, x[i], y[i]));
}

TEST(tiled_matmul) {
    enum { N = 75, BYTES = sizeof(float[N][N]) };
    float *a = random_floats(N * N), *b = random_floats(N * N), *c = scratch(BYTES);
    gj_shape shape = {.items = {N, N}, .block = {16, 16}};
    OK(RUN(kernel_in("classics", "matmul"), shape, gj_in(a, BYTES), gj_in(b, BYTES),
           gj_out(c, BYTES), gj_int(N)));
    for (int i = 0; i < N * N; i++) {
        float sum = 0;
        for (int k = 0; k < N; k++) sum = fmaf(a[i / N * N + k], b[k * N + i % N], sum);
        CHECK(c[i] == sum);
    }
}

TEST(shuffle_reduction) {
    static float x[50001];
    float total = 0, expected = 0;
    for (size_t i = 0; i < COUNT_OF(x); i++) expected += x[i] = (float)(random_bits() % 100);
    OK(RUN(kernel_in("classics", "reduce"), BLOCKS(13, 192), IN(x), OUT(total),
           gj_int(COUNT_OF(x))));
    CHECK(total == expected);
}

TEST(atomic_histogram) {
    static unsigned char bytes[200000];
    int counts[256], expected[256] = {0};
    for (size_t i = 0; i < sizeof bytes; i++) expected[bytes[i] = random_bits() % 251]++;
    OK(RUN(kernel_in("classics", "histogram"), BLOCKS(20, 128), IN(bytes), gj_int(sizeof bytes),
           OUT(counts)));
    CHECK(memcmp(counts, expected, sizeof counts) == 0);
}

TEST(run_time_integer_power) {
    const float bases[] = {2, -1.5F, 0.3F, 7, -1};
    for (int exponent = -3; exponent <= 9; exponent++) {
        float x[COUNT_OF(bases)];
        memcpy(x, bases, sizeof x);
        OK(RUN(kernel_in("classics", "power"), ITEMS(5), INOUT(x), gj_int(exponent), gj_int(5)));
        for (int i = 0; i < 5; i++) CHECK(near(x[i], pow(bases[i], exponent), 1e-6));
    }
}

TEST(harmonic_bond_energy) {
    static double atoms[300][3];
    static struct {
        int first, second;
        double stiffness, rest_length;
    } bonds[1000];
    double energy = 0, expected = 0;
    for (int i = 0; i < 900; i++) atoms[i / 3][i % 3] = random_bits() % 1000 / 100.0;
    atoms[7][1] = INFINITY;
    for (size_t i = 0; i < COUNT_OF(bonds); i++) {
        const double *a = atoms[bonds[i].first = (int)(random_bits() % 300)];
        const double *b = atoms[bonds[i].second = (int)(random_bits() % 300)];
        bonds[i].stiffness = 1 + (double)(i % 5);
        bonds[i].rest_length = 1.25;
        double stretch = hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]) - 1.25;
        if (isfinite(stretch)) expected += 0.5 * bonds[i].stiffness * stretch * stretch;
    }
    OK(RUN(kernel_in("classics", "bond_energy"), ITEMS(1000), IN(atoms), IN(bonds), gj_int(1000),
           OUT(energy)));
    CHECK(near(energy, expected, 1e-12));
}
