"""Grids, and sampling at them, against PyTorch in double precision."""

import pytest
import torch

from acl import AclError
from calls import Out, Rng, call
from composed import case, random_cases, rounded, widened
from gradients import masked, pulled_back

pytestmark = pytest.mark.usefixtures("every_configuration")


def draw_sampling(rng, dtype, count):
    """Coordinates are multiples of 1/16, so float and double put them on one side of an edge."""
    batch, sizes, outputs = (
        rng.randint(1, 2),
        *([rng.randint(1, 6) for _ in range(count)] for _ in "sp"),
    )
    x = rng.values((batch, rng.randint(1, 4), *sizes), dtype)
    grid = (rng.values((batch, *outputs, count), dtype, 1) * 16).round() / 16
    options = [rng.randrange(5 - count), rng.randrange(3), rng.random() < 0.5]
    return x, grid, options, lambda x, grid: torch.grid_sampler(x, grid, *options)


def register(count):
    @case(f"GridSampler{count}D", draws=8)
    def forward(rng, dtype):
        x, grid, options, function = draw_sampling(rng, dtype, count)
        exact = function(widened(x), widened(grid))
        return [x, grid, *options, Out.like(exact, dtype)], [rounded(exact, 30, dtype)]

    @case(f"GridSampler{count}DBackward", draws=8)
    def backward(rng, dtype):
        x, grid, options, function = draw_sampling(rng, dtype, count)
        incoming = rng.values((*x.shape[:2], *grid.shape[1:-1]), dtype)
        exact = pulled_back(function, incoming, x, grid)
        mask, outs, expected = masked(rng, [rounded(each, 500, dtype) for each in exact])
        return [incoming, x, grid, *options, mask, *outs], expected


register(2)
register(3)


@case("AffineGrid", draws=5)
def affine_grid(rng, dtype):
    count, aligns = rng.randint(2, 3), rng.random() < 0.5
    size = [rng.randint(1, 3), 5, *(rng.randint(1, 7) for _ in range(count))]
    theta = rng.values((size[0], count, count + 1), dtype)
    exact = torch.affine_grid_generator(widened(theta), size, aligns)
    return [theta, size, aligns, Out.like(exact, dtype)], [rounded(exact, 20, dtype)]


test_random_cases = random_cases(__name__)

X = torch.ones(1, 2, 2, 2)
OUT = Out.like(X)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("GridSampler2D", [X, X, 3, 0, False, OUT], "interpolationMode is 3"),
        ("GridSampler2D", [X, X, 0, 3, False, OUT], "paddingMode is 3"),
        ("GridSampler2D", [X, X[..., :1], 0, 0, False, OUT], "grid has shape"),
        ("AffineGrid", [X[0], [1, 1, 2], False, OUT], "items in size is 3"),
        ("AffineGrid", [X[0], [1, 1, 2, 2], False, OUT], "theta has shape"),
    ],
)
def test_a_rule(name, arguments, words):
    with pytest.raises(AclError, match="161002.*" + words):
        call(Rng(), name, *arguments)
