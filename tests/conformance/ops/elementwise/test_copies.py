"""Cast, Copy, Permute, Flip, the triangles and Where, against PyTorch."""

import functools

import pytest
import torch

import acl
from acl import DTYPE_CODES
from calls import (
    UNSIGNED,
    Out,
    Placed,
    Rng,
    assert_same,
    call,
    converted,
    moved,
    special_values,
    with_out,
)
from cases import FULL, LARGE_LAYOUTS, Buffer
from composed import bitwise_cases

pytestmark = pytest.mark.usefixtures("every_configuration")


def cast(rng, dtype):
    x, target = rng.values(rng.shape(least_size=0), dtype), rng.choice(list(DTYPE_CODES))
    return with_out([x, target], converted(x, target))


def copy(rng, dtype):
    x = rng.values(rng.shape(least_size=0), dtype)
    source = rng.values(rng.part_of(x.shape), rng.choice([dtype, rng.choice(list(DTYPE_CODES))]))
    return [x, source], converted(source, dtype).expand(x.shape)


def some_negative(rng, axes, rank):
    return [axis - rank * rng.randrange(2) for axis in axes]


def permute(rng, dtype):
    x = rng.values(rng.shape(least_size=0), dtype)
    order = some_negative(rng, rng.sample(range(x.dim()), x.dim()), x.dim())
    return with_out([x, order], x.permute(order))


def flip(rng, dtype):
    x = rng.values(rng.shape(least_size=0), dtype)
    axes = some_negative(rng, rng.sample(range(x.dim()), rng.randint(0, x.dim())), x.dim())
    return with_out([x, axes], x.flip(axes))


def triangle(function, rng, dtype):
    x = rng.values(rng.shape(2, least_size=0), dtype)
    diagonal = rng.choice([0, 1, -1, rng.randint(-200, 200), 2**63 - 1, -(2**63)])
    return with_out(
        [x, diagonal], moved(lambda bits: function(bits, max(-(2**30), min(diagonal, 2**30))), x)
    )


def where(rng, dtype):
    shape = rng.shape(least_size=0)
    condition = rng.values(rng.part_of(shape), rng.choice([torch.bool, torch.uint8]), scale=1)
    a, b = (
        rng.values(shape, dtype),
        rng.values(rng.part_of(shape), dtype if dtype in UNSIGNED else rng.choice([dtype, *FULL])),
    )
    common = torch.promote_types(a.dtype, b.dtype)
    return with_out(
        [condition, a, b],
        moved(
            lambda bits: torch.where(condition != 0, bits, b.to(common).view(bits.dtype)),
            a.to(common),
        ),
    )


test_bitwise_cases = bitwise_cases(
    {
        "Cast": cast,
        "InplaceCopy": copy,
        "Permute": permute,
        "Flip": flip,
        "Tril": functools.partial(triangle, torch.tril),
        "Triu": functools.partial(triangle, torch.triu),
        "SWhere": where,
    }
)


@pytest.mark.each_instruction_set
@pytest.mark.parametrize("source", DTYPE_CODES, ids=str)
def test_every_cast_of_special_values(source):
    x = special_values(source)
    if source.is_floating_point:
        edges = [
            sign * (2.0**bits + nudge)
            for bits in (7, 8, 15, 16, 31, 32, 63, 64)
            for nudge in (-1, -0.5, 0)
            for sign in (1, -1)
        ]
        x = torch.cat([x, torch.tensor(edges, dtype=torch.float64).to(source)])
    for target in DTYPE_CODES:
        assert_same(call(Rng(), "Cast", x, target, Out.like(x, target)), converted(x, target))


@pytest.mark.each_instruction_set
@pytest.mark.parametrize("layout", LARGE_LAYOUTS.values(), ids=LARGE_LAYOUTS)
def test_large_layouts(layout):
    rng = Rng(layout)
    x = rng.values(layout.shape, rng.choice([torch.uint8, torch.int16, torch.float32, torch.int64]))
    axes = rng.sample(range(x.dim()), rng.randint(1, x.dim()))
    assert_same(call(rng, "Flip", Placed(x, layout), axes, Out.like(x)), x.flip(axes))
    if x.dim() > 1:
        assert_same(call(rng, "InplaceTril", Placed(x, layout), 2), x.tril(2))


def test_one_element_is_copied_to_a_lower_rank():
    assert call(Rng(), "InplaceCopy", torch.tensor(0.0), torch.tensor([3.0])).tolist() == 3


def test_a_flip_on_top_of_its_input():
    buffer = Buffer(torch.arange(200.0))
    acl.run("aclnnFlip", buffer.tensor(), acl.IntArray([0]), buffer.tensor())
    buffer.host = buffer.host.flip(0)
    buffer.assert_matches()


def test_the_triangle_of_a_scalar():
    assert call(Rng(), "Tril", torch.tensor(4), 0, Out((), torch.int64)) == 4
