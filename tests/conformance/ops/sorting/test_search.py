"""Binary searches and histograms, against PyTorch."""

import pytest
import torch

from acl import AclError
from calls import Out, Rng, Scalar, call
from composed import case, exact_case, random_cases
from ops.indexing.test_lookups import few_values

pytestmark = pytest.mark.usefixtures("every_configuration")
I64 = torch.int64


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


test_random_cases = random_cases(__name__)

X, OUT = torch.ones(3), Out((3,), torch.float32)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("Bincount", [X.long() * 3, None, 0, OUT], r"507035.*self\[0\] is 3"),
        ("Histc", [X, 3, Scalar(1), Scalar(1), OUT], "161002.*min is 1 and max is 1"),
        ("SearchSorted", [X[None], X, False, False, None, Out((3,), I64)], "all but its last"),
    ],
)
def test_a_rule(name, arguments, words):
    with pytest.raises(AclError, match=words):
        call(Rng(), name, *arguments)
