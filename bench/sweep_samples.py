"""OpInfo samples, which are tiny, grown to a given number of elements.

A growth multiplies some of a sample's sizes by one factor, so equal sizes stay equal. The first
growth that PyTorch's CPU accepts is the one used.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from typing import Any

import torch
from torch import Tensor
from torch.utils._pytree import tree_leaves, tree_map

MOST_SAMPLES_SEEN = 300


def tensors_in(value: Any) -> list[Tensor]:
    return [leaf for leaf in tree_leaves(value) if isinstance(leaf, Tensor)]


@dataclass
class Sample:
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def tensors(self) -> list[Tensor]:
        return tensors_in((self.args, self.kwargs))

    def mapped(self, function: Callable[[Tensor], Any]) -> "Sample":
        def convert(leaf: Any) -> Any:
            return function(leaf) if isinstance(leaf, Tensor) else leaf

        return Sample(*tree_map(convert, (self.args, self.kwargs)))

    def __str__(self) -> str:
        brief = self.mapped(lambda tensor: f"[{'x'.join(map(str, tensor.shape))}]")
        named = [f"{key}={value}" for key, value in brief.kwargs.items() if key != "device"]
        return ", ".join([*map(str, brief.args), *named]).replace("'", "")


Growth = Callable[[float], Sample]


@cache
def noise() -> Tensor:
    """Drawn once, since drawing takes longer than most of the calls that are timed."""
    return torch.rand(1 << 23, generator=torch.Generator().manual_seed(0))


def uniform(*shape: int) -> Tensor:
    count = math.prod(shape)
    if count > len(noise()) // 2:
        return torch.rand(shape)
    start = int(torch.randint(len(noise()) // 2, ()))
    return noise()[start : start + count].view(shape)


def refilled(tensor: Tensor, shape: list[int], spread: float) -> Tensor:
    """Random values in the range of the tensor's own. Integers spread, as indices would."""
    if list(tensor.shape) == shape or tensor.numel() == 0:
        return tensor.new_empty(shape) if tensor.numel() == 0 else tensor
    if tensor.dtype == torch.bool:
        return uniform(*shape) < 0.5
    if tensor.is_complex():
        return torch.complex(uniform(*shape), uniform(*shape)).to(tensor.dtype)
    low, high = (float(each) for each in tensor.nan_to_num(0, 0, 0).aminmax())
    if not tensor.is_floating_point():
        high = math.floor((high + 1) * spread) - 0.01
    elif low == high:
        high += 1
    return (uniform(*shape) * (high - low)).add_(low).to(tensor.dtype)


@dataclass
class Rule:
    """Which sizes grow. Axes of size 1 never do, since they broadcast."""

    only_size: int | None = None
    only_axis: int | None = None
    only_input: bool = False
    numbers: bool = False  # whole numbers among the arguments too, such as a shape
    spreads: bool = True

    def grow(self, sample: Sample, factor: float) -> Sample:
        def size(old: Any) -> Any:
            if isinstance(old, torch.Size):
                return tuple(map(size, old))
            grows = type(old) is int and old > 1 and self.only_size in (None, old)
            return max(old, round(old * factor)) if grows else old

        def tensor(old: Tensor) -> Tensor:
            if self.only_input and old is not sample.args[0]:
                return old
            shape = [
                size(each) if self.only_axis in (None, axis, axis - old.ndim) else each
                for axis, each in enumerate(old.shape)
            ]
            return refilled(old, shape, factor if self.spreads else 1)

        grown = sample.mapped(tensor)
        if self.numbers:
            return Sample(*tree_map(size, (grown.args, grown.kwargs)))
        if "size" in grown.kwargs:
            grown.kwargs["size"] = tree_map(size, grown.kwargs["size"])
        return grown


def rules_for(sample: Sample) -> Iterator[Rule]:
    sizes = sorted({size for tensor in sample.tensors() for size in tensor.shape if size > 1})
    for rule in (
        Rule(),
        Rule(numbers=True),
        *(Rule(only_size=size, numbers=numbers) for size in sizes for numbers in (False, True)),
        *(Rule(only_axis=axis, only_input=alone) for axis in (0, -1) for alone in (False, True)),
    ):
        yield rule
        yield replace(rule, spreads=False)


def positive_definite(factor: float) -> Sample:
    side = round(4 * factor)
    return Sample((uniform(side, side).add(side * torch.eye(side)),), {})


def convolution(axes: int, factor: float) -> Sample:
    """A layer of a network. Growing the samples would grow their filters as well."""
    image = uniform(4, 32, *[round(4 * factor)] * axes).clone()
    return Sample((image, uniform(32, 32, *[3] * axes).clone()), {"padding": 1})


# The OpInfos whose samples no rule grows into a call that a program would make.
BY_HAND: dict[str, Growth] = {
    "cholesky": positive_definite,
    "linalg.cholesky": positive_definite,
    "linalg.cholesky_ex": positive_definite,
    **{
        f"nn.functional.conv{kind}{axes}d": partial(convolution, axes)
        for kind in ("", "_transpose")
        for axes in (1, 2, 3)
    },
}


@dataclass
class Scalable:
    """A growth, with how many elements its largest tensor has at two small factors."""

    grow: Growth
    counts: list[tuple[int, int]]  # at the factors 2 and 4, of each input and output that grows

    def with_elements(self, wanted: float) -> Sample:
        return self.grow(min(4 * (wanted / b) ** (1 / math.log2(b / a)) for a, b in self.counts))


def probe(function: Callable[..., Any], grow: Growth) -> Scalable | None:
    def counts_at(factor: float) -> list[int]:
        sample = grow(factor)
        outputs = tensors_in(function(*sample.args, **sample.kwargs))
        if outputs and not any(map(torch.numel, outputs)):
            return [0, 0]
        return [max(map(torch.numel, each), default=0) for each in (sample.tensors(), outputs)]

    try:
        small, *_, large = map(
            counts_at, (2, 2.7, 3.3, 4)
        )  # fractions show what must divide evenly
    except Exception:
        return None
    counts = [(a, b) for a, b in zip(small, large, strict=True) if 0 < 1.5 * a < b]
    return Scalable(grow, counts) if counts else None


def distinct_samples(info: Any) -> list[Sample]:
    """The largest sample of each form, in an order whose every beginning is a wide choice."""
    dtypes = info.supported_dtypes("cpu")
    dtype = next(each for each in (torch.float32, torch.int64, torch.complex64) if each in dtypes)
    samples = [
        Sample((each.input, *each.args), each.kwargs)
        for each in islice(info.sample_inputs("cpu", dtype, set_seed=False), MOST_SAMPLES_SEEN)
    ]
    samples = [each for each in samples if all(map(torch.numel, each.tensors()))]
    samples.sort(key=lambda each: -sum(map(torch.numel, each.tensors())))
    forms: dict[str, Sample] = {}
    for sample in samples:
        forms.setdefault(str(sample.mapped(Tensor.dim)), sample)
    golden_ratio = (1 + math.sqrt(5)) / 2
    return [
        each
        for _, each in sorted(
            enumerate(forms.values()), key=lambda pair: pair[0] * golden_ratio % 1
        )
    ]


def scalable_samples(info: Any) -> Iterator[Scalable]:
    torch.default_generator.manual_seed(0)
    if info.full_name in BY_HAND:
        yield from filter(None, [probe(info.op, BY_HAND[info.full_name])])
        return
    for sample in distinct_samples(info):
        probes = (probe(info.op, partial(rule.grow, sample)) for rule in rules_for(sample))
        yield from islice(filter(None, probes), 1)
