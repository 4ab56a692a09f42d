// Runs the kernels of KERNEL_FILE on dual numbers, one thread after another. It reads a point and a
// direction, and writes each kernel's derivative along that.
#include <cmath>
#include <cstdio>

struct Dual {
    double value, slope;
    Dual(double value = 0, double slope = 0) : value(value), slope(slope) {}
};

static Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.slope + b.slope}; }
static Dual operator*(Dual a, Dual b) {
    return {a.value * b.value, a.slope * b.value + a.value * b.slope};
}
static Dual operator/(Dual a, Dual b) {
    return {a.value / b.value, (a.slope - a.value / b.value * b.slope) / b.value};
}
static void operator+=(Dual &a, Dual b) { a = a + b; }
static bool operator<(Dual a, Dual b) { return a.value < b.value; }
static bool operator>(Dual a, Dual b) { return a.value > b.value; }
static Dual sin(Dual a) { return {std::sin(a.value), std::cos(a.value) * a.slope}; }
static Dual sqrt(Dual a) { return {std::sqrt(a.value), a.slope / (2 * std::sqrt(a.value))}; }

static struct { int x; } threadIdx, blockIdx, blockDim = {48};

#define __global__
#define double Dual
#include KERNEL_FILE
#undef double

int main() {
    enum { ELEMENTS = 256, NUMBERS = 2 * ELEMENTS + 1 };
    static double given[2][NUMBERS];
    void (*const kernels[])(Dual *, Dual *, Dual, int) = {KERNELS};
    if (std::fread(given, sizeof given, 1, stdin) != 1) return 1;
    for (auto kernel : kernels) {
        Dual all[NUMBERS];
        for (int i = 0; i < NUMBERS; i++) all[i] = {given[0][i], given[1][i]};
        for (blockIdx.x = 0; blockIdx.x < 2; blockIdx.x++)
            for (threadIdx.x = 0; threadIdx.x < blockDim.x; threadIdx.x++)
                kernel(all, all + ELEMENTS, all[NUMBERS - 1], 90);
        for (Dual each : all) std::fwrite(&each.slope, sizeof each.slope, 1, stdout);
    }
}
