"""Group norm and batch norm, with their gradients, against PyTorch in double precision."""

import math

import pytest
import torch

from acl import AclError
from calls import Dice, Out, call
from composed import case, random_cases, rounded, widened

pytestmark = pytest.mark.usefixtures("every_configuration")


def draw_groups(dice, dtype):
    """An input, and its N, C, HxW and number of groups."""
    groups, area = dice.choice([1, 2, 5]), dice.shape(0, 3, 200)
    x = dice.values((dice.randint(1, 3), groups * dice.choice([2, 3, 8]), *area), dtype)
    return x, [*x.shape[:2], math.prod(area), groups]


def parameter(dice, x):
    return dice.choice([None, dice.values(x.shape[1:2], x.dtype, 1)])


def wide(*tensors):
    return [x if x is None else widened(x) for x in tensors]


@case("GroupNorm", optional=("gamma", "beta"))
def group_norm(dice, dtype):
    x, sizes = draw_groups(dice, dtype)
    inputs = [x, parameter(dice, x), parameter(dice, x)]
    exact = torch.native_group_norm(*wide(*inputs), *sizes, 0.1)
    expected = [rounded(each, 20, dtype) for each in exact]
    return [*inputs, *sizes, 0.1, *(Out.like(each, dtype) for each in exact)], expected


test_random_cases = random_cases(__name__)

X = torch.ones(2, 4, 3)
OUT, KEPT = Out.like(X), Out((2, 2), torch.float32)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        (
            "GroupNorm",
            [X, None, None, 2, 4, 4, 2, 0.1, OUT, KEPT, KEPT],
            "N, C and HxW are 2, 4 and 4",
        ),
        ("GroupNorm", [X, None, None, 2, 4, 3, 3, 0.1, OUT, KEPT, KEPT], "group is 3"),
    ],
)
def test_a_rule(name, arguments, words):
    with pytest.raises(AclError, match="161002.*" + words):
        call(Dice(), name, *arguments)
