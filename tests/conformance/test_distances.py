"""Distances between rows, against PyTorch in double precision."""

import math

import pytest
import torch

from calls import Dice, Out, assert_same, call
from composed import case, random_cases, rounded, widened

pytestmark = pytest.mark.usefixtures("every_configuration")
ORDERS = [0.0, 1.0, 1.5, 2.0, math.inf]
DIRECTLY = "donot_use_mm_for_euclid_dist"


@case("Cdist")
def cdist(dice, dtype):
    batch, width, p = dice.shape(0, 2, 6), dice.choice([0, 1, 9]), dice.choice(ORDERS)
    a = dice.values((*batch, dice.randint(0, 7), width), dtype)
    b = dice.values((*dice.part_of(batch), dice.randint(0, 40), width), dtype)
    exact = torch.cdist(widened(a), widened(b), p, DIRECTLY)
    return [a, b, p, 0, Out.like(exact, dtype)], [rounded(exact, exact, dtype)]


@case("Pdist")
def pdist(dice, dtype):
    x, p = dice.values((dice.randint(0, 9), dice.choice([1, 33])), dtype), dice.choice(ORDERS)
    exact = torch.pdist(widened(x), p)
    return [x, p, Out.like(exact, dtype)], [rounded(exact, exact, dtype)]


test_random_cases = random_cases(__name__)


def test_rows_in_several_parts():
    dice = Dice()
    a, b = dice.values((70, 250), torch.float32), dice.values((300, 250), torch.float32)
    exact = torch.cdist(widened(a), widened(b), 1)
    assert_same(
        call(dice, "Cdist", a, b, 1.0, 0, Out.like(exact, a.dtype)), *rounded(exact, exact, a.dtype)
    )
