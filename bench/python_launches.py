"""A launch through python/gpujit.py, and one through CuPy, on CuPy's arrays."""
import statistics
import time
from typing import Callable

import cupy
import numpy

import gpujit

SOURCE = """extern "C" __global__ void saxpy(float a, const float *x, float *y) {
    y[threadIdx.x] += a * x[threadIdx.x];
}"""


def seconds_each(launch: Callable[[], object]) -> float:
    start = time.perf_counter()
    for _ in range(200):
        launch()
    seconds = (time.perf_counter() - start) / 200
    gpujit.sync()
    return seconds


x, y = cupy.ones((2, 256), cupy.float32)
module, theirs = gpujit.compile(SOURCE), cupy.RawKernel(SOURCE, "saxpy")
rounds = [(seconds_each(lambda: module.saxpy[1, 256](2, x, y)),
           seconds_each(lambda: theirs((1,), (256,), (numpy.float32(2), x, y))))
          for _ in range(21)]
print(*map(statistics.median, zip(*rounds)))
