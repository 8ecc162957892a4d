"""Threshold, softplus and GeGLU, against PyTorch in double precision."""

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


test_random_cases = random_cases(__name__)

X = torch.ones(2, 3)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("GeGluV3", [X, 1, 0, True, Out.like(X), Out.like(X)], "it must be even"),
        ("GeGluV3", [X, 0, 2, True, Out.like(X), Out.like(X)], "approximate is 2"),
    ],
)
def test_a_rule(every_configuration, name, arguments, words):
    with refused(INVALID, name, words):
        call(Rng(), name, *arguments)
