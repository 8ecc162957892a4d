"""Unfolding windows and folding them back, against PyTorch in double precision."""

import pytest
import torch
from torch.nn import functional

from acl import AclError
from calls import Out, Rng, call
from composed import case, random_cases
from gradients import linear_backward
from images import exactly, image, windows

pytestmark = pytest.mark.usefixtures("every_configuration")


def draw_unfolding(rng, dtype):
    kernel, stride, padding = windows(rng, 2)
    options = [kernel, [rng.randint(1, 2) for _ in "hw"], padding, stride]
    return image(rng, dtype, 2, 5), lambda x: functional.unfold(x, *options), options


@case("Im2col", draws=4)
def im2col(rng, dtype):
    x, function, options = draw_unfolding(rng, dtype)
    return exactly([x, *options], function(x))


@case("Im2colBackward", draws=4)
def col2im(rng, dtype):
    x, function, options = draw_unfolding(rng, dtype)
    gradient, expected = linear_backward(rng, function, x)
    return [gradient, list(x.shape[-2:]), *options, Out.like(x)], [expected]


@case("UnfoldGrad", draws=5)
def unfold_gradient(rng, dtype):
    x = rng.values(rng.shape(1, 4, 300), dtype)
    dim = rng.randrange(-x.dim(), x.dim())
    options = [dim, rng.randint(1, min(x.shape[dim], 6)), rng.randint(1, 4)]
    gradient, expected = linear_backward(rng, lambda x: x.unfold(*options), x)
    return [gradient, list(x.shape), *options, Out.like(x)], [expected]


test_random_cases = random_cases(__name__)


X = torch.ones(1, 1, 2, 4)
OUT = Out.like(X)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("UnfoldGrad", [X, [1, 1, 2, 4], 3, 5, 1, OUT], "size is 5"),
    ],
)
def test_a_rule(name, arguments, words):
    with pytest.raises(AclError, match="161002.*" + words):
        call(Rng(), name, *arguments)
