"""Slices, rolls and interleaved repeats, against PyTorch."""

import pytest
import torch

from calls import Out, Rng, Scalar, call, moved
from composed import case, random_cases
from test_refusals import INVALID, refused


def exactly(arguments, expected):
    return [*arguments, Out.like(expected)], [(expected, 0)]


@case("Slice", draws=4)
def slices(rng, dtype):
    x = rng.values(rng.shape(1, least_size=0), dtype)
    dim = rng.randrange(-x.dim(), x.dim())
    reach = x.shape[dim] + 2
    start = rng.choice([0, -(2**63), rng.randint(-reach, reach)])
    end = rng.choice([2**63 - 1, rng.randint(-reach, reach)])
    step = rng.choice([1, 1, 2, 7, 2**40])
    expected = moved(
        lambda bits: torch.ops.aten.slice(bits, dim, start, end, step).clone(
            memory_format=torch.contiguous_format
        ),
        x,
    )
    return exactly([x, dim, start, end, step], expected)


@case("Roll", draws=4)
def roll(rng, dtype):
    x = rng.values(rng.shape(1, least_size=0), dtype)
    dims = [rng.randrange(-x.dim(), x.dim()) for _ in range(rng.randint(0, 4))]
    shifts = [rng.randint(-400, 400) for _ in dims or [0]]
    return exactly([x, shifts, dims], moved(lambda bits: bits.roll(shifts, dims), x))


@case("RepeatInterleaveIntWithDim", draws=4)
def interleaved_along(rng, dtype):
    x = rng.values(rng.choice([rng.shape(1, least_size=0), (2,) * 8]), dtype)
    dim, repeats = rng.randrange(-x.dim(), x.dim()), rng.randint(0, 4)
    expected = moved(lambda bits: bits.repeat_interleave(repeats, dim), x)
    return exactly([x, repeats, dim, expected.shape[dim]], expected)


@case("RepeatInterleaveInt", draws=4)
def interleaved(rng, dtype):
    x = rng.values(rng.choice([rng.shape(least_size=0), (2,) * 8]), dtype)
    repeats = rng.randint(0, 4)
    expected = moved(lambda bits: bits.repeat_interleave(repeats), x)
    return exactly([x, repeats, len(expected)], expected)


test_random_cases = random_cases(__name__)


def test_a_range_may_have_leading_axes_of_one(every_configuration):
    made = call(Rng(), "Arange", Scalar(1), Scalar(7), Scalar(2), Out((1, 1, 1, 3), torch.float32))
    assert made.tolist() == [[[[1, 3, 5]]]]


X = torch.ones(2, 3)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("Slice", [X, 0, 0, 2, 0], "step is 0"),
        ("Slice", [X, 2, 0, 2, 1], "the axis 2"),
        ("Roll", [X, [1, 2], [0]], "shifts is [1, 2]"),
        ("Roll", [X, [], []], "shifts is []"),
        ("RepeatInterleaveIntWithDim", [X, -1, 0, 2], "repeats is -1"),
        ("RepeatInterleaveIntWithDim", [X, 2**62, 0, 2], "overflow"),
        ("RepeatInterleaveInt", [X, 2, 6], "outputSize is 6; it must be 12"),
    ],
)
def test_a_rule(every_configuration, name, arguments, words):
    with refused(INVALID, name, words):
        call(Rng(), name, *arguments, Out.like(X))
