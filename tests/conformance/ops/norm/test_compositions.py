"""Operators of several steps, against PyTorch in double precision."""

import pytest
import torch

from acl import AclError
from calls import ACCEPTED, Out, Rng, Scalar, call
from composed import case, random_cases, rounded, widened

pytestmark = pytest.mark.usefixtures("every_configuration")


@case("Addmm")
def addmm(rng, dtype):
    rows, inner, columns = (rng.choice([0, 1, 5, 17, 70]) for _ in range(3))
    a, b = rng.values((rows, inner), dtype), rng.values((inner, columns), dtype)
    start = rng.values(rng.part_of((rows, columns)), dtype)
    beta, alpha = rng.choice([0, 1, -2]), rng.choice([1, 3])
    exact = torch.addmm(widened(start), widened(a), widened(b), beta=beta, alpha=alpha)
    sizes = 2 * widened(start).abs() + 3 * widened(a).abs() @ widened(b).abs()
    if beta == 0 and dtype.is_floating_point:
        start = start * torch.nan
    arguments = [start, a, b, Scalar(beta), Scalar(alpha), Out((rows, columns), dtype), 0]
    return arguments, [rounded(exact, sizes, dtype)]


@case("SoftmaxBackward")
def softmax_backward(rng, dtype):
    gradient = rng.values(rng.shape(least_size=0), dtype)
    dim = rng.randrange(-max(gradient.dim(), 1), max(gradient.dim(), 1))
    y = widened(rng.values(gradient.shape, dtype)).softmax(dim).to(dtype)
    exact = torch._softmax_backward_data(widened(gradient), widened(y), dim, torch.float64)
    terms = widened(gradient).abs() * widened(y)
    sizes = terms + widened(y) * terms.sum(dim, keepdim=True)
    return [gradient, y, dim, Out.like(y)], [rounded(exact, sizes, dtype)]


@case("LayerNormBackward")
def layer_norm_backward(rng, dtype):
    x = rng.values(rng.shape(1, least_size=0), dtype)
    gradient, shape = rng.values(x.shape, dtype), list(x.shape[rng.randrange(x.dim()) :])
    weight = rng.choice([None, rng.values(shape, rng.choice([dtype, torch.float32]))])
    mask = [rng.random() < 0.7 for _ in range(3)]
    mask[rng.randrange(3)] = True
    wide = torch.ones(shape).double() if weight is None else widened(weight)
    _, mean, rstd = torch.native_layer_norm(widened(x), shape, None, None, 1e-2)
    mean, rstd = mean.float(), rstd.float()
    exact = torch.ops.aten.native_layer_norm_backward(
        widened(gradient), widened(x), shape, widened(mean), widened(rstd), wide, wide, [True] * 3
    )
    sizes = widened(gradient).abs() * (1 + ((widened(x) - mean) * rstd).abs())
    axes = tuple(range(-len(shape), 0))
    terms = sizes * wide.abs()
    of_input = rstd * (terms + terms.mean(axes, True) * (1 + ((widened(x) - mean) * rstd).abs()))
    of_parameters = sizes.sum_to_size(shape)
    expected = [rounded(exact[0], of_input, dtype)]
    expected += [rounded(each, of_parameters, torch.float32) for each in exact[1:]]
    outs = [Out.like(e) if wanted else None for (e, _), wanted in zip(expected, mask, strict=True)]
    arguments = [gradient, x, shape, mean, rstd, weight, None, mask, *outs]
    return arguments, [each for each, wanted in zip(expected, mask, strict=True) if wanted]


@case("ForeachMulScalarV2")
def foreach_mul_scalar(rng, dtype):
    members = [
        rng.values(rng.shape(most=300, least_size=0), dtype) for _ in range(rng.randint(1, 9))
    ]
    factor = True if dtype == torch.bool else 3
    expected = [rounded(widened(x) * factor, 0, dtype) for x in members]
    return [tuple(members), Scalar(factor), tuple(map(Out.like, members))], expected


@case("InplaceUniform")
def uniform(rng, dtype):
    """The numbers are the same in another layout, as fractions of another span."""
    x, seed, offset = (
        rng.values(rng.shape(least_size=0), dtype),
        rng.getrandbits(64),
        rng.getrandbits(64),
    )
    unit = x.flatten().to(torch.promote_types(dtype, torch.float32))
    fractions = widened(call(rng, "InplaceUniform", unit, 0, 1, seed, offset)).view(x.shape)
    # The span is half a unit of 6 shorter, so that nothing rounds to its end.
    return [x, -2, 6, seed, offset], [((8 * fractions - 2).to(dtype), 8 * torch.finfo(dtype).eps)]


@case("Nonzero")
def nonzero(rng, dtype):
    x = rng.values(rng.shape(least_size=0), dtype)
    x = x * (torch.rand(x.shape, generator=rng.generator) < rng.choice([0, 0.01, 0.5, 1]))
    return [x, Out((x.numel(), x.dim()), torch.int64)], [(x.nonzero(), 0)]


test_random_cases = random_cases(__name__)


@pytest.mark.parametrize("dtype", ACCEPTED["InplaceUniform"], ids=str)
def test_uniform_numbers_are_even_independent_and_below_their_end(dtype):
    rng, count = Rng(), 200_000
    x = torch.zeros(count, dtype=dtype)
    for start, end in [(0, 1), (-1, 0), (-3, -2.75), (5, 5)]:
        drawn = call(rng, "InplaceUniform", x, start, end, 1, 0)
        assert drawn.min() >= start
        assert drawn.max() < end or (drawn == start).all()
    draws = [
        widened(call(rng, "InplaceUniform", x, 0, 1, *key)) for key in [(1, 0), (1, 12), (2, 0)]
    ]
    shares = (draws[0].view(-1, 2) * 4).floor().matmul(torch.tensor([1.0, 4.0]).double())
    counts, each = shares.long().bincount(), count / 2 / 16
    assert ((counts - each) ** 2 / each).sum() < 45  # 15 degrees of freedom, and some rounding
    shifted = torch.stack([*draws, draws[0].roll(12), draws[0].roll(-12)])
    assert (shifted.corrcoef() - torch.eye(5)).abs().max() < 5 / count**0.5


@pytest.mark.parametrize(("start", "end"), [(1, 0), (0, torch.nan), (0, 1e5), (-torch.inf, 0)])
def test_uniform_numbers_need_a_span(start, end):
    with pytest.raises(AclError, match=r"161002.*in order, and finite as ACL_FLOAT16"):
        call(Rng(), "InplaceUniform", torch.zeros(2).half(), start, end, 0, 0)
