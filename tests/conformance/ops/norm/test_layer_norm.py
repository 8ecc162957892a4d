"""LayerNorm and RmsNorm, against PyTorch in double precision."""

import pytest
import torch

from calls import Out, Rng, assert_same, call
from cases import FLOATS
from ops.reduction.test_reductions import within

pytestmark = pytest.mark.usefixtures("every_configuration")


OWN_TESTS = ["LayerNorm", "RmsNorm"]


def test_an_empty_axis():
    rng, x = Rng(), torch.ones(3, 0)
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
