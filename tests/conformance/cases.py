"""Layouts, data, and device buffers that are compared byte for byte with a host copy."""

import os

import torch
from hypothesis import strategies as st

import acl
from acl import Layout

HALVES = [torch.float16, torch.bfloat16]
FLOATS = [torch.float32, *HALVES]
INTEGERS = [torch.int8, torch.uint8, torch.int16, torch.int32, torch.int64]
FULL = [*FLOATS, torch.float64, *INTEGERS, torch.bool, torch.complex64, torch.complex128]
GUARD = 128
# Under the checker, an operator that needs none asks for a token one.
NO_WORKSPACE = 32 if os.environ.get("FOOTHILL_CHECK") else 0

seeds = st.integers(0, 2**32)


def meta(*shape):
    return torch.empty(shape, device="meta")


def permuted(*shape, order):
    """A dense tensor of this shape whose axes lie in memory in `order`, outermost first."""
    base = meta(*(shape[axis] for axis in order))
    return Layout.of(base.permute([order.index(axis) for axis in range(len(shape))]))


# Large enough for threads, and one for each way that the kernels cut up work.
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


@st.composite
def shapes(draw, most=6000, least_size=0):
    sizes = []
    for _ in range(draw(st.integers(0, 8))):
        room = max(1, most // max(1, torch.Size(sizes).numel()))
        size = draw(st.integers(least_size, 4) | st.integers(1, 4) | st.integers(1, 140))
        sizes.append(min(size, room))
    return tuple(draw(st.permutations(sizes)))


@st.composite
def layouts(draw, shape, may_repeat=False):
    """Any order of axes, with steps and gaps. With `may_repeat`, elements may share addresses."""
    strides = [0] * len(shape)
    reach, spare = 1, 24
    for axis in draw(st.permutations(range(len(shape)))):
        step = min(draw(st.sampled_from([1, 1, 1, 2, 3])), spare)
        spare //= step
        strides[axis] = reach * step + draw(st.sampled_from([0, 0, 0, 1]))
        if may_repeat and draw(st.integers(0, 5)) == 0:
            strides[axis] = draw(st.integers(0, 3))
        reach += strides[axis] * max(shape[axis] - 1, 0)
    return Layout(shape, tuple(strides), draw(st.integers(0, 20)))


def random_values(count, dtype, seed, any_bits=True):
    generator = torch.Generator().manual_seed(seed)
    if dtype == torch.bool:
        return torch.randint(2, (count,), generator=generator).bool()
    size = (count * dtype.itemsize,)
    bits = torch.randint(256, size, dtype=torch.uint8, generator=generator).view(dtype)
    if dtype in INTEGERS:
        return bits
    wide = torch.complex128 if dtype.is_complex else torch.float64
    ordinary = (30 * torch.randn(count, dtype=wide, generator=generator)).to(dtype)
    if not any_bits:
        return ordinary
    return torch.where(torch.rand(count, generator=generator) < 0.25, bits, ordinary)


def as_bytes(values):
    return values.view(torch.uint8)


class Buffer:
    """Device memory with guard bytes, and `host`, which the reference changes in the same way."""

    def __init__(self, values, misalignment=0):
        self.host = values.clone()
        self.start = GUARD + misalignment
        self.memory = acl.Memory(self.start + values.nbytes + GUARD)
        acl.check(
            acl.lib.aclrtMemset(self.memory.address, self.memory.size, 0xA5, self.memory.size)
        )
        self.memory.write(self.host, self.start)

    @classmethod
    def random(cls, layout, dtype, seed, misalignment=0, any_bits=True):
        return cls(random_values(layout.end + 1, dtype, seed, any_bits), misalignment)

    @classmethod
    def holding(cls, values, layout):
        storage = torch.zeros(layout.end + 1, dtype=values.dtype)
        positions = layout.over(torch.arange(layout.end + 1)).flatten()
        storage[positions] = values
        return cls(storage)

    def tensor(self, layout=None):
        layout = layout or Layout.dense(len(self.host))
        return acl.Tensor(self.memory.address + self.start, self.host.dtype, layout)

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
