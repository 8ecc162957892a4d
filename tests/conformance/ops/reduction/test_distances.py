"""Distances between rows, against PyTorch in double precision."""

import math

import pytest
import torch

from calls import Out, Rng, assert_same, call
from composed import case, random_cases, rounded, widened

pytestmark = pytest.mark.usefixtures("every_configuration")
ORDERS = [0.0, 1.0, 1.5, 2.0, math.inf]
DIRECTLY = "donot_use_mm_for_euclid_dist"


@case("Cdist")
def cdist(rng, dtype):
    batch, width, p = rng.shape(0, 2, 6), rng.choice([0, 1, 9]), rng.choice(ORDERS)
    a = rng.values((*batch, rng.randint(0, 7), width), dtype)
    b = rng.values((*rng.part_of(batch), rng.randint(0, 40), width), dtype)
    exact = torch.cdist(widened(a), widened(b), p, DIRECTLY)
    return [a, b, p, 0, Out.like(exact, dtype)], [rounded(exact, exact, dtype)]


@case("Pdist")
def pdist(rng, dtype):
    x, p = rng.values((rng.randint(0, 9), rng.choice([1, 33])), dtype), rng.choice(ORDERS)
    exact = torch.pdist(widened(x), p)
    return [x, p, Out.like(exact, dtype)], [rounded(exact, exact, dtype)]


test_random_cases = random_cases(__name__)


def test_rows_in_several_parts():
    rng = Rng()
    a, b = rng.values((70, 250), torch.float32), rng.values((300, 250), torch.float32)
    exact = torch.cdist(widened(a), widened(b), 1)
    assert_same(
        call(rng, "Cdist", a, b, 1.0, 0, Out.like(exact, a.dtype)), *rounded(exact, exact, a.dtype)
    )
