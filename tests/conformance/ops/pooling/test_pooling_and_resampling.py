"""Pooling, padding, unfolding and interpolation, against PyTorch in double precision."""

import math
from functools import partial

import pytest
import torch
from torch.nn import functional

from acl import AclError
from calls import Out, Rng, Scalar, assert_same, call, moved
from composed import case, random_cases, widened
from gradients import linear_backward, linear_forward

pytestmark = pytest.mark.usefixtures("every_configuration")
aten = torch.ops.aten


def image(rng, dtype, count, least=1, may_lack_batch=True):
    batch = rng.choice([[1], [2], [2], [0], [] if may_lack_batch else [1]])
    sizes = [least + rng.randrange(36 // count - 4) for _ in range(count)]
    return rng.values((*batch, rng.choice([1, 3, 9]), *sizes), dtype)


def windows(rng, count):
    """The kernel, the stride and the padding. A window spans at most 5, with a dilation of 2."""
    kernel = [rng.randint(1, 3) for _ in range(count)]
    stride = [rng.randint(1, 3) for _ in range(count)]
    return [kernel, stride, [rng.randint(0, size // 2) for size in kernel]]


def linear(name, draw, gradient_name=None):
    """`draw` gives an input, the function of it, and the arguments between the two tensors."""

    def forward(rng, dtype):
        x, function, options = draw(rng, dtype)
        expected = linear_forward(function, x)
        return [x, *options, Out.like(expected[0])], [expected]

    def backward(rng, dtype):
        x, function, options = draw(rng, dtype)
        gradient, expected = linear_backward(rng, function, x)
        if name.startswith("Upsample"):
            return [gradient, options[0], list(x.shape), *options[1:], Out.like(x)], [expected]
        return [gradient, x, *([] if "Adaptive" in name else options), Out.like(x)], [expected]

    case(name, draws=4)(forward)
    case(*gradient_name or [name + "Backward"], draws=3)(backward)


def average_pooling(count, rng, dtype):
    options = [*windows(rng, count), rng.random() < 0.5, rng.random() < 0.5]
    divisor = rng.choice([0, 0, 3])
    pool = getattr(functional, f"avg_pool{count}d")
    math_type = [0] * (count == 2)
    x = image(rng, dtype, count, 3)
    return x, lambda x: pool(x, *options, divisor or None), [*options, divisor, *math_type]


def adaptive_pooling(count, rng, dtype):
    sizes = rng.choice([[1] * count, [rng.randint(1, 9) for _ in range(count)]])
    pool = getattr(functional, f"adaptive_avg_pool{count}d")
    return image(rng, dtype, count), lambda x: pool(x, sizes), [sizes]


def edge_padding(count, mode, rng, dtype):
    padding = [rng.randint(-1, 3 if mode == "reflect" else 9) for _ in range(2 * count)]
    return image(rng, dtype, count, 4), lambda x: functional.pad(x, padding, mode), [padding]


def resizing(count, mode, rng, dtype, antialias=False):
    x = image(rng, dtype, count, 2, may_lack_batch=False)
    # These scales and sizes make places that float and double round alike.
    scales = [rng.choice([0.5, 1, 2, 4]) for _ in range(count)]
    sizes = [int(size * scale) for size, scale in zip(x.shape[2:], scales, strict=True)]
    aligns = [] if "nearest" in mode else [rng.random() < 0.5]
    given = {"scale_factor": scales}
    if aligns and rng.random() < 0.5:
        sizes, scales = [rng.randint(2, 12) for _ in range(count)], [0] * count
        given = {"size": sizes}
    given |= {"mode": mode, "antialias": antialias, "align_corners": (aligns or [None])[0]}
    return x, partial(functional.interpolate, **given), [sizes, *aligns, *scales]


for n in (2, 3):
    linear(f"AvgPool{n}d", partial(average_pooling, n))
    linear(f"AdaptiveAvgPool{n}d", partial(adaptive_pooling, n))
for n, blend in enumerate(["Linear", "Bilinear", "Trilinear"], 1):
    linear(f"ReflectionPad{n}d", partial(edge_padding, n, "reflect"))
    linear(f"ReplicationPad{n}d", partial(edge_padding, n, "replicate"))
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


def exactly(arguments, *expected):
    return [*arguments, *map(Out.like, expected)], [(each, 0) for each in expected]


def register_nearest(count):
    @case(f"UpsampleNearest{count}d", draws=4)
    def by_size(rng, dtype):
        x = image(rng, dtype, count, may_lack_batch=False)
        sizes = [rng.randint(1, 40) for _ in range(count)]
        places = torch.arange(x.numel()).view(x.shape).float()
        return exactly([x, sizes], x.flatten()[functional.interpolate(places, sizes).long()])


register_nearest(1)
register_nearest(2)


@case("ConstantPadNd", draws=4)
def constant_padding(rng, dtype):
    x = rng.values(rng.shape(1, 5, 300, least_size=0), dtype)
    padded = x.shape[::-1][: rng.randint(1, x.dim())]
    pad = [rng.randint(-(size // 2), 3) for size in padded for _ in "ab"]
    places = functional.pad(torch.arange(x.numel()).view(x.shape), pad, value=-1)
    elements = torch.cat([x.flatten(), torch.tensor([5]).to(dtype)])
    return exactly([x, pad, Scalar(5)], moved(lambda bits: bits[places], elements))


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


def max_pooling(count, rng, dtype):
    """With ties, NaNs, and windows that hold only the least of all."""
    x = image(rng, dtype, count, 5).round()
    x[x > 5], x[x < rng.choice([-5, 3])] = torch.nan, -torch.inf
    options = [
        *windows(rng, count),
        [rng.randint(1, 2) for _ in range(count)],
        rng.random() < 0.5,
    ]
    return x, lambda x: getattr(aten, f"max_pool{count}d_with_indices")(x, *options), options


def adaptive_max_pooling(count, rng, dtype):
    sizes = [rng.randint(1, 9) for _ in range(count)]
    pool = getattr(aten, f"adaptive_max_pool{count}d")
    return image(rng, dtype, count).round(), lambda x: pool(x, sizes), [sizes]


def greatest(name, draw):
    @case(name, draws=4)
    def forward(rng, dtype):
        x, pool, options = draw(rng, dtype)
        values, indices = pool(widened(x))
        indices = indices.to(rng.choice([torch.int32, torch.int64]))
        return exactly([x, *options], values.to(dtype), indices)

    @case(name + "Backward", draws=3)
    def backward(rng, dtype):
        x, pool, options = draw(rng, dtype)
        gradient, expected = linear_backward(rng, lambda x: pool(x)[0], x)
        options = [] if "Adaptive" in name else options
        return [gradient, x, pool(widened(x))[1], *options, Out.like(x)], [expected]


greatest("MaxPool2dWithIndices", partial(max_pooling, 2))
greatest("MaxPool3dWithArgmax", partial(max_pooling, 3))
greatest("AdaptiveMaxPool2d", partial(adaptive_max_pooling, 2))
greatest("AdaptiveMaxPool3d", partial(adaptive_max_pooling, 3))


@case("MaxPool", draws=4)
def max_pool(rng, dtype):
    x, pool, (kernel, stride, padding, dilation, rounds_up) = max_pooling(2, rng, dtype)
    pads = rng.choice([padding, [each for each in padding for _ in "ab"]])
    return exactly(
        [x, kernel, stride, 0, pads, dilation, int(rounds_up)], pool(widened(x))[0].to(dtype)
    )


def mask_of(indices, kernel):
    """What is not written keeps the ones that the tests fill an output with."""
    area, rows = math.prod(indices.shape[-2:]), math.prod(kernel)
    mask = torch.ones((*indices.shape[:-2], rows, 32 * (-(area // -16) + 1)), dtype=torch.int8)
    if rows > 1:
        halves = indices.int().contiguous().view(torch.int8).view(*indices.shape[:-2], 2, 2 * area)
        mask[..., :2, : 2 * area] = halves
    return mask


@case("MaxPool2dWithMask", draws=4)
def max_pool_with_mask(rng, dtype):
    x, pool, options = max_pooling(2, rng, dtype)
    values, indices = pool(widened(x))
    return exactly([x, *options], values.to(dtype), mask_of(indices, options[0]))


@case("MaxPool2dWithMaskBackward", draws=6)
def max_pool_with_mask_backward(rng, dtype):
    x, pool, options = max_pooling(2, rng, dtype)
    gradient, expected = linear_backward(rng, lambda x: pool(x)[0], x)
    mask = mask_of(pool(widened(x))[1], options[0])
    return [gradient, x, mask, *options, Out.like(x)], [expected]


def register_unpooling(count):
    @case(f"MaxUnpool{count}d", draws=2)
    def unpooling(rng, dtype):
        x = image(rng, dtype, count, 2)
        values, indices = getattr(aten, f"max_pool{count}d_with_indices")(widened(x), [2] * count)
        options = [list(x.shape[-count:]), *[[2] * 3, [0] * 3] * (count == 3)]
        expected = getattr(aten, f"max_unpool{count}d")(values, indices, *options)
        return exactly([values.to(dtype), indices, *options], expected.to(dtype))


register_unpooling(2)
register_unpooling(3)

test_random_cases = random_cases(__name__)


@pytest.mark.parametrize("shape", [(1, 2, 3, 2500), (1, 2, 2500, 3), (3, 9, 70, 600)])
def test_lines_that_are_cut_into_parts(shape):
    rng = Rng()
    x = rng.values(shape, torch.float32)
    options = [[3, 3], [1, 1], [1, 1], [1, 1], False]
    expected = aten.max_pool2d_with_indices(x, *options)
    results = call(rng, "MaxPool2dWithIndices", x, *options, *map(Out.like, expected))
    assert all(map(torch.equal, results, expected))
    mean = call(rng, "AvgPool2d", x, *options[:3], False, True, 0, 0, Out.like(x))
    assert_same(mean, *linear_forward(lambda x: functional.avg_pool2d(x, *options[:3]), x))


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
        ("AvgPool2d", [X, [2], [1], [2], False, True, 0, 0, OUT], "at most half of kernelSize"),
        ("AvgPool2d", [X, [3], [1], [0], False, True, 0, 0, OUT], "a window spans 3"),
        ("MaxPool", [X, [1], [1], 1, [0], [1], 0, OUT], "autoPad is 1"),
        ("MaxPool", [X, [2], [1], 0, [0, 1, 0, 0], [1], 0, OUT], "both ends"),
        ("MaxPool", [X, [2], [1], 0, [1], [3], 0, OUT], "each window must have an element"),
        ("UpsampleNearest2d", [X, [0, 4], OUT], r"outputSize is \[0, 4\]"),
        ("UpsampleNearest2dBackward", [X, [2, 4], [2, 4], 0, 0, OUT], "inputSize has 2 items"),
        ("UnfoldGrad", [X, [1, 1, 2, 4], 3, 5, 1, OUT], "size is 5"),
    ],
)
def test_a_rule(name, arguments, words):
    with pytest.raises(AclError, match="161002.*" + words):
        call(Rng(), name, *arguments)
