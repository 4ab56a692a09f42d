// cuComplex.h. Quotients and magnitudes scale their operands, so that no square overflows.

using cuFloatComplex = float2;
using cuComplex = float2;
using cuDoubleComplex = double2;
using cufftComplex = float2;
using cufftDoubleComplex = double2;
using cufftReal = float;
using cufftDoubleReal = double;

#define OF_PARTS(name, T) constexpr T##2 name(T x, T y) { return {x, y}; }
OF_PARTS(make_cuFloatComplex, float) OF_PARTS(make_cuComplex, float) OF_PARTS(make_cuDoubleComplex, double)
#define PART(name, T, part) T name(T##2 a) { return a.part; }
PART(cuCrealf, float, x) PART(cuCimagf, float, y) PART(cuCreal, double, x) PART(cuCimag, double, y)
#define CONJUGATE(name, T) T##2 name(T##2 a) { return {a.x, -a.y}; }
CONJUGATE(cuConjf, float) CONJUGATE(cuConj, double)
#define BY_PARTS(name, T, op) T##2 name(T##2 a, T##2 b) { return {a.x op b.x, a.y op b.y}; }
BY_PARTS(cuCaddf, float, +) BY_PARTS(cuCadd, double, +) BY_PARTS(cuCsubf, float, -) BY_PARTS(cuCsub, double, -)
#define COMPLEX_PRODUCT(name, T) T##2 name(T##2 a, T##2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
COMPLEX_PRODUCT(cuCmulf, float) COMPLEX_PRODUCT(cuCmul, double)
#define COMPLEX_PRODUCT_SUM(name, T) \
    T##2 name(T##2 a, T##2 b, T##2 c) { return {a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x}; }
COMPLEX_PRODUCT_SUM(cuCfmaf, float) COMPLEX_PRODUCT_SUM(cuCfma, double)
#define COMPLEX_QUOTIENT(name, T) \
    T##2 name(T##2 a, T##2 b) { \
        T scale = 1 / (fabs(b.x) + fabs(b.y)); \
        a = {a.x * scale, a.y * scale}, b = {b.x * scale, b.y * scale}; \
        scale = 1 / (b.x * b.x + b.y * b.y); \
        return {(a.x * b.x + a.y * b.y) * scale, (a.y * b.x - a.x * b.y) * scale}; \
    }
COMPLEX_QUOTIENT(cuCdivf, float) COMPLEX_QUOTIENT(cuCdiv, double)
#define MAGNITUDE(name, T) \
    T name(T##2 a) { \
        T x = fabs(a.x), y = fabs(a.y), large = x > y ? x : y, ratio = (x > y ? y : x) / large; \
        return large == 0 || isinf(x) || isinf(y) ? x + y : large * sqrt(1 + ratio * ratio); \
    }
MAGNITUDE(cuCabsf, float) MAGNITUDE(cuCabs, double)
double2 cuComplexFloatToDouble(float2 a) { return {a.x, a.y}; }
float2 cuComplexDoubleToFloat(double2 a) { return {(float)a.x, (float)a.y}; }
