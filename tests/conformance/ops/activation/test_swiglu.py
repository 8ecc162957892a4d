"""SwiGLU, with its gradient from autograd in double precision."""

import torch

from calls import Out, Rng, call
from composed import autograd, case, random_cases, rounded, widened
from test_refusals import INVALID, refused

F32 = torch.float32


def swiglu(x, dim):
    gate, rest = x.tensor_split(2, dim)
    return torch.nn.functional.silu(gate) * rest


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


test_random_cases = random_cases(__name__)


def test_the_split_axis_is_even(every_configuration):
    with refused(INVALID, "along dim 1 must be even"):
        call(Rng(), "SwiGlu", torch.ones(2, 5), 1, Out((2, 2), F32))
