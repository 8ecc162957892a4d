"""Resizing by interpolation, against PyTorch in double precision."""

from functools import partial

import pytest
import torch
from torch.nn import functional

from acl import AclError
from calls import Out, Rng, call
from composed import case, random_cases
from images import exactly, image, linear

pytestmark = pytest.mark.usefixtures("every_configuration")


def resizing(count, mode, rng, dtype, antialias=False):
    x = image(rng, dtype, count, 2, may_lack_batch=False)
    # These scales and sizes make coordinates that float and double round alike.
    scales = [rng.choice([0.5, 1, 2, 4]) for _ in range(count)]
    sizes = [int(size * scale) for size, scale in zip(x.shape[2:], scales, strict=True)]
    aligns = [] if "nearest" in mode else [rng.random() < 0.5]
    given = {"scale_factor": scales}
    if aligns and rng.random() < 0.5:
        sizes, scales = [rng.randint(2, 12) for _ in range(count)], [0] * count
        given = {"size": sizes}
    given |= {"mode": mode, "antialias": antialias, "align_corners": (aligns or [None])[0]}
    return x, partial(functional.interpolate, **given), [sizes, *aligns, *scales]


for n, blend in enumerate(["Linear", "Bilinear", "Trilinear"], 1):
    nearest = f"UpsampleNearest{n}d"
    linear(nearest + "V2" * (n < 3), partial(resizing, n, "nearest"), [nearest + "Backward"])
    linear(f"UpsampleNearestExact{n}d", partial(resizing, n, "nearest-exact"))
    gradients = [f"Upsample{blend}{n}dBackward{version}" for version in ["", "V2"][: 1 + (n == 2)]]
    linear(f"Upsample{blend}{n}d", partial(resizing, n, blend.lower()), gradients)
linear("UpsampleBicubic2d", partial(resizing, 2, "bicubic"))
linear("UpsampleBilinear2dAA", partial(resizing, 2, "bilinear", antialias=True))
linear(
    "UpsampleBicubic2dAA",
    partial(resizing, 2, "bicubic", antialias=True),
    ["UpsampleBicubic2dAAGrad"],
)


def register_nearest(count):
    @case(f"UpsampleNearest{count}d", draws=4)
    def by_size(rng, dtype):
        x = image(rng, dtype, count, may_lack_batch=False)
        sizes = [rng.randint(1, 40) for _ in range(count)]
        sources = torch.arange(x.numel()).view(x.shape).float()
        return exactly([x, sizes], x.flatten()[functional.interpolate(sources, sizes).long()])


register_nearest(1)
register_nearest(2)


test_random_cases = random_cases(__name__)


X = torch.ones(1, 1, 2, 4)
OUT = Out.like(X)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("UpsampleNearest2d", [X, [0, 4], OUT], r"outputSize is \[0, 4\]"),
        ("UpsampleNearest2dBackward", [X, [2, 4], [2, 4], 0, 0, OUT], "inputSize has 2 items"),
    ],
)
def test_a_rule(name, arguments, words):
    with pytest.raises(AclError, match="161002.*" + words):
        call(Rng(), name, *arguments)
