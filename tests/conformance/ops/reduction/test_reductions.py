"""Reductions, scans, softmax, norms and matrix products, against PyTorch in double precision."""

import math

import pytest
import torch

from acl import Layout
from calls import ACCEPTED, Out, Placed, Rng, assert_same, call, category, special_values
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


def softmax(function):
    def draw(rng, x):
        axis, dtype = (
            one_axis(rng, x),
            x.dtype if x.dtype == torch.float64 else rng.choice([x.dtype, torch.float32]),
        )
        x = rng.choice(
            [x, x + 1000, x.masked_fill(x < -3, -math.inf), with_specials(rng, x.clone())]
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
    "Max": extreme(torch.max, lambda rng, x: []),
    "Min": extreme(torch.min, lambda rng, x: []),
    "ArgMax": position(torch.argmax),
    "ArgMin": position(torch.argmin),
    "All": logical(torch.all, True),
    "Any": logical(torch.any, False),
    "Cumsum": cumsum,
    "Softmax": softmax(torch.softmax),
    "LogSoftmax": softmax(torch.log_softmax),
}
OWN_TESTS = ["LayerNorm", "RmsNorm", "Matmul", "Mm", "BatchMatMul"]


def check(rng, name, x, layout=None):
    arguments, expected, tolerance = CASES[name](rng, x)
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
    for name in ("ReduceSum", "ReduceSum", "Amax", "ArgMin", "Any", "Cumsum", "Softmax"):
        check(rng, name, rng.values(layout.shape, rng.choice(FLOATS)), layout)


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
    rng = Rng(shape)
    x = rng.values(shape, dtype)
    backwards = Layout(shape, Layout.dense(*shape[::-1]).strides[::-1])
    for name, rest in [("ReduceSum", [axes, True, torch.float32]) for axes in ([0], [-1], [])] + [
        ("Cumsum", [0, x.dtype]),
        ("Softmax", [0]),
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
    assert call(rng, "Softmax", x, 1, Out.like(x)).numel() == 0
    assert call(rng, "Mm", x, x.T, Out((3, 3), x.dtype), 0).tolist() == [[0] * 3] * 3
    actual = call(
        rng, "LayerNorm", x, [0], None, None, 1e-5, Out.like(x), *[Out((3, 1), x.dtype)] * 2
    )
    for ours, theirs in zip(actual, torch.native_layer_norm(x, [0], None, None, 1e-5), strict=True):
        assert_same(ours, theirs)


def test_the_statistics_of_no_rows_may_be_flat():
    x, statistics = torch.ones(2, 0, 3), [Out((0,), torch.float32)] * 2
    actual = call(Rng(), "LayerNorm", x, [3], None, None, 1e-5, Out.like(x), *statistics)
    assert [tensor.shape for tensor in actual] == [x.shape, (0,), (0,)]


def check_norms(rng, x, rank):
    tail, axes = x.shape[-rank:], list(range(-rank, 0))
    companion = rng.choice([x.dtype, torch.float32])
    weight, bias, wide = rng.values(tail, companion), rng.values(tail, companion), x.double()
    kept = wide.sum(axes, True).shape

    optional = [rng.random() < 0.7 for _ in range(4)]
    given = [
        each if is_given else None
        for each, is_given in zip(
            [weight, bias, *[Out(kept, companion)] * 2], optional, strict=True
        )
    ]
    exact = torch.native_layer_norm(
        wide, tail, *(each if each is None else each.double() for each in given[:2]), 1e-5
    )
    actual = call(rng, "LayerNorm", x, list(tail), *given[:2], 1e-5, Out.like(x), *given[2:])
    sizes = [exact[0].abs() + weight.abs() + bias.abs() + 1, wide.abs().mean(axes, True), exact[2]]
    wanted = [
        (e, size)
        for e, size, is_given in zip(exact, sizes, [True, *optional[2:]], strict=True)
        if is_given
    ]
    for ours, (theirs, size) in zip(actual if len(wanted) > 1 else [actual], wanted, strict=True):
        assert_same(ours, *within(theirs, size, ours.dtype), signed_zeros=False)

    rstd = (wide.square().mean(axes, True) + 1e-6).rsqrt()
    actual = call(rng, "RmsNorm", x, weight, 1e-6, Out.like(x), Out(kept, torch.float32))
    for ours, theirs in zip(actual, [wide * rstd * weight, rstd], strict=True):
        assert_same(ours, *within(theirs, theirs.abs(), ours.dtype), signed_zeros=False)


@pytest.mark.each_instruction_set
@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_norms(dtype):
    rng = Rng(dtype)
    for shape in [*(rng.shape(1, most=6000) for _ in range(40)), (300, 768), (2, 300_001)]:
        check_norms(rng, rng.values(shape, dtype), rng.randint(1, len(shape)))


@pytest.mark.parametrize(("offset", "scale"), [(1e6, 1), (0, 1e30), (3e38, 1e35)])
def test_norms_are_stable_on_large_values(offset, scale):
    rng = Rng()
    check_norms(rng, (offset + rng.values((5, 1000), torch.float64, scale)).float(), 1)


def check_product(rng, name, a, b, layouts=None):
    dtype = torch.promote_types(a.dtype, b.dtype)
    wide = widened(a.to(dtype)), widened(b.to(dtype))
    dtype = rng.choice([dtype, torch.float32]) if dtype == torch.float16 else dtype
    expected, tolerance = within(wide[0] @ wide[1], wide[0].abs() @ wide[1].abs(), dtype)
    operands = [a, b, Out.like(expected)]
    if layouts:
        operands = [Placed(each, rng.choice(layouts)(each.shape)) for each in operands]
    assert_same(
        call(rng, name, *operands, rng.randrange(4)), expected, tolerance, signed_zeros=False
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
    rng = Rng(name)
    for dtype in ACCEPTED[name] * (8 if name == "BatchMatMul" else 40):
        m, k, n = (rng.choice([1, rng.randint(1, 5), rng.randint(1, 70)]) for _ in range(3))
        rank = {"Mm": 0, "BatchMatMul": 1}.get(name)
        batch = rng.shape(0, 4, most=12) if rank is None else rng.shape(rank, rank, most=5)
        shapes = [
            (*(rng.part_of(batch) if rank is None else batch), *tail) for tail in ((m, k), (k, n))
        ]
        shapes = [(k,) if rank is None and rng.random() < 0.15 else shape for shape in shapes]
        a, b = (
            rng.values(shapes[0], dtype),
            rng.values(shapes[1], rng.choice([dtype] * 8 + FLOATS)),
        )
        check_product(rng, name, a, b, rng.choice([None, [row_major, column_major]]))


@pytest.mark.each_instruction_set
def test_nothing_past_a_stepped_row_joins_its_sum():
    """A gather leaves pieces of its elements past its end, and these would be NaN."""
    rng = Rng()
    for rows, depth in ((rows, depth) for rows in (1, 3) for depth in [*range(1, 36), 521]):
        a = (torch.ones(rows, depth).view(torch.int32) | 0x7FFF).view(torch.float32)
        b, exact = torch.ones(depth, 20), a.sum(1, True).repeat(1, 20)
        for step, right in (2, column_major), (3, row_major):
            left = Placed(a, Layout(a.shape, (step * depth, step), 0))
            actual = call(rng, "Mm", left, Placed(b, right(b.shape)), Out.like(exact), 0)
            assert_same(actual, exact, 1e-5 * depth)


@pytest.mark.parametrize(
    "sizes", [(530, 40, 1100), (70, 1100, 90), (1, 700, 2500), (2500, 700, 1)], ids=str
)
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
def test_products_of_several_tiles(sizes, dtype):
    rng = Rng(sizes, dtype)
    check_product(
        rng,
        "Mm",
        rng.values(sizes[:2], dtype),
        rng.values(sizes[1:], dtype),
        [row_major, column_major],
    )
