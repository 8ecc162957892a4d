"""Embeddings in bags and of limited length, against PyTorch in double precision."""

import pytest
import torch

from acl import AclError
from calls import Out, Rng, call
from composed import case, random_cases, rounded, widened

pytestmark = pytest.mark.usefixtures("every_configuration")


@case("EmbeddingBag", optional=("perSampleWeights",), draws=12)
def embedding_bag(rng, dtype):
    weight, count = rng.values((9, rng.choice([1, 20])), dtype).round(), rng.choice([1, 7, 50])
    indices, mode, padding = (
        rng.indices([count], 9).long(),
        rng.randrange(3),
        rng.choice([-1, 2]),
    )
    starts = [0, *sorted(rng.randint(0, count) for _ in range(rng.randint(0, 5)))]
    has_last = rng.random() < 0.5
    offsets = torch.tensor(starts + [count] * has_last)
    factors = rng.choice([None, rng.values([count], dtype) if mode == 0 else None])
    wide = factors if factors is None else widened(factors)
    exact, _, _, winners = torch.embedding_bag(
        widened(weight),
        indices,
        offsets,
        False,
        mode,
        False,
        wide,
        has_last,
        padding if padding > 0 else None,
    )
    bags = torch.searchsorted(torch.tensor(starts), torch.arange(count), right=True) - 1
    sizes = bags[indices != padding].bincount(minlength=len(starts))
    expected = [
        rounded(exact, 20 * count, dtype),
        (bags, 0),
        (sizes, 0),
        (winners if mode == 2 else sizes, 0),
    ]
    options = [False, mode, False, factors, has_last, padding]
    return [weight, indices, offsets, *options, *(Out.like(each) for each, _ in expected)], expected


@case("EmbeddingRenorm")
def embedding_renorm(rng, dtype):
    weight, indices = rng.values((9, 5), dtype), rng.indices(rng.shape(0, 2, 12), 9, -9)
    options = [6.0, rng.choice([1, 2, 3.5])]
    exact = torch.embedding_renorm_(widened(weight).clone(), indices, *options)
    return [weight, indices, *options], [rounded(exact, 10, dtype)]


test_random_cases = random_cases(__name__)


def test_only_sums_have_factors():
    x, index = torch.ones(2, 2), torch.tensor([0])
    outs = [Out((1, 2), x.dtype), *[Out.like(index)] * 3]
    with pytest.raises(AclError, match=r"161002.*with perSampleWeights it must be 0"):
        call(Rng(), "EmbeddingBag", x, index, index, False, 1, False, x[0, :1], False, -1, *outs)
