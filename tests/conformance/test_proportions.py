"""The other files' random cases, at sizes that threads share, from square to a few long rows."""

import os

import pytest
import torch

from calls import ACCEPTED, LargeRng, Out, Rng, Scalar, assert_same, call, with_in_place
from cases import FLOATS
from composed import BITWISE_CASES, import_every_family
from ops.activation import test_softmax
from ops.elementwise import test_elementwise
from ops.indexing import test_indexing
from ops.matmul import test_matmul
from ops.norm import test_layer_norm
from ops.reduction import test_reductions

pytestmark = pytest.mark.usefixtures("every_configuration")

import_every_family()

DRAWS = int(os.environ.get("DRAWS", "4"))
MOVERS = {**BITWISE_CASES, **test_indexing.CASES}


@pytest.fixture
def rng(request):
    """The seed names the configuration, so that each meets other shapes."""
    return LargeRng(request.node.name)


def test_fill_frac_and_put(rng):
    for dtype in rng.choices(FLOATS, k=3 * DRAWS):
        x = rng.values(rng.shape(most=6000), dtype)
        assert_same(call(rng, "InplaceFillScalar", x, Scalar(2.5)), torch.full_like(x, 2.5))
        assert_same(call(rng, rng.choice(["Frac", "InplaceFrac"]), x, Out.like(x)), x.frac())
        index = rng.indices(rng.shape(most=500), x.numel(), rng.choice([0, -x.numel()]))
        index = rng.choice([index, index.flatten().sort().values])
        source, adds = rng.values(index.shape, dtype), dtype == torch.float32
        expected = x.put(index.long(), source, adds)
        assert_same(call(rng, "InplacePut", x, index, source, adds), expected)


@pytest.mark.parametrize("name", with_in_place(MOVERS))
def test_copies_and_indexing(rng, name):
    draw = MOVERS.get(name) or MOVERS[name.removeprefix("Inplace")]
    for dtype in rng.choices(ACCEPTED[name], k=DRAWS):
        arguments, expected = draw(rng, dtype)
        assert_same(call(rng, name, *arguments), expected, signed_zeros=not dtype.is_complex)


ALONG_AXES = test_reductions.CASES | test_softmax.CASES


@pytest.mark.parametrize("name", ALONG_AXES)
def test_work_along_axes(rng, name):
    # Long runs of equal factors overflow, and then the order decides between 0, inf and NaN.
    draw = (Rng(name) if name.startswith("Prod") else rng).values
    for dtype in rng.choices(ACCEPTED[name], k=DRAWS):
        test_reductions.check(rng, name, draw(rng.shape(), dtype), cases=ALONG_AXES)


def test_norms(rng):
    for dtype in rng.choices(FLOATS, k=DRAWS):
        shape = rng.shape(1)
        test_layer_norm.check_norms(rng, rng.values(shape, dtype), rng.randint(1, len(shape)))


def test_matmuls(rng):
    layouts = [test_matmul.row_major, test_matmul.column_major]
    for dtype in rng.choices(ACCEPTED["Matmul"], k=DRAWS):
        *batch, m, k, n = rng.shape(3, most=6000)
        a, b = (rng.values((*rng.part_of(batch), *tail), dtype) for tail in ((m, k), (k, n)))
        test_matmul.check_matmul(rng, "Matmul", a, b, rng.choice([None, layouts]))


@pytest.mark.parametrize("name", ["Mul", "InplaceMul", "LtTensor", "ClampTensor"])
def test_formulas(rng, name):
    count = test_elementwise.ROWS[name.removeprefix("Inplace")].inputs.count("T")
    for _ in range(DRAWS):
        shape = rng.shape()
        shapes = [shape, *(rng.part_of(shape) for _ in range(count - 1))]
        inputs = [rng.values(each, rng.choice(FLOATS)) for each in shapes]
        test_elementwise.check(rng, name, inputs, ())
