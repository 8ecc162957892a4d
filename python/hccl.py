"""One rank of a job, through the public ABI. It needs only NumPy, so that many start quickly."""

import ctypes
import os
import time
from ctypes import byref, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

LIBRARIES = Path(os.environ.get("FOOTHILL_TOOLKIT", Path(__file__).parents[1] / "build/toolkit"))
runtime, hccl, hcomm = (
    ctypes.CDLL(str(LIBRARIES / f"lib64/lib{name}.so")) for name in ("ascendcl", "hccl", "hcomm")
)
runtime.aclGetRecentErrMsg.restype = ctypes.c_char_p

DTYPES = [
    "int8",
    "int16",
    "int32",
    "float16",
    "float32",
    "int64",
    "uint64",
    "uint8",
    "uint16",
    "uint32",
    "float64",
    "bfloat16",
]
SUM, PROD, MAX, MIN = range(4)
ROOT_INFO_BYTES, BY_ADDRESS = 4108, 4


class Failure(Exception):
    pass


class Item(ctypes.Structure):
    _fields_ = (
        ("is_receive", ctypes.c_int),
        ("buffer", c_void_p),
        ("count", c_uint64),
        ("dtype", ctypes.c_int),
        ("peer", c_uint32),
    )


def check(code: int) -> None:
    if code:
        raise Failure(f"{code}: {(runtime.aclGetRecentErrMsg() or b'').decode()}")


def allocate(size: int) -> int:
    address = c_void_p()
    if size:
        check(runtime.aclrtMalloc(byref(address), c_size_t(size), 0))
    return address.value or 0


def copy(to: int, source: int, size: int) -> None:
    check(
        runtime.aclrtMemcpy(
            c_void_p(to), c_size_t(size), c_void_p(source), c_size_t(size), BY_ADDRESS
        )
    )


def upload(values: NDArray[Any]) -> int:
    values = np.ascontiguousarray(values)
    address = allocate(values.nbytes)
    copy(address, values.ctypes.data, values.nbytes)
    return address


def download(address: int, count: int, dtype: Any) -> NDArray[Any]:
    values = np.empty(count, dtype)
    copy(values.ctypes.data, address, values.nbytes)
    return values


def as_argument(value: Any) -> Any:
    """Every number travels in a register of 64 bits, and a list as an array of them."""
    if isinstance(value, list):
        return (c_uint64 * len(value))(*value)
    return c_uint64(value) if isinstance(value, int) else value


def carry_root_info(path: Path, is_root: bool) -> bytes:
    if is_root:
        info = ctypes.create_string_buffer(ROOT_INFO_BYTES)
        check(hccl.HcclGetRootInfo(info))
        path.with_suffix(".new").write_bytes(info.raw)
        path.with_suffix(".new").rename(path)
    deadline = time.monotonic() + 120
    while not path.exists() and time.monotonic() < deadline:
        time.sleep(0.005)
    return path.read_bytes()


class Rank:
    def __init__(self, number: int, size: int, device: int) -> None:
        self.number, self.size, self.comm, self.stream = number, size, c_void_p(), c_void_p()
        check(runtime.aclInit(None))
        check(runtime.aclrtSetDevice(device))
        check(runtime.aclrtCreateStream(byref(self.stream)))

    def join(self, info: bytes) -> None:
        check(hccl.HcclCommInitRootInfo(self.size, info, self.number, byref(self.comm)))

    def issue(self, name: str, *arguments: Any) -> None:
        check(getattr(hccl, "Hccl" + name)(*map(as_argument, arguments), self.comm, self.stream))

    def wait(self) -> None:
        check(runtime.aclrtSynchronizeStream(self.stream))

    def run(self, name: str, *arguments: Any) -> None:
        self.issue(name, *arguments)
        self.wait()

    def leave(self) -> None:
        check(hccl.HcclCommDestroy(self.comm))
