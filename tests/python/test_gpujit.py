"""python/gpujit.py with NumPy, and with CuPy where that has a GPU."""
import os
import signal
import threading
import unittest

import numpy as np

import gpujit

SOURCE = """
__global__ void saxpy(float a, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] += a * x[i];
}
struct Pair { short n; double v; };
__global__ void kinds(double *out, unsigned char c, long n, float3 v, Pair p, const Pair *q,
                      const float2 *z, int *none) {
    *out = c + n + v.z + p.n + p.v + q[1].v + z->y + !none;
}
template <class T> __global__ void fill(T (*x)[3]) { x[threadIdx.y][threadIdx.x] = VALUE; }
__global__ void spin(int *x) { while (!*x) {} }
"""


def find_cupy():
    try:
        import cupy
        cupy.zeros(1)
        return cupy if "OpenCL" not in gpujit.default_context().device_name != "cpu" else None
    except Exception:
        return None


class Launches(unittest.TestCase):
    module = gpujit.compile('#include "value.h"\n' + SOURCE, defines={"BASE": 6},
                            headers={"value.h": "#define VALUE (BASE + 1)"}, name="k.cu")

    def setUp(self):
        self.x, self.y = np.arange(8, dtype="f4"), np.ones(8, "f4")

    def test_arrays_are_copied_both_ways(self):
        self.x.flags.writeable = False
        self.module.saxpy[2, 4](2, self.x, self.y)
        self.module.saxpy.over(4, 2)(np.float32(1), self.x[4:], self.y[:4])
        self.assertEqual(self.y.tolist(), [5, 8, 11, 14, 9, 11, 13, 15])

    def test_every_kind_of_parameter(self):
        pair, out = np.dtype([("n", "i2"), ("v", "f8")], align=True), np.zeros(1)
        pairs = np.array([(1, 2), (3, 4)], pair)
        self.module.kinds[1, 1](out, 200, -1000, (0, 0, .5), pairs[0], pairs, np.array([8j], "c8"), None)
        self.assertEqual(out[0], 200 - 1000 + .5 + 1 + 2 + 4 + 8 + 1)

    def test_instances_and_shapes(self):
        x = np.zeros((2, 3), "i2")
        self.module["fill<short>"][1, (3, 2)](x)
        self.assertEqual(x.tolist(), [[7] * 3] * 2)

    def test_a_view_has_its_own_bounds(self):
        with self.assertRaises(gpujit.KernelError) as caught:
            self.module.saxpy[1, 4](1, self.x[:3], self.y)
        error = caught.exception
        self.assertIn("x[3]", str(error))
        self.assertEqual((error.fault, error.thread, error.frames[0][:3]),
                         ("bounds", (3, 0, 0), ("saxpy", "k.cu", 5)))

    def test_wrong_arguments_are_named(self):
        x, y = self.x, self.y
        for error, text, args in [
                (TypeError, r"argument 2 \(const float \*x\) has elements of float64", (1, x.astype("f8"), y)),
                (TypeError, "has elements of >f4", (1, x.astype(">f4"), y)),
                (TypeError, "needs an array, not list", (1, [1.0], y)),
                (TypeError, "needs a number, not str", ("1", x, y)),
                (TypeError, "takes 3 arguments", (1, x)),
                (ValueError, "not contiguous", (1, x[::2], y)),
                (ValueError, "not contiguous", (1, x.reshape(2, 4).T, y)),
                (ValueError, "read-only", (1, x, np.frombuffer(bytes(32), "f4")))]:
            with self.assertRaisesRegex(error, text):
                self.module.saxpy[1, 1](*args)
        self.assertRaisesRegex(gpujit.Error, "1024", self.module.saxpy[1, 2000], 1, x, y)
        self.assertRaisesRegex(AttributeError, "no kernel named saxpi", lambda: self.module.saxpi)
        self.assertRaisesRegex(gpujit.CompileError, "kernel.cu:1:", gpujit.compile, "__global__ void k() { z; }")

    def test_gradients(self):
        d_y, d_x, d_a = np.full(8, 2, "f4"), np.zeros(8, "f4"), np.zeros(1, "f4")
        self.module.saxpy.gradient("y, x, a")[1, 8](3, self.x, self.y, d_y, d_x, d_a)
        self.assertEqual((d_x[0], d_a[0], self.y[1]), (6, 56, 1))

    def test_ctrl_c_stops_a_kernel(self):
        spin = self.module.spin[1, 1]
        spin(np.ones(1, "i4"))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        with self.assertRaises(KeyboardInterrupt) as caught:
            spin(np.zeros(1, "i4"))
        self.assertIn("stopped in this loop", str(caught.exception.__cause__))

    def test_a_closed_context_is_refused(self):
        with gpujit.Context("cpu") as context:
            launch = context.compile("__global__ void k() {}").k[1, 1]
        self.assertRaisesRegex(gpujit.Error, "closed", launch)

    @unittest.skipUnless(find_cupy(), "no CuPy")
    def test_device_arrays(self):
        cupy = find_cupy()
        for stream in cupy.cuda.Stream.null, cupy.cuda.Stream(non_blocking=True):
            with stream:
                x, y = cupy.arange(8, dtype="f4"), cupy.ones(8, "f4")
                self.module.saxpy[1, 8](2, x, y)
                self.module.saxpy[1, 8](1, x, y)
                self.assertEqual(float(y.sum()), 92)
                with self.assertRaisesRegex(gpujit.KernelError, r"x\[7\]"):
                    self.module.saxpy[1, 8](2, x[:7], y)
                    gpujit.sync()


if __name__ == "__main__":
    unittest.main()
