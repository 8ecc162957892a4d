"""Reductions of several steps, running products and extremes, against PyTorch."""

import math
import warnings

import pytest
import torch

from acl import AclError
from calls import Out, Rng, Scalar, call
from composed import case, random_cases, rounded, widened
from ops.sorting.test_sorting import exactly, lines

pytestmark = pytest.mark.usefixtures("every_configuration")


def reduced(rng, dtype, least_size=0):
    """The values, the axes as given and as PyTorch takes them, and whether they stay."""
    x = rng.values(rng.shape(least_size=least_size), dtype)
    dims = rng.sample(range(x.dim()), rng.randint(0, x.dim()))
    return x, dims, dims or list(range(x.dim())) or [0], rng.random() < 0.5


def spread_case(function, outputs):
    def draw(rng, dtype):
        (x, dims, axes, keeps), correction = reduced(rng, dtype), rng.choice([0, 1, 2])
        with warnings.catch_warnings(action="ignore"):  # of too few degrees of freedom
            results = function(widened(x), axes, correction=correction, keepdim=keeps)[:outputs]
        if x.numel() == 0:
            results = [each * math.nan for each in results]
        expected = [rounded(each, 10 + each.abs(), dtype) for each in results]
        return [x, dims, correction, keeps, *(Out.like(e) for e, _ in expected)], expected

    return draw


case("Std", draws=4)(spread_case(torch.std_mean, 1))
case("VarCorrection", draws=4)(spread_case(torch.var_mean, 1))
case("StdMeanCorrection", draws=4)(spread_case(torch.std_mean, 2))
case("VarMean", draws=4)(spread_case(torch.var_mean, 2))


@case("ReduceNansum", draws=4)
def nansum(rng, dtype):
    x, dims, axes, keeps = reduced(rng, dtype)
    if dtype.is_floating_point:
        x = x.where(x < 2, math.nan)
    exact, sizes = (each.nansum(axes, keeps) for each in (widened(x), widened(x).abs()))
    return [x, dims, keeps, dtype, Out.like(exact, dtype)], [rounded(exact, sizes, dtype)]


@case("LogSumExp", draws=4)
def logsumexp(rng, dtype):
    x, dims, axes, keeps = reduced(rng, dtype)
    if dtype.is_floating_point:
        x = (x * 100).where(x < 3, rng.choice([math.inf, -math.inf]))
    result = dtype if dtype.is_floating_point else torch.float32
    exact = widened(x).logsumexp(axes, keeps)
    return [x, dims, keeps, Out.like(exact, result)], [rounded(exact, 1 + exact.abs(), result)]


@case("LinalgVectorNorm")
def vector_norm(rng, dtype):
    x, dims, axes, keeps = reduced(rng, dtype, 1)
    order = rng.choice([0, 1, 2, 2, 3.5, -1, math.inf, -math.inf])
    exact = torch.linalg.vector_norm(widened(x), order, axes, keeps)
    arguments = [x, Scalar(order), dims, keeps, dtype, Out.like(exact, dtype)]
    return arguments, [rounded(exact, exact, dtype)]


@case("Renorm", draws=5)
def renorm(rng, dtype):
    x, order = rng.values(rng.shape(2), dtype), rng.choice([1, 2, 3])
    dim = rng.randrange(x.dim())
    exact = widened(x).renorm(order, dim, 9)
    return [x, Scalar(order), dim, Scalar(9), Out.like(x)], [rounded(exact, exact.abs(), dtype)]


def test_renorm_of_order_0_counts_the_elements_that_are_not_zero():
    x = torch.tensor([[3.0, 0, 5, 7], [0, 0, 9, 0]])
    found = call(Rng(), "Renorm", x, Scalar(0), 0, Scalar(2), Out.like(x))
    torch.testing.assert_close(found, x * torch.tensor([[2 / 3], [1]]))


@case("Cumprod", draws=5)
def cumprod(rng, dtype):
    x, dim = lines(rng, torch.int8, 0)
    if dtype.is_floating_point or dtype.is_complex:
        x = 1 + rng.values(x.shape, dtype, 0.05)
        exact = widened(x).cumprod(dim)
        expected = rounded(exact, 100 * exact.abs() * (exact.dtype == dtype), dtype)
    else:
        x = (x | 1).to(dtype)
        expected = x.cumprod(dim).to(dtype), 0
    return [x, Scalar(dim), dtype, Out.like(x)], [expected]


def running_case(function):
    def draw(rng, dtype):
        x, dim = lines(rng, dtype)
        outs, expected = exactly(*function(x, dim))
        return [x, dim, *outs], expected

    return draw


case("Cummax", draws=4)(running_case(torch.cummax))
case("Cummin", draws=4)(running_case(torch.cummin))


@case("Aminmax", draws=3)
def aminmax(rng, dtype):
    x, dims, axes, keeps = reduced(rng, dtype, 1)
    outs, expected = exactly(x.amin(axes, keeps), x.amax(axes, keeps))
    return [x, dims, keeps, *outs], expected


@case("AminmaxDim", draws=2)
def aminmax_dim(rng, dtype):
    (x, dim), keeps = lines(rng, dtype, 1), rng.random() < 0.5
    outs, expected = exactly(x.amin(dim, keeps), x.amax(dim, keeps))
    return [x, dim, keeps, *outs], expected


@case("AminmaxAll", draws=2)
def aminmax_all(rng, dtype):
    x, _ = lines(rng, dtype, 1)
    outs, expected = exactly(x.min(), x.max())
    return [x, *outs], expected


test_random_cases = random_cases(__name__)


@pytest.mark.parametrize("shape", [(3, 9000), (9000, 3), (70, 1100)])
@pytest.mark.parametrize("dim", [0, 1])
def test_each_of_many_or_long_lines_has_its_own_mean_and_extreme(shape, dim):
    rng = Rng(dim)
    x = rng.values(shape, torch.float32) + 100 * torch.arange(shape[1 - dim]).unsqueeze(dim)
    exact = x.double().var(dim)
    variance = call(rng, "VarCorrection", x, [dim], 1, False, Out.like(exact, x.dtype))
    assert torch.allclose(variance.double(), exact, rtol=1e-7, atol=0)
    expected = x.cummax(dim)
    assert all(map(torch.equal, call(rng, "Cummax", x, dim, *map(Out.like, expected)), expected))


def test_a_product_that_has_reached_zero_stays_there():
    x = torch.tensor([0.0] + [1e30] * 50)
    assert not call(Rng(), "Cumprod", x, Scalar(0), x.dtype, Out.like(x)).any()


def test_a_deviation_survives_a_large_mean_and_large_squares():
    for x in (torch.tensor([1e7, 1e7 + 1, 1e7 + 4]), torch.tensor([-1e30, 1e30])):
        assert call(Rng(), "Std", x, [], 1, False, Out((), x.dtype)) == x.double().std().float()


X, OUT = torch.ones(2, 3), Out((2, 3), torch.float32)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("Cumprod", [X, Scalar(0.5), X.dtype, OUT], "dim has dtype"),
        ("Renorm", [X, Scalar(-1), 0, Scalar(1), OUT], "p is -1"),
        ("AminmaxAll", [X[:0], OUT, OUT], "an empty axis"),
        ("Std", [X, [0, 0], 1, False, OUT], "an axis twice"),
    ],
)
def test_a_rule(name, arguments, words):
    with pytest.raises(AclError, match=f"161002.*{words}"):
        call(Rng(), name, *arguments)
