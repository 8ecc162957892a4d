"""Sorting and selection, against PyTorch's stable sort."""

import pytest
import torch

from acl import AclError
from calls import Out, Rng, assert_same, call, special_values
from composed import case, random_cases

pytestmark = pytest.mark.usefixtures("every_configuration")
I64 = torch.int64


def with_ties(rng, shape, dtype):
    x, special = rng.values(shape, dtype), special_values(dtype)
    chosen = special[rng.indices(shape, len(special)).long()]
    share = rng.choice([0, 0.02, 0.7])
    return torch.where(torch.rand(shape, generator=rng.generator) < share, chosen, x)


def lines(rng, dtype, least_size=0):
    x = with_ties(rng, rng.shape(least_size=least_size), dtype)
    return x, rng.randrange(-max(x.dim(), 1), max(x.dim(), 1))


def exactly(*expected):
    return [Out.like(each) for each in expected], [(each, 0) for each in expected]


@case("Sort")
def sort(rng, dtype):
    (x, dim), descending = lines(rng, dtype), rng.random() < 0.5
    outs, expected = exactly(*x.sort(stable=True, dim=dim, descending=descending))
    return [x, rng.random() < 0.5, dim, descending, *outs], expected


@case("Argsort", draws=3)
def argsort(rng, dtype):
    (x, _, dim, descending, _, out), expected = sort(rng, dtype)
    return [x, dim, descending, out], expected[1:]


@case("Topk")
def topk(rng, dtype):
    (x, dim), largest = lines(rng, dtype), rng.random() < 0.5
    results, k = x.sort(stable=True, dim=dim, descending=largest), 1
    if x.dim():
        k = rng.randint(0, rng.choice([x.shape[dim], min(3, x.shape[dim]), min(17, x.shape[dim])]))
        results = [each.narrow(dim, 0, k) for each in results]
    outs, expected = exactly(*results)
    return [x, k, dim, largest, rng.random() < 0.5, *outs], expected


def choice_case(function):
    def draw(rng, dtype):
        (x, dim), keeps = lines(rng, dtype, 1), rng.random() < 0.5
        outs, expected = exactly(*function(x, dim, keeps))
        return [x, dim, keeps, *outs], expected

    return draw


case("MaxDim", draws=4)(choice_case(torch.max))
case("MinDim", draws=4)(choice_case(torch.min))
case("MedianDim", draws=4)(choice_case(torch.median))
case("NanMedianDim", draws=4)(choice_case(torch.nanmedian))


def median_case(function):
    def draw(rng, dtype):
        x, _ = lines(rng, dtype, 0 if dtype.is_floating_point else 1)
        outs, expected = exactly(function(x))
        return [x, *outs], expected

    return draw


case("Median", draws=3)(median_case(torch.median))
case("NanMedian", draws=3)(median_case(torch.nanmedian))


@case("Kthvalue", draws=4)
def kthvalue(rng, dtype):
    x, dim = lines(rng, dtype, 1)
    results, k = x.sort(stable=True, dim=dim), 1
    if x.dim():
        k = rng.randint(1, x.shape[dim])
        results = [each.select(dim, k - 1) for each in results]
    outs, expected = exactly(*results)
    return [x, k, dim, False, *outs], expected


test_random_cases = random_cases(__name__)


@pytest.mark.parametrize(("k", "dtype"), [(5, torch.half), (900, I64), (140_000, torch.float32)])
def test_a_long_line(k, dtype):
    rng = Rng(k)
    x = with_ties(rng, (140_000,), dtype)
    for line in (x, x.sort()[0]) if k < 1000 else (x,):
        expected = [each[:k] for each in line.sort(stable=True, descending=True)]
        results = call(rng, "Topk", line, k, 0, True, True, *map(Out.like, expected))
        for result, wanted in zip(results, expected, strict=True):
            assert_same(result, wanted)


@pytest.mark.parametrize("dtype", [torch.int8, torch.half, torch.float32, torch.float64, I64])
def test_a_rank_in_a_line_too_long_to_hold(dtype):
    rng = Rng(str(dtype))
    x = with_ties(rng, (70_000,), dtype)
    for line in (x, x[rng.indices(x.shape, 2).long()]):
        k = rng.randint(1, len(line))
        expected = [each[k - 1] for each in line.sort(stable=True)]
        results = call(rng, "Kthvalue", line, k, 0, False, *map(Out.like, expected))
        for result, wanted in zip(results, expected, strict=True):
            assert_same(result, wanted)


X, VALUES, PLACES = torch.ones(3), Out((3,), torch.float32), Out((3,), I64)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("Sort", [X, True, 1, False, VALUES, PLACES], "dim gives the axis 1"),
        ("Argsort", [X, 0, False, VALUES], "out has dtype ACL_FLOAT"),
        ("Topk", [X, 4, 0, True, True, VALUES, PLACES], "k is 4; it must be at most"),
        ("Kthvalue", [X, 0, 0, True, Out((1,), X.dtype), Out((1,), I64)], "k is 0"),
        ("MaxDim", [X[:0], 0, True, VALUES, PLACES], "an empty axis"),
        ("Topk", [X, -1, 0, True, True, VALUES, PLACES], "k is -1"),
    ],
)
def test_a_rule(name, arguments, words):
    with pytest.raises(AclError, match=f"161002.*{words}"):
        call(Rng(), name, *arguments)
