"""The layers of transformers, with the sizes of models of 0.1, 1 and 8 billion parameters."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from acl import Layout
from bench.cases import BF16, F16, F32, Case, dense, shape_name, simple_case, transposed
from bench.operands import OUT, Function, Input, Scalar

ROWS = (1, 8, 256)
CONTEXT = 256


@dataclass(frozen=True)
class Model:
    width: int
    hidden: int
    heads: int


SMALL, MEDIUM, LARGE = Model(768, 3072, 12), Model(2048, 5632, 32), Model(4096, 14336, 32)


def numpy_matmul(a: Tensor, b: Tensor, out: Tensor) -> Tensor:
    np.matmul(a.numpy(), b.numpy(), out=out.numpy())
    return out


def matmul_in_float32(a: Tensor, b: Tensor, out: Tensor | None) -> Tensor:
    """PyTorch's fastest matmul on a processor for which it has no 16-bit kernel."""
    return (a.float() @ b.float()).to(a.dtype)


def product(family: str, a: Input, b: Input, remark: str = "", limit: str = "") -> Case:
    remark = f"by {shape_name(b)} {remark}".strip()
    baselines: list[Function] = (
        [torch.matmul, numpy_matmul] if a.dtype == F32 else [matmul_in_float32, torch.matmul]
    )
    return simple_case(family, "Matmul", remark, [a, b, OUT, 0], baselines, limit=limit)


def linear_cases(model: Model, rows: int, dtype: torch.dtype) -> Iterator[Case]:
    x = dense(rows, model.width, dtype=dtype)
    # With many rows, the largest model's hidden layer takes the baselines too long.
    outputs = model.width if model is LARGE and rows > 8 else model.hidden
    weights = Input(transposed(model.width, outputs), dtype)
    is_read_once = rows == 1 and model is LARGE
    yield product("linear", x, weights, "transposed", "read" if is_read_once else "")
    if model is SMALL:
        yield simple_case(
            "linear",
            "Addmm",
            f"and {rows}x{model.hidden} by {model.hidden}x{model.width}",
            [
                dense(model.width, dtype=dtype),
                dense(rows, model.hidden, dtype=dtype),
                dense(model.hidden, model.width, dtype=dtype),
                *(Scalar(1), Scalar(1), OUT, 0),
            ],
            [
                lambda b, x, w, out: torch.addmm(b.float(), x.float(), w.float()).to(x.dtype),
                torch.addmm,
            ],
        )


def training_cases(tokens: int, inputs: int, outputs: int) -> Iterator[Case]:
    """A linear layer's output, and the gradients of its input and of its weights."""
    x, weights = dense(tokens, inputs), Input(transposed(inputs, outputs))
    yield product("training", x, weights, "forward", "peak")
    yield product("training", dense(tokens, outputs), dense(outputs, inputs), "to input", "peak")
    yield product("training", Input(transposed(outputs, tokens)), x, "to weights", "peak")


def attention_cases(model: Model, rows: int, dtype: torch.dtype) -> Iterator[Case]:
    heads, size = model.heads, model.width // model.heads
    keys = Input(Layout((heads, size, CONTEXT), (size * CONTEXT, 1, size)), dtype)
    scores = dense(heads, rows, CONTEXT, dtype=dtype)
    yield product("attention", dense(heads, rows, size, dtype=dtype), keys, "transposed")
    yield simple_case(
        "attention", "Softmax", "", [scores, 2, OUT], [lambda x, out: torch.softmax(x, 2, out=out)]
    )
    yield product("attention", scores, dense(heads, CONTEXT, size, dtype=dtype))


def pointwise_cases(model: Model, rows: int, dtype: torch.dtype) -> Iterator[Case]:
    x, row = dense(rows, model.width, dtype=dtype), dense(model.width, dtype=dtype)
    hidden = dense(rows, model.hidden, dtype=dtype)
    if model is SMALL:
        arguments = [x, [model.width], row, row, 1e-5, OUT, None, None]
        yield simple_case(
            "norms",
            "LayerNorm",
            "",
            arguments,
            [lambda x, w, b, out: F.layer_norm(x, w.shape, w, b)],
        )
        yield simple_case(
            "activations",
            "Gelu",
            "",
            [hidden, OUT],
            [
                lambda x, out: (
                    F.gelu(x, approximate="tanh")
                    if out is None
                    else torch.ops.aten.gelu.out(x, approximate="tanh", out=out)
                ),
                lambda x, out: F.gelu(x, approximate="tanh"),
            ],
        )
    else:
        arguments = [x, row, 1e-5, OUT, dense(rows, 1)]
        yield simple_case(
            "norms",
            "RmsNorm",
            "",
            arguments,
            [lambda x, w, _, out: F.rms_norm(x, w.shape, w, 1e-5)],
        )
        yield simple_case(
            "activations",
            "Silu",
            "",
            [hidden, OUT],
            [lambda x, out: F.silu(x), lambda x, out: torch.ops.aten.silu.out(x, out=out)],
        )


def cases() -> Iterator[Case]:
    yield from training_cases(256, SMALL.width, SMALL.hidden)
    yield from training_cases(788, 1536, 384)
    for dtype in (F32, F16, BF16):
        for rows in ROWS:
            for model in (SMALL, MEDIUM, LARGE):
                yield from linear_cases(model, rows, dtype)
            for model in (SMALL, LARGE):
                yield from attention_cases(model, rows, dtype)
                yield from pointwise_cases(model, rows, dtype)
