"""SwiGLU and GeGLU, with their gradients from autograd in double precision."""

import torch
from torch.nn import functional

from calls import Out, Rng, call
from composed import autograd, case, near, random_cases, rounded, widened
from test_refusals import INVALID, refused

F32 = torch.float32


def swiglu(x, dim):
    gate, rest = x.tensor_split(2, dim)
    return functional.silu(gate) * rest


def draw_halves(rng, dtype):
    shape = list(rng.shape(1, least_size=0))
    dim = rng.randrange(-len(shape), len(shape))
    shape[dim] *= 2
    return rng.values(shape, dtype), dim


@case("SwiGlu")
def gated(rng, dtype):
    x, dim = draw_halves(rng, dtype)
    exact = swiglu(widened(x), dim)
    return [x, dim, Out.like(exact, dtype)], [rounded(exact, exact.abs(), dtype)]


@case("SwiGluGrad")
def gated_gradient(rng, dtype):
    x, dim = draw_halves(rng, dtype)
    dy = rng.values(swiglu(x, dim).shape, dtype)
    (exact,) = autograd(lambda x: swiglu(x, dim), dy, x)
    return [dy, x, dim, Out.like(x)], [rounded(exact, 100, dtype)]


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


@case("GeGluV3Backward")
def geglu_gradient(rng, dtype):
    x, dim = draw_halves(rng, dtype)
    form, is_left = rng.randint(0, 1), rng.random() < 0.5

    def parts(x):
        gate, gated = x.tensor_split(2, dim)[:: 1 if is_left else -1]
        return functional.gelu(gate, approximate=["none", "tanh"][form]), gated

    gelu = parts(widened(x))[0].to(dtype)
    dy = rng.values(gelu.shape, dtype)
    (exact,) = autograd(lambda x: torch.mul(*parts(x)), dy, x)
    return [dy, x, gelu, dim, form, is_left, Out.like(x)], [near(exact, dtype)]


@case("GeluMul")
def gelu_mul(rng, dtype):
    x, form = (
        rng.values(
            (*rng.shape(least_size=0, most_rank=4, most=100), 2 * rng.randint(1, 20)), dtype
        ),
        rng.choice(["none", "tanh"]),
    )
    gate, gated = widened(x).tensor_split(2, -1)
    exact = functional.gelu(gate, approximate=form) * gated
    return [x, form, Out.like(exact, dtype)], [rounded(exact, (gate * gated).abs(), dtype)]


test_random_cases = random_cases(__name__)


def test_the_split_axis_is_even(every_configuration):
    with refused(INVALID, "along dim 1 must be even"):
        call(Rng(), "SwiGlu", torch.ones(2, 5), 1, Out((2, 2), F32))
    with refused(INVALID, "approximate is 2"):
        call(Rng(), "GeGluV3", torch.ones(2, 3), 0, 2, True, *[Out((1, 3), F32)] * 2)
    with refused(INVALID, 'approximate is "erf"', "none, tanh"):
        call(Rng(), "GeluMul", torch.ones(2, 4), "erf", Out((2, 2), F32))
