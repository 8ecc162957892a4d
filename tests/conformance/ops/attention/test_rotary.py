"""Rotary embedding, with its gradient from autograd in double precision."""

import pytest
import torch

from calls import Out, Rng, call
from composed import autograd, case, random_cases, rounded, widened
from test_refusals import INVALID, refused

F32 = torch.float32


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
    exact = autograd(lambda *inputs: rotated(*inputs, mode), dy, x, cos, sin)
    outs = [Out.like(each) for each in (x, cos, sin)]
    return [dy, cos, sin, x, mode, *outs], [rounded(each, 100, dtype) for each in exact]


test_random_cases = random_cases(__name__)


X = torch.ones(2, 6)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("RotaryPositionEmbedding", [X, X, X, 2, Out.like(X)], "mode is 2"),
        ("RotaryPositionEmbedding", [X[:, :5]] * 3 + [0, Out((2, 5), F32)], "equal and even"),
        ("RotaryPositionEmbedding", [X, X[:, :1], X[:, :1], 0, Out.like(X)], "equal and even"),
    ],
)
def test_a_rule(every_configuration, name, arguments, words):
    with refused(INVALID, words):
        call(Rng(), name, *arguments)
