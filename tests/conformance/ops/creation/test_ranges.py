"""Arange, Linspace, Range and LogSpace, against PyTorch."""

import math

import pytest
import torch

from calls import (
    Out,
    Rng,
    Scalar,
    assert_same,
    call,
    with_out,
)
from composed import bitwise_cases, case, exact_case, random_cases, rounded

pytestmark = pytest.mark.usefixtures("every_configuration")


def arange(rng, dtype):
    unit = rng.choice([1, 0.25] if dtype.is_floating_point else [1])
    start, step = unit * rng.randint(-50, 50), unit * rng.choice([-3, -1, 1, 2, 7])
    end = start + int(math.copysign(rng.randint(1, 900), step))
    return with_out(
        [Scalar(start), Scalar(end), Scalar(step)],
        torch.arange(start, end, step, dtype=torch.float64).to(dtype),
    )


def linspace(rng, dtype):
    steps = rng.choice([0, 1, 2, 5, 129, 257])  # every point is exact
    start, end = rng.randint(0, 100), rng.randint(0, 100) + (0.5j if dtype.is_complex else 0)
    wide = torch.linspace(
        start, end, steps, dtype=torch.complex128 if dtype.is_complex else torch.float64
    )
    return with_out([Scalar(start), Scalar(end), steps], wide.to(dtype))


test_bitwise_cases = bitwise_cases(
    {
        "Arange": arange,
        "Linspace": linspace,
    }
)


@case("Range", listed=3, draws=3)
def closed_range(rng, dtype):
    start, step, count = rng.randint(0, 9), rng.randint(1, 3), rng.randint(0, 30)
    numbers = [start, start + count * step + rng.randrange(step), step]
    return exact_case(map(Scalar, numbers), (start + step * torch.arange(count + 1)).to(dtype))


@case("LogSpace", listed=4, draws=4)
def logspace(rng, dtype):
    ends, steps = [rng.uniform(-3, 3) for _ in range(2)], rng.choice([0, 1, 2, 50])
    exact = torch.logspace(*ends, steps, 2.5, dtype=torch.float64)
    return [*map(Scalar, ends), steps, 2.5, Out.like(exact, dtype)], [rounded(exact, exact, dtype)]


test_random_cases = random_cases(__name__)


def test_known_answers():
    rng, scalars = Rng(), [Scalar(2**62), Scalar(2**62 + 3), Scalar(True)]
    assert call(rng, "Arange", *scalars, Out((3,), torch.int64)).tolist() == [
        2**62 + i for i in range(3)
    ]
    points = call(rng, "Linspace", Scalar(0.1), Scalar(7.3), 1000, Out((1000,), torch.float64))
    assert_same(points, torch.linspace(0.1, 7.3, 1000, dtype=torch.float64), 1e-14)
    assert (points[0], points[-1]) == (0.1, 7.3)


@pytest.mark.parametrize(
    ("start", "end", "step", "dtype", "expected"),
    [
        (0, 0, 1, torch.int64, []),
        (1, 1, -1, torch.int32, []),
        (0.5, 0.5, 2.0, torch.float32, []),
        (0.0, -8.000001, -4.0, torch.int64, [0, -4]),
        (0.0, -8.000001, -4.0, torch.int64, [0, -4, -8]),
        (0, 1, 0.5, torch.float32, [0, 0.5, 1]),
        (0, 10, 1.5, torch.int64, list(range(10))),
    ],
)
def test_arange_fills_the_length_that_the_client_chose(start, end, step, dtype, expected):
    scalars = Scalar(start), Scalar(end), Scalar(step)
    assert call(Rng(), "Arange", *scalars, Out((len(expected),), dtype)).tolist() == expected
