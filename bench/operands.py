"""The arguments of a benchmark case, and the memory on which Foothill and every baseline work."""

import ctypes
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch

import acl
from acl import Layout

# Takes the input tensors, then `out`, which is None for a new result. Returns the result.
Function = Callable[..., torch.Tensor]

# The output's place among the arguments. A case without it works in place, on its first input.
OUT = object()
# What an output holds before each checked call.
UNWRITTEN = 7


@dataclass(frozen=True)
class Input:
    """An input tensor, whose values are uniform in [least, most) unless it has a `draw`."""

    layout: Layout
    dtype: torch.dtype = torch.float32
    least: float = -4
    most: float = 4
    is_whole: bool = False
    # Takes the length of the storage. A shorter result is tiled, which spares a large temporary.
    draw: Callable[[int], torch.Tensor] | None = None

    def fill(self, storage: torch.Tensor, generator: torch.Generator) -> torch.Tensor:
        if self.draw:
            values = self.draw(len(storage))
        else:
            values = torch.empty(len(storage), dtype=torch.float64)
            values.uniform_(self.least, self.most, generator=generator)
            if self.is_whole or not self.dtype.is_floating_point:
                values.floor_()
        values, tiled = values.to(storage), len(storage) // len(values) * len(values)
        storage[:tiled].view(-1, len(values)).copy_(values)
        storage[tiled:] = values[: len(storage) - tiled]
        return storage


@dataclass(frozen=True)
class Scalar:
    value: float


def inputs_among(arguments: Sequence[Any]) -> list[Input]:
    groups = [each if isinstance(each, tuple) else (each,) for each in arguments]
    return [each for group in groups for each in group if isinstance(each, Input)]


def describe(view: torch.Tensor) -> acl.Tensor:
    return acl.Tensor(view.data_ptr(), view.dtype, Layout(tuple(view.shape), view.stride()))


class Operands:
    """`storage` is the memory under `output`, with any gaps between its elements."""

    def __init__(self, arguments: Sequence[Any], reference: Function, is_exact: bool) -> None:
        self._arguments, self._is_exact = arguments, is_exact
        self._memory: list[acl.Memory] = []
        given, generator = inputs_among(arguments), self._generator()
        storages = [x.fill(self.allocate(x.layout.end, x.dtype), generator) for x in given]
        self.inputs = [x.layout.over(storage) for x, storage in zip(given, storages, strict=True)]
        self._updated = None if OUT in arguments else given[0]
        result = reference(*self.inputs, out=None)
        if self._updated:
            self.storage, self.output = storages[0], self.inputs[0]
            self._expected = self.storage.clone()
        else:
            self._expected = result = result.contiguous()
            self.storage = self.allocate(result.numel(), result.dtype)
            self.output = self.storage.view(result.shape)
        self.reset()

    @staticmethod
    def _generator() -> torch.Generator:
        return torch.Generator().manual_seed(3)

    def allocate(self, count: int, dtype: torch.dtype) -> torch.Tensor:
        """The memory is aclrtMalloc's, so that the baselines get huge pages too."""
        self._memory.append(acl.Memory(count * dtype.itemsize))
        return self.as_bytes(self._memory[-1]).view(dtype)

    @staticmethod
    def as_bytes(memory: acl.Memory) -> torch.Tensor:
        buffer = (ctypes.c_char * memory.size).from_address(memory.address)
        return torch.frombuffer(buffer, dtype=torch.uint8)

    def reset(self) -> None:
        """An input that is updated in place is drawn again, since a copy would take memory."""
        if self._updated:
            self._updated.fill(self.storage, self._generator())
        else:
            self.storage.fill_(UNWRITTEN)

    def is_right(self, returned: object = None) -> bool:
        """A baseline that takes no `out` has `returned` its result in a new tensor."""
        actual, expected = self.storage if self._updated else self.output, self._expected
        if isinstance(returned, torch.Tensor) and not self._updated:
            actual = returned
        if self._is_exact:
            word = torch.int64 if expected.nbytes % 8 == 0 else torch.uint8
            return torch.equal(actual.flatten().view(word), expected.flatten().view(word))
        if not expected.is_floating_point():
            return torch.equal(actual, expected)
        tolerance = max(1e-4, 4 * torch.finfo(expected.dtype).eps)
        scale = float(expected.abs().mean(dtype=torch.float64))
        return torch.allclose(actual, expected, tolerance, tolerance * scale)

    def acl_arguments(self) -> list[Any]:
        inputs = iter(self.inputs)

        def convert(argument: Any) -> Any:
            if isinstance(argument, Input) or argument is OUT:
                return describe(self.output if argument is OUT else next(inputs))
            if isinstance(argument, tuple):
                return acl.TensorList([convert(member) for member in argument])
            if isinstance(argument, Scalar):
                return acl.Scalar(torch.tensor(argument.value))
            if isinstance(argument, list) and argument and isinstance(argument[0], bool):
                return acl.BoolArray(argument)
            if isinstance(argument, list):
                return acl.IntArray(argument)
            return acl.DTYPE_CODES.get(argument, argument)

        return [convert(argument) for argument in self._arguments]
