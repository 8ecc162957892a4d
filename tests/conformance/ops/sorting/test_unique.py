"""The Unique operators, against PyTorch."""

import pytest
import torch

from calls import Out, Rng, call
from composed import case, random_cases
from ops.indexing.test_lookups import contiguous, few_values
from ops.sorting.test_sorting import exactly

pytestmark = pytest.mark.usefixtures("every_configuration")
I64 = torch.int64


def outputs_for_elements(x):
    return [Out((x.numel(),), x.dtype), Out(x.shape, I64), Out((x.numel(),), I64)]


def outputs_for_slices(x, dim):
    return [contiguous(x.shape, x.dtype), Out((x.shape[dim],), I64), Out((x.shape[dim],), I64)]


@case("Unique2", draws=3)
def unique2(rng, dtype):
    x = few_values(rng, dtype)
    return [x, True, True, True, *outputs_for_elements(x)], exactly(*x.unique(True, True, True))[1]


@case("Unique", draws=2)
def unique(rng, dtype):
    x = few_values(rng, dtype)
    return [x, False, True, *outputs_for_elements(x)[:2]], exactly(*x.unique(True, True))[1]


def with_equal_slices(rng, dtype):
    x = few_values(rng, dtype, 1, 1)
    dim = rng.randrange(x.dim())
    return x.index_select(dim, rng.indices((rng.randint(1, 12),), x.shape[dim])), dim


@case("UniqueDim", draws=4)
def unique_dim(rng, dtype):
    x, dim = with_equal_slices(rng, dtype)
    _, expected = exactly(*x.unique(True, True, True, dim))
    return [x, True, True, dim, *outputs_for_slices(x, dim)], expected


@case("UniqueConsecutive", draws=4)
def unique_consecutive(rng, dtype):
    x, dim = with_equal_slices(rng, dtype)
    if rng.random() < 0.5:
        _, expected = exactly(*x.unique_consecutive(True, True))
        return [x, True, True, 1000, *outputs_for_elements(x)], expected
    _, expected = exactly(*x.unique_consecutive(True, True, dim))
    return [x, True, True, dim, *outputs_for_slices(x, dim)], expected


test_random_cases = random_cases(__name__)

X, OUT, NOTHING = torch.ones(3), Out((3,), torch.float32), Out((0,), I64)


def test_outputs_of_unique_that_are_not_asked_for_may_be_empty():
    values, *_ = call(Rng(), "Unique2", X, True, False, False, OUT, NOTHING, NOTHING)
    assert values.tolist() == [1]
