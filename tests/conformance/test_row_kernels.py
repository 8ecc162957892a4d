"""The CPU's kernels of distances, bags, margins, grids and interpolation, at sizes of many tiles.
Each is compared with PyTorch in double precision and with its decomposition, and must give the same
bits in every configuration."""

import pytest
import torch
import torch.nn.functional as F

import acl
from calls import Call, Out, Rng, assert_same, call
from cases import KEEP_GOING
from composed import autograd, rounded, widened
from conftest import CONFIGURATIONS

DTYPES = [torch.float32, torch.float64, torch.bfloat16]


def check(name, arguments, expected):
    """`expected` has a result and its tolerance for each output."""
    runs = []
    for settings in [{"FOOTHILL_DECOMPOSE": "1"}, *CONFIGURATIONS.values()]:
        with acl.started(KEEP_GOING | settings):
            results = call(Rng(), name, *arguments)
        runs.append(results if isinstance(results, list) else [results])
    for results in runs[:2]:
        for result, each in zip(results, expected, strict=True):
            assert_same(result, *each, signed_zeros=False)
    for results in runs[2:]:
        for result, first in zip(results, runs[1], strict=True):
            assert_same(result, first)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize(("p", "rows"), [(2, 270), (1, 3), (0, 70), (torch.inf, 130)])
def test_distances(dtype, p, rows):
    rng = Rng()
    a, b = rng.values((2, 301, 70), dtype), rng.values((rows, 70), dtype)
    a[0, 1] = b[2]
    exact = torch.cdist(widened(a), widened(b), p, "donot_use_mm_for_euclid_dist")
    check("Cdist", [a, b, float(p), 0, Out.like(exact, dtype)], [rounded(exact, exact, dtype)])
    exact = torch.pdist(widened(a[0]), p)
    check("Pdist", [a[0], float(p), Out.like(exact, dtype)], [rounded(exact, exact, dtype)])


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("mode", range(3))
def test_bags(dtype, mode):
    rng = Rng()
    table, indices = rng.values((300, 150), dtype).round(), rng.indices([3000], 300).long()
    offsets = torch.arange(78) ** 2 // 2
    exact, _, _, winners = torch.embedding_bag(
        widened(table), indices, offsets, False, mode, False, None, False, 7
    )
    bags = torch.searchsorted(offsets, torch.arange(3000), right=True) - 1
    sizes = bags[indices != 7].bincount(minlength=len(offsets))
    expected = [rounded(exact, 1, dtype), (bags, 0), (sizes, 0)]
    expected.append((winners if mode == 2 else sizes, 0))
    options = [False, mode, False, None, False, 7]
    outputs = [Out.like(each) for each, _ in expected]
    check("EmbeddingBag", [table, indices, offsets, *options, *outputs], expected)


@pytest.mark.parametrize("decomposes", "01")
@pytest.mark.parametrize(
    ("indices", "offsets", "words"),
    [
        ([0, 1, 4], [0, 1, 2], r"indices\[2\] is 4"),
        ([0, 1, 2], [0, 1, 4], r"offsets\[2\] is 4"),
        ([0, 1, 2], [0, 2, 1], "offsets that are less than the one before"),
        ([0, 1, 2], [1, 1, 2], r"\[0\] is -?1"),
    ],
)
def test_a_bad_bag_fails_on_the_stream(decomposes, indices, offsets, words):
    table, indices, offsets = torch.ones(4, 2), torch.tensor(indices), torch.tensor(offsets)
    arguments = [table, indices, offsets, False, 0, False, None, False, -1]
    outputs = [Out((3, 2), table.dtype), *(Out.like(offsets) for _ in range(3))]
    failure = pytest.raises(acl.AclError, match=f"507035.*{words}")
    with acl.started(KEEP_GOING | {"FOOTHILL_DECOMPOSE": decomposes}), failure:
        call(Rng(), "EmbeddingBag", *arguments, *outputs)


def margin_arguments(dtype, rows, classes):
    rng = Rng()
    x, target = rng.values((rows, classes), dtype), rng.indices((rows, classes), classes).long()
    for row in range(1, rows):
        target[row, (row - 1) * 9] = -1
    return [x, target, 0, Out((rows,), dtype), Out.like(x)]


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_multilabel_margins(dtype):
    x, target, *_ = arguments = margin_arguments(dtype, 4, 1100)
    _, is_listed = torch.ops.aten.multilabel_margin_loss_forward(widened(x), target, 0)
    # PyTorch's own loss is one long serial sum, which loses more than Foothill's does.
    hinges = (1 - widened(x).gather(1, target.clamp_min(0))[..., None] + widened(x)[:, None]).relu()
    counts = ((target < 0).cumsum(1) == 0)[..., None] * (1 - is_listed)[:, None]
    exact = [(hinges * counts).sum((1, 2)) / x.shape[1], is_listed]
    check("MultilabelMarginLoss", arguments, [rounded(each, each, dtype) for each in exact])


def test_a_target_that_is_no_class_fails_on_the_stream(device):
    arguments = margin_arguments(torch.float32, 3, 20)
    arguments[1][2, 4] = 20
    with pytest.raises(acl.AclError, match=r"507035.*target\[44\] is 20"):
        call(Rng(), "MultilabelMarginLoss", *arguments)


@pytest.mark.skipif("cuda" in CONFIGURATIONS, reason="a GPU has the decomposition")
def test_the_workspace_of_margins_has_no_pairs_of_classes(device):
    arguments = margin_arguments(torch.float32, 8, 1000)
    margins = Call(Rng(), "MultilabelMarginLoss", *arguments)
    assert acl.run(margins.name, *margins.arguments) < 4 * arguments[0].nbytes


@pytest.mark.parametrize("dtype", DTYPES[:2], ids=str)
@pytest.mark.parametrize("padding", range(3))
@pytest.mark.parametrize(("count", "mode"), [(2, 0), (2, 1), (2, 2), (3, 0)])
def test_grids(dtype, padding, count, mode):
    rng = Rng()
    x, points = rng.values((2, 5, *(9, 14, 11)[:count]), dtype), (23, 31, 1)[:count]
    grid = (rng.values((2, *points, count), dtype, 1) * 64).round() / 64
    incoming, options = rng.values((2, 5, *points), dtype), [mode, padding, padding == mode]
    exact = torch.grid_sampler(widened(x), widened(grid), *options)
    name = f"GridSampler{count}D"
    check(name, [x, grid, *options, Out.like(exact, dtype)], [rounded(exact, 30, dtype)])
    exact = autograd(lambda *both: torch.grid_sampler(*both, *options), incoming, x, grid)
    arguments = [incoming, x, grid, *options, [True, True], Out.like(x), Out.like(grid)]
    check(name + "Backward", arguments, [rounded(each, 2000, dtype) for each in exact])


@pytest.mark.parametrize("mode", range(3))
@pytest.mark.parametrize("padding", range(3))
def test_a_grid_that_is_not_finite_reads_nothing_outside(device, mode, padding):
    places = torch.tensor([torch.nan, torch.inf, -torch.inf, 3e38, -3e9, 0])
    grid, x = torch.cartesian_prod(places, places)[None, None], torch.ones(1, 1, 3, 3)
    out = call(Rng(), "GridSampler2D", x, grid, mode, padding, False, Out((1, 1, 1, 36), x.dtype))
    assert out[..., -1] == 1 and (out.isnan() | (out.abs() < 2)).all()


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("lines", [3, 75])
@pytest.mark.parametrize(("inputs", "outputs"), [(768, 4096), (3000, 128)])
def test_long_lines(dtype, lines, inputs, outputs):
    """The scales are exact in FLOAT, so PyTorch has the same coordinates in double precision."""
    rng = Rng()
    x, incoming = rng.values((1, lines, inputs), dtype), rng.values((1, lines, outputs), dtype)
    for name, mode, options in ("Linear", "linear", [False]), ("NearestExact", "nearest-exact", []):

        def resize(x, mode=mode):
            return F.interpolate(x, outputs, mode=mode)

        arguments = [x, [outputs], *options, 0.0, Out.like(incoming)]
        check(f"Upsample{name}1d", arguments, [rounded(resize(widened(x)), 10, dtype)])
        arguments = [incoming, [outputs], list(x.shape), *options, 0.0, Out.like(x)]
        (exact,) = autograd(resize, incoming, x)
        check(f"Upsample{name}1dBackward", arguments, [rounded(exact, 50, dtype)])
