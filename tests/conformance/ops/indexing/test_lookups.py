"""Index, NonzeroV2 and MaskedScatter, against PyTorch."""

import pytest
import torch

from acl import AclError, Layout
from calls import Out, Placed, Rng, call, moved
from composed import case, exact_case, random_cases

pytestmark = pytest.mark.usefixtures("every_configuration")
I64 = torch.int64


def contiguous(shape, dtype):
    return Placed(Out(tuple(shape), dtype), Layout.dense(*shape))


def few_values(rng, dtype, least_rank=0, least_size=0):
    shape = rng.shape(least_rank, most=600, least_size=least_size)
    return rng.indices(shape, rng.choice([2, 2, 50])).to(dtype)


def places_of(x):
    """Each element's flat index. Indexing these serves for dtypes that PyTorch cannot index."""
    return torch.arange(x.numel()).view(x.shape)


def taken(x, places):
    return moved(lambda bits: bits.flatten()[places], x)


@case("Index", draws=4)
def index(rng, dtype):
    x, shape = rng.values(rng.shape(1, 5, 300), dtype), rng.shape(0, 2, 20)
    sizes = x.shape[: rng.randint(1, x.dim())]
    indices = [rng.indices(rng.part_of(shape), size, -size) for size in sizes]
    indices[:-1] = [rng.choice([each, None]) for each in indices[:-1]]
    given = tuple(torch.ones(0) if each is None else each for each in indices)
    places = torch.ops.aten.index(places_of(x), indices)
    return exact_case([x, given], taken(x, places))


@case("NonzeroV2", draws=3)
def nonzero(rng, dtype):
    x = few_values(rng, dtype)
    return [x, contiguous((x.dim(), x.numel()), I64)], [(x.nonzero().T, 0)]


@case("InplaceMaskedScatter", draws=3)
def masked_scatter(rng, dtype):
    x = rng.values(rng.shape(least_size=0), dtype)
    mask = rng.values(rng.part_of(x.shape), torch.bool)
    source = rng.values((1, int(mask.expand(x.shape).sum()) + rng.randrange(2)), dtype)
    return [x, mask, source], [(x.masked_scatter(mask, source), 0)]


test_random_cases = random_cases(__name__)

X, OUT = torch.ones(3), Out((3,), torch.float32)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("Index", [X, (X > 0,), OUT], r"161002.*indices\[0\] has dtype ACL_BOOL"),
        ("Index", [X, (X.long() * 3,), OUT], r"507035.*indices\[0\]\[0\] is 3"),
        ("NonzeroV2", [X, Placed(Out((1, 3), I64), Layout((1, 3), (1, 2)))], "must be contiguous"),
        ("InplaceMaskedScatter", [X, X > 0, X[:2]], "507035.*beyond those of source"),
    ],
)
def test_a_rule(name, arguments, words):
    with pytest.raises(AclError, match=words):
        call(Rng(), name, *arguments)
