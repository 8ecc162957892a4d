"""Rotary embedding, SwiGLU and the RMS norms, with their gradients from autograd in double."""

import pytest
import torch

from calls import Out, Rng, assert_same, call
from composed import case, random_cases, rounded, widened
from test_refusals import INVALID, refused

F32 = torch.float32


def gradients(function, gradient, *inputs):
    inputs = [widened(x).requires_grad_() for x in inputs]
    return torch.autograd.grad(function(*inputs), inputs, widened(gradient))


def rotated(x, cos, sin, mode):
    if mode == 0:
        first, second = x.tensor_split(2, -1)
        return x * cos + torch.cat([-second, first], -1) * sin
    return x * cos + torch.stack([-x[..., 1::2], x[..., 0::2]], -1).flatten(-2) * sin


def draw_rotation(rng, dtype):
    outer, length = rng.shape(most_rank=3, most=60, least_size=0), 2 * rng.choice([1, 3, 32, 45])
    angles = rng.values((*rng.part_of(outer), length), torch.float64)
    x = rng.values((*outer, length), dtype)
    return x, angles.cos().to(dtype), angles.sin().to(dtype), rng.randrange(2)


@case("RotaryPositionEmbedding")
def rotary(rng, dtype):
    x, cos, sin, mode = draw_rotation(rng, dtype)
    exact = rotated(widened(x), widened(cos), widened(sin), mode)
    return [x, cos, sin, mode, Out.like(x)], [rounded(exact, 10, dtype)]


@case("RotaryPositionEmbeddingV2")
def rotary_by_a_matrix(rng, dtype):
    x, cos, sin, mode = draw_rotation(rng, dtype)
    matrix, sizes = None, 10
    exact = rotated(widened(x), widened(cos), widened(sin), mode)
    if rng.random() < 0.7:
        matrix = rng.values(x.shape[-1:] * 2, rng.choice([dtype, torch.bfloat16]), 1)
        exact = widened(x) * widened(cos) + widened(x) @ widened(matrix) * widened(sin)
        sizes += widened(x).abs() @ widened(matrix).abs()
    return [x, cos, sin, mode, matrix, Out.like(x)], [rounded(exact, sizes, dtype)]


def test_a_rotation_matrix_is_square(every_configuration):
    x = torch.ones(3, 4)
    with refused(INVALID, "rotateOptional has shape [4, 2]; it must have [4, 4]"):
        call(Rng(), "RotaryPositionEmbeddingV2", x, x, x, 0, torch.ones(4, 2), Out.like(x))


@case("RotaryPositionEmbeddingGrad")
def rotary_gradient(rng, dtype):
    x, cos, sin, mode = draw_rotation(rng, dtype)
    dy = rng.values(x.shape, dtype)
    exact = gradients(lambda *inputs: rotated(*inputs, mode), dy, x, cos, sin)
    outs = [Out.like(each) for each in (x, cos, sin)]
    return [dy, cos, sin, x, mode, *outs], [rounded(each, 100, dtype) for each in exact]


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
    (exact,) = gradients(lambda x: swiglu(x, dim), dy, x)
    return [dy, x, dim, Out.like(x)], [rounded(exact, 100, dtype)]


def rstd_of(x, gamma):
    return (x.square().mean(tuple(range(-gamma.dim(), 0)), True) + 0.01).rsqrt()


def draw_norm(rng, dtype):
    x = rng.values(rng.shape(1), dtype)
    return x, rng.values(x.shape[rng.randrange(x.dim()) :], dtype), rng.values(x.shape, dtype)


@case("AddRmsNorm")
def add_rms_norm(rng, dtype):
    x, gamma, other = draw_norm(rng, dtype)
    total = x + other
    rstd = rstd_of(widened(total), gamma)
    exact = widened(total) * rstd * gamma
    expected = [rounded(exact, exact.abs(), dtype), rounded(rstd, rstd, F32), (total, 0)]
    return [x, other, gamma, 0.01, *(Out.like(each) for each, _ in expected)], expected


@case("RmsNormGrad")
def rms_norm_gradient(rng, dtype):
    x, gamma, dy = draw_norm(rng, dtype)
    rstd = rstd_of(widened(x), gamma)
    dx, dgamma = gradients(lambda x, gamma: x * rstd_of(x, gamma) * gamma, dy, x, gamma)
    sizes = (dy * rstd * x).abs().sum_to_size(gamma.shape)
    expected = [rounded(dx, 100 * rstd, dtype), rounded(dgamma, sizes, F32)]
    return [dy, x, rstd.float(), gamma, Out.like(x), Out.like(gamma, F32)], expected


test_random_cases = random_cases(__name__)


def test_rstd_may_lack_the_normalised_axes(every_configuration):
    x, gamma = Rng().values((2, 3, 8), F32), torch.ones(8)
    _, rstd = call(Rng(), "RmsNorm", x, gamma, 0.01, Out.like(x), Out((2, 3), F32))
    assert_same(rstd, rstd_of(x, gamma).squeeze(-1), 1e-6)


X = torch.ones(2, 6)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("RotaryPositionEmbedding", [X, X, X, 2, Out.like(X)], "mode is 2"),
        ("RotaryPositionEmbedding", [X[:, :5]] * 3 + [0, Out((2, 5), F32)], "equal and even"),
        ("RotaryPositionEmbedding", [X, X[:, :1], X[:, :1], 0, Out.like(X)], "equal and even"),
        ("SwiGlu", [X[:, :5], 1, Out((2, 2), F32)], "along dim 1 must be even"),
    ],
)
def test_a_rule(every_configuration, name, arguments, words):
    with refused(INVALID, words):
        call(Rng(), name, *arguments)
