"""RepeatInterleave and its gradient, against PyTorch."""

import pytest
import torch

from acl import AclError
from calls import Out, Rng, call
from composed import case, exact_case, random_cases
from ops.indexing.test_lookups import places_of, taken

pytestmark = pytest.mark.usefixtures("every_configuration")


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


test_random_cases = random_cases(__name__)

X, OUT = torch.ones(3), Out((3,), torch.float32)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("RepeatInterleave", [X, X.long() * 2, 3, OUT], "507035.*less outputSize"),
        ("RepeatInterleave", [X, torch.tensor([2, 2, -1]), 3, OUT], "507035.*are negative"),
    ],
)
def test_a_rule(name, arguments, words):
    with pytest.raises(AclError, match=words):
        call(Rng(), name, *arguments)
