"""What a benchmark case is, and the dtypes and layouts that cases are written with."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch

from acl import Layout
from bench.operands import Function, Input, Operands, inputs_among

MIB, GIB = 2**20, 2**30
F32, F16, BF16, F64 = torch.float32, torch.float16, torch.bfloat16, torch.float64
I8, I32, I64, BOOL = torch.int8, torch.int32, torch.int64, torch.bool

# A named call of PyTorch or NumPy. Its arguments are bound already, so that only it is timed.
Baseline = tuple[str, Callable[[], object]]


@dataclass(frozen=True)
class Case:
    name: str
    target: str  # the key in report.py of the speed target that it counts towards, if any
    operator: str  # without "aclnn"
    arguments: Sequence[Any]
    reference: Function  # gives the result that Foothill and each baseline must match
    baselines: Callable[[Operands], Iterable[Baseline]]
    limit: str = ""  # the hardware limit that is timed beside it: fill, copy, read or peak
    is_exact: bool = False  # results must match bit for bit
    series: str = ""  # the name that it shares with the same case at other sizes
    size: int = 0  # the bytes of the output, for a case in a series


def simple_case(
    target: str,
    operator: str,
    remark: str,
    arguments: Sequence[Any],
    functions: Sequence[Function],
    limit: str = "",
) -> Case:
    """A case named after its first input. Each function is a baseline, the first the reference."""

    def baselines(data: Operands) -> Iterator[Baseline]:
        for function in functions:
            library = "numpy" if "numpy" in function.__name__ else "torch"
            yield library, partial(function, *data.inputs, out=data.output)

    first = [f"{dtype_name(x.dtype)} {shape_name(x)}" for x in inputs_among(arguments)[:1]]
    name = " ".join([operator, *first, remark]).strip()
    return Case(name, target, operator, arguments, functions[0], baselines, limit)


def dtype_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def shape_name(tensor: Input) -> str:
    return "x".join(map(str, tensor.layout.shape))


def dense(*shape: int, dtype: torch.dtype = F32, least: float = -4, most: float = 4) -> Input:
    return Input(Layout.dense(*shape), dtype, least, most)


def meta(*shape: int) -> torch.Tensor:
    return torch.empty(shape, device="meta")


def transposed(rows: int, columns: int) -> Layout:
    return Layout.of(meta(columns, rows).T)


def stepped(count: int, step: int) -> Layout:
    return Layout((count,), (step,))


def short_rows(count: int, length: int, pitch: int) -> Layout:
    return Layout((count // length, length), (pitch, 1))


def rank8_sliced(side: int) -> Layout:
    return Layout.of(meta(*[side + 1] * 8)[(slice(side),) * 8])


def rank8_permuted(side: int) -> Layout:
    return Layout.of(meta(*[side] * 8).permute(6, 2, 7, 0, 4, 1, 5, 3))
