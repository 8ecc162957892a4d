"""Matmuls, against PyTorch in double precision."""

import pytest
import torch

from acl import Layout
from calls import ACCEPTED, Out, Placed, Rng, assert_same, call
from cases import FLOATS
from ops.reduction.test_reductions import widened, within

pytestmark = pytest.mark.usefixtures("every_configuration")


OWN_TESTS = ["Matmul", "Mm", "BatchMatMul"]


def check_matmul(rng, name, a, b, layouts=None):
    dtype = torch.promote_types(a.dtype, b.dtype)
    wide = widened(a.to(dtype)), widened(b.to(dtype))
    dtype = rng.choice([dtype, torch.float32]) if dtype == torch.float16 else dtype
    expected, tolerance = within(wide[0] @ wide[1], wide[0].abs() @ wide[1].abs(), dtype)
    operands = [a, b, Out.like(expected)]
    if layouts:
        operands = [Placed(each, rng.choice(layouts)(each.shape)) for each in operands]
    assert_same(
        call(rng, name, *operands, rng.randrange(4)), expected, tolerance, signed_zeros=False
    )


def row_major(shape):
    return Layout.dense(*shape)


def column_major(shape):
    return (
        Layout.of(torch.empty(*shape[:-2], shape[-1], shape[-2], device="meta").mT)
        if len(shape) > 1
        else row_major(shape)
    )


@pytest.mark.parametrize("name", OWN_TESTS)
def test_matmuls(name):
    rng = Rng(name)
    for dtype in ACCEPTED[name] * (8 if name == "BatchMatMul" else 40):
        m, k, n = (rng.choice([1, rng.randint(1, 5), rng.randint(1, 70)]) for _ in range(3))
        rank = {"Mm": 0, "BatchMatMul": 1}.get(name)
        batch = rng.shape(0, 4, most=12) if rank is None else rng.shape(rank, rank, most=5)
        shapes = [
            (*(rng.part_of(batch) if rank is None else batch), *tail) for tail in ((m, k), (k, n))
        ]
        shapes = [(k,) if rank is None and rng.random() < 0.15 else shape for shape in shapes]
        a, b = (
            rng.values(shapes[0], dtype),
            rng.values(shapes[1], rng.choice([dtype] * 8 + FLOATS)),
        )
        check_matmul(rng, name, a, b, rng.choice([None, [row_major, column_major]]))


@pytest.mark.each_instruction_set
def test_nothing_past_a_stepped_row_joins_its_sum():
    """A gather leaves pieces of its elements past its end, and these would be NaN."""
    rng = Rng()
    for rows, k_size in ((rows, k_size) for rows in (1, 3) for k_size in [*range(1, 36), 521]):
        a = (torch.ones(rows, k_size).view(torch.int32) | 0x7FFF).view(torch.float32)
        b, exact = torch.ones(k_size, 20), a.sum(1, True).repeat(1, 20)
        for step, b_layout in (2, column_major), (3, row_major):
            a_placed = Placed(a, Layout(a.shape, (step * k_size, step), 0))
            actual = call(rng, "Mm", a_placed, Placed(b, b_layout(b.shape)), Out.like(exact), 0)
            assert_same(actual, exact, 1e-5 * k_size)


@pytest.mark.parametrize(
    "sizes", [(530, 40, 1100), (70, 1100, 90), (1, 700, 2500), (2500, 700, 1)], ids=str
)
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
def test_matmuls_of_several_tiles(sizes, dtype):
    rng = Rng(sizes, dtype)
    check_matmul(
        rng,
        "Mm",
        rng.values(sizes[:2], dtype),
        rng.values(sizes[1:], dtype),
        [row_major, column_major],
    )


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
def test_a_large_batch_of_tiny_matrices(dtype):
    rng = Rng("tiny", dtype)
    a, b = rng.values((7, 1, 300, 3, 4), dtype), rng.values((5, 300, 4, 2), dtype)
    check_matmul(rng, "Matmul", a, b)


def test_an_empty_sum():
    rng, x = Rng(), torch.ones(3, 0)
    assert call(rng, "Mm", x, x.T, Out((3, 3), x.dtype), 0).tolist() == [[0] * 3] * 3
