"""Reductions and scans, against PyTorch in double precision."""

import pytest
import torch

from acl import Layout
from calls import ACCEPTED, Out, Placed, Rng, assert_same, call, category, special_values
from cases import FLOATS, LARGE_LAYOUTS

pytestmark = pytest.mark.usefixtures("every_configuration")


LAYOUT_SHAPES = [
    (9001, 70),
    (300, 5),
    (70_001, 3),
    (5, 40, 300),
    (17, 33),
    (1100, 520),
    (3, 7, 600),
    (67, 8200),
]


def widened(x):
    return x.to([torch.int64, torch.int64, torch.float64, torch.complex128][category(x.dtype)])


def within(exact, size, dtype, steps=16):
    """The expected result and its tolerance: one rounding to `dtype`, and a few in the sums."""
    if category(dtype) < 2:
        return exact.to(dtype), 0
    info, computed = torch.finfo(dtype), torch.finfo(torch.float32 if dtype in FLOATS else dtype)
    return exact.to(dtype), (
        info.eps * (exact.abs() + info.tiny) + steps * computed.eps * size
    ).nan_to_num(0, 0)


def some_axes(rng, x):
    axes = rng.sample(range(x.dim()), rng.randint(0, x.dim()))
    return [axis - x.dim() * rng.randrange(2) for axis in axes], rng.random() < 0.5


def one_axis(rng, x):
    return rng.randrange(-max(x.dim(), 1), max(x.dim(), 1))


def result_dtype(rng, name, dtype):
    return rng.choice(
        [dtype, dtype, rng.choice([d for d in ACCEPTED[name] if category(d) >= category(dtype)])]
    )


def with_specials(rng, x):
    """Few distinct values, so that there are ties, and at times a NaN or an infinity."""
    x = x.round() if x.is_floating_point() else x
    for _ in range(rng.choice([0, 0, 3]) * (x.numel() > 0)):
        x.view(-1)[rng.randrange(x.numel())] = rng.choice(special_values(x.dtype))
    return x


def reduce_sum(rng, x):
    (axes, keeps), dtype = some_axes(rng, x), result_dtype(rng, "ReduceSum", x.dtype)
    wide = widened(x.to(dtype))
    return [x, axes, keeps, dtype], *within(
        wide.sum(axes, keeps), wide.abs().sum(axes, keeps), dtype
    )


def mean(rng, x):
    (axes, keeps), dtype = some_axes(rng, x), result_dtype(rng, "Mean", x.dtype)
    wide = widened(x.to(dtype))
    total, count = wide.sum(axes, keeps), torch.ones(x.shape).sum(axes, keeps).long()
    exact = total / count if category(dtype) > 1 else total.div(count, rounding_mode="trunc")
    return [x, axes, keeps, dtype], *within(exact, wide.abs().sum(axes, keeps) / count, dtype)


def product(has_axis):
    def draw(rng, x):
        x = x if category(x.dtype) < 2 else 1 + x / 64
        rest = [one_axis(rng, x), rng.random() < 0.5] if has_axis else []
        exact = widened(x).prod(*rest)
        return [x, *rest, x.dtype], *within(exact, exact.abs(), x.dtype, 2 * x.numel())

    return draw


def extreme(function, arguments):
    def draw(rng, x):
        x, rest = with_specials(rng, x), arguments(rng, x)
        return [x, *rest], function(x, *rest), 0

    return draw


def position(function):
    def draw(rng, x):
        x, rest = with_specials(rng, x), [one_axis(rng, x), rng.random() < 0.5]
        return [x, *rest], function(x, *rest).to(rng.choice([torch.int32, torch.int64])), 0

    return draw


def logical(function, common):
    def draw(rng, x):
        axes, keeps = some_axes(rng, x)
        x = torch.where(
            torch.rand(x.shape, generator=rng.generator) < 0.98, common, with_specials(rng, x)
        ).to(x.dtype)
        return (
            [x, axes, keeps],
            function(x, axes, keeps).to(rng.choice([torch.bool, torch.uint8])),
            0,
        )

    return draw


def cumsum(rng, x):
    axis, dtype = one_axis(rng, x), result_dtype(rng, "Cumsum", x.dtype)
    wide = widened(x.to(dtype))
    return [x, axis, dtype], *within(wide.cumsum(axis), wide.abs().cumsum(axis), dtype)


CASES = {
    "ReduceSum": reduce_sum,
    "Mean": mean,
    "Prod": product(False),
    "ProdDim": product(True),
    "Amax": extreme(torch.amax, some_axes),
    "Amin": extreme(torch.amin, some_axes),
    "Max": extreme(torch.max, lambda rng, x: []),
    "Min": extreme(torch.min, lambda rng, x: []),
    "ArgMax": position(torch.argmax),
    "ArgMin": position(torch.argmin),
    "All": logical(torch.all, True),
    "Any": logical(torch.any, False),
    "Cumsum": cumsum,
}


def check(rng, name, x, layout=None, cases=CASES):
    arguments, expected, tolerance = cases[name](rng, x)
    arguments[0] = Placed(arguments[0], layout) if layout else arguments[0]
    assert_same(
        call(rng, name, *arguments, Out.like(expected)), expected, tolerance, signed_zeros=False
    )


@pytest.mark.each_instruction_set
@pytest.mark.parametrize("name", CASES)
def test_random_cases(name):
    rng = Rng(name)
    for dtype in ACCEPTED[name] * 12:
        check(rng, name, rng.values(rng.shape(most=6000), dtype))


@pytest.mark.parametrize("layout", LARGE_LAYOUTS.values(), ids=LARGE_LAYOUTS)
def test_large_layouts(layout):
    rng = Rng(layout)
    for name in ("ReduceSum", "ReduceSum", "Amax", "ArgMin", "Any", "Cumsum"):
        check(rng, name, rng.values(layout.shape, rng.choice(FLOATS)), layout)


@pytest.mark.parametrize(
    "shape",
    [*LAYOUT_SHAPES, (17, 5), (63, 63), (136, 136), (70, 500)],
    ids=str,
)
@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_the_layout_changes_no_bit(shape, dtype):
    rng = Rng(shape)
    x = rng.values(shape, dtype)
    backwards = Layout(shape, Layout.dense(*shape[::-1]).strides[::-1])
    for name, rest in [("ReduceSum", [axes, True, torch.float32]) for axes in ([0], [-1], [])] + [
        ("Cumsum", [0, x.dtype]),
    ]:
        out = Out.like(x.float().sum(rest[0], True) if name == "ReduceSum" else x)
        results = [
            call(rng, name, Placed(x, layout), *rest, out)
            for layout in (Layout.dense(*shape), backwards, rng.layout(shape))
        ]
        assert torch.equal(results[0], results[1]) and torch.equal(results[0], results[2])
        if name == "ReduceSum":
            assert_same(results[0], x.double().sum(rest[0], True).float(), 1e-5 * x.numel() ** 0.5)


def test_empty_axes():
    rng, x, three = Rng(), torch.ones(3, 0), Out((3,), torch.float32)
    assert call(rng, "ReduceSum", x, [1], False, x.dtype, three).tolist() == [0] * 3
    assert call(rng, "ProdDim", x, 1, False, x.dtype, three).tolist() == [1] * 3
    assert call(rng, "Mean", x, [1], False, x.dtype, three).isnan().all()
    assert call(rng, "All", x, [1], False, Out((3,), torch.bool)).all()
    assert not call(rng, "Any", x, [], False, Out((1,), torch.bool)).any()
    assert call(rng, "Amax", x, [0], False, Out((0,), x.dtype)).numel() == 0
