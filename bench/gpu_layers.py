"""The cases of single layers on a GPU, in sizes beyond its cache."""

from collections.abc import Iterator
from dataclasses import replace

import torch
import torch.nn.functional as F

from bench import vision
from bench.cases import BF16, F32, Case, dense, shape_name, simple_case, transposed
from bench.elementwise import with_out
from bench.operands import OUT, Function, Input, Scalar

ROWS, COLUMNS = 16384, 4096


def memory_bound(dtype: torch.dtype) -> Iterator[Case]:
    def case(name: str, arguments: list[object], function: Function, passes: int = 2) -> Case:
        """A copy reads and writes, so it passes over its size twice."""
        made = simple_case("gpu memory", name, "", arguments, [function], "copy")
        return replace(made, size=ROWS * COLUMNS * dtype.itemsize * passes // 2)

    x, row = dense(ROWS, COLUMNS, dtype=dtype), dense(COLUMNS, dtype=dtype)
    yield case("Add", [x, x, Scalar(1), OUT], torch.add, 3)
    yield case("Mul", [x, row, OUT], torch.mul)
    yield case("Silu", [x, OUT], with_out("silu"))
    yield case("Gelu", [x, OUT], with_out("gelu", approximate="tanh"))
    yield case("Softmax", [x, 1, OUT], lambda x, out: torch.softmax(x, 1, out=out))
    yield case(
        "LayerNorm",
        [x, [COLUMNS], row, row, 1e-5, OUT, None, None],
        lambda x, w, b, out: F.layer_norm(x, w.shape, w, b),
    )
    yield case(
        "RmsNorm",
        [x, row, 1e-5, OUT, dense(ROWS, 1)],
        lambda x, w, _, out: F.rms_norm(x, w.shape, w, 1e-5),
    )
    yield case("ReduceSum", [x, [1], False, dtype, OUT], lambda x, out: x.sum(1), 1)


def products(dtype: torch.dtype) -> Iterator[Case]:
    for rows, depth, columns in (4096, 4096, 4096), (1, 4096, 14336), (1001, 1005, 1003):
        x, weights = dense(rows, depth, dtype=dtype), Input(transposed(depth, columns), dtype)
        remark, bias = f"by {shape_name(weights)}", dense(columns, dtype=dtype)
        yield simple_case("gpu products", "Matmul", remark, [x, weights, OUT, 0], [torch.matmul])
        arguments = [bias, x, weights, Scalar(1), Scalar(1), OUT, 0]
        yield simple_case(
            "gpu products", "Addmm", f"{shape_name(x)} {remark}", arguments, [torch.addmm]
        )


def cases() -> Iterator[Case]:
    for dtype in F32, BF16:
        yield from memory_bound(dtype)
        yield from products(dtype)
        for layer in vision.CONVOLUTIONS[::2]:
            for case in vision.convolution_cases(layer, dtype, batch=32):
                yield replace(case, target="gpu convolutions")
