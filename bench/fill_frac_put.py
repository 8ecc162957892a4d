"""The cases of fill, frac and put, in series from one element to 1 GiB, and their baselines."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from acl import Layout
from bench.cases import (
    BF16,
    F16,
    F32,
    I32,
    I64,
    MIB,
    Baseline,
    Case,
    dtype_name,
    rank8_permuted,
    rank8_sliced,
    shape_name,
    short_rows,
    stepped,
    transposed,
)
from bench.operands import OUT, UNWRITTEN, Input, Operands, Scalar

FILL_VALUE = 3


def constant(_count: int) -> torch.Tensor:
    return torch.tensor([UNWRITTEN])


def normal(count: int) -> torch.Tensor:
    return 9 * torch.randn(min(count, 100_003), generator=torch.Generator().manual_seed(2))


def draw_indices(pattern: str, bound: int, count: int) -> torch.Tensor:
    generator = torch.Generator().manual_seed(1)
    if pattern == "skewed":  # a log-uniform rank, as in Zipf's law, scattered over the target
        rank = (bound ** torch.rand(count, dtype=torch.float64, generator=generator)).long()
        return rank * 2_654_435_761 % bound
    uniform = torch.randint(bound, (count,), generator=generator)
    if pattern == "sorted":
        return uniform.sort().values
    return uniform[:1].repeat(count) if pattern == "equal" else uniform


def fill_baselines(data: Operands) -> Iterator[Baseline]:
    yield "torch fill_", partial(data.output.fill_, FILL_VALUE)
    yield "numpy fill", partial(data.output.numpy().fill, FILL_VALUE)


def frac_baselines(data: Operands) -> Iterator[Baseline]:
    x, out = data.inputs[0], data.output
    if not x.dtype.is_floating_point:
        yield "torch zero_", out.zero_
        yield "numpy fill", partial(out.numpy().fill, 0)
        return
    yield "torch frac", out.frac_ if x is out else partial(torch.frac, x, out=out)
    if x is not out and not x.is_contiguous():
        yield "torch copy_, frac_", lambda: out.copy_(x).frac_()
    if x.dtype != torch.bfloat16:
        a, result = x.numpy(), out.numpy()
        whole = data.allocate(x.numel(), x.dtype).view(x.shape).numpy() if x is out else result
        yield "numpy trunc, subtract", lambda: np.subtract(a, np.trunc(a, whole), result)


def put_baselines(adds: bool, data: Operands) -> Iterator[Baseline]:
    out, index, source = data.inputs
    yield "torch put_", partial(out.put_, index, source, adds)
    if not adds:
        yield "numpy put", partial(out.numpy().put, index.numpy(), source.numpy())
    if out.dim() == 1:
        yield from flat_put_baselines(out, index, source, adds)
        return

    # The other baselines need offsets into the storage, whose calculation counts as their time.
    columns, (row_stride, column_stride) = out.shape[1], out.stride()
    rows, offsets = (data.allocate(len(index), torch.int64) for _ in range(2))

    def after_offsets(call: Callable[[], object]) -> None:
        torch.div(index, columns, rounding_mode="trunc", out=rows)
        torch.mul(index, column_stride, out=offsets)
        offsets.add_(rows, alpha=row_stride - columns * column_stride)
        call()

    for name, call in flat_put_baselines(data.storage, offsets, source, adds):
        yield f"{name} on offsets", partial(after_offsets, call)


def flat_put_baselines(
    out: torch.Tensor, index: torch.Tensor, source: torch.Tensor, adds: bool
) -> Iterator[Baseline]:
    arrays = out.numpy(), index.numpy(), source.numpy()
    yield "torch index_put_", partial(out.index_put_, (index,), source, adds)
    if adds:
        yield "torch scatter_add_", partial(out.scatter_add_, 0, index, source)
        yield "torch index_add_", partial(out.index_add_, 0, index, source)
        yield "numpy add.at", partial(np.add.at, *arrays)
    else:
        yield "torch scatter_", partial(out.scatter_, 0, index, source)
        yield "torch index_copy_", partial(out.index_copy_, 0, index, source)
        yield "numpy a[i] = v", partial(arrays[0].__setitem__, *arrays[1:])


def in_series(case: Case, x: Input, view: str, detail: str = "", updates: str = "") -> Case:
    """Completes a case whose name so far is only the operator's label, and makes it exact."""
    series = f"{case.name} {dtype_name(x.dtype)} {view} {detail}".strip()
    name, size = f"{series} {updates}{shape_name(x)}", x.layout.count * x.dtype.itemsize
    return replace(case, name=name, is_exact=True, series=series, size=size)


def fill(dtype: torch.dtype, view: str, layout: Layout, target: str = "") -> Case:
    def reference(x: torch.Tensor, out: None) -> torch.Tensor:
        return x.fill_(FILL_VALUE)

    x = Input(layout, dtype, draw=constant)
    arguments = [x, Scalar(FILL_VALUE)]
    case = Case("fill", target, "InplaceFillScalar", arguments, reference, fill_baselines, "fill")
    return in_series(case, x, view)


def frac(dtype: torch.dtype, view: str, layout: Layout, target: str = "") -> Case:
    x, limit = Input(layout, dtype, draw=normal), "copy" if dtype.is_floating_point else "fill"
    case = Case(
        "frac", target, "Frac", [x, OUT], lambda x, out: x - x.trunc(), frac_baselines, limit
    )
    return in_series(case, x, view)


def frac_(dtype: torch.dtype, view: str, layout: Layout, target: str = "") -> Case:
    x = Input(layout, dtype, draw=normal)
    case = Case(
        "frac_", target, "InplaceFrac", [x], lambda x, out: x.sub_(x.trunc()), frac_baselines
    )
    return in_series(case, x, view)


def put_case(
    adds: bool,
    updates: int,
    layout: Layout,
    target: str = "",
    pattern: str = "uniform",
    dtype: torch.dtype = F32,
    index_dtype: torch.dtype = I64,
) -> Case:
    indices = partial(draw_indices, pattern, layout.count)

    # The order of updates makes no difference, so that baselines whose threads race count too:
    # repeats of an index store one value, and sums are of small whole numbers.
    def values(count: int) -> torch.Tensor:
        return torch.arange(count) % 3 if adds else indices(count) % 97 + 1

    def reference(x: torch.Tensor, i: torch.Tensor, v: torch.Tensor, out: None) -> torch.Tensor:
        return x.put_(i.long(), v, adds)

    x, flat = Input(layout, dtype, draw=constant), Layout.dense(updates)
    arguments = [x, Input(flat, index_dtype, draw=indices), Input(flat, dtype, draw=values), adds]
    label, baselines = "put+" if adds else "put", partial(put_baselines, adds)
    case = Case(label, target, "InplacePut", arguments, reference, baselines)
    view = "contiguous" if len(layout.shape) == 1 else "transposed"
    return in_series(case, x, view, pattern + " i32" * (index_dtype == I32), f"{updates} into ")


def contiguous_cases(cache: int) -> Iterator[Case]:
    def case(operator: Callable[..., Case], dtype: torch.dtype, count: int) -> Case:
        touched = count * dtype.itemsize * (2 if operator is frac else 1)
        target = ""
        if count == 4:
            target = "small call"
        elif touched > 2 * cache and operator is not frac_:
            target = "beyond cache"
        elif touched <= cache and dtype == F32:
            target = "float32 in cache"
        elif touched <= cache and dtype in (F16, BF16) and operator is not fill:
            target = "half in cache"
        return operator(dtype, "contiguous", Layout.dense(count), target)

    counts = [1, 4, 67, 1000, 2**12, 20_011, 2**16, 100_003, 2**18, 2**20, 3_000_017, 2**23]
    for operator in (fill, frac):
        for count in [*counts, 25 * MIB + 1, 2**26, 2**28]:
            yield case(operator, F32, count)
    for dtype in (torch.uint8, F16, I64, torch.complex128):
        for size in (16_016, 1_000_016, 8 * MIB, 256 * MIB):
            yield case(fill, dtype, size // dtype.itemsize)
    for dtype in (F16, BF16):
        for count in (1000, 20_011, 2**18, 3_000_017, 2**27):
            yield case(frac, dtype, count)
    for dtype in (F32, F16):
        for count in (20_011, 2**20, 2**26):
            yield case(frac_, dtype, count)
    yield frac(I32, "contiguous", Layout.dense(2**20))


def strided_cases() -> Iterator[Case]:
    for dtype in (F32, F16):
        for shape in ((256, 256), (1000, 1003), (2048, 2048), (5003, 5231), (8192, 8192)):
            yield frac(dtype, "transposed", transposed(*shape), "transposed frac")
        target = "stepped half" if dtype == F16 else ""
        for count, step in ((50_001, 2), (2**20, 2), (2**20, 3), (2**24, 2)):
            yield frac(dtype, f"step {step}", stepped(count, step), target)
        yield frac_(dtype, "step 2", stepped(2**20, 2), target)
        yield frac(dtype, "rows of 3", short_rows(2**20, 3, 4))
        yield frac(dtype, "rows of 20", short_rows(2**20, 20, 33))
        yield frac(dtype, "rank 8 permuted", rank8_permuted(6))
    yield frac(F32, "transposed", transposed(16384, 16384), "transposed frac")
    yield frac(F32, "rank 8 sliced", rank8_sliced(5))
    yield frac(F32, "narrow transposed", transposed(300_007, 3))

    for dtype in (torch.uint8, F32, torch.complex128):
        yield fill(dtype, "transposed", transposed(1000, 1003))
        yield fill(dtype, "step 2", stepped(2**18, 2))
        yield fill(dtype, "rows of 3", short_rows(2**18, 3, 4))
    yield fill(F32, "step 2", stepped(2**25, 2))
    yield fill(F32, "step 17", stepped(2**18, 17))
    yield fill(F32, "rows of 20", short_rows(2**20, 20, 33))
    yield fill(F32, "rank 8 sliced", rank8_sliced(5))


def put_cases() -> Iterator[Case]:
    for adds, large_target in ((False, "large put"), (True, "large put+")):
        put = partial(put_case, adds)
        cached, large = Layout.dense(2**16), Layout.dense(2**26)
        yield put(4, Layout.dense(4), "small call")
        for updates, count in ((1000, 1000), (20_011, 4099), (10**5, 10**6), (2**20, 2**20)):
            yield put(updates, Layout.dense(count), "put in cache")
        for pattern in ("uniform", "sorted", "skewed", "equal"):
            yield put(2**20, cached, "put in cache", pattern)
            yield put(2**22, large, large_target if pattern == "uniform" else "", pattern)
        for dtype in (torch.uint8, F16, I64, torch.complex128):
            yield put(2**20, cached, "put in cache", dtype=dtype)
        yield put(2**20, cached, "put in cache", index_dtype=I32)
        yield put(25 * MIB // 16, Layout.dense(25 * MIB + 1))
        yield put(2**24, Layout.dense(2**28))
        yield put(2**20, transposed(251, 263), "transposed put")
        yield put(2**22, transposed(8192, 8192), "transposed put")


def cases(cache: int) -> list[Case]:
    return [*contiguous_cases(cache), *strided_cases(), *put_cases()]
