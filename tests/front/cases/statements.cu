#if defined(A) or not defined(B)
#define WORDS 1
#endif
constexpr int dims[2] = {4, 8};
constexpr __device__ int triangle(int n) {
    int sum = 0;
    for (int i = 1; i <= n; i++) sum += i;
    return sum;
}

__global__ void __maxnreg__(32) k() {
    int x[triangle(3)] = {3, 0, 2}, rounds = 0;
    __shared__ int s[dims[1]];
    if (int n = x[0]) x[3] = n;
    if (int n = x[1]; n < 1) x[4] = 1; else x[4] = n;
    while (int m = x[2]) x[2] = m - 1, rounds++;
    switch (int m = x[0]) { case 3: x[5] = m; }
    assert(x[3] == 3 && x[4] == 1 && rounds == 2 && x[5] == 3);
    (x[0] ? x[1] : x[2]) = 9;
    assert(x[1] == 9 and not x[2] and (x[0] bitand 1) and WORDS);
    assert(sizeof s == 32 && sizeof x == 24);
}
