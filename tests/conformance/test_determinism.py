"""The same bits on every thread count and instruction set, and accuracy at 100 million elements."""

import pytest
import torch

import acl
from acl import Layout
from calls import Out, Rng, Scalar, call
from cases import KEEP_GOING, Buffer
from conftest import CONFIGURATIONS
from ops.attention.test_attention import training

X = Rng().values((1300, 1100), torch.float32)
COLUMN, ROW = Out((1300, 1), X.dtype), Out((1, 1100), X.dtype)
INDEX = Rng().indices((1300,), 50)
CALLS = {
    "sum": ["ReduceSum", X, [], False, X.dtype, Out((), X.dtype)],
    "sum of columns": ["ReduceSum", X, [0], True, X.dtype, ROW],
    "sum of a few long columns": [
        "ReduceSum",
        X.view(-1, 20),
        [0],
        False,
        X.dtype,
        Out((20,), X.dtype),
    ],
    "mean of rows": ["Mean", X.half(), [1], True, X.dtype, COLUMN],
    "product": ["Prod", 1 + X / 1e4, X.dtype, Out((), X.dtype)],
    "cumsum": ["Cumsum", X.double(), 1, torch.float64, Out.like(X.double())],
    "softmax": ["Softmax", X, 1, Out.like(X)],
    "log softmax": ["LogSoftmax", X.double(), 0, Out.like(X.double())],
    "layer norm": ["LayerNorm", X, [1100], X[0], X[1], 1e-5, Out.like(X), None, None],
    "gelu": ["Gelu", X, Out.like(X)],
    "add": ["Add", X.bfloat16(), X[0].bfloat16(), Scalar(0.3), Out.like(X.bfloat16())],
    "index add": ["IndexAdd", X[:50], 0, INDEX, X, Scalar(1), Out.like(X[:50])],
    "matrices": ["Mm", X[:400, :300], X[:300], Out((400, 1100), X.dtype), 0],
    "attention": ["FlashAttentionScore", *training(Rng(3), torch.float32)[0]],
    "a vector and a matrix": ["Matmul", X[:, 0], X, Out((1100,), X.dtype), 0],
}


@pytest.mark.skipif(len(CONFIGURATIONS) == 1, reason="there is one configuration")
@pytest.mark.parametrize("case", CALLS)
def test_every_configuration_gives_the_same_bits(case):
    results = set()
    for settings in CONFIGURATIONS.values():
        with acl.started(KEEP_GOING | settings):
            outs = call(Rng(case), *CALLS[case])
            outs = outs if isinstance(outs, list) else [outs]
            results.add(b"".join(x.view(-1).view(torch.uint8).numpy().tobytes() for x in outs))
    assert len(results) == 1


@pytest.mark.skipif("cuda" in CONFIGURATIONS, reason="cuBLAS chooses the order")
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float64], ids=str)
def test_a_row_of_a_product_is_the_same_alone(dtype):
    rng, a, b = Rng(dtype), X[:70].to(dtype), X[70:160].T.to(dtype)
    settings = {"FOOTHILL_BF16_INSTRUCTIONS": "off"}
    with acl.started(KEEP_GOING | settings):
        whole = call(rng, "BatchMatMul", a[None], b[None], Out((1, 70, 90), dtype), 0)
        for rows in (1, 1, 2, 8, 8, 24, 25):
            part = call(rng, "BatchMatMul", a[None, -rows:], b[None], Out((1, rows, 90), dtype), 0)
            assert torch.equal(part, whole[:, -rows:])


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16], ids=str)
def test_a_sum_of_100_million(device, dtype):
    """Of equal values, whose rounding errors do not cancel."""
    values, out = Buffer(torch.full((10_000,), 0.1, dtype=dtype)), Buffer(torch.zeros(1))
    whole = values.tensor(Layout((10_000, 10_000), (0, 1)))
    acl.run("aclnnReduceSum", whole, acl.IntArray([]), False, 0, out.tensor())
    assert out.download().item() == pytest.approx(1e8 * values.host[0].item(), rel=2e-6)


def normalised(name, x, weight):
    out, length = Out.like(x), x.shape[1]
    arguments = {
        "LayerNorm": [[length], weight, weight.flip(0), 1e-5, out, None, None],
        "RmsNorm": [weight, 1e-5, out, Out((len(x), 1), torch.float32)],
    }.get(name, [1, out])
    result = call(Rng(f"{name} {x.shape}"), name, x, *arguments)
    return (
        (result[0] if name == "RmsNorm" else result)
        .flatten()
        .clone()
        .view(torch.uint8)
        .view(len(x), -1)
    )


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16], ids=str)
@pytest.mark.parametrize("name", ["Softmax", "LogSoftmax", "LayerNorm", "RmsNorm"])
def test_a_row_is_the_same_alone_and_in_a_batch(name, dtype):
    for length in (3, 45, 128, 4133):
        x, weight = Rng().values((37, length), dtype), Rng().values((length,), dtype)
        x[1::3] += 30  # far from 0, so the norms take another path
        results = set()
        for settings in CONFIGURATIONS.values():
            with acl.started(KEEP_GOING | settings):
                batch = normalised(name, x, weight)
                for row in (0, 1, 35, 36):
                    assert torch.equal(normalised(name, x[row : row + 1], weight)[0], batch[row])
                results.add(batch.numpy().tobytes())
        assert len(results) == 1
