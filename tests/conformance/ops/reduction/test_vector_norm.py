"""Vector norms, against PyTorch in double precision."""

import math

import pytest
import torch

from calls import Out, Rng, Scalar, call
from composed import case, random_cases, rounded, widened
from test_refusals import INVALID, refused


@case("Norm", draws=20)
def norm(rng, dtype):
    order = rng.choice([2, 2, 2, 2.0, 2.0, 0, 1, 3, 0.5, 40, -1, math.inf, -math.inf])
    x = rng.values(
        rng.shape(
            most=rng.choice([200, 20000]) if order == 2 else 200,
            least_size=int(order < 0 or order == math.inf),
        ),
        dtype,
    )
    dims, keeps = rng.sample(range(x.dim()), rng.randint(0, x.dim())), rng.random() < 0.5
    exact = torch.linalg.vector_norm(widened(x), order, dims or None, keeps)
    result = rng.choice([dtype, torch.promote_types(dtype, torch.float32)])
    return [x, Scalar(order), dims, keeps, Out.like(exact, result)], [rounded(exact, exact, result)]


test_random_cases = random_cases(__name__)


X, ROW = torch.ones(2, 3), torch.ones(3)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("Norm", [X, Scalar(math.nan), [0], False, Out.like(ROW)], "pScalar is NaN"),
        ("Norm", [X[:0], Scalar(math.inf), [0], False, Out.like(ROW)], "an empty axis"),
    ],
)
def test_a_rule(every_configuration, name, arguments, words):
    with refused(INVALID, name, words):
        call(Rng(), name, *arguments)
