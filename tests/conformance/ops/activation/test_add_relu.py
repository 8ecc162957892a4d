"""The relu of a scaled sum, against PyTorch."""

import math

import pytest
import torch

import acl
from calls import ACCEPTED, Out, Rng, Scalar, assert_same, call
from composed import case, random_cases, rounded, widened


@case("AddRelu")
def add_relu(rng, dtype):
    x = rng.values(rng.shape(least_size=0), dtype)
    other = rng.values(rng.part_of(x.shape), dtype)
    alpha = rng.choice([1, -2, 0.3 if dtype.is_floating_point else 7])
    if dtype.is_floating_point:
        exact = torch._add_relu(widened(x), widened(other), alpha=alpha)
        expected = rounded(exact, widened(x).abs() + (alpha * widened(other)).abs(), dtype)
    else:
        expected = torch._add_relu(x, other, alpha=alpha), 0  # an INT8 sum wraps before the relu
    return [x, other, Scalar(alpha), Out.like(x)], [expected]


test_random_cases = random_cases(__name__)


@pytest.mark.parametrize(
    "other_dtype", [*ACCEPTED["AddRelu"], torch.bool, torch.uint8, torch.float16, torch.bfloat16]
)
def test_both_inputs_broadcast_and_promote(every_configuration, other_dtype):
    rng = Rng("AddRelu", other_dtype)
    for dtype in ACCEPTED["AddRelu"]:
        x, other = rng.values((5, 1), dtype), rng.values((7,), other_dtype)
        expected = torch.add(x, other, alpha=2).relu()
        assert_same(call(rng, "AddRelu", x, other, Scalar(2), Out.like(expected)), expected)


def test_infinity_and_nan_pass_through(every_configuration):
    """As in relu. PyTorch's fused kernel clamps to the largest float, and can turn NaN into 0."""
    x = torch.tensor([math.inf, -math.inf, math.nan])
    assert_same(call(Rng("AddRelu"), "AddRelu", x, x, Scalar(1), Out.like(x)), (x + x).relu())


@pytest.mark.parametrize(
    ("other", "alpha", "message"),
    [
        (torch.ones(3, dtype=torch.int32), 0.5, "alpha has dtype ACL_DOUBLE"),
        (torch.ones(3), 1, "the result has dtype ACL_FLOAT"),
        (torch.ones(3, dtype=torch.complex64), 1, "other has dtype ACL_COMPLEX64"),
        (torch.ones(2, 3, dtype=torch.int32), 1, "selfRef has shape"),
    ],
)
def test_in_place_refusals(every_configuration, other, alpha, message):
    x = torch.ones(3, dtype=torch.int32)
    with pytest.raises(acl.AclError, match=message):
        call(Rng("AddRelu"), "InplaceAddRelu", x, other, Scalar(alpha))
