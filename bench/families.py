"""How the cases of every operator but fill, frac and put are written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from acl import Layout
from bench.cases import F32

I8, I32, I64, F64, BOOL = torch.int8, torch.int32, torch.int64, torch.float64, torch.bool


@dataclass(frozen=True)
class Given:
    """An input. Floats lie in [least, most), and so do integers, which may be indices."""

    layout: Layout
    dtype: torch.dtype = F32
    least: float = -4
    most: float = 4
    is_whole: bool = False


@dataclass(frozen=True)
class Scalar:
    value: float


class Output:
    """Stands for the output, which is shaped like the peer's result."""


OUT = Output()


@dataclass(frozen=True)
class Trial:
    target: str
    operator: str
    remark: str
    arguments: Sequence[Any]
    # Takes the tensors, then `out`: None for a new result. Returns the result.
    peers: Sequence[Callable[..., torch.Tensor]]
    is_in_place: bool = False
    limit: str = ""  # of a product: "read" or "peak"

    @property
    def inputs(self) -> list[Given]:
        members = [a if isinstance(a, tuple) else (a,) for a in self.arguments]
        return [each for group in members for each in group if isinstance(each, Given)]

    @property
    def name(self) -> str:
        first = self.inputs[0] if self.inputs else None
        shape = "x".join(map(str, first.layout.shape)) if first else ""
        dtype = str(first.dtype).removeprefix("torch.") if first else ""
        return " ".join(filter(None, [self.operator, dtype, shape, self.remark]))


def dense(*shape: int, dtype: torch.dtype = F32, least: float = -4, most: float = 4) -> Given:
    return Given(Layout.dense(*shape), dtype, least, most)
