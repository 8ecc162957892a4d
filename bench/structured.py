"""The cases of indexing, reductions and matrix products."""

from collections.abc import Iterator
from typing import Any

import torch
import torch.nn.functional as F

from bench.cases import BF16, BOOL, F16, F32, F64, I32, I64, Case, dense, simple_case, transposed
from bench.layers import product
from bench.operands import OUT, Function, Input, Scalar


def indices(bound: int, *shape: int) -> Input:
    return dense(*shape, dtype=I64, least=0, most=bound)


def whole(*shape: int) -> Input:
    """Values that sum exactly in any order, so that baselines whose threads race count too."""
    return Input(dense(*shape).layout, F32, -4, 4, is_whole=True)


def indexing_cases() -> Iterator[Case]:
    def gathering(name: str, remark: str, arguments: list[Any], *baselines: Function) -> Case:
        return simple_case("indexing", name, remark, [*arguments, OUT], baselines)

    def scattering(name: str, remark: str, arguments: list[Any], *baselines: Function) -> Case:
        return simple_case("indexing", name, remark, arguments, baselines)

    for size in (2**16, 2**25):
        yield gathering(
            "Take",
            "1048576 times",
            [dense(size), indices(size, 2**20)],
            torch.take,
            lambda x, i, out: torch.index_select(x, 0, i, out=out),
        )
    for dim in (0, 1):
        square, index, remark = dense(1000, 1000), indices(1000, 1000, 1000), f"dim {dim}"
        yield gathering(
            "Gather",
            remark,
            [square, dim, index],
            lambda x, i, out, d=dim: torch.gather(x, d, i, out=out),
        )
        yield gathering(
            "IndexSelect",
            remark,
            [square, dim, indices(1000, 700)],
            lambda x, i, out, d=dim: torch.index_select(x, d, i, out=out),
        )
        yield scattering(
            "InplaceScatter",
            f"add, {remark}",
            [whole(1000, 1000), dim, index, whole(1000, 1000), 1],
            lambda x, i, s, out, d=dim: x.scatter_add_(d, i, s),
        )
        yield scattering(
            "InplaceScatterValue",
            remark,
            [square, dim, index, Scalar(2), 0],
            lambda x, i, out, d=dim: x.scatter_(d, i, 2),
        )
        yield scattering(
            "InplaceIndexFill",
            remark,
            [square, dim, indices(1000, 300), Scalar(2)],
            lambda x, i, out, d=dim: x.index_fill_(d, i, 2),
        )
    for rows, width, count in ((50_257, 768, 8), (50_257, 768, 2048), (100_000, 16, 100_000)):
        yield gathering(
            "Embedding",
            f"{count} rows",
            [dense(rows, width), indices(rows, count)],
            lambda x, i, out: torch.index_select(x, 0, i, out=out),
        )
    for rows, width, count in ((2000, 512, 4000), (50_000, 8, 200_000)):
        arguments = [whole(rows, width), 0, indices(rows, count), whole(count, width), Scalar(1)]
        yield gathering(
            "IndexAdd",
            f"{count} rows",
            arguments,
            lambda x, i, s, out: torch.index_add(x, 0, i, s, out=out),
        )
    pair = (indices(1000, 2**19), indices(1000, 2**19))
    yield scattering(
        "IndexPutImpl",
        "two indices, add",
        [whole(1000, 1000), pair, whole(2**19), True, False],
        lambda x, i, j, v, out: x.index_put_((i, j), v, True),
    )
    mask = dense(1000, 1000, dtype=BOOL, least=0, most=2)
    yield scattering(
        "IndexPutImpl",
        "a mask",
        [dense(1000, 1000), (mask,), dense(), False, False],
        lambda x, m, v, out: x.index_put_((m,), v),
    )


def reduction_cases() -> Iterator[Case]:
    def case(name: str, remark: str, arguments: list[Any], *baselines: Function) -> Case:
        return simple_case("reductions", name, remark, [*arguments, OUT], baselines)

    def total(x: Input, dims: list[int], remark: str = "") -> Case:
        dtype = x.dtype if x.dtype.is_floating_point else I64
        return case(
            "ReduceSum",
            f"{remark} over {dims or 'all'}".strip(),
            [x, dims, False, dtype],
            lambda x, out: torch.sum(x, dims, out=out),
        )

    square = dense(1024, 1003)
    for x in (
        dense(4099),
        dense(2**20),
        dense(2**25),
        *(dense(2**20, dtype=dtype, least=0, most=0.1) for dtype in (F16, BF16, F64)),
        dense(2**20, dtype=I32),
    ):
        yield total(x, [])
    for x, dims in (
        (square, [0]),
        (square, [1]),
        (dense(100_000, 10), [0]),
        (dense(100_000, 10), [1]),
        (dense(16, 64, 32, 32), [0, 2, 3]),
    ):
        yield total(x, dims)
    for dims in ([0], []):
        yield total(Input(transposed(1000, 1003)), dims, "transposed")
    for dim in (0, 1):
        remark = f"dim {dim}"
        yield case(
            "Mean",
            remark,
            [square, [dim], False, F32],
            lambda x, out, d=dim: torch.mean(x, d, out=out),
        )
        yield case(
            "Amax", remark, [square, [dim], False], lambda x, out, d=dim: torch.amax(x, d, out=out)
        )
        yield case(
            "ArgMax",
            remark,
            [square, dim, False],
            lambda x, out, d=dim: torch.argmax(x, d, out=out),
        )
        yield case(
            "Cumsum", remark, [square, dim, F32], lambda x, out, d=dim: torch.cumsum(x, d, out=out)
        )
    yield case(
        "Max",
        "",
        [dense(2**20)],
        lambda x, out: torch.max(x),
        lambda x, out: torch.amax(x, out=out),
    )
    yield case(
        "Prod", "", [dense(2**16, least=0.999, most=1.001), F32], lambda x, out: torch.prod(x)
    )
    yield case(
        "All",
        "dim 1",
        [dense(1024, 1003, dtype=BOOL, least=1, most=2), [1], False],
        lambda x, out: torch.all(x, 1, out=out),
    )
    for x, dim in (
        (square, 1),
        (square, 0),
        (dense(1, 50_257), 1),
        (dense(12, 128, 128), 2),
        (dense(30_000, 10), 1),
        (dense(1024, 1003, dtype=F16), 1),
    ):
        yield case(
            "Softmax", f"dim {dim}", [x, dim], lambda x, out, d=dim: torch.softmax(x, d, out=out)
        )
    yield case("LogSoftmax", "dim 1", [square, 1], lambda x, out: torch.log_softmax(x, 1, out=out))
    for rows, width, dtype in (
        (1, 768, F32),
        (1024, 768, F32),
        (1024, 768, BF16),
        (8192, 4096, F32),
    ):
        x, row = dense(rows, width, dtype=dtype), dense(width, dtype=dtype)
        yield simple_case(
            "reductions",
            "LayerNorm",
            "",
            [x, [width], row, row, 1e-5, OUT, None, None],
            [lambda x, w, b, out: F.layer_norm(x, w.shape, w, b)],
        )
    yield simple_case(
        "reductions",
        "RmsNorm",
        "",
        [dense(1024, 768), dense(768), 1e-5, OUT, dense(1024, 1)],
        [lambda x, w, _, out: F.rms_norm(x, w.shape, w, 1e-5)],
    )


def product_cases() -> Iterator[Case]:
    def case(a: Input, b: Input, remark: str = "") -> Case:
        is_large = a.dtype == F32 and min(*a.layout.shape, *b.layout.shape) > 990
        family = "products" if a.dtype == F32 else "half products"
        return product(family, a, b, remark, "peak" if is_large else "")

    for side in (64, 256, 1024, 2048):
        yield case(dense(side, side), dense(side, side))
    yield case(dense(1000, 1003), Input(transposed(1003, 997)), "transposed")
    for rows in (1, 8, 128):
        yield case(dense(rows, 768), dense(768, 3072))
    yield case(dense(1, 768), Input(transposed(768, 50_257)), "transposed")
    yield case(dense(24, 128, 64), dense(24, 64, 128))
    for dtype in (F16, BF16):
        yield case(dense(512, 512, dtype=dtype), dense(512, 512, dtype=dtype))


def cases() -> list[Case]:
    return [*indexing_cases(), *reduction_cases(), *product_cases()]
