"""CuPy's times for the rows of calls.c."""
import statistics
import time
from functools import partial
from typing import Any, Callable

import cupy
import numpy

SAXPY = cupy.RawKernel("""
extern "C" __global__ void saxpy(float *y, const float *x, float a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}""", "saxpy")


def median_seconds(work: Callable[[], None]) -> float:
    work()
    times = []
    for _ in range(51):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def allocate(size: int) -> None:
    cupy.zeros(size, cupy.uint8)
    cupy.cuda.Stream.null.synchronize()


def launch(x: Any, y: Any) -> None:
    result = cupy.asarray(y)
    numbers = numpy.float32(2), numpy.int32(x.size)
    SAXPY((x.size // 256,), (256,), (result, cupy.asarray(x), *numbers))
    result.get(out=y)


for size in 4 << 10, 1 << 20, 64 << 20:
    print("allocate", size, median_seconds(partial(allocate, size)))
for size in 4 << 10, 1 << 20, 16 << 20:
    x, y = numpy.ones((2, size // 4), numpy.float32)
    print("host", size, median_seconds(partial(launch, x, y)))
