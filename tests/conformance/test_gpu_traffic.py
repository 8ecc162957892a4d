"""The bytes that the hot kernels move in the simulated GPU, over those of their tensors.

`pytest -s` prints each ratio."""

import ctypes
import os

import pytest
import torch

import acl
from calls import Call, Out, Scalar, UsualRng
from cases import KEEP_GOING

pytestmark = pytest.mark.skipif(
    "simulated" not in acl.TOOLKIT.parts or os.environ.get("FOOTHILL_BACKEND") != "cuda",
    reason="only the simulator counts bytes",
)
BF16, F32, FAR = torch.bfloat16, torch.float32, 2**31 - 1


def dense(*shape, dtype=BF16):
    return torch.randn(shape).to(dtype)


def cases():
    x, row, wide = dense(128, 4096), dense(4096), dense(128, 4096, dtype=F32)
    out, statistic = Out.like(x), Out((128, 1), F32)
    yield "fill", "InplaceFillScalar", [x, Scalar(2)]
    yield "frac", "Frac", [x, out]
    yield "transposed frac", "Frac", [x.T, Out.like(x.T)]
    yield "add", "Add", [x, x.clone(), Scalar(1), out]
    yield "times a row", "Mul", [wide, row.float(), Out.like(wide)]
    yield "fused program", "MishBackward", [x, x.clone(), out]
    yield "sum of rows", "ReduceSum", [x, [1], False, BF16, Out((128,), BF16)]
    yield "sum of columns", "ReduceSum", [x, [0], False, BF16, Out((4096,), BF16)]
    yield "softmax", "Softmax", [x, 1, out]
    yield "long softmax", "Softmax", [x.view(32, -1), 1, Out((32, 16384), BF16)]
    yield "layer norm", "LayerNorm", [x, [4096], row, row, 1e-5, out, statistic, statistic]
    yield "embedding", "Embedding", [x, torch.randperm(128), out]

    query, cache = dense(2, 1, 1024), dense(16, 128, 256)
    tensors = [query, (cache,), (cache.clone(),), None, None, [1024, 1024], *[None] * 7]
    options = [torch.randperm(16).int().view(2, 8), None, 8, 0.1, "BSH", 2, 128, 1]
    yield "paged attention", "IncreFlashAttentionV4", [*tensors, *options, Out.like(query)]
    query, saved = dense(1, 2, 128, 128), Out((1, 2, 128, 8), F32)
    options = [*[None] * 5, 0.1, 1.0, FAR, FAR, 2, "BNSD", 0, 0, saved, saved, None]
    yield "attention", "FlashAttentionScore", [query, query, query, *options, Out.like(query)]
    tensors = [(dense(32, 512),), (dense(4, 512, 256),), *[None] * 6, torch.tensor([3, 20, 21, 32])]
    options = [None, None, None, 3, 0, 0, 0, (Out((32, 256), BF16),), None, None]
    yield "grouped matmul", "GroupedMatmulV4", [*tensors, *options]


CASES = [*cases()]
# Each block of 64 queries reads the keys and values, and simulated blocks share no cache.
MOST = {"attention": 1.5}


def size_of(argument):
    if isinstance(argument, Out):
        return torch.Size(argument.shape).numel() * argument.dtype.itemsize
    if isinstance(argument, tuple):
        return sum(map(size_of, argument))
    return argument.nbytes if torch.is_tensor(argument) else 0


@pytest.mark.parametrize(("title", "name", "arguments"), CASES, ids=[title for title, *_ in CASES])
def test_little_more_than_the_tensors_moves(monkeypatch, title, name, arguments):
    monkeypatch.setenv("SIMULATED_GPU", "traffic")
    with acl.started(KEEP_GOING):
        moved = ctypes.CDLL(acl.TOOLKIT / "lib64/libfoothill_cuda.so").simulated_bytes_moved
        made = Call(UsualRng(), name, *arguments)
        moved()
        acl.run(made.name, *made.arguments)
        ratio = moved() / sum(map(size_of, arguments))
        del made
    print(f"{title}: {ratio:.2f}")
    assert 0.99 <= ratio <= MOST.get(title, 1.3)
