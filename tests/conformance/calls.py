"""Calling any operator with PyTorch's tensors, each placed on the device in a random layout."""

import json
import math
import random
import re
from dataclasses import dataclass

import torch

import acl
from acl import DTYPE_CODES, Layout
from cases import INTEGERS, Buffer, as_bytes
from programs import foothill

NAMES = {"FLOAT": "float32", "DOUBLE": "float64", "BF16": "bfloat16"}
UNSIGNED = [torch.uint16, torch.uint32, torch.uint64]
BITS = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64, 16: torch.complex128}


def _dtypes(names):
    return [getattr(torch, NAMES.get(name[4:], name[4:].lower())) for name in names]


TABLE = {
    re.sub("^acl(nn)?", "", op["name"]): op for op in json.loads(foothill("ops", "--json").stdout)
}
ACCEPTED = {name: _dtypes(op["computed_dtypes"]) for name, op in TABLE.items()}


def with_in_place(names):
    return [each for name in names for each in (name, "Inplace" + name) if each in TABLE]


@dataclass
class Out:
    shape: tuple
    dtype: torch.dtype

    @staticmethod
    def like(tensor, dtype=None):
        return Out(tuple(tensor.shape), dtype or tensor.dtype)


@dataclass
class Scalar:
    value: object
    dtype: torch.dtype = None

    def tensor(self):
        wide = {bool: torch.bool, int: torch.int64, float: torch.float64, complex: torch.complex128}
        return torch.tensor(self.value, dtype=self.dtype or wide[type(self.value)])


@dataclass
class Placed:
    """A tensor in a layout of the test's choice."""

    values: object
    layout: Layout


def updated(tensor):
    """Marks an input that the operator also writes, though its name does not say so."""
    tensor = tensor.clone()
    tensor.is_updated = True
    return tensor


def category(dtype):
    """The rank in type promotion: bool, integer, floating, complex."""
    return 0 if dtype == torch.bool else 3 if dtype.is_complex else 1 + dtype.is_floating_point


def converted(x, dtype):
    """A cast. Where PyTorch's result is undefined, floats saturate and NaN gives 0."""
    if x.dtype.is_complex and not dtype.is_complex and dtype != torch.bool:
        x = x.real
    if x.dtype.is_floating_point and category(dtype) == 1:
        info = torch.iinfo(dtype)
        values = [
            0 if math.isnan(v) else int(min(max(v, info.min), info.max))
            for v in x.flatten().tolist()
        ]
        return torch.tensor(values, dtype=dtype).view(x.shape)
    return x.to(dtype)


def special_values(dtype):
    if dtype == torch.bool:
        return torch.tensor([False, True])
    if dtype.is_complex:
        return torch.tensor([1, -1j, 0.5 + 2j, -3 - 0.25j, 1e-3j, 7.5]).to(dtype)
    if dtype.is_floating_point:
        info = torch.finfo(dtype)
        sizes = [
            0,
            info.tiny * info.eps,
            info.tiny,
            info.eps,
            0.5,
            1,
            1.5,
            2,
            2.5,
            3,
            1000.25,
            info.max,
            math.inf,
        ]
        return torch.tensor(
            [*sizes, *(-float(size) for size in sizes), math.nan], dtype=torch.float64
        ).to(dtype)
    info = torch.iinfo(torch.int64 if dtype == torch.uint64 else dtype)
    values = [0, 1, 2, 3, 7, 15, 25, info.max - 1, info.max]
    if dtype.is_signed:
        values += [-1, -2, -7, -15, info.min + 1, info.min]
    return torch.tensor(values).to(dtype)


class Rng(random.Random):
    """The random shapes, values and layouts of a test, all from one seed."""

    def __init__(self, *seed):
        super().__init__(str(seed))
        self.generator = torch.Generator().manual_seed(self.getrandbits(32))

    def shape(self, least_rank=0, most_rank=8, most=3000, least_size=1):
        sizes = []
        for _ in range(
            self.randint(least_rank, self.choice([max(least_rank, min(3, most_rank)), most_rank]))
        ):
            size = self.choice(
                [self.randint(least_size, 4), self.randint(1, 20), self.randint(1, 300)]
            )
            sizes.append(min(size, max(1, most // max(1, math.prod(sizes)))))
        self.shuffle(sizes)
        return tuple(sizes)

    def part_of(self, shape):
        """A shape that broadcasts to this one."""
        if self.random() < 0.5:
            return shape
        return tuple(self.choice([1, size]) for size in shape[self.randint(0, len(shape)) :])

    def values(self, shape, dtype, scale=3):
        if dtype.is_floating_point or dtype.is_complex:
            wide = torch.complex128 if dtype.is_complex else torch.float64
            return (scale * torch.randn(shape, dtype=wide, generator=self.generator)).to(dtype)
        least = -10 * scale if dtype.is_signed else 0
        return torch.randint(
            least, 2 if dtype == torch.bool else 10 * scale, shape, generator=self.generator
        ).to(dtype)

    def indices(self, shape, bound, least=0):
        values = torch.randint(least, max(bound, 1), shape, generator=self.generator)
        return values.to(self.choice([torch.int32, torch.int64]))

    def index_count(self, choices, bound):
        return self.choice(choices)

    def input_layout(self, values):
        return self.layout(values.shape)

    def layout(self, shape, sparseness=6, may_repeat=False):
        """Any order of axes, with steps whose product is at most `sparseness`, and gaps.

        With `may_repeat`, several elements may have one address.
        """
        if self.random() < 0.3:
            return Layout(tuple(shape), Layout.dense(*shape).strides, self.randrange(4))
        axes, strides, reach, spare = list(range(len(shape)))[::-1], [0] * len(shape), 1, sparseness
        if self.random() < 0.6:
            self.shuffle(axes)
        for axis in axes:
            step = min(self.choice([1, 1, 1, 2, 3]), spare)
            spare //= step
            strides[axis] = reach * step + (self.random() < 0.15)
            if may_repeat and self.random() < 0.2:
                strides[axis] = self.randrange(4)
            reach += strides[axis] * max(shape[axis] - 1, 0)
        return Layout(tuple(shape), tuple(strides), self.randrange(20))

    def any_shape(self, most=6000, least_size=0):
        """Every rank is equally likely, where `shape` favours the low ones."""
        rank = self.randint(0, 8)
        return self.shape(rank, rank, most, least_size)

    def any_layout(self, shape=None, may_repeat=False):
        """Drawn from a wider range than `layout`, for the tests of the kernels' strided loops."""
        return self.layout(self.any_shape() if shape is None else shape, 24, may_repeat)

    def any_values(self, count, dtype, any_bits=True):
        """Integers of the whole range. With `any_bits`, a quarter of the floats are random bits."""
        if dtype == torch.bool:
            return self.values((count,), dtype)
        size = (count * dtype.itemsize,)
        bits = torch.randint(256, size, dtype=torch.uint8, generator=self.generator).view(dtype)
        if dtype in INTEGERS:
            return bits
        ordinary = self.values((count,), dtype, 30)
        if not any_bits:
            return ordinary
        return torch.where(torch.rand(count, generator=self.generator) < 0.25, bits, ordinary)

    def buffer(self, layout, dtype, misalignment=0, any_bits=True):
        """Storage for a view, with random values in its gaps too."""
        return Buffer(self.any_values(layout.end + 1, dtype, any_bits), misalignment)


class LargeRng(Rng):
    """Its shapes are large enough for threads to share, and have axes of any proportions. Some
    inputs repeat along an axis, which then has the stride 0."""

    def shape(self, least_rank=0, most_rank=8, most=3000, least_size=1):
        rank = self.randint(max(least_rank, 1), max(least_rank, min(most_rank, 4), 1))
        if most < 200 or rank > most_rank:
            return super().shape(least_rank, most_rank, most, least_size)
        sizes, room = [], most * self.randint(30, 120)
        for _ in range(rank - 1):
            sizes.append(self.choice([min(room, self.randint(2, 20)), int(room ** self.random())]))
            room //= sizes[-1]
        sizes.append(room)
        self.shuffle(sizes)
        return tuple(sizes)

    def values(self, shape, dtype, scale=3):
        sizes = [min(size, 1) if self.random() < 0.15 else size for size in shape]
        values = super().values(sizes, dtype, scale)
        if values.shape != tuple(shape) and category(dtype) > 1:
            # Equal terms would all round one way, in the reference too. Whole ones add exactly.
            (torch.view_as_real(values) if dtype.is_complex else values).round_()
        return values.expand(shape).contiguous()

    def index_count(self, choices, bound):
        return self.choice([self.choice(choices), self.randint(1, 2 * bound)])

    def input_layout(self, values):
        layout, bits = self.layout(values.shape), values.view(BITS[values.itemsize])
        strides = [
            0 if size > 1 and bits.eq(bits.narrow(axis, 0, 1)).all() else stride
            for axis, (size, stride) in enumerate(zip(layout.shape, layout.strides, strict=True))
        ]
        return Layout(layout.shape, tuple(strides), layout.offset)


class UsualRng(Rng):
    """Lays tensors out as PyTorch would, at aligned addresses."""

    def choice(self, choices):
        return choices[0]

    def layout(self, shape):
        return Layout.dense(*shape)

    def input_layout(self, values):
        return Layout.of(values)


class Operand:
    """One tensor argument, on the device between guard bytes."""

    def __init__(self, rng, given, is_written):
        if isinstance(given, Placed):
            self.layout, given = given.layout, given.values
        else:
            self.layout = rng.layout(given.shape) if is_written else rng.input_layout(given)
        storage = torch.full(((self.layout.end + 1) * given.dtype.itemsize,), 1, dtype=torch.uint8)
        if isinstance(given, torch.Tensor):
            once = tuple(slice(None if stride else 1) for stride in self.layout.strides)
            bits = given.contiguous().view(BITS[given.itemsize])
            self.view(storage, given.dtype)[once].copy_(bits[once])
        self.buffer = Buffer(storage.view(given.dtype), rng.choice([0] * 7 + [1]))
        self.tensor = self.buffer.tensor(self.layout)

    def view(self, storage, dtype):
        return self.layout.over(storage.view(BITS[dtype.itemsize]))

    def result(self):
        """The values, in the descriptor's shape after the call. Checks that no gap was written."""
        storage, dtype = self.buffer.download(), self.buffer.host.dtype
        if self.tensor._as_parameter_:  # unless an aclTensorList owns the descriptor now
            shape, strides = self.tensor.shape, self.layout.strides
            if shape[1:] != tuple(self.layout.shape[1:]):
                strides = Layout.dense(*shape).strides
            self.layout = Layout(shape, strides, self.layout.offset)
        values = self.view(storage, dtype).clone(memory_format=torch.contiguous_format)
        self.view(self.buffer.host, dtype).copy_(values)
        assert torch.equal(as_bytes(storage), as_bytes(self.buffer.host)), "a gap was written"
        return values.view(dtype)


class Call:
    """Arguments: a tensor, Placed, Out, Scalar, tuple of these, list of numbers, or a number."""

    place = Operand

    def __init__(self, rng, name, *arguments):
        self.name, self.operands, self.outputs = TABLE[name]["name"], [], []
        self.is_in_place = name.startswith("Inplace") or name in ("IndexPutImpl", "EmbeddingRenorm")
        self.arguments = [self.convert(rng, argument) for argument in arguments]

    def convert(self, rng, argument):
        if isinstance(argument, torch.Tensor | Out | Placed):
            values = argument.values if isinstance(argument, Placed) else argument
            is_written = self.is_in_place and not self.operands
            is_written |= isinstance(values, Out) and self.name != "aclnnInplaceRReluWithNoise"
            is_written |= hasattr(values, "is_updated")
            self.operands.append(self.place(rng, argument, is_written))
            if is_written:
                self.outputs.append(self.operands[-1])
            return self.operands[-1].tensor
        if isinstance(argument, tuple) and argument and isinstance(argument[0], Scalar):
            return acl.ScalarList([self.convert(rng, member) for member in argument])
        if isinstance(argument, tuple):
            return acl.TensorList([self.convert(rng, member) for member in argument])
        if isinstance(argument, Scalar):
            return acl.Scalar(argument.tensor())
        if isinstance(argument, list) and argument and isinstance(argument[0], bool):
            return acl.BoolArray(argument)
        if isinstance(argument, list) and argument and isinstance(argument[0], float):
            return acl.FloatArray(argument)
        if isinstance(argument, str):
            return argument.encode()
        if isinstance(argument, list):
            return acl.IntArray(argument)
        return DTYPE_CODES[argument] if isinstance(argument, torch.dtype) else argument

    def run(self):
        acl.run(self.name, *self.arguments)
        self.assert_unchanged(but=self.outputs)
        results = [operand.result() for operand in self.outputs]
        return results[0] if len(results) == 1 else results

    def assert_unchanged(self, but=()):
        for operand in self.operands:
            if operand not in but:
                operand.buffer.assert_matches()


def call(rng, name, *arguments):
    """An in-place operator may be given its out-of-place form's arguments. The Out is dropped."""
    if name.startswith("Inplace") and len(arguments) > len(acl.OPERATORS["aclnn" + name]):
        arguments = arguments[:-1]
    return Call(rng, name, *arguments).run()


def moved(function, x):
    """Applies a function that only moves elements to their bits, so that any dtype works."""
    return function(x.view(BITS[x.itemsize])).contiguous().view(x.dtype)


def with_out(arguments, expected):
    return [*arguments, Out.like(expected)], expected


def assert_same(actual, expected, tolerance=0, signed_zeros=True):
    """One NaN is as good as another. `tolerance` is absolute, and may be a tensor."""
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if actual.dtype.is_floating_point or actual.dtype.is_complex:
        wide = torch.complex128 if actual.dtype.is_complex else torch.float64
        actual, expected = actual.to(wide), expected.to(wide)
        is_right = (actual == expected) | (actual.isnan() & expected.isnan())
        if signed_zeros and wide == torch.float64:
            is_right &= (actual.signbit() == expected.signbit()) | (expected != 0)
        is_right |= (actual - expected).abs() < tolerance
    else:
        is_right = actual == expected
    if not is_right.all():
        place = tuple((~is_right).nonzero()[0].tolist())
        raise AssertionError(
            f"element {place} is {actual[place].item()}, not {expected[place].item()}"
        )
