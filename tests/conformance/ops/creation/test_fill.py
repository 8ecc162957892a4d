"""FillScalar in every kind of layout, and how it converts its scalar."""

import math

import pytest
import torch

import acl
from acl import Layout
from calls import Rng, Scalar
from cases import (
    FULL,
    INTEGERS,
    LARGE_LAYOUTS,
    NO_WORKSPACE,
    Buffer,
)
from composed import case, random_cases

pytestmark = pytest.mark.usefixtures("every_configuration")

ONE_OF_EACH_WIDTH = [torch.uint8, torch.float16, torch.float32, torch.int64, torch.complex128]


def fill(buffer, layout, value):
    assert (
        acl.run("aclnnInplaceFillScalar", buffer.tensor(layout), acl.Scalar(value)) == NO_WORKSPACE
    )


def check_fill(rng, layout, dtype, misalignment=0):
    buffer = rng.buffer(layout, dtype, misalignment)
    value = rng.any_values(1, dtype, any_bits=False)
    fill(buffer, layout, value)
    layout.over(buffer.host).fill_(value[0].item())
    buffer.assert_matches()


@case("InplaceFillScalar", draws=2)
def fill_scalar(rng, dtype):
    x, value = rng.values(rng.shape(least_size=0), dtype), rng.values((), dtype).item()
    return [x, Scalar(value, dtype)], [(torch.full_like(x, value), 0)]


test_random_cases = random_cases(__name__)


@pytest.mark.parametrize("dtype", FULL, ids=str)
def test_random_layouts(dtype):
    rng = Rng(dtype)
    for misalignment in [*range(64), *[0] * 56]:
        check_fill(rng, rng.any_layout(may_repeat=True), dtype, misalignment)


@pytest.mark.parametrize("name", LARGE_LAYOUTS)
@pytest.mark.parametrize("dtype", ONE_OF_EACH_WIDTH, ids=str)
def test_large_layouts(dtype, name):
    check_fill(Rng(name), LARGE_LAYOUTS[name], dtype)


@pytest.mark.each_instruction_set
@pytest.mark.parametrize("dtype", ONE_OF_EACH_WIDTH, ids=str)
def test_every_short_length(dtype):
    for length in range(131):
        check_fill(Rng(length), Layout((length,), (1,), length % 17), dtype)


def test_gaps_keep_their_values():
    buffer = Buffer(torch.zeros(6))
    fill(buffer, Layout((3,), (2,)), torch.tensor(7))
    assert buffer.download().tolist() == [7, 0, 7, 0, 7, 0]


@pytest.mark.parametrize("layout", [Layout((2**20,) * 3, (1, 1, 1)), Layout((2**59, 3), (0, 1))])
def test_a_view_that_repeats_addresses_takes_time_by_its_memory(layout):
    buffer = Buffer(torch.zeros(layout.end + 1, dtype=torch.uint8))
    fill(buffer, layout, torch.tensor(7))
    buffer.host[:-1] = 7
    buffer.assert_matches()


def converted(number, dtype):
    """The documented rules in Python's exact arithmetic, and PyTorch's rounding for floats."""
    if dtype == torch.bool:
        return torch.tensor(number != 0)
    if dtype in INTEGERS:
        limits, real = torch.iinfo(dtype), number.real
        if isinstance(real, int):
            return torch.tensor((real - limits.min) % 2**limits.bits + limits.min, dtype=dtype)
        whole = 0 if math.isnan(real) else int(max(limits.min, min(limits.max, real)))
        return torch.tensor(whole, dtype=dtype)
    number = number if dtype.is_complex else number.real
    exact = {complex: torch.complex128, float: torch.float64}.get(type(number), torch.int64)
    return torch.tensor(number, dtype=exact).to(dtype)


def edge_values(dtype):
    if dtype == torch.bool:
        return torch.tensor([False, True])
    if dtype in INTEGERS:
        limits = torch.iinfo(dtype)
        wide = [0, 1, -1, 200, 256, 2049, 65520, 2**24 + 1, 2**53 + 1, 2**60 + 2**36 + 1]
        return torch.tensor([*wide, limits.min, limits.max]).to(dtype)
    numbers = [0.0, -0.0, 0.5, -0.9, 2.75, -200.5, 255.5, 65519.0, 65520.0, 2.0**31, 2.0**63]
    numbers += [-1e30, 1e300, 6e-8, 2.9e-8, 1e-40, 5e-324, math.inf, -math.inf, math.nan]
    if dtype.is_complex:
        return torch.tensor([*numbers, 2j, 1.5 - 1e300j], dtype=torch.complex128).to(dtype)
    return torch.tensor(numbers, dtype=torch.float64).to(dtype)


@pytest.mark.parametrize("dtype", FULL, ids=str)
def test_every_scalar_dtype_converts(dtype):
    buffer, layout = Buffer(torch.zeros(3, dtype=dtype)), Layout.dense(3)
    for scalar_dtype in FULL:
        for value in edge_values(scalar_dtype):
            fill(buffer, layout, value)
            buffer.host[:] = converted(value.item(), dtype)
            buffer.assert_matches(computed=layout)


@pytest.mark.parametrize(
    "value", [torch.tensor(0.5), torch.tensor(2, dtype=torch.uint8).view(torch.bool)]
)
def test_true_is_exactly_one(value):
    buffer = Buffer(torch.zeros(70, dtype=torch.bool))
    fill(buffer, None, value)
    assert buffer.download().view(torch.uint8).tolist() == [1] * 70
