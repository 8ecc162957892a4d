"""Who is timed: Foothill, every way that the peers offer, and the machine's limits."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from ctypes import c_bool, c_int, c_int64, c_void_p
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np
import torch

import acl
from acl import Layout
from bench.operands import FILL_VALUE, Operands

driver = ctypes.CDLL(str(acl.TOOLKIT.parent / "libbench_driver.so"))
driver.repeat_call.argtypes = [c_void_p, c_void_p, c_void_p, c_int, c_bool]
driver.repeat_limit.argtypes = [c_int, c_void_p, c_void_p, c_int64, c_int, c_int]
driver.repeat_read.argtypes = [c_void_p, c_int64, c_int, c_int, c_int]
driver.repeat_multiply_adds.argtypes = [c_int64, c_int, ctypes.c_float, c_int, c_int]

Way = tuple[str, Callable[[], object]]


@dataclass
class Contender:
    kind: str  # foothill, peer or limit
    name: str
    run: Callable[[int], object]  # takes the number of calls


def describe(view: torch.Tensor) -> acl.Tensor:
    return acl.Tensor(view.data_ptr(), view.dtype, Layout(tuple(view.shape), view.stride()))


class Call(ctypes.Structure):
    _fields_ = (
        ("plan", c_void_p),
        ("launch", c_void_p),
        ("real", ctypes.c_double),
        ("word_count", c_int),
        ("words", c_void_p * 10),
    )


def call_from_c(
    name: str, arguments: Sequence[Any], stream: c_void_p, waits_each_time: bool = True
) -> Contender:
    size, executor = acl.plan(name, *arguments)
    acl.check(acl.lib.aclDestroyAclOpExecutor(executor))
    workspace = acl.Memory(size + 1)
    words = [getattr(a, "_as_parameter_", a) for a in arguments if not isinstance(a, float)]
    phases = (ctypes.cast(acl.lib[name + end], c_void_p) for end in ("GetWorkspaceSize", ""))
    real = sum(a for a in arguments if isinstance(a, float))
    call = Call(*phases, real, len(words), (c_void_p * 10)(*words))

    def run(times: int, _kept_alive: object = arguments) -> None:
        acl.check(
            driver.repeat_call(
                ctypes.byref(call), workspace.address, stream, times, waits_each_time
            )
        )

    return Contender("foothill", "Foothill", run)


def foothill(data: Operands, stream: c_void_p, waits_each_time: bool = True) -> Contender:
    operator, output = data.case.operator, describe(data.output)
    arguments: list[object]
    if operator == "fill":
        name, arguments = "aclnnInplaceFillScalar", [output, acl.Scalar(torch.tensor(FILL_VALUE))]
    elif operator == "frac":
        name, arguments = "aclnnFrac", [describe(data.input), output]
    elif operator == "frac_":
        name, arguments = "aclnnInplaceFrac", [output]
    else:
        name = "aclnnInplacePut"
        arguments = [output, describe(data.index), describe(data.input), operator == "put+"]
    return call_from_c(name, arguments, stream, waits_each_time)


def fill_ways(data: Operands) -> Iterator[Way]:
    yield "torch fill_", partial(data.output.fill_, FILL_VALUE)
    yield "numpy fill", partial(data.output.numpy().fill, FILL_VALUE)


def frac_ways(data: Operands) -> Iterator[Way]:
    x, out = data.input, data.output
    if not x.dtype.is_floating_point:
        yield "torch zero_", out.zero_
        yield "numpy fill", partial(out.numpy().fill, 0)
        return
    yield "torch frac", out.frac_ if x is out else partial(torch.frac, x, out=out)
    if x is not out and not x.is_contiguous():
        yield "torch copy_, frac_", lambda: out.copy_(x).frac_()
    if x.dtype != torch.bfloat16:
        a, result = x.numpy(), out.numpy()
        whole = data.allocate(x.numel(), x.dtype).view(x.shape).numpy() if x is out else result
        yield "numpy trunc, subtract", lambda: np.subtract(a, np.trunc(a, whole), result)


def put_ways(data: Operands) -> Iterator[Way]:
    adds = data.case.operator == "put+"
    out, index, source = data.output, data.index, data.input
    yield "torch put_", partial(out.put_, index, source, adds)
    if not adds:
        yield "numpy put", partial(out.numpy().put, index.numpy(), source.numpy())
    if out.dim() == 1:
        yield from flat_put_ways(out, index, source, adds)
        return

    # The other ways need offsets, and working them out is part of their time.
    columns, (row_stride, column_stride) = out.shape[1], out.stride()
    rows, offsets = (data.allocate(len(index), torch.int64) for _ in range(2))

    def after_offsets(way: Callable[[], object]) -> None:
        torch.div(index, columns, rounding_mode="trunc", out=rows)
        torch.mul(index, column_stride, out=offsets)
        offsets.add_(rows, alpha=row_stride - columns * column_stride)
        way()

    for name, way in flat_put_ways(data.storage, offsets, source, adds):
        yield f"{name} on offsets", partial(after_offsets, way)


def flat_put_ways(
    out: torch.Tensor, index: torch.Tensor, source: torch.Tensor, adds: bool
) -> Iterator[Way]:
    arrays = out.numpy(), index.numpy(), source.numpy()
    yield "torch index_put_", partial(out.index_put_, (index,), source, adds)
    if adds:
        yield "torch scatter_add_", partial(out.scatter_add_, 0, index, source)
        yield "torch index_add_", partial(out.index_add_, 0, index, source)
        yield "numpy add.at", partial(np.add.at, *arrays)
    else:
        yield "torch scatter_", partial(out.scatter_, 0, index, source)
        yield "torch index_copy_", partial(out.index_copy_, 0, index, source)
        yield "numpy a[i] = v", partial(arrays[0].__setitem__, *arrays[1:])


def call_repeatedly(call: Callable[[], object], times: int) -> None:
    for _ in repeat(None, times):
        call()


def peers(data: Operands) -> list[Contender]:
    ways = {"fil": fill_ways, "fra": frac_ways, "put": put_ways}[data.case.operator[:3]]
    return [Contender("peer", name, partial(call_repeatedly, call)) for name, call in ways(data)]


def limits(data: Operands, threads: int) -> list[Contender]:
    """For fill and frac: the output's bytes, filled or copied as one contiguous block."""
    case = data.case
    if case.operator not in ("fill", "frac") or case.size < 4096:
        return []
    copies = case.operator == "frac" and case.dtype.is_floating_point
    addresses = data.output.data_ptr(), data.input.data_ptr() if copies else None
    return [
        Contender(
            "limit",
            f"{method} {'copy' if copies else 'fill'} on {count}",
            partial(driver.repeat_limit, number, *addresses, case.size, count),
        )
        for number, method in enumerate(["libc", "plain", "streaming"])
        for count in sorted({1, threads})
    ]
