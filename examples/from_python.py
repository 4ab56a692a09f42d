"""Loads the shared library with ctypes, and sums the squares of an array.

Usage: python3 from_python.py [path of libgpujit.so]
"""

import sys
from ctypes import (CDLL, POINTER, Structure, byref, c_char_p, c_double,
                    c_int, c_size_t, c_uint32, c_uint64, c_void_p, sizeof)


class Arg(Structure):
    _fields_ = [("tag", c_uint32), ("bytes", c_size_t), ("value", c_uint64)]


class Error(Structure):
    """Only the first fields of gj_error."""

    _fields_ = [("status", c_int), ("message", c_char_p)]


def load(path: str) -> CDLL:
    gj = CDLL(path)
    gj.gj_open.restype = gj.gj_reduction.restype = c_void_p
    gj.gj_last_error.restype = POINTER(Error)
    gj.gj_in.restype = Arg
    gj.gj_in.argtypes = [c_void_p, c_size_t]
    gj.gj_close.argtypes = [c_void_p]
    gj.gj_reduction.argtypes = [c_void_p, *[c_char_p] * 5, c_void_p]
    gj.gj_reduce.argtypes = [c_void_p, c_size_t, c_void_p, c_void_p, c_size_t,
                             POINTER(Arg), c_size_t]
    return gj


def main() -> None:
    gj = load(sys.argv[1] if len(sys.argv) > 1 else "libgpujit.so")
    context = gj.gj_open(None)
    kernel = gj.gj_reduction(context, b"const double *x", b"double",
                             b"x[i] * x[i]", b"a + b", b"0", None)
    x = (c_double * 4)(1, 2, 3, 4)
    total = c_double()
    if gj.gj_reduce(kernel, len(x), None, byref(total), sizeof(total),
                    gj.gj_in(x, sizeof(x)), 1):
        sys.exit(gj.gj_last_error().contents.message.decode())
    print(total.value)
    gj.gj_close(context)


if __name__ == "__main__":
    main()
