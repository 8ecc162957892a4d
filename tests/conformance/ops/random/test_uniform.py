"""Uniform random numbers."""

import pytest
import torch

from acl import AclError
from calls import ACCEPTED, Rng, call
from composed import case, random_cases, widened

pytestmark = pytest.mark.usefixtures("every_configuration")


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
