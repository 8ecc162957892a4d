"""The data of a case. Every contender works on this same memory."""

import ctypes
from collections.abc import Callable

import torch

import acl
from acl import Layout
from bench.cases import Case

FILL_VALUE = 3


def draw_indices(pattern: str, count: int, bound: int) -> torch.Tensor:
    generator = torch.Generator().manual_seed(1)
    if pattern == "skewed":  # a log-uniform rank, as in Zipf's law, scattered over the target
        rank = (bound ** torch.rand(count, dtype=torch.float64, generator=generator)).long()
        return rank * 2_654_435_761 % bound
    uniform = torch.randint(bound, (count,), generator=generator)
    if pattern == "sorted":
        return uniform.sort().values
    return uniform[:1].repeat(count) if pattern == "equal" else uniform


def allocate_on_cpu(kept: list[acl.Memory], count: int, dtype: torch.dtype) -> torch.Tensor:
    """From aclrtMalloc, so that the peers get huge pages too."""
    kept.append(acl.Memory(count * dtype.itemsize))
    buffer = (ctypes.c_char * kept[-1].size).from_address(kept[-1].address)
    return torch.frombuffer(buffer, dtype=dtype)


class Operands:
    def __init__(self, case: Case) -> None:
        self.case = case
        self._memory: list[acl.Memory] = []
        self.storage = self.allocate(case.output.end, case.dtype)
        self.output = case.output.over(self.storage)
        self.input = self.index = self.output
        if case.operator == "frac":
            assert case.input
            self.input = case.input.over(self._set_mixed(self.allocate(case.input.end, case.dtype)))
        elif case.operator.startswith("put"):
            assert case.input
            self._set_updates(case.input)
        self.reset()
        self._expected = self.storage.clone()
        self._reference()(case.output.over(self._expected))

    def allocate(self, count: int, dtype: torch.dtype) -> torch.Tensor:
        return allocate_on_cpu(self._memory, count, dtype)

    @staticmethod
    def _set_mixed(storage: torch.Tensor) -> torch.Tensor:
        period = min(len(storage), 100_003)
        values = 9 * torch.randn(period, generator=torch.Generator().manual_seed(2))
        whole = len(storage) // period * period
        storage[:whole].view(-1, period).copy_(values.to(storage))
        storage[whole:] = values[: len(storage) - whole].to(storage)
        return storage

    def _set_updates(self, layout: Layout) -> None:
        # The values make the order of updates irrelevant, so that peers that race count too:
        # repeats of an index store one value, and sums are of small whole numbers.
        case = self.case
        indices = draw_indices(case.pattern, layout.count, case.output.count)
        values = indices % 97 + 1 if case.operator == "put" else torch.arange(layout.count) % 3
        self.index = self.allocate(layout.count, case.index_dtype).copy_(indices)
        self.input = self.allocate(layout.count, case.dtype).copy_(values)

    def _reference(self) -> Callable[[torch.Tensor], object]:
        operator = self.case.operator
        if operator == "fill":
            return lambda out: out.fill_(FILL_VALUE)
        if operator.startswith("frac"):
            return lambda out: torch.sub(self.input, self.input.trunc(), out=out)
        return lambda out: out.put_(self.index.long(), self.input, operator == "put+")

    def reset(self) -> None:
        if self.case.operator == "frac_":
            self._set_mixed(self.storage)
        else:
            self.storage.fill_(7)

    def is_right(self) -> bool:
        word = torch.int64 if self.storage.nbytes % 8 == 0 else torch.uint8
        return torch.equal(self.storage.view(word), self._expected.view(word))
