"""Softmax and its logarithm, against PyTorch in double precision."""

import math

import pytest
import torch

from acl import Layout
from calls import ACCEPTED, Out, Placed, Rng, call
from cases import FLOATS, LARGE_LAYOUTS
from ops.reduction.test_reductions import LAYOUT_SHAPES, check, one_axis, with_specials, within

pytestmark = pytest.mark.usefixtures("every_configuration")


def softmax(function):
    def draw(rng, x):
        axis, dtype = (
            one_axis(rng, x),
            x.dtype if x.dtype == torch.float64 else rng.choice([x.dtype, torch.float32]),
        )
        x = rng.choice(
            [x, x + 1000, x.masked_fill(x < -3, -math.inf), with_specials(rng, x.clone())]
        )
        exact, is_log = function(x.double(), axis), function is torch.log_softmax
        # PyTorch's softmax adds serially, so over a long axis its results do not quite add up to 1.
        total = (exact.exp() if is_log else exact).sum(axis, keepdim=True)
        exact = exact - total.log() if is_log else exact / total
        return [x, axis], *within(exact, exact.abs() + is_log, dtype, 40)

    return draw


CASES = {"Softmax": softmax(torch.softmax), "LogSoftmax": softmax(torch.log_softmax)}


@pytest.mark.each_instruction_set
@pytest.mark.parametrize("name", CASES)
def test_random_cases(name):
    rng = Rng(name)
    for dtype in ACCEPTED[name] * 12:
        check(rng, name, rng.values(rng.shape(most=6000), dtype), cases=CASES)


@pytest.mark.parametrize("layout", LARGE_LAYOUTS.values(), ids=LARGE_LAYOUTS)
def test_large_layouts(layout):
    rng = Rng(layout)
    check(rng, "Softmax", rng.values(layout.shape, rng.choice(FLOATS)), layout, CASES)


@pytest.mark.parametrize("shape", LAYOUT_SHAPES, ids=str)
@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_the_layout_changes_no_bit(shape, dtype):
    rng = Rng(shape)
    x = rng.values(shape, dtype)
    backwards = Layout(shape, Layout.dense(*shape[::-1]).strides[::-1])
    results = [
        call(rng, "Softmax", Placed(x, layout), 0, Out.like(x))
        for layout in (Layout.dense(*shape), backwards, rng.layout(shape))
    ]
    assert torch.equal(results[0], results[1]) and torch.equal(results[0], results[2])


def test_an_empty_axis():
    x = torch.ones(3, 0)
    assert call(Rng(), "Softmax", x, 1, Out.like(x)).numel() == 0
