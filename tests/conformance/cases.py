"""Lists of dtypes and layouts, and device buffers that are compared with a copy on the host."""

import os

import torch

import acl
from acl import Layout

HALVES = [torch.float16, torch.bfloat16]
FLOATS = [torch.float32, *HALVES]
INTEGERS = [torch.int8, torch.uint8, torch.int16, torch.int32, torch.int64]
FULL = [*FLOATS, torch.float64, *INTEGERS, torch.bool, torch.complex64, torch.complex128]
GUARD = 128
# For tests of results, which also cover what Foothill computes and a card refuses.
KEEP_GOING = {"FOOTHILL_KEEP_GOING": "1"}
# Under the checker, an operator that needs no workspace still asks for a few bytes.
NO_WORKSPACE = 32 if os.environ.get("FOOTHILL_CHECK") else 0


def meta(*shape):
    return torch.empty(shape, device="meta")


def permuted(*shape, order):
    """A dense tensor of this shape whose axes lie in memory in `order`, outermost first."""
    base = meta(*(shape[axis] for axis in order))
    return Layout.of(base.permute([order.index(axis) for axis in range(len(shape))]))


# Each is large enough for threads to share. There is one for each way that kernels split work.
LARGE_LAYOUTS = {
    "contiguous": Layout.of(meta(700_004)[3:]),
    "step-2": Layout.of(meta(400_001)[::2]),
    "step-3": Layout.of(meta(400_001)[1::3]),
    "step-37": Layout.of(meta(1_500_000)[::37]),
    "rows-of-3": Layout.of(meta(50_001, 4)[:, :3]),
    "rows-of-13": Layout.of(meta(20_001, 17)[:, 2:15]),
    "long-rows": Layout.of(meta(301, 1100)[:, 5:1036]),
    "three-rows": Layout.of(meta(3, 100_100)[:, :100_003]),
    "transposed": Layout.of(meta(517, 611).T),
    "transposed-aligned": Layout.of(meta(512, 640).T),
    "transposed-stepped": Layout.of(meta(401, 701)[::2, ::2].T),
    "transposed-narrow": Layout.of(meta(3, 70_001).T),
    "transposed-wide": Layout.of(meta(70_001, 3).T),
    "transposed-batches": permuted(7, 150, 133, order=[0, 2, 1]),
    "transposed-pairs": permuted(301, 203, 2, order=[1, 0, 2]),
    "rank-8": permuted(5, 4, 3, 6, 4, 5, 3, 7, order=[6, 2, 7, 0, 4, 1, 5, 3]),
    "rank-8-sliced": Layout.of(meta(*[5] * 8)[(slice(1, 5),) * 8]),
}


def as_bytes(values):
    return values.view(torch.uint8)


class Buffer:
    """Device memory between guard bytes. A test applies the reference to the copy in `host`."""

    def __init__(self, values, misalignment=0):
        self.host = values.clone()
        self.start = GUARD + misalignment
        self.memory = acl.Memory(self.start + values.nbytes + GUARD)
        acl.check(
            acl.lib.aclrtMemset(self.memory.address, self.memory.size, 0xA5, self.memory.size)
        )
        self.memory.write(self.host, self.start)

    @classmethod
    def holding(cls, values, layout):
        storage = torch.zeros(layout.end + 1, dtype=values.dtype)
        positions = layout.over(torch.arange(layout.end + 1)).flatten()
        storage[positions] = values
        return cls(storage)

    @property
    def address(self):
        return self.memory.address + self.start

    def tensor(self, layout=None):
        layout = layout or Layout.dense(len(self.host))
        return acl.Tensor(self.address, self.host.dtype, layout)

    def download(self):
        everything = self.memory.read()
        end = self.start + self.host.nbytes
        assert (everything[: self.start] == 0xA5).all(), "bytes before the storage were written"
        assert (everything[end:] == 0xA5).all(), "bytes after the storage were written"
        return everything[self.start : end].clone().view(self.host.dtype)

    def assert_matches(self, computed=None):
        """In the view `computed`, one NaN is as good as another. Elsewhere every bit counts."""
        actual = self.download()
        if computed and self.host.dtype.is_floating_point:
            both_nan = computed.over(actual).isnan() & computed.over(self.host).isnan()
            integer = {2: torch.int16, 4: torch.int32, 8: torch.int64}[actual.itemsize]
            mine, theirs = (computed.over(t.view(integer)) for t in (actual, self.host))
            mine.copy_(torch.where(both_nan, theirs, mine))
        if not torch.equal(as_bytes(actual), as_bytes(self.host)):
            wrong = (as_bytes(actual) != as_bytes(self.host)).nonzero().flatten() // actual.itemsize
            cell = wrong[0].item()
            raise AssertionError(f"cell {cell} is {actual[cell]}, not {self.host[cell]}")
