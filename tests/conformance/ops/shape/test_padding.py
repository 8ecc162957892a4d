"""Constant, reflection and replication padding, against PyTorch."""

from functools import partial

import pytest
import torch
from torch.nn import functional

from acl import AclError
from calls import Out, Rng, Scalar, call, moved
from composed import case, random_cases
from images import exactly, image, linear

pytestmark = pytest.mark.usefixtures("every_configuration")


def edge_padding(count, mode, rng, dtype):
    padding = [rng.randint(-1, 3 if mode == "reflect" else 9) for _ in range(2 * count)]
    return image(rng, dtype, count, 4), lambda x: functional.pad(x, padding, mode), [padding]


for n in (1, 2, 3):
    linear(f"ReflectionPad{n}d", partial(edge_padding, n, "reflect"))
    linear(f"ReplicationPad{n}d", partial(edge_padding, n, "replicate"))


@case("ConstantPadNd", draws=4)
def constant_padding(rng, dtype):
    x = rng.values(rng.shape(1, 5, 300, least_size=0), dtype)
    padded = x.shape[::-1][: rng.randint(1, x.dim())]
    pad = [rng.randint(-(size // 2), 3) for size in padded for _ in "ab"]
    places = functional.pad(torch.arange(x.numel()).view(x.shape), pad, value=-1)
    elements = torch.cat([x.flatten(), torch.tensor([5]).to(dtype)])
    return exactly([x, pad, Scalar(5)], moved(lambda bits: bits[places], elements))


test_random_cases = random_cases(__name__)


@pytest.mark.parametrize("padding", [(3, -4), (-4, 3), (-3, 0), (4, 4), (4, -6), (-6, 4)])
@pytest.mark.parametrize("name", ["ReflectionPad1d", "ReplicationPad1d"])
def test_a_crop_may_cut_into_the_padding_of_the_other_end(name, padding):
    x = torch.arange(10.0).view(2, 5).requires_grad_()
    places = torch.arange(-padding[0], 5 + padding[1])
    y = x[:, 4 - (4 - places.abs()).abs() if name == "ReflectionPad1d" else places.clamp(0, 4)]
    (gradient,) = torch.autograd.grad(y, x, y)
    x, y = x.detach(), y.detach()
    assert call(Rng(), name, x, list(padding), Out.like(y)).equal(y)
    assert call(Rng(), name + "Backward", y, x, list(padding), Out.like(x)).equal(gradient)


X = torch.ones(1, 1, 2, 4)
OUT = Out.like(X)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("ConstantPadNd", [X, [1], Scalar(0), OUT], "pad has 1 items"),
        ("ConstantPadNd", [X, [-3, -2], Scalar(0), OUT], "not crop more"),
        ("ConstantPadNd", [X, [2**62, 0], Scalar(0), OUT], "within 2147483647 of 0"),
        ("ReflectionPad2d", [X, [0, 0, 2, 0], OUT], "shorter than its axis"),
        ("ReplicationPad2d", [X, [0, 0], OUT], "padding has 2 items"),
        ("ReplicationPad2d", [X[..., :0], [0] * 4, OUT], "last 2 sizes must be 1 to"),
    ],
)
def test_a_rule(name, arguments, words):
    with pytest.raises(AclError, match="161002.*" + words):
        call(Rng(), name, *arguments)
