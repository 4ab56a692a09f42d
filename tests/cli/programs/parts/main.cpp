#include "expect.h"
#include <cuda_runtime.h>

extern "C" int *on_device(int value);
void first(int *x), second(int *x);

int main() {
    int *x = on_device(1), value = 0;
    first(x);
    second(x);
    OK(cudaMemcpy(&value, x, sizeof value, cudaMemcpyDeviceToHost));
    EXPECT(value == -48);
    puts("done");
}
