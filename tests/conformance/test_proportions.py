"""The other files' random cases, at sizes that threads share, from square to a few long rows."""

import os

import pytest
import torch

import test_elementwise
import test_indexing
import test_movers
import test_reductions
from calls import ACCEPTED, Dice, LargeDice, Out, Scalar, assert_same, call, with_twins
from cases import FLOATS

pytestmark = pytest.mark.usefixtures("every_configuration")

DRAWS = int(os.environ.get("DRAWS", "4"))
MOVERS = {**test_movers.CASES, **test_indexing.CASES}


@pytest.fixture
def dice(request):
    """The seed names the configuration, so that each meets other shapes."""
    return LargeDice(request.node.name)


def test_fill_frac_and_put(dice):
    for dtype in dice.choices(FLOATS, k=3 * DRAWS):
        x = dice.values(dice.shape(most=6000), dtype)
        assert_same(call(dice, "InplaceFillScalar", x, Scalar(2.5)), torch.full_like(x, 2.5))
        assert_same(call(dice, dice.choice(["Frac", "InplaceFrac"]), x, Out.like(x)), x.frac())
        index = dice.indices(dice.shape(most=500), x.numel(), dice.choice([0, -x.numel()]))
        index = dice.choice([index, index.flatten().sort().values])
        source, adds = dice.values(index.shape, dtype), dtype == torch.float32
        expected = x.put(index.long(), source, adds)
        assert_same(call(dice, "InplacePut", x, index, source, adds), expected)


@pytest.mark.parametrize("name", with_twins(MOVERS))
def test_movers_and_indexing(dice, name):
    draw = MOVERS.get(name) or MOVERS[name.removeprefix("Inplace")]
    for dtype in dice.choices(ACCEPTED[name], k=DRAWS):
        arguments, expected = draw(dice, dtype)
        assert_same(call(dice, name, *arguments), expected, signed_zeros=not dtype.is_complex)


@pytest.mark.parametrize("name", test_reductions.CASES)
def test_work_along_axes(dice, name):
    # Long runs of equal factors overflow, and then the order decides between 0, inf and NaN.
    draw = (Dice(name) if name.startswith("Prod") else dice).values
    for dtype in dice.choices(ACCEPTED[name], k=DRAWS):
        test_reductions.check(dice, name, draw(dice.shape(), dtype))


def test_norms(dice):
    for dtype in dice.choices(FLOATS, k=DRAWS):
        shape = dice.shape(1)
        test_reductions.check_norms(dice, dice.values(shape, dtype), dice.randint(1, len(shape)))


def test_products(dice):
    layouts = [test_reductions.row_major, test_reductions.column_major]
    for dtype in dice.choices(ACCEPTED["Matmul"], k=DRAWS):
        *batch, m, k, n = dice.shape(3, most=6000)
        a, b = (dice.values((*dice.part_of(batch), *tail), dtype) for tail in ((m, k), (k, n)))
        test_reductions.check_product(dice, "Matmul", a, b, dice.choice([None, layouts]))


@pytest.mark.parametrize("name", ["Mul", "InplaceMul", "LtTensor", "ClampTensor"])
def test_formulas(dice, name):
    count = test_elementwise.ROWS[name.removeprefix("Inplace")].inputs.count("T")
    for _ in range(DRAWS):
        shape = dice.shape()
        shapes = [shape, *(dice.part_of(shape) for _ in range(count - 1))]
        inputs = [dice.values(each, dice.choice(FLOATS)) for each in shapes]
        test_elementwise.check(dice, name, inputs, ())
