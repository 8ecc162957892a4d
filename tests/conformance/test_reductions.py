"""Reductions, scans, softmax, norms and matrix products, against PyTorch in double precision."""

import math

import pytest
import torch

from acl import Layout
from calls import ACCEPTED, Dice, Out, Placed, assert_same, call, category, special_values
from cases import FLOATS, LARGE_LAYOUTS

pytestmark = pytest.mark.usefixtures("every_configuration")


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


def some_axes(dice, x):
    axes = dice.sample(range(x.dim()), dice.randint(0, x.dim()))
    return [axis - x.dim() * dice.randrange(2) for axis in axes], dice.random() < 0.5


def one_axis(dice, x):
    return dice.randrange(-max(x.dim(), 1), max(x.dim(), 1))


def result_dtype(dice, name, dtype):
    return dice.choice(
        [dtype, dtype, dice.choice([d for d in ACCEPTED[name] if category(d) >= category(dtype)])]
    )


def with_specials(dice, x):
    """Few distinct values, so that there are ties, and at times a NaN or an infinity."""
    x = x.round() if x.is_floating_point() else x
    for _ in range(dice.choice([0, 0, 3]) * (x.numel() > 0)):
        x.view(-1)[dice.randrange(x.numel())] = dice.choice(special_values(x.dtype))
    return x


def reduce_sum(dice, x):
    (axes, keeps), dtype = some_axes(dice, x), result_dtype(dice, "ReduceSum", x.dtype)
    wide = widened(x.to(dtype))
    return [x, axes, keeps, dtype], *within(
        wide.sum(axes, keeps), wide.abs().sum(axes, keeps), dtype
    )


def mean(dice, x):
    (axes, keeps), dtype = some_axes(dice, x), result_dtype(dice, "Mean", x.dtype)
    wide = widened(x.to(dtype))
    total, count = wide.sum(axes, keeps), torch.ones(x.shape).sum(axes, keeps).long()
    exact = total / count if category(dtype) > 1 else total.div(count, rounding_mode="trunc")
    return [x, axes, keeps, dtype], *within(exact, wide.abs().sum(axes, keeps) / count, dtype)


def product(has_axis):
    def draw(dice, x):
        x = x if category(x.dtype) < 2 else 1 + x / 64
        rest = [one_axis(dice, x), dice.random() < 0.5] if has_axis else []
        exact = widened(x).prod(*rest)
        return [x, *rest, x.dtype], *within(exact, exact.abs(), x.dtype, 2 * x.numel())

    return draw


def extreme(function, arguments):
    def draw(dice, x):
        x, rest = with_specials(dice, x), arguments(dice, x)
        return [x, *rest], function(x, *rest), 0

    return draw


def position(function):
    def draw(dice, x):
        x, rest = with_specials(dice, x), [one_axis(dice, x), dice.random() < 0.5]
        return [x, *rest], function(x, *rest).to(dice.choice([torch.int32, torch.int64])), 0

    return draw


def logical(function, common):
    def draw(dice, x):
        axes, keeps = some_axes(dice, x)
        x = torch.where(
            torch.rand(x.shape, generator=dice.generator) < 0.98, common, with_specials(dice, x)
        ).to(x.dtype)
        return (
            [x, axes, keeps],
            function(x, axes, keeps).to(dice.choice([torch.bool, torch.uint8])),
            0,
        )

    return draw


def cumsum(dice, x):
    axis, dtype = one_axis(dice, x), result_dtype(dice, "Cumsum", x.dtype)
    wide = widened(x.to(dtype))
    return [x, axis, dtype], *within(wide.cumsum(axis), wide.abs().cumsum(axis), dtype)


def softmax(function):
    def draw(dice, x):
        axis, dtype = (
            one_axis(dice, x),
            x.dtype if x.dtype == torch.float64 else dice.choice([x.dtype, torch.float32]),
        )
        x = dice.choice(
            [x, x + 1000, x.masked_fill(x < -3, -math.inf), with_specials(dice, x.clone())]
        )
        exact, is_log = function(x.double(), axis), function is torch.log_softmax
        # PyTorch's softmax adds serially, so over a long axis its results do not quite add up to 1.
        total = (exact.exp() if is_log else exact).sum(axis, keepdim=True)
        exact = exact - total.log() if is_log else exact / total
        return [x, axis], *within(exact, exact.abs() + is_log, dtype, 40)

    return draw


CASES = {
    "ReduceSum": reduce_sum,
    "Mean": mean,
    "Prod": product(False),
    "ProdDim": product(True),
    "Amax": extreme(torch.amax, some_axes),
    "Amin": extreme(torch.amin, some_axes),
    "Max": extreme(torch.max, lambda dice, x: []),
    "Min": extreme(torch.min, lambda dice, x: []),
    "ArgMax": position(torch.argmax),
    "ArgMin": position(torch.argmin),
    "All": logical(torch.all, True),
    "Any": logical(torch.any, False),
    "Cumsum": cumsum,
    "Softmax": softmax(torch.softmax),
    "LogSoftmax": softmax(torch.log_softmax),
}
OWN_TESTS = ["LayerNorm", "RmsNorm", "Matmul", "Mm", "BatchMatMul"]


def check(dice, name, x, layout=None):
    arguments, expected, tolerance = CASES[name](dice, x)
    arguments[0] = Placed(arguments[0], layout) if layout else arguments[0]
    assert_same(
        call(dice, name, *arguments, Out.like(expected)), expected, tolerance, signed_zeros=False
    )


@pytest.mark.each_instruction_set
@pytest.mark.parametrize("name", CASES)
def test_random_cases(name):
    dice = Dice(name)
    for dtype in ACCEPTED[name] * 12:
        check(dice, name, dice.values(dice.shape(most=6000), dtype))


@pytest.mark.parametrize("layout", LARGE_LAYOUTS.values(), ids=LARGE_LAYOUTS)
def test_large_layouts(layout):
    dice = Dice(layout)
    for name in ("ReduceSum", "ReduceSum", "Amax", "ArgMin", "Any", "Cumsum", "Softmax"):
        check(dice, name, dice.values(layout.shape, dice.choice(FLOATS)), layout)


@pytest.mark.parametrize(
    "shape",
    [
        (9001, 70),
        (300, 5),
        (70_001, 3),
        (5, 40, 300),
        (17, 33),
        (1100, 520),
        (3, 7, 600),
        (67, 8200),
    ],
    ids=str,
)
@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_the_layout_changes_no_bit(shape, dtype):
    dice = Dice(shape)
    x = dice.values(shape, dtype)
    backwards = Layout(shape, Layout.dense(*shape[::-1]).strides[::-1])
    for name, rest in [("ReduceSum", [axes, True, torch.float32]) for axes in ([0], [-1], [])] + [
        ("Cumsum", [0, x.dtype]),
        ("Softmax", [0]),
    ]:
        out = Out.like(x.float().sum(rest[0], True) if name == "ReduceSum" else x)
        results = [
            call(dice, name, Placed(x, layout), *rest, out)
            for layout in (Layout.dense(*shape), backwards, dice.layout(shape))
        ]
        assert torch.equal(results[0], results[1]) and torch.equal(results[0], results[2])
        if name == "ReduceSum":
            assert_same(results[0], x.double().sum(rest[0], True).float(), 1e-5 * x.numel() ** 0.5)


def test_empty_axes():
    dice, x, three = Dice(), torch.ones(3, 0), Out((3,), torch.float32)
    assert call(dice, "ReduceSum", x, [1], False, x.dtype, three).tolist() == [0] * 3
    assert call(dice, "ProdDim", x, 1, False, x.dtype, three).tolist() == [1] * 3
    assert call(dice, "Mean", x, [1], False, x.dtype, three).isnan().all()
    assert call(dice, "All", x, [1], False, Out((3,), torch.bool)).all()
    assert not call(dice, "Any", x, [], False, Out((1,), torch.bool)).any()
    assert call(dice, "Amax", x, [0], False, Out((0,), x.dtype)).numel() == 0
    assert call(dice, "Softmax", x, 1, Out.like(x)).numel() == 0
    assert call(dice, "Mm", x, x.T, Out((3, 3), x.dtype), 0).tolist() == [[0] * 3] * 3
    actual = call(
        dice, "LayerNorm", x, [0], None, None, 1e-5, Out.like(x), *[Out((3, 1), x.dtype)] * 2
    )
    for ours, theirs in zip(actual, torch.native_layer_norm(x, [0], None, None, 1e-5), strict=True):
        assert_same(ours, theirs)


def test_the_statistics_of_no_rows_may_be_flat():
    x, statistics = torch.ones(2, 0, 3), [Out((0,), torch.float32)] * 2
    actual = call(Dice(), "LayerNorm", x, [3], None, None, 1e-5, Out.like(x), *statistics)
    assert [tensor.shape for tensor in actual] == [x.shape, (0,), (0,)]


def check_norms(dice, x, rank):
    tail, axes = x.shape[-rank:], list(range(-rank, 0))
    companion = dice.choice([x.dtype, torch.float32])
    weight, bias, wide = dice.values(tail, companion), dice.values(tail, companion), x.double()
    kept = wide.sum(axes, True).shape

    optional = [dice.random() < 0.7 for _ in range(4)]
    given = [
        each if is_given else None
        for each, is_given in zip(
            [weight, bias, *[Out(kept, companion)] * 2], optional, strict=True
        )
    ]
    exact = torch.native_layer_norm(
        wide, tail, *(each if each is None else each.double() for each in given[:2]), 1e-5
    )
    actual = call(dice, "LayerNorm", x, list(tail), *given[:2], 1e-5, Out.like(x), *given[2:])
    sizes = [exact[0].abs() + weight.abs() + bias.abs() + 1, wide.abs().mean(axes, True), exact[2]]
    wanted = [
        (e, size)
        for e, size, is_given in zip(exact, sizes, [True, *optional[2:]], strict=True)
        if is_given
    ]
    for ours, (theirs, size) in zip(actual if len(wanted) > 1 else [actual], wanted, strict=True):
        assert_same(ours, *within(theirs, size, ours.dtype), signed_zeros=False)

    rstd = (wide.square().mean(axes, True) + 1e-6).rsqrt()
    actual = call(dice, "RmsNorm", x, weight, 1e-6, Out.like(x), Out(kept, torch.float32))
    for ours, theirs in zip(actual, [wide * rstd * weight, rstd], strict=True):
        assert_same(ours, *within(theirs, theirs.abs(), ours.dtype), signed_zeros=False)


@pytest.mark.each_instruction_set
@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_norms(dtype):
    dice = Dice(dtype)
    for shape in [*(dice.shape(1, most=6000) for _ in range(40)), (300, 768), (2, 300_001)]:
        check_norms(dice, dice.values(shape, dtype), dice.randint(1, len(shape)))


@pytest.mark.parametrize(("offset", "scale"), [(1e6, 1), (0, 1e30), (3e38, 1e35)])
def test_norms_are_stable_on_large_values(offset, scale):
    dice = Dice()
    check_norms(dice, (offset + dice.values((5, 1000), torch.float64, scale)).float(), 1)


def check_product(dice, name, a, b, layouts=None):
    dtype = torch.promote_types(a.dtype, b.dtype)
    wide = widened(a.to(dtype)), widened(b.to(dtype))
    dtype = dice.choice([dtype, torch.float32]) if dtype == torch.float16 else dtype
    expected, tolerance = within(wide[0] @ wide[1], wide[0].abs() @ wide[1].abs(), dtype)
    operands = [a, b, Out.like(expected)]
    if layouts:
        operands = [Placed(each, dice.choice(layouts)(each.shape)) for each in operands]
    assert_same(
        call(dice, name, *operands, dice.randrange(4)), expected, tolerance, signed_zeros=False
    )


def row_major(shape):
    return Layout.dense(*shape)


def column_major(shape):
    return (
        Layout.of(torch.empty(*shape[:-2], shape[-1], shape[-2], device="meta").mT)
        if len(shape) > 1
        else row_major(shape)
    )


@pytest.mark.parametrize("name", OWN_TESTS[2:])
def test_products(name):
    dice = Dice(name)
    for dtype in ACCEPTED[name] * (8 if name == "BatchMatMul" else 40):
        m, k, n = (dice.choice([1, dice.randint(1, 5), dice.randint(1, 70)]) for _ in range(3))
        rank = {"Mm": 0, "BatchMatMul": 1}.get(name)
        batch = dice.shape(0, 4, most=12) if rank is None else dice.shape(rank, rank, most=5)
        shapes = [
            (*(dice.part_of(batch) if rank is None else batch), *tail) for tail in ((m, k), (k, n))
        ]
        shapes = [(k,) if rank is None and dice.random() < 0.15 else shape for shape in shapes]
        a, b = (
            dice.values(shapes[0], dtype),
            dice.values(shapes[1], dice.choice([dtype] * 8 + FLOATS)),
        )
        check_product(dice, name, a, b, dice.choice([None, [row_major, column_major]]))


@pytest.mark.each_instruction_set
def test_nothing_past_a_stepped_row_joins_its_sum():
    """A gather leaves pieces of its elements past its end, and these would be NaN."""
    dice = Dice()
    for rows, depth in ((rows, depth) for rows in (1, 3) for depth in [*range(1, 36), 521]):
        a = (torch.ones(rows, depth).view(torch.int32) | 0x7FFF).view(torch.float32)
        b, exact = torch.ones(depth, 20), a.sum(1, True).repeat(1, 20)
        for step, right in (2, column_major), (3, row_major):
            left = Placed(a, Layout(a.shape, (step * depth, step), 0))
            actual = call(dice, "Mm", left, Placed(b, right(b.shape)), Out.like(exact), 0)
            assert_same(actual, exact, 1e-5 * depth)


@pytest.mark.parametrize(
    "sizes", [(530, 40, 1100), (70, 1100, 90), (1, 700, 2500), (2500, 700, 1)], ids=str
)
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
def test_products_of_several_tiles(sizes, dtype):
    dice = Dice(sizes, dtype)
    check_product(
        dice,
        "Mm",
        dice.values(sizes[:2], dtype),
        dice.values(sizes[1:], dtype),
        [row_major, column_major],
    )
