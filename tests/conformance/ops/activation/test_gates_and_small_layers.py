"""Gates, products with vectors, norms and a loss, against PyTorch in double precision."""

import math

import pytest
import torch
from torch.nn import functional

from calls import Out, Rng, Scalar, call
from composed import case, random_cases, rounded, widened
from test_refusals import INVALID, refused


@case("Threshold", draws=4)
def threshold(rng, dtype):
    x, least = rng.values(rng.shape(least_size=0), dtype), rng.choice([0, 2])
    if dtype.is_floating_point:
        x = x.where(x < 4, torch.nan)
    return [x, Scalar(least), Scalar(7), Out.like(x)], [(functional.threshold(x, least, 7), 0)]


@case("Softplus")
def softplus(rng, dtype):
    x = rng.values(rng.shape(least_size=0), dtype, rng.choice([3, 60]))
    beta, limit = rng.choice([1, 0.5, -2]), rng.choice([20, 1.5, 500])
    exact = functional.softplus(widened(x), beta, limit)
    return [x, Scalar(beta), Scalar(limit), Out.like(x)], [rounded(exact, exact.abs(), dtype)]


@case("GeGluV3")
def geglu(rng, dtype):
    shape = rng.shape(1, least_size=0)
    dim, form, is_left = (
        rng.randrange(-len(shape), len(shape)),
        rng.randint(0, 1),
        rng.random() < 0.5,
    )
    gate, gated = rng.values(shape, dtype), rng.values(shape, dtype)
    x = torch.cat([gate, gated] if is_left else [gated, gate], dim)
    gelu = functional.gelu(widened(gate), approximate=["none", "tanh"][form])
    _, tolerance = of_gelu = rounded(gelu, widened(gate).abs(), dtype)
    product, own = rounded(gelu * gated, 0, dtype)
    arguments = [x, dim, form, is_left, Out.like(gate), Out.like(gate)]
    return arguments, [(product, own + tolerance * gated.abs()), of_gelu]


@case("Mv", draws=4)
def matrix_by_vector(rng, dtype):
    rows, inner = (rng.choice([0, 1, 5, 17, 70]) for _ in range(2))
    a, b = rng.values((rows, inner), dtype), rng.values((inner,), dtype)
    sizes = widened(a).abs() @ widened(b).abs()
    return [a, b, Out((rows,), dtype), 1], [rounded(widened(a) @ widened(b), sizes, dtype)]


@case("Ger", draws=3)
def outer_product(rng, dtype):
    a, b = (rng.values((rng.choice([0, 1, 5, 70]),), dtype) for _ in range(2))
    exact = torch.outer(widened(a), widened(b))
    return [a, b, Out.like(exact, dtype)], [rounded(exact, 0, dtype)]


@case("Norm", draws=20)
def norm(rng, dtype):
    order = rng.choice([2, 2, 2, 2.0, 2.0, 0, 1, 3, 0.5, 40, -1, math.inf, -math.inf])
    x = rng.values(
        rng.shape(
            most=rng.choice([200, 20000]) if order == 2 else 200,
            least_size=int(order < 0 or order == math.inf),
        ),
        dtype,
    )
    dims, keeps = rng.sample(range(x.dim()), rng.randint(0, x.dim())), rng.random() < 0.5
    exact = torch.linalg.vector_norm(widened(x), order, dims or None, keeps)
    result = rng.choice([dtype, torch.promote_types(dtype, torch.float32)])
    return [x, Scalar(order), dims, keeps, Out.like(exact, result)], [rounded(exact, exact, result)]


@case("SoftmaxCrossEntropyWithLogits")
def cross_entropy(rng, dtype):
    x = rng.values(rng.shape(2, 2, least_size=0), dtype)
    labels = widened(rng.values(x.shape, dtype)).softmax(1).to(dtype)
    loss = -(widened(x).log_softmax(1) * labels).sum(1)
    expected = [rounded(loss, 1 + loss, dtype), rounded(widened(x).softmax(1) - labels, 1, dtype)]
    return [x, labels, Out.like(loss, dtype), Out.like(x)], expected


test_random_cases = random_cases(__name__)

X, ROW = torch.ones(2, 3), torch.ones(3)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("GeGluV3", [X, 1, 0, True, Out.like(X), Out.like(X)], "it must be even"),
        ("GeGluV3", [X, 0, 2, True, Out.like(X), Out.like(X)], "approximate is 2"),
        ("Mv", [X.T, ROW, Out.like(ROW), 0], "self has shape [3, 2] and vec [3]"),
        ("Ger", [X, ROW, Out.like(X)], "self has rank 2"),
        ("Norm", [X, Scalar(math.nan), [0], False, Out.like(ROW)], "pScalar is NaN"),
        ("Norm", [X[:0], Scalar(math.inf), [0], False, Out.like(ROW)], "an empty axis"),
    ],
)
def test_a_rule(every_configuration, name, arguments, words):
    with refused(INVALID, name, words):
        call(Rng(), name, *arguments)
