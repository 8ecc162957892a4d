"""Foothill's public ABI through ctypes, for the tests and the benchmark."""

import ctypes
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_int64, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

TOOLKIT = Path(os.environ.get("FOOTHILL_TOOLKIT") or Path(__file__).parents[1] / "build/toolkit")

DTYPE_CODES = {
    torch.float32: 0,
    torch.float16: 1,
    torch.int8: 2,
    torch.int32: 3,
    torch.uint8: 4,
    torch.int16: 6,
    torch.uint16: 7,
    torch.uint32: 8,
    torch.int64: 9,
    torch.uint64: 10,
    torch.float64: 11,
    torch.bool: 12,
    torch.complex64: 16,
    torch.complex128: 17,
    torch.bfloat16: 27,
}
FORMAT_ND = 2
HOST_TO_DEVICE, DEVICE_TO_HOST = 1, 2


def _read_prototypes() -> Iterator[tuple[str, dict[str, Any]]]:
    numbers = {
        "bool": c_bool,
        "int8_t": ctypes.c_int8,
        "int": c_int,
        "int32_t": c_int,
        "aclDataType": c_int,
        "int64_t": c_int64,
        "uint64_t": c_uint64,
        "float": ctypes.c_float,
        "double": ctypes.c_double,
    }
    pattern = r"(\w+)GetWorkspaceSize\( ?(.*?), uint64_t \*workspaceSize"
    for header in sorted(TOOLKIT.glob("include/aclnnop/*.h")):
        for name, listed in re.findall(pattern, " ".join(header.read_text().split())):
            pairs = re.findall(r"([\w *]+?) ?(\w+)(?:, |$)", listed)
            yield (
                name,
                {
                    parameter: c_void_p if "*" in type else numbers[type]
                    for type, parameter in pairs
                },
            )


# The parameters of each operator's first phase, before its two outputs.
OPERATORS = dict(_read_prototypes())

# Symbols of the other two libraries are found through this one's dependencies.
lib = ctypes.CDLL(str(TOOLKIT / "lib64/libopapi.so"))


def _declare() -> None:
    numbers = POINTER(c_int64)
    lib.aclGetRecentErrMsg.restype = lib.aclrtGetSocName.restype = c_char_p
    lib.aclCreateTensor.restype = lib.aclCreateScalar.restype = c_void_p
    lib.aclCreateTensor.argtypes = [
        *(numbers, c_uint64, c_int, numbers, c_int64),
        *(c_int, numbers, c_uint64, c_void_p),
    ]
    for kind in ("IntArray", "FloatArray", "BoolArray", "TensorList", "ScalarList"):
        create = getattr(lib, "aclCreate" + kind)
        create.restype, create.argtypes = c_void_p, [c_void_p, c_uint64]
    lib.aclCreateScalar.argtypes = [c_char_p, c_int]
    lib.aclrtMalloc.argtypes = [c_void_p, c_size_t, c_int]
    lib.aclrtMemcpy.argtypes = [c_void_p, c_size_t, c_void_p, c_size_t, c_int]
    lib.aclrtMemset.argtypes = [c_void_p, c_size_t, c_int, c_size_t]
    for name in ("aclrtFree", "aclDestroyTensor", "aclDestroyScalar", "aclDestroyAclOpExecutor"):
        getattr(lib, name).argtypes = [c_void_p]
    for name, parameters in OPERATORS.items():
        getattr(lib, name + "GetWorkspaceSize").argtypes = [
            *parameters.values(),
            c_void_p,
            c_void_p,
        ]
        getattr(lib, name).argtypes = [c_void_p, c_uint64, c_void_p, c_void_p]


_declare()


class AclError(Exception):
    def __init__(self, code: int) -> None:
        self.code = code
        self.message = (lib.aclGetRecentErrMsg() or b"").decode().partition("\n")[0]
        super().__init__(f"{code}: {self.message}")


def check(code: int) -> None:
    if code != 0:
        raise AclError(code)


@contextmanager
def started(settings: Mapping[str, str]) -> Iterator[None]:
    """Runs the body between aclInit and aclFinalize, on device 0, with these variables set."""
    saved = dict(os.environ)
    os.environ.update(settings)
    try:
        check(lib.aclInit(None))
    finally:
        for name in settings:
            os.environ.pop(name)
        os.environ.update(saved)
    try:
        check(lib.aclrtSetDevice(0))
        yield
    finally:
        check(lib.aclFinalize())


class Memory:
    """An aclrtMalloc allocation."""

    def __init__(self, size: int) -> None:
        self.address = 0
        pointer = c_void_p()
        check(lib.aclrtMalloc(byref(pointer), size, 0))
        self.address, self.size = pointer.value or 0, size

    def __del__(self) -> None:
        if self.address:
            check(lib.aclrtFree(self.address))

    def write(self, host: torch.Tensor, at: int = 0) -> None:
        assert host.is_contiguous()
        room = self.size - at
        check(
            lib.aclrtMemcpy(self.address + at, room, host.data_ptr(), host.nbytes, HOST_TO_DEVICE)
        )

    def read(self, at: int = 0, size: int | None = None) -> torch.Tensor:
        host = torch.empty(self.size - at if size is None else size, dtype=torch.uint8)
        size = host.nbytes
        check(lib.aclrtMemcpy(host.data_ptr(), size, self.address + at, size, DEVICE_TO_HOST))
        return host


@dataclass(frozen=True)
class Layout:
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int = 0

    @staticmethod
    def of(view: torch.Tensor) -> "Layout":
        return Layout(tuple(view.shape), view.stride(), int(view.storage_offset()))

    @staticmethod
    def dense(*shape: int) -> "Layout":
        return Layout.of(torch.empty(shape, device="meta"))

    @property
    def count(self) -> int:
        return torch.Size(self.shape).numel()

    @property
    def end(self) -> int:
        """The number of storage elements that the view needs."""
        reach = sum((n - 1) * s for n, s in zip(self.shape, self.strides, strict=True))
        return self.offset + (reach + 1 if self.count else 0)

    def over(self, storage: torch.Tensor) -> torch.Tensor:
        offset = int(storage.storage_offset()) + self.offset
        return storage.as_strided(self.shape, self.strides, offset)


def _numbers(values: Sequence[int]) -> "ctypes.Array[c_int64]":
    return (c_int64 * len(values))(*values)


class Tensor:
    """An aclTensor. `dtype` may be a raw aclDataType."""

    def __init__(
        self,
        address: int | None,
        dtype: torch.dtype | int,
        layout: Layout,
        format: int = FORMAT_ND,
        storage_shape: Sequence[int] = (0,),
    ) -> None:
        self._as_parameter_ = c_void_p(
            lib.aclCreateTensor(
                _numbers(layout.shape),
                len(layout.shape),
                DTYPE_CODES[dtype] if isinstance(dtype, torch.dtype) else dtype,
                _numbers(layout.strides),
                layout.offset,
                format,
                _numbers(storage_shape),
                len(storage_shape),
                address,
            )
        )
        if not self._as_parameter_:
            raise AclError(lib.aclrtGetLastError(0))

    @property
    def shape(self) -> tuple[int, ...]:
        """As the descriptor has it now."""
        sizes, rank = POINTER(c_int64)(), c_uint64()
        check(lib.aclGetViewShape(self, byref(sizes), byref(rank)))
        shape = tuple(sizes[: rank.value])
        ctypes.CDLL("libstdc++.so.6")._ZdaPv(sizes)  # delete[]
        return shape

    def __del__(self) -> None:
        check(lib.aclDestroyTensor(self))


class TensorList:
    """An aclTensorList, which takes over its tensors."""

    def __init__(self, tensors: Sequence[Tensor]) -> None:
        handles = (c_void_p * len(tensors))(*(tensor._as_parameter_ for tensor in tensors))
        self._as_parameter_ = c_void_p(lib.aclCreateTensorList(handles, len(tensors)))
        for tensor in tensors:
            tensor._as_parameter_ = c_void_p()

    def __del__(self) -> None:
        check(lib.aclDestroyTensorList(self))


class IntArray:
    def __init__(self, values: Sequence[int]) -> None:
        self._as_parameter_ = c_void_p(lib.aclCreateIntArray(_numbers(values), len(values)))

    def __del__(self) -> None:
        check(lib.aclDestroyIntArray(self))


class FloatArray:
    def __init__(self, values: Sequence[float]) -> None:
        items = (ctypes.c_float * len(values))(*values)
        self._as_parameter_ = c_void_p(lib.aclCreateFloatArray(items, len(values)))

    def __del__(self) -> None:
        check(lib.aclDestroyFloatArray(self))


class BoolArray:
    def __init__(self, values: Sequence[bool]) -> None:
        items = (c_bool * len(values))(*values)
        self._as_parameter_ = c_void_p(lib.aclCreateBoolArray(items, len(values)))

    def __del__(self) -> None:
        check(lib.aclDestroyBoolArray(self))


class Scalar:
    """An aclScalar with the one element of `value`, as its own dtype or as a raw aclDataType."""

    def __init__(self, value: torch.Tensor, code: int | None = None) -> None:
        data = ctypes.string_at(value.data_ptr(), value.nbytes).ljust(16, b"\0")
        code = DTYPE_CODES[value.dtype] if code is None else code
        self._as_parameter_ = c_void_p(lib.aclCreateScalar(data, code))

    def __del__(self) -> None:
        check(lib.aclDestroyScalar(self))


class ScalarList:
    """An aclScalarList, which takes over its scalars."""

    def __init__(self, scalars: Sequence[Scalar]) -> None:
        handles = (c_void_p * len(scalars))(*(scalar._as_parameter_ for scalar in scalars))
        self._as_parameter_ = c_void_p(lib.aclCreateScalarList(handles, len(scalars)))
        for scalar in scalars:
            scalar._as_parameter_ = c_void_p()

    def __del__(self) -> None:
        check(lib.aclDestroyScalarList(self))


def plan(operator: str, *arguments: object) -> tuple[int, c_void_p]:
    """The first phase. Returns the workspace size and the executor."""
    size, executor = c_uint64(), c_void_p()
    check(getattr(lib, operator + "GetWorkspaceSize")(*arguments, byref(size), byref(executor)))
    return size.value, executor


def run(operator: str, *arguments: object) -> int:
    """Both phases and a synchronise, on the default stream. Returns the workspace size."""
    size, executor = plan(operator, *arguments)
    workspace = Memory(size) if size else None
    try:
        check(getattr(lib, operator)(workspace and workspace.address, size, executor, None))
    except AclError:
        lib.aclDestroyAclOpExecutor(executor)
        raise
    check(lib.aclrtSynchronizeStream(None))
    return size
