"""What is timed. A case names the target that it counts towards, if it has one."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch

from acl import Layout

KIB, MIB, GIB = 2**10, 2**20, 2**30
F32, F16, BF16 = torch.float32, torch.float16, torch.bfloat16


@dataclass(frozen=True)
class Case:
    operator: str  # fill, frac, frac_, put or put+
    dtype: torch.dtype
    view: str
    output: Layout
    input: Layout | None = None  # of frac, or of put's index and source
    pattern: str = ""
    index_dtype: torch.dtype = torch.int64
    target: str = ""

    @property
    def size(self) -> int:
        return self.output.count * self.dtype.itemsize

    @property
    def series(self) -> str:
        words = [self.operator, str(self.dtype).removeprefix("torch."), self.view, self.pattern]
        return " ".join(filter(None, [*words, "i32" if self.index_dtype == torch.int32 else ""]))

    @property
    def name(self) -> str:
        shape = "x".join(map(str, self.output.shape))
        updates = f"{self.input.count} into " if self.pattern and self.input else ""
        return f"{self.series} {updates}{shape}"


def meta(*shape: int) -> torch.Tensor:
    return torch.empty(shape, device="meta")


def transposed(rows: int, columns: int) -> Layout:
    return Layout.of(meta(columns, rows).T)


def stepped(count: int, step: int) -> Layout:
    return Layout((count,), (step,))


def short_rows(count: int, length: int, pitch: int) -> Layout:
    return Layout((count // length, length), (pitch, 1))


def rank8_sliced(side: int) -> Layout:
    return Layout.of(meta(*[side + 1] * 8)[(slice(side),) * 8])


def rank8_permuted(side: int) -> Layout:
    return Layout.of(meta(*[side] * 8).permute(6, 2, 7, 0, 4, 1, 5, 3))


def contiguous_cases(cache: int) -> Iterator[Case]:
    def case(operator: str, dtype: torch.dtype, count: int) -> Case:
        layout = Layout.dense(count)
        touched = count * dtype.itemsize * (2 if operator == "frac" else 1)
        target = ""
        if count == 4:
            target = "small call"
        elif touched > 2 * cache and operator != "frac_":
            target = "beyond cache"
        elif touched <= cache and dtype == F32:
            target = "float32 in cache"
        elif touched <= cache and dtype in (F16, BF16) and operator != "fill":
            target = "half in cache"
        source = layout if operator == "frac" else None
        return Case(operator, dtype, "contiguous", layout, source, target=target)

    counts = [1, 4, 67, 1000, 2**12, 20_011, 2**16, 100_003, 2**18, 2**20, 3_000_017, 2**23]
    for operator in ("fill", "frac"):
        for count in [*counts, 25 * MIB + 1, 2**26, 2**28]:
            yield case(operator, F32, count)
    for dtype in (torch.uint8, F16, torch.int64, torch.complex128):
        for size in (16_016, 1_000_016, 8 * MIB, 256 * MIB):
            yield case("fill", dtype, size // dtype.itemsize)
    for dtype in (F16, BF16):
        for count in (1000, 20_011, 2**18, 3_000_017, 2**27):
            yield case("frac", dtype, count)
    for dtype in (F32, F16):
        for count in (20_011, 2**20, 2**26):
            yield case("frac_", dtype, count)
    yield Case("frac", torch.int32, "contiguous", Layout.dense(2**20), Layout.dense(2**20))


def strided_cases() -> Iterator[Case]:
    def frac(dtype: torch.dtype, view: str, layout: Layout, target: str = "") -> Case:
        return Case("frac", dtype, view, Layout.dense(*layout.shape), layout, target=target)

    for dtype in (F32, F16):
        for shape in ((256, 256), (1000, 1003), (2048, 2048), (5003, 5231), (8192, 8192)):
            yield frac(dtype, "transposed", transposed(*shape), "transposed frac")
        target = "stepped half" if dtype == F16 else ""
        for count, step in ((50_001, 2), (2**20, 2), (2**20, 3), (2**24, 2)):
            yield frac(dtype, f"step {step}", stepped(count, step), target)
        yield Case("frac_", dtype, "step 2", stepped(2**20, 2), target=target)
        yield frac(dtype, "rows of 3", short_rows(2**20, 3, 4))
        yield frac(dtype, "rows of 20", short_rows(2**20, 20, 33))
        yield frac(dtype, "rank 8 permuted", rank8_permuted(6))
    yield frac(F32, "transposed", transposed(16384, 16384), "transposed frac")
    yield frac(F32, "rank 8 sliced", rank8_sliced(5))
    yield frac(F32, "narrow transposed", transposed(300_007, 3))

    for dtype in (torch.uint8, F32, torch.complex128):
        yield Case("fill", dtype, "transposed", transposed(1000, 1003))
        yield Case("fill", dtype, "step 2", stepped(2**18, 2))
        yield Case("fill", dtype, "rows of 3", short_rows(2**18, 3, 4))
    yield Case("fill", F32, "step 2", stepped(2**25, 2))
    yield Case("fill", F32, "step 17", stepped(2**18, 17))
    yield Case("fill", F32, "rows of 20", short_rows(2**20, 20, 33))
    yield Case("fill", F32, "rank 8 sliced", rank8_sliced(5))


def put_cases() -> Iterator[Case]:
    for operator, large_target in (("put", "large put"), ("put+", "large put+")):

        def put(
            updates: int,
            layout: Layout,
            target: str = "",
            pattern: str = "uniform",
            dtype: torch.dtype = F32,
            index_dtype: torch.dtype = torch.int64,
            operator: str = operator,
        ) -> Case:
            view = "contiguous" if len(layout.shape) == 1 else "transposed"
            indices = Layout.dense(updates)
            return Case(operator, dtype, view, layout, indices, pattern, index_dtype, target)

        cached, large = Layout.dense(2**16), Layout.dense(2**26)
        yield put(4, Layout.dense(4), "small call")
        for updates, count in ((1000, 1000), (20_011, 4099), (10**5, 10**6), (2**20, 2**20)):
            yield put(updates, Layout.dense(count), "put in cache")
        for pattern in ("uniform", "sorted", "skewed", "equal"):
            yield put(2**20, cached, "put in cache", pattern)
            yield put(2**22, large, large_target if pattern == "uniform" else "", pattern)
        for dtype in (torch.uint8, F16, torch.int64, torch.complex128):
            yield put(2**20, cached, "put in cache", dtype=dtype)
        yield put(2**20, cached, "put in cache", index_dtype=torch.int32)
        yield put(25 * MIB // 16, Layout.dense(25 * MIB + 1))
        yield put(2**24, Layout.dense(2**28))
        yield put(2**20, transposed(251, 263), "transposed put")
        yield put(2**22, transposed(8192, 8192), "transposed put")


def all_cases(cache: int) -> list[Case]:
    return [*contiguous_cases(cache), *strided_cases(), *put_cases()]
