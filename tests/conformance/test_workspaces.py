"""The workspace of an operator that reads a large tensor, in bytes for each of its elements."""

import os

import pytest
import torch

import acl
from calls import Call, Out, Placed, Rng, Scalar

pytestmark = pytest.mark.skipif(
    os.environ.get("FOOTHILL_BACKEND") == "cuda", reason="a GPU runs the decompositions"
)

X, I64 = torch.rand(2, 100, 500), torch.int64
ONE, SIZE = Out((), X.dtype), X.numel()


@pytest.mark.parametrize(
    ("name", "arguments", "most"),
    [
        ("Median", [ONE], 1),
        ("VarCorrection", [[], 1, False, ONE], 0),
        ("ReduceNansum", [[], False, X.dtype, ONE], 0),
        ("Histc", [10, Scalar(0), Scalar(1), Out((10,), X.dtype)], 4),
        ("Nonzero", [Out((SIZE, 3), I64)], 1),
        ("Cummax", [2, Out.like(X), Out.like(X, I64)], 0),
        ("ReflectionPad2d", [[1] * 4, Out((2, 102, 502), X.dtype)], 0),
    ],
)
def test_a_bound(name, arguments, most):
    with acl.started({}):
        own = Call(Rng(), name, Placed(X, acl.Layout.dense(*X.shape)), *arguments)
        assert acl.run(own.name, *own.arguments) < (most + 0.1) * SIZE
