"""Zeros, ones, Eye and the fills by a tensor, a mask or a diagonal, against PyTorch."""

import functools

import pytest
import torch

import acl
from acl import Layout
from calls import (
    Rng,
    Scalar,
    call,
    category,
    converted,
    with_out,
)
from cases import FULL, Buffer
from composed import bitwise_cases

pytestmark = pytest.mark.usefixtures("every_configuration")


def fill_tensor(rng, dtype):
    x, value = (
        rng.values(rng.shape(least_size=0), dtype),
        rng.values(rng.choice([(), (1,)]), rng.choice(FULL)),
    )
    return [x, value], converted(value, dtype).view(()).expand(x.shape)


def constant(value, rng, dtype):
    x = rng.values(rng.shape(least_size=0), dtype)
    return [x], torch.full_like(x, value)


def masked_fill(as_tensor, rng, dtype):
    x = rng.values(rng.shape(least_size=0), dtype)
    mask = rng.values(rng.part_of(x.shape), torch.bool)
    value = rng.values(
        rng.part_of(x.shape) if as_tensor else (),
        rng.choice([d for d in FULL if category(d) <= category(dtype)]),
    )
    return [x, mask, value if as_tensor else Scalar(value.item(), value.dtype)], torch.where(
        mask, value.to(dtype), x
    )


def fill_diagonal(rng, dtype):
    shape = rng.choice(
        [
            rng.shape(2, 2, least_size=0),
            (rng.randint(1, 40), rng.randint(1, 5)),
            (3,) * rng.randint(3, 6),
        ]
    )
    x, wrap = rng.values(shape, dtype), rng.random() < 0.5
    return [x, Scalar(1), wrap], x.clone().fill_diagonal_(1, wrap) if x.numel() else x


def eye(rng, dtype):
    shape = rng.shape(2, 2, least_size=0)
    return with_out(shape, torch.eye(*shape).to(dtype))


test_bitwise_cases = bitwise_cases(
    {
        "InplaceFillTensor": fill_tensor,
        "InplaceFillDiagonal": fill_diagonal,
        "InplaceZero": functools.partial(constant, 0),
        "InplaceOne": functools.partial(constant, 1),
        "InplaceMaskedFillScalar": functools.partial(masked_fill, False),
        "InplaceMaskedFillTensor": functools.partial(masked_fill, True),
        "Eye": eye,
    }
)


@pytest.mark.parametrize(
    ("dtype", "value", "expected"),
    [(torch.bool, 10, True), (torch.bool, 0, False), (torch.int32, -2.5, -2)],
)
def test_a_masked_fill_converts_its_scalar(dtype, value, expected):
    x, mask = torch.tensor([0, 1, 1]).to(dtype), torch.tensor([True, True, False])
    actual = call(Rng(), "InplaceMaskedFillScalar", x, mask, Scalar(value))
    assert actual.tolist() == [expected, expected, 1]


def test_a_value_inside_the_tensor_that_it_fills():
    buffer = Buffer(torch.arange(200.0))
    filled, value = buffer.tensor(Layout((3, 150), (0, 1))), buffer.tensor(Layout((), (), 7))
    acl.run("aclnnInplaceFillTensor", filled, value)
    buffer.host[:150] = 7
    buffer.assert_matches()
