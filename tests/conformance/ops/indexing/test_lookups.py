"""Indexing, searching, counting and dropping repeats, against PyTorch."""

import pytest
import torch

from acl import AclError, Layout
from calls import Out, Placed, Rng, Scalar, call, moved
from composed import case, random_cases
from ops.elementwise.test_special import exact_case
from ops.sorting.test_sorting import exactly

pytestmark = pytest.mark.usefixtures("every_configuration")
I64 = torch.int64


def contiguous(shape, dtype):
    return Placed(Out(tuple(shape), dtype), Layout.dense(*shape))


def few_values(rng, dtype, least_rank=0, least_size=0):
    shape = rng.shape(least_rank, most=600, least_size=least_size)
    return rng.indices(shape, rng.choice([2, 2, 50])).to(dtype)


def places_of(x):
    """For the dtypes that PyTorch cannot index."""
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


@case("OneHot", draws=4)
def one_hot(rng, dtype):
    x = rng.indices(rng.shape(0, 7, 200, 0), 6).to(dtype)
    axis, on, off = rng.randint(0, x.dim()), torch.tensor([2.5]), torch.tensor([-1.0])
    expected = torch.where(x[..., None] == torch.arange(5), on, off).movedim(-1, axis)
    return exact_case([x, 5, on, off, axis], expected)


def repeats_for(rng, length):
    repeats = rng.indices(rng.choice([(), (1,), (length,), (length,)]), 4)
    return repeats, int(repeats.expand(length).sum())


@case("RepeatInterleaveTensor")
def repeated_places(rng, dtype):
    repeats = rng.indices(rng.shape(1, 1, least_size=0), 4).to(dtype)
    return exact_case([repeats, int(repeats.sum())], torch.repeat_interleave(repeats))


@case("RepeatInterleave", draws=2)
def repeat_all(rng, dtype):
    x = rng.values(rng.shape(most=300), dtype)
    repeats, total = repeats_for(rng, x.numel())
    return exact_case([x, repeats, total], taken(x, places_of(x).repeat_interleave(repeats)))


@case("RepeatInterleaveWithDim", draws=2)
def repeat_slices(rng, dtype):
    x = rng.values(rng.shape(1, most=300), dtype)
    dim = rng.randrange(x.dim())
    repeats, total = repeats_for(rng, x.shape[dim])
    expected = taken(x, places_of(x).repeat_interleave(repeats, dim))
    return exact_case([x, repeats, dim, total], expected)


@case("RepeatInterleaveGrad", draws=4)
def repeat_gradient(rng, dtype):
    x = torch.zeros(rng.shape(1, most=300), dtype=torch.float64)
    dim = rng.randrange(x.dim())
    repeats, _ = repeats_for(rng, x.shape[dim])
    # Small integers, whose sums are exact until the one rounding.
    gradient = rng.indices(x.repeat_interleave(repeats, dim).shape, 100, -100).to(dtype)
    _, expected = torch.autograd.functional.vjp(
        lambda each: each.repeat_interleave(repeats, dim), x, gradient.double()
    )
    return exact_case([gradient, repeats, dim], expected.to(dtype))


def flags(rng):
    narrow, right = rng.random() < 0.5, rng.random() < 0.5
    return [narrow, right], {"out_int32": narrow, "right": right}


@case("SearchSorted", draws=5)
def search_sorted(rng, dtype):
    sequence, (given, named) = few_values(rng, dtype, 1), flags(rng)
    shape = (*sequence.shape[:-1], rng.randrange(9)) if sequence.dim() > 1 else rng.shape()
    x = rng.indices(shape, 52, -1).to(dtype)
    x = x.where(x != 7, torch.nan) if dtype.is_floating_point else x
    ordered, sorter = sequence.sort()
    sequence, sorter = rng.choice([(sequence, sorter), (ordered, None)])
    return exact_case([sequence, x, *given, sorter], torch.searchsorted(ordered, x, **named))


@case("SearchSorteds", draws=3)
def search_for_a_scalar(rng, dtype):
    ordered, (given, named) = few_values(rng, dtype).flatten().sort()[0], flags(rng)
    return exact_case([ordered, Scalar(1), *given, None], torch.searchsorted(ordered, 1, **named))


@case("Bucketize", draws=3)
def bucketize(rng, dtype):
    x, (given, named) = few_values(rng, dtype), flags(rng)
    boundaries = few_values(rng, dtype).flatten().sort()[0]
    return exact_case([x, boundaries, *given], torch.bucketize(x, boundaries, **named))


@case("Bincount", any_shape=True, draws=4)
def bincount(rng, dtype):
    x, least = few_values(rng, dtype, least_size=1).flatten(), rng.choice([0, 60])
    weights = rng.choice([None, rng.values(x.shape, torch.float32)])
    return exact_case([x, weights, least], x.bincount(weights, least))


@case("Histc", draws=3)
def histc(rng, dtype):
    x, bins = few_values(rng, dtype), rng.choice([1, 3, 64])
    return exact_case([x, bins, Scalar(1), Scalar(33)], x.double().histc(bins, 1, 33).to(dtype))


def room_for_elements(x):
    return [Out((x.numel(),), x.dtype), Out(x.shape, I64), Out((x.numel(),), I64)]


def room_for_slices(x, dim):
    return [contiguous(x.shape, x.dtype), Out((x.shape[dim],), I64), Out((x.shape[dim],), I64)]


@case("Unique2", draws=3)
def unique2(rng, dtype):
    x = few_values(rng, dtype)
    return [x, True, True, True, *room_for_elements(x)], exactly(*x.unique(True, True, True))[1]


@case("Unique", draws=2)
def unique(rng, dtype):
    x = few_values(rng, dtype)
    return [x, False, True, *room_for_elements(x)[:2]], exactly(*x.unique(True, True))[1]


def with_equal_slices(rng, dtype):
    x = few_values(rng, dtype, 1, 1)
    dim = rng.randrange(x.dim())
    return x.index_select(dim, rng.indices((rng.randint(1, 12),), x.shape[dim])), dim


@case("UniqueDim", draws=4)
def unique_dim(rng, dtype):
    x, dim = with_equal_slices(rng, dtype)
    _, expected = exactly(*x.unique(True, True, True, dim))
    return [x, True, True, dim, *room_for_slices(x, dim)], expected


@case("UniqueConsecutive", draws=4)
def unique_consecutive(rng, dtype):
    x, dim = with_equal_slices(rng, dtype)
    if rng.random() < 0.5:
        _, expected = exactly(*x.unique_consecutive(True, True))
        return [x, True, True, 1000, *room_for_elements(x)], expected
    _, expected = exactly(*x.unique_consecutive(True, True, dim))
    return [x, True, True, dim, *room_for_slices(x, dim)], expected


test_random_cases = random_cases(__name__)

X, OUT, NOTHING = torch.ones(3), Out((3,), torch.float32), Out((0,), I64)


def test_outputs_of_unique_that_are_not_asked_for_need_no_room():
    values, *_ = call(Rng(), "Unique2", X, True, False, False, OUT, NOTHING, NOTHING)
    assert values.tolist() == [1]


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("Index", [X, (X > 0,), OUT], r"161002.*indices\[0\] has dtype ACL_BOOL"),
        ("Index", [X, (X.long() * 3,), OUT], r"507035.*indices\[0\]\[0\] is 3"),
        ("NonzeroV2", [X, Placed(Out((1, 3), I64), Layout((1, 3), (1, 2)))], "must be contiguous"),
        ("InplaceMaskedScatter", [X, X > 0, X[:2]], "507035.*beyond those of source"),
        ("RepeatInterleave", [X, X.long() * 2, 3, OUT], "507035.*less outputSize"),
        ("RepeatInterleave", [X, torch.tensor([2, 2, -1]), 3, OUT], "507035.*are negative"),
        ("Bincount", [X.long() * 3, None, 0, OUT], r"507035.*self\[0\] is 3"),
        ("Histc", [X, 3, Scalar(1), Scalar(1), OUT], "161002.*min is 1 and max is 1"),
        ("SearchSorted", [X[None], X, False, False, None, Out((3,), I64)], "all but its last"),
    ],
)
def test_a_rule(name, arguments, words):
    with pytest.raises(AclError, match=words):
        call(Rng(), name, *arguments)
