"""A matrix by a vector, and outer products, against PyTorch in double precision."""

import pytest
import torch

from calls import Out, Rng, call
from composed import case, random_cases, rounded, widened
from test_refusals import INVALID, refused


@case("Mv", draws=4)
def matrix_by_vector(rng, dtype):
    rows, inner = (rng.choice([0, 1, 5, 17, 70]) for _ in range(2))
    a, b = rng.values((rows, inner), dtype), rng.values((inner,), dtype)
    sizes = widened(a).abs() @ widened(b).abs()
    return [a, b, Out((rows,), dtype), 1], [rounded(widened(a) @ widened(b), sizes, dtype)]


@case("Ger", draws=3)
def outer_product(rng, dtype):
    a, b = (rng.values((rng.choice([0, 1, 5, 70]),), dtype) for _ in range(2))
    exact = torch.outer(widened(a), widened(b))
    return [a, b, Out.like(exact, dtype)], [rounded(exact, 0, dtype)]


test_random_cases = random_cases(__name__)


X, ROW = torch.ones(2, 3), torch.ones(3)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("Mv", [X.T, ROW, Out.like(ROW), 0], "self has shape [3, 2] and vec [3]"),
        ("Ger", [X, ROW, Out.like(X)], "self has rank 2"),
    ],
)
def test_a_rule(every_configuration, name, arguments, words):
    with refused(INVALID, name, words):
        call(Rng(), name, *arguments)
