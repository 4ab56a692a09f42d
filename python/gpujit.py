"""gpujit from Python: compiles CUDA kernels, and launches them with checks.

    module = gpujit.compile(source)
    module.saxpy[grid, block](2, x, y)

An array is NumPy's, or anything that has __cuda_array_interface__. See docs/python.md.
"""

import atexit
import ctypes
import operator
import os
import re
import signal
import struct
import sys
import threading
import weakref
from ctypes import POINTER, Structure, c_bool, c_char_p, c_double, c_int, c_size_t, c_void_p
from functools import lru_cache
from typing import Any, Callable, Mapping, NamedTuple, Optional, Sequence, Union

# The structs of gpujit.h


class _Frame(Structure):
    _fields_ = [("function", c_char_p), ("file", c_char_p), ("line", c_int), ("column", c_int)]


class _Error(Structure):
    _fields_ = [("status", c_int), ("message", c_char_p), ("frames", POINTER(_Frame)),
                ("frame_count", c_size_t), ("fault", c_int), ("kernel", c_char_p),
                ("block", ctypes.c_uint * 3), ("thread", ctypes.c_uint * 3)]


class _Options(Structure):
    _fields_ = [("device", c_char_p), ("cache_dir", c_char_p), ("strict_pointers", c_bool)]


class _CompileOptions(Structure):
    _fields_ = [("name", c_char_p), ("length", c_size_t), ("defines", POINTER(c_char_p)),
                ("include_dirs", POINTER(c_char_p)), ("unchecked", c_bool), ("fast_math", c_bool),
                ("prelude", c_char_p), ("stack_bytes", c_size_t), ("sanitize", c_bool),
                ("profile", c_bool), ("headers", POINTER(c_char_p)), ("line_info", c_bool)]


class _Param(Structure):
    _fields_ = [("name", c_char_p), ("type", c_char_p), ("kind", c_int), ("bytes", c_size_t),
                ("is_seed", c_bool)]


class _KernelInfo(Structure):
    _fields_ = [("name", c_char_p), ("params", POINTER(_Param)), ("param_count", c_size_t)]


class _Shape(Structure):
    _fields_ = [("grid", c_size_t * 3), ("items", c_size_t * 3), ("block", c_size_t * 3),
                ("shared_bytes", c_size_t), ("stream", c_void_p)]


class _Arg(Structure):
    _fields_ = [("tag", ctypes.c_uint32), ("bytes", c_size_t), ("value", ctypes.c_uint64)]


_FUNCTIONS: dict[str, list[Any]] = {  # the result, then the parameters
    "last_error": [POINTER(_Error)],
    "open": [c_void_p, POINTER(_Options)],
    "close": [c_int, c_void_p],
    "device_name": [c_char_p, c_void_p],
    "compile": [c_void_p, c_void_p, c_char_p, POINTER(_CompileOptions)],
    "compile_file": [c_void_p, c_void_p, c_char_p, POINTER(_CompileOptions)],
    "warnings": [c_char_p, c_void_p],
    "get_kernel": [c_void_p, c_void_p, c_char_p],
    "gradient": [c_void_p, c_void_p, c_char_p],
    "describe_kernel": [POINTER(_KernelInfo), c_void_p],
    "launch": [c_int, c_void_p, _Shape, c_char_p, c_size_t],
    "sync": [c_int, c_void_p],
    "default_stream": [c_void_p, c_void_p],
    "stream_wrap": [c_void_p, c_void_p, c_void_p],
    "stream_sync": [c_int, c_void_p],
    "stream_destroy": [c_int, c_void_p],
    "stop": [c_int, c_void_p],
    "int": [_Arg, ctypes.c_int64],
    "uint": [_Arg, ctypes.c_uint64],
    "float": [_Arg, c_double],
    **{name: [_Arg, c_void_p, c_size_t] for name in ("span", "struct", "in", "inout")},
}


def _load() -> ctypes.CDLL:
    """Looks in the prefix that this file is installed in, then in a checkout's build."""
    here = os.path.dirname(os.path.realpath(__file__))
    nearby = [os.path.join(here, folder, "libgpujit.so") for folder in ("../..", "../build")]
    library = ctypes.CDLL(os.environ.get("GPUJIT_LIBRARY")
                          or next((path for path in nearby if os.path.exists(path)), "libgpujit.so"))
    for name, (result, *params) in _FUNCTIONS.items():
        function = getattr(library, "gj_" + name)
        function.restype, function.argtypes = result, params
    return library


_gj = _load()

# Errors


class Frame(NamedTuple):
    function: str
    file: str
    line: int
    column: int


class Error(Exception):
    """A failed call. Its text is the whole report, and `frames` is the trace, innermost first."""

    def __init__(self, message: str, frames: Sequence[Frame] = ()) -> None:
        super().__init__(message)
        self.frames = list(frames)


class CompileError(Error):
    """The source has an error, or a kernel has no gradient."""


class KernelError(Error):
    """A kernel failed. The context still works."""

    fault = ""  # as "bounds" for GJ_FAULT_BOUNDS
    block: tuple[int, ...] = ()
    thread: tuple[int, ...] = ()


_FAULTS = ("none bounds misaligned divide assert throw out_of_memory stack trap stopped race unset "
           "barrier").split()


def _text(value: bytes) -> str:
    return value.decode(errors="replace")


def _last_error() -> Error:
    last = _gj.gj_last_error().contents
    frames = [Frame(_text(frame.function), _text(frame.file), frame.line, frame.column)
              for frame in last.frames[:last.frame_count]]
    error = {4: CompileError, 5: KernelError}.get(last.status, Error)(_text(last.message), frames)
    if isinstance(error, KernelError):
        error.fault = _FAULTS[last.fault]
        error.block, error.thread = tuple(last.block), tuple(last.thread)
    return error


def _checked(handle: Any) -> Any:
    if not handle:
        raise _last_error()
    return handle


# Ctrl-C. Python runs no handler while the main thread is in gpujit, but it does tell a pipe.

_awaited: list[int] = []


@lru_cache(maxsize=None)
def _interrupt_pipe(process: int) -> int:
    reader, writer = os.pipe()
    os.set_blocking(writer, False)

    def watch() -> None:
        while True:
            if signal.SIGINT in os.read(reader, 64):
                for stream in _awaited[:]:
                    _gj.gj_stop(stream)

    threading.Thread(target=watch, name=f"gpujit {process}", daemon=True).start()
    return writer


def _wait(stream: int, call: Callable[..., int], *args: Any) -> None:
    """Makes a call that waits for the stream."""
    status: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()
    earlier = signal.set_wakeup_fd(_interrupt_pipe(os.getpid())) if is_main else None
    try:
        _awaited.extend([stream] if is_main else [])
        status.extend(map(call, *zip(args)))  # kept even if the interrupt is raised on return
    except KeyboardInterrupt as interrupt:
        if any(status):
            raise interrupt from _last_error()
        raise
    finally:
        if earlier is not None:
            _awaited.clear()
            signal.set_wakeup_fd(earlier)
    if any(status):
        raise _last_error()


# Arguments

_INT, _UINT, _FLOAT = (maker(0).tag for maker in (_gj.gj_int, _gj.gj_uint, _gj.gj_float))
_SPAN, _STRUCT, _IN, _INOUT = (getattr(_gj, "gj_" + name)(None, 0).tag
                               for name in ("span", "struct", "in", "inout"))
_pack_signed, _pack_unsigned, _pack_real = (struct.Struct("IN" + code).pack for code in "qQd")

_NUMBERS = {"bool": "b1", "char": "i1", "signed char": "i1", "unsigned char": "u1", "short": "i2",
            "unsigned short": "u2", "int": "i4", "unsigned": "u4", "unsigned int": "u4",
            "long": "i8", "unsigned long": "u8", "long long": "i8", "unsigned long long": "u8",
            "half": "f2", "float": "f4", "double": "f8", "longlong": "i8", "uchar": "u1",
            "ushort": "u2", "uint": "u4", "ulong": "u8", "ulonglong": "u8"}
_CODES = dict(zip("i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8".split(), "bBhHiIqQefd"))


def _number_in(type_name: str) -> Optional[str]:
    """As "f4" for float, const float2 * and float (*)[8]. None for a struct."""
    plain = re.sub(r"\b(const|volatile|__restrict__|restrict)\b|\[\d*\]|[()]|\b__", "", type_name)
    return _NUMBERS.get(plain.replace("*", "", 1).strip().rstrip("1234"))


def _bytes_of_array(interface: Mapping[str, Any], label: str) -> int:
    size = int(interface["typestr"][2:])
    strides = interface.get("strides")
    for axis, length in reversed(list(enumerate(interface["shape"]))) if strides else ():
        if length > 1 and strides and strides[axis] != size and all(interface["shape"]):
            raise ValueError(f"{label} is not contiguous in C's order")
        size *= length
    for length in () if strides else interface["shape"]:
        size *= length
    return size


class _Call:
    """What one launch's arguments ask of it."""

    __slots__ = ("has_host_array", "streams", "kept")

    def __init__(self) -> None:
        self.has_host_array = False
        self.streams: list[int] = []  # CUDA's, on which the arrays may still be written
        self.kept: list[Any] = []


_Packer = Callable[[Any, _Call], bytes]


class _Seen(dict[int, bytes]):
    """The CuPy arrays that a parameter has taken, packed, by their id. Their address and type never
    change, and asking for them again would take longer than the launch."""

    def __init__(self) -> None:
        self.watchers: dict[int, Any] = {}

    def add(self, array: Any, packed: bytes) -> None:
        key = id(array)
        self[key] = packed
        self.watchers[key] = weakref.ref(array, lambda _: (self.pop(key), self.watchers.pop(key)))


def _array_packer(type_name: str, label: str, is_consumed: bool, seen: "_Seen") -> _Packer:
    number = _number_in(type_name)
    accepted = {order + kind for order in "<|" for kind in (number, number.replace("f4", "c8")
                .replace("f8", "c16") if "2" in type_name else number)} if number else set()
    is_const = "const " in type_name.rpartition("*")[0]

    def pack(array: Any, call: _Call) -> bytes:
        if array is None:
            return _pack_unsigned(_SPAN, 0, 0)
        on_device = getattr(array, "__cuda_array_interface__", None)
        interface = on_device or getattr(array, "__array_interface__", None)
        if not interface or not (on_device or hasattr(array, "__len__")):
            raise TypeError(f"{label} needs an array, not {type(array).__name__}")
        kind = interface["typestr"]
        if kind not in accepted and (number or kind[0] == ">" or kind[1] not in "biufcV"):
            raise TypeError(f"{label} has elements of {getattr(array, 'dtype', kind)}")
        address, is_read_only = interface["data"]
        if is_read_only and not is_const and (on_device or not is_consumed):
            raise ValueError(f"{label} is read-only, but the kernel may write it")
        if not on_device:
            call.has_host_array = True
        elif (interface.get("stream") or 1) != 1:
            call.streams.append(interface["stream"])
        tag = _SPAN if on_device else _IN if is_const or is_read_only else _INOUT
        packed = _pack_unsigned(tag, _bytes_of_array(interface, label), address)
        if type(array) is getattr(sys.modules.get("cupy"), "ndarray", None):
            seen.add(array, packed)
        return packed

    return pack


def _integer_packer(label: str) -> _Packer:
    def pack(value: Any, call: _Call) -> bytes:
        try:
            value = operator.index(value)
            return _pack_signed(_INT, 0, value) if value < 0 else _pack_unsigned(_UINT, 0, value)
        except TypeError:
            raise TypeError(f"{label} needs an integer, not {type(value).__name__}") from None
        except struct.error:
            raise OverflowError(f"{label} cannot hold {value}") from None

    return pack


def _real_packer(label: str) -> _Packer:
    def pack(value: Any, call: _Call) -> bytes:
        try:
            return _pack_real(_FLOAT, 0, value)
        except struct.error:
            raise TypeError(f"{label} needs a number, not {type(value).__name__}") from None

    return pack


def _struct_packer(type_name: str) -> _Packer:
    code = _CODES.get(_number_in(type_name) or "")

    def pack(value: Any, call: _Call) -> bytes:
        if code and isinstance(value, (tuple, list)):
            value = struct.pack(code * len(value), *value)
        data = memoryview(value).tobytes()
        call.kept.append(ctypes.create_string_buffer(data))
        return _pack_unsigned(_STRUCT, len(data), ctypes.addressof(call.kept[-1]))

    return pack


def _packer(kernel: str, place: int, param: _Param, seen: _Seen) -> _Packer:
    type_name = _text(param.type)
    label = f"{kernel}: argument {place + 1} ({type_name} {_text(param.name)})".replace("* ", "*")
    if param.kind == 2:
        return _array_packer(type_name, label, param.is_seed, seen)
    if param.kind == 3:
        return _struct_packer(type_name)
    return _real_packer(label) if param.kind == 1 else _integer_packer(label)


# Kernels

Extents = Union[int, Sequence[int]]


def _extents(extents: Extents) -> Any:
    lengths = list(extents) if isinstance(extents, Sequence) else [extents]
    if not 1 <= len(lengths) <= 3 or min(map(operator.index, lengths)) < 0:
        raise ValueError(f"{extents} is not one to three lengths")
    return (c_size_t * 3)(*(lengths if all(lengths) else [0]))


class Kernel:
    """kernel[grid, block](...) launches it; a third number is its dynamic shared bytes."""

    def __init__(self, context: "Context", handle: int) -> None:
        info = _checked(_gj.gj_describe_kernel(handle)).contents
        self.name = _text(info.name)
        self._context, self._handle = context, handle
        self._seen = [_Seen() for _ in range(info.param_count)]
        self._packers = [_packer(self.name, i, info.params[i], seen) for i, seen in enumerate(self._seen)]
        self._launcher = lru_cache(maxsize=64, typed=True)(self._make_launcher)

    def __getitem__(self, shape: tuple[Any, ...]) -> Callable[..., None]:
        return self._launcher("grid", *shape)

    def over(self, items: Extents, block: Extents = 0,
             shared_bytes: int = 0) -> Callable[..., None]:
        """A launch of at least so many threads. Without a block, gpujit chooses one."""
        return self._launcher("items", items, block, shared_bytes)

    def gradient(self, names: str) -> "Kernel":
        """Takes this kernel's arguments, then an array for the adjoint of each name."""
        self._context._require_open()
        return Kernel(self._context, _checked(_gj.gj_gradient(self._handle, names.encode())))

    def _make_launcher(self, field: str, extents: Extents, block: Extents,
                       shared_bytes: int = 0) -> Callable[..., None]:
        shape = _Shape(block=_extents(block), shared_bytes=shared_bytes)
        setattr(shape, field, _extents(extents))
        context, handle, packers, gj_launch = self._context, self._handle, self._packers, _gj.gj_launch

        recalls = [seen.get for seen in self._seen]

        def launch(*args: Any) -> None:
            if len(args) != len(packers):
                raise TypeError(f"{self.name} takes {len(packers)} arguments, not {len(args)}")
            call = _Call()
            packed, has_recalled = b"", False
            for arg, recall, pack in zip(args, recalls, packers):
                known = recall(id(arg))
                packed += known or pack(arg, call)
                has_recalled = has_recalled or known is not None
            if has_recalled and (current := sys.modules["cupy"].cuda.get_current_stream().ptr) > 1:
                call.streams.append(current)
            if not context._handle:
                context._require_open()
            for stream in call.streams:
                context._wait_for_foreign(stream)
            if call.has_host_array:
                _wait(context._stream, gj_launch, handle, shape, packed, len(args))
            elif gj_launch(handle, shape, packed, len(args)):
                raise _last_error()
            if call.streams:  # which need not wait for ours
                context.sync()

        return launch


class Module:
    """Has each kernel as an attribute, and as module["reduce<float, 256>"]."""

    def __init__(self, context: "Context", handle: int) -> None:
        self._context, self._handle = context, handle
        self._kernels: dict[str, Kernel] = {}

    def __getitem__(self, name: str) -> Kernel:
        if name not in self._kernels:
            self._context._require_open()
            handle = _checked(_gj.gj_get_kernel(self._handle, name.encode()))
            self._kernels[name] = Kernel(self._context, handle)
        return self._kernels[name]

    def __getattr__(self, name: str) -> Kernel:
        try:
            self.__dict__[name] = kernel = self[name]
        except CompileError:
            raise
        except Error as error:
            raise AttributeError(str(error)) from None
        return kernel

    def warnings(self) -> str:
        self._context._require_open()
        return _text(_gj.gj_warnings(self._handle))


def _strings(strings: Sequence[Any]) -> Any:
    return (c_char_p * (len(strings) + 2))(*map(os.fsencode, strings))


def _compile_options(defines: Mapping[str, object] = {}, include_dirs: Sequence[str] = (),
                     headers: Mapping[str, str] = {}, name: Optional[str] = None,
                     unchecked: bool = False, fast_math: bool = False, sanitize: bool = False,
                     stack_bytes: int = 0, line_info: bool = False) -> _CompileOptions:
    return _CompileOptions(
        name=os.fsencode(name) if name else None, include_dirs=_strings(include_dirs),
        defines=_strings([f"{macro}={value}" for macro, value in defines.items()]),
        headers=_strings([part for header in headers.items() for part in header]),
        unchecked=unchecked, fast_math=fast_math, sanitize=sanitize, stack_bytes=stack_bytes,
        line_info=line_info)


class Context:
    """A device, as gj_options names it. Its modules live until it is closed."""

    def __init__(self, device: Optional[str] = None) -> None:
        options = _Options(device.encode() if device else None)
        self._handle: Optional[int] = _checked(_gj.gj_open(options))
        self._stream: int = _gj.gj_default_stream(self._handle)
        self.device_name = _text(_gj.gj_device_name(self._handle))

    def __enter__(self) -> "Context":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def compile(self, source: Union[str, bytes], **options: Any) -> Module:
        data = source.encode() if isinstance(source, str) else source
        fields = _compile_options(**options)
        fields.length = len(data)
        return Module(self, _checked(_gj.gj_compile(self._require_open(), data, fields)))

    def compile_file(self, path: Union[str, "os.PathLike[str]"], **options: Any) -> Module:
        return Module(self, _checked(_gj.gj_compile_file(self._require_open(), os.fsencode(path),
                                                         _compile_options(**options))))

    def sync(self) -> None:
        """Waits for launches on device arrays, and raises the first one's exception."""
        _wait(self._stream, _gj.gj_sync, self._require_open())

    def close(self) -> None:
        try:
            if self._handle:
                self.sync()
        finally:
            _gj.gj_close(self._handle)
            self._handle = None

    def _require_open(self) -> int:
        if not self._handle:
            raise Error("the context is closed")
        return self._handle

    def _wait_for_foreign(self, cuda_stream: int) -> None:
        if _gj.gj_stream_destroy(_checked(_gj.gj_stream_wrap(self._handle, cuda_stream))):
            raise _last_error()


@lru_cache(maxsize=None)
def default_context() -> Context:
    """On the default device. An exception that nobody waited for is shown at exit."""
    context = Context()
    atexit.register(context.close)
    return context


def compile(source: Union[str, bytes], **options: Any) -> Module:
    return default_context().compile(source, **options)


def compile_file(path: Union[str, "os.PathLike[str]"], **options: Any) -> Module:
    return default_context().compile_file(path, **options)


def sync() -> None:
    default_context().sync()
