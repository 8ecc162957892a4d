"""Average and max pooling, and unpooling, against PyTorch in double precision."""

import math
from functools import partial

import pytest
import torch
from torch.nn import functional

import acl
from acl import AclError
from calls import Call, Out, Placed, Rng, assert_same, call
from composed import case, random_cases, widened
from conftest import CONFIGURATIONS
from gradients import linear_backward, linear_forward
from images import exactly, image, linear, windows

pytestmark = pytest.mark.usefixtures("every_configuration")
aten = torch.ops.aten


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


for n in (2, 3):
    linear(f"AvgPool{n}d", partial(average_pooling, n))
    linear(f"AdaptiveAvgPool{n}d", partial(adaptive_pooling, n))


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


def register_max(name, draw):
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


register_max("MaxPool2dWithIndices", partial(max_pooling, 2))
register_max("MaxPool3dWithArgmax", partial(max_pooling, 3))
register_max("AdaptiveMaxPool2d", partial(adaptive_max_pooling, 2))
register_max("AdaptiveMaxPool3d", partial(adaptive_max_pooling, 3))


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


LONG_WINDOWS = [
    ((1, 2, 1, 9000), [1, 400], [1, 1], [0, 0]),
    ((1, 2, 9000, 1), [333, 1], [2, 1], [100, 0]),
    ((2, 1, 30, 700), [9, 95], [2, 3], [4, 47]),
    ((1, 1, 1, 80_000), [1, 70_001], [1, 3000], [0, 2500]),
]


@pytest.mark.each_instruction_set
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16], ids=str)
@pytest.mark.parametrize(("shape", "kernel", "stride", "padding"), LONG_WINDOWS)
def test_long_windows(dtype, shape, kernel, stride, padding):
    rng, windows = Rng(shape), [kernel, stride, padding]
    x = rng.values(shape, dtype)
    ties = x.round().where(x.flatten().roll(9).view(shape) < x.max(), torch.nan)
    for dilation in ([1, 1], [1, 1 + (kernel[1] < 1000)]):
        values, indices = aten.max_pool2d_with_indices(widened(ties), *windows, dilation, True)
        arguments, _ = exactly([ties, *windows, dilation, True], values.to(dtype), indices)
        results = call(rng, "MaxPool2dWithIndices", *arguments)
        assert_same(results[0], values.to(dtype))
        assert_same(results[1], indices)
    for counts_padding in (False, True):
        options = [*windows, True, counts_padding]
        pool = partial(lambda options, x: functional.avg_pool2d(x, *options), options)
        mean = linear_forward(pool, x)
        assert_same(call(rng, "AvgPool2d", x, *options, 0, 0, Out.like(mean[0])), *mean)
        gradient, expected = linear_backward(rng, pool, x)
        result = call(rng, "AvgPool2dBackward", gradient, x, *options, 0, 0, Out.like(x))
        assert_same(result, *expected)


@pytest.mark.parametrize(("length", "size"), [(50_000, 7), (9000, 7001), (700, 9001), (70_001, 2)])
def test_long_adaptive_windows(length, size):
    rng = Rng(length)
    x, sizes = rng.values((1, 3, length), torch.float32), [2, size]
    pool = partial(functional.adaptive_avg_pool2d, output_size=sizes)
    mean, tolerance = linear_forward(pool, x)
    assert_same(call(rng, "AdaptiveAvgPool2d", x, sizes, Out.like(mean)), mean, tolerance)
    gradient, expected = linear_backward(rng, pool, x)
    assert_same(call(rng, "AdaptiveAvgPool2dBackward", gradient, x, Out.like(x)), *expected)
    expected = aten.adaptive_max_pool2d(x.round(), sizes)
    results = call(rng, "AdaptiveMaxPool2d", x.round(), sizes, *map(Out.like, expected))
    assert all(map(torch.equal, results, expected))


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
def test_the_gradient_of_a_maximum_in_dense_tensors(dtype):
    rng, options = Rng(), [[3, 3], [2, 2], [1, 1], [1, 1], False]
    x = rng.values((2, 3, 80, 70), dtype)
    _, indices = aten.max_pool2d_with_indices(widened(x), *options)
    gradient, expected = linear_backward(rng, lambda x: aten.max_pool2d(x, *options), x)

    def backward():
        tensors = [gradient, x, indices, Out.like(x)]
        tensors = [Placed(each, acl.Layout.dense(*each.shape)) for each in tensors]
        return call(rng, "MaxPool2dWithIndicesBackward", *tensors[:3], *options, tensors[3])

    assert_same(backward(), *expected)
    indices[1, 0, 0, 2] = 5600
    with pytest.raises(AclError, match=r"507035.*indices\[4202\] is 5600"):
        backward()


def test_a_mean_whose_sum_overflows():
    x = torch.tensor([[[2.0**127] * 4 + [2.0**-140] * 4 + [torch.inf] * 4]])
    out = Out((1, 1, 3), x.dtype)
    mean = call(Rng(), "AvgPool2d", x, [1, 4], [1, 4], [0], False, True, 0, 0, out)
    assert_same(mean, x[..., ::4])


@pytest.mark.skipif("cuda" in CONFIGURATIONS, reason="a GPU gets the decomposition")
def test_the_workspace_holds_no_windows():
    x, out = torch.ones(1, 1, 100_000), Out((1, 1, 99_601), torch.float32)
    for made in (
        Call(Rng(), "AvgPool2d", x, [1, 400], [1], [0], False, True, 0, 0, out),
        Call(Rng(), "MaxPool", x, [1, 400], [1], 0, [0], [1], 0, out),
    ):
        assert acl.run(made.name, *made.arguments) < x.nbytes


X = torch.ones(1, 1, 2, 4)
OUT = Out.like(X)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("AvgPool2d", [X, [2], [1], [2], False, True, 0, 0, OUT], "at most half of kernelSize"),
        ("AvgPool2d", [X, [3], [1], [0], False, True, 0, 0, OUT], "a window spans 3"),
        ("MaxPool", [X, [1], [1], 1, [0], [1], 0, OUT], "autoPad is 1"),
        ("MaxPool", [X, [2], [1], 0, [0, 1, 0, 0], [1], 0, OUT], "both ends"),
        ("MaxPool", [X, [2], [1], 0, [1], [3], 0, OUT], "each window must have an element"),
    ],
)
def test_a_rule(name, arguments, words):
    with pytest.raises(AclError, match="161002.*" + words):
        call(Rng(), name, *arguments)
