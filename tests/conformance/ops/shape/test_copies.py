"""Creation and copies. Each function draws a case: the arguments, and the expected result."""

import functools
import math
from ctypes import c_size_t, c_void_p

import pytest
import torch

import acl
from acl import DTYPE_CODES, Layout
from calls import (
    ACCEPTED,
    UNSIGNED,
    Call,
    Out,
    Placed,
    Rng,
    Scalar,
    assert_same,
    call,
    category,
    moved,
    special_values,
    with_in_place,
    with_out,
)
from cases import FULL, LARGE_LAYOUTS, Buffer

pytestmark = pytest.mark.usefixtures("every_configuration")


def converted(x, dtype):
    """Where PyTorch's result is undefined, floats saturate and NaN gives 0."""
    if x.dtype.is_complex and not dtype.is_complex and dtype != torch.bool:
        x = x.real
    if x.dtype.is_floating_point and category(dtype) == 1:
        info = torch.iinfo(dtype)
        values = [
            0 if math.isnan(v) else int(min(max(v, info.min), info.max))
            for v in x.flatten().tolist()
        ]
        return torch.tensor(values, dtype=dtype).view(x.shape)
    return x.to(dtype)


def fill_tensor(rng, dtype):
    x, value = (
        rng.values(rng.shape(least_size=0), dtype),
        rng.values(rng.choice([(), (1,)]), rng.choice(FULL)),
    )
    return [x, value], converted(value, dtype).view(()).expand(x.shape)


def constant(value, rng, dtype):
    x = rng.values(rng.shape(least_size=0), dtype)
    return [x], torch.full_like(x, value)


def masked_fill(as_tensor, rng, dtype):
    x = rng.values(rng.shape(least_size=0), dtype)
    mask = rng.values(rng.part_of(x.shape), torch.bool)
    value = rng.values(
        rng.part_of(x.shape) if as_tensor else (),
        rng.choice([d for d in FULL if category(d) <= category(dtype)]),
    )
    return [x, mask, value if as_tensor else Scalar(value.item(), value.dtype)], torch.where(
        mask, value.to(dtype), x
    )


def fill_diagonal(rng, dtype):
    shape = rng.choice(
        [
            rng.shape(2, 2, least_size=0),
            (rng.randint(1, 40), rng.randint(1, 5)),
            (3,) * rng.randint(3, 6),
        ]
    )
    x, wrap = rng.values(shape, dtype), rng.random() < 0.5
    return [x, Scalar(1), wrap], x.clone().fill_diagonal_(1, wrap) if x.numel() else x


def arange(rng, dtype):
    unit = rng.choice([1, 0.25] if dtype.is_floating_point else [1])
    start, step = unit * rng.randint(-50, 50), unit * rng.choice([-3, -1, 1, 2, 7])
    end = start + int(math.copysign(rng.randint(1, 900), step))
    return with_out(
        [Scalar(start), Scalar(end), Scalar(step)],
        torch.arange(start, end, step, dtype=torch.float64).to(dtype),
    )


def linspace(rng, dtype):
    steps = rng.choice([0, 1, 2, 5, 129, 257])  # every point is exact
    start, end = rng.randint(0, 100), rng.randint(0, 100) + (0.5j if dtype.is_complex else 0)
    wide = torch.linspace(
        start, end, steps, dtype=torch.complex128 if dtype.is_complex else torch.float64
    )
    return with_out([Scalar(start), Scalar(end), steps], wide.to(dtype))


def eye(rng, dtype):
    shape = rng.shape(2, 2, least_size=0)
    return with_out(shape, torch.eye(*shape).to(dtype))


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


def cat(rng, dtype):
    shape = list(rng.shape(1, most=600))
    dim, tensors = rng.randrange(-len(shape), len(shape)), []
    for _ in range(rng.choice([1, 2, 3, 12])):
        shape[dim] = rng.choice([0, 1, 2, 70 if math.prod(shape) < 50_000 else 3])
        tensors.append(rng.values(shape, rng.choice([dtype] * 4 + [torch.int16])))
    if rng.random() < 0.2:
        tensors.insert(0, torch.empty(0, dtype=dtype))
    return with_out([tuple(tensors), dim], torch.cat(tensors, dim))


def repeat(rng, dtype):
    x = rng.values(rng.choice([rng.shape(most=200, least_size=0), (2,) * 8]), dtype)
    counts = [1] * rng.randint(x.dim(), 8)
    for axis in rng.sample(range(len(counts)), min(4, len(counts))):
        counts[axis] = rng.choice([0] + [1, 2, 3] * 6)
    return with_out([x, counts], moved(lambda bits: bits.repeat(counts), x))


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


CASES = {
    "InplaceFillTensor": fill_tensor,
    "InplaceZero": functools.partial(constant, 0),
    "InplaceOne": functools.partial(constant, 1),
    "InplaceMaskedFillScalar": functools.partial(masked_fill, False),
    "InplaceMaskedFillTensor": functools.partial(masked_fill, True),
    "InplaceFillDiagonal": fill_diagonal,
    "Arange": arange,
    "Linspace": linspace,
    "Eye": eye,
    "Cast": cast,
    "InplaceCopy": copy,
    "Permute": permute,
    "Cat": cat,
    "Repeat": repeat,
    "Flip": flip,
    "Tril": functools.partial(triangle, torch.tril),
    "Triu": functools.partial(triangle, torch.triu),
    "SWhere": where,
}


@pytest.mark.parametrize("name", with_in_place(CASES))
def test_random_cases(name):
    rng, draw = Rng(name), CASES.get(name) or CASES[name.removeprefix("Inplace")]
    for dtype in ACCEPTED[name] * 8:
        arguments, expected = draw(rng, dtype)
        assert_same(call(rng, name, *arguments), expected)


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


def test_outputs_on_top_of_their_inputs():
    whole, front, back = Layout.dense(200), Layout.dense(100), Layout((100,), (1,), 100)
    buffer = Buffer(torch.arange(200.0))
    acl.run(
        "aclnnCat",
        acl.TensorList([buffer.tensor(back), buffer.tensor(front)]),
        0,
        buffer.tensor(whole),
    )
    buffer.host = buffer.host.roll(100)
    buffer.assert_matches()
    acl.run("aclnnFlip", buffer.tensor(), acl.IntArray([0]), buffer.tensor())
    buffer.host = buffer.host.flip(0)
    buffer.assert_matches()
    acl.run(
        "aclnnInplaceFillTensor",
        buffer.tensor(Layout((3, 150), (0, 1))),
        buffer.tensor(Layout((), (), 7)),
    )
    buffer.host[:150] = buffer.host[7].item()
    buffer.assert_matches()


def test_a_member_of_a_list_can_be_rebound():
    cat = Call(
        Rng(),
        "Cat",
        (torch.ones(2), Placed(torch.ones(3), Layout.dense(3))),
        0,
        Out((5,), torch.float32),
    )
    other, (_, executor) = Buffer(torch.full((3,), 7.0)), acl.plan(cat.name, *cat.arguments)

    def rebind(position, member):
        address = c_void_p(other.memory.address + other.start)
        return acl.lib.aclSetDynamicInputTensorAddr(
            executor, c_size_t(position), c_size_t(member), cat.arguments[0], address
        )

    assert [rebind(1, 0), rebind(0, 2), rebind(0, 1)] == [161002, 161002, 0]
    acl.check(acl.lib.aclnnCat(None, 0, executor, None) or acl.lib.aclrtSynchronizeStream(None))
    assert cat.outputs[0].result().tolist() == [1, 1, 7, 7, 7]


def test_known_answers():
    rng = Rng()
    assert call(rng, "Tril", torch.tensor(4), 0, Out((), torch.int64)) == 4
    assert call(
        rng, "Arange", Scalar(2**62), Scalar(2**62 + 3), Scalar(True), Out((3,), torch.int64)
    ).tolist() == [2**62 + i for i in range(3)]
    points = call(rng, "Linspace", Scalar(0.1), Scalar(7.3), 1000, Out((1000,), torch.float64))
    assert_same(points, torch.linspace(0.1, 7.3, 1000, dtype=torch.float64), 1e-14)
    assert (points[0], points[-1]) == (0.1, 7.3)


@pytest.mark.parametrize(
    ("start", "end", "step", "dtype", "expected"),
    [
        (0, 0, 1, torch.int64, []),
        (1, 1, -1, torch.int32, []),
        (0.5, 0.5, 2.0, torch.float32, []),
        (0.0, -8.000001, -4.0, torch.int64, [0, -4]),
        (0.0, -8.000001, -4.0, torch.int64, [0, -4, -8]),
        (0, 1, 0.5, torch.float32, [0, 0.5, 1]),
        (0, 10, 1.5, torch.int64, list(range(10))),
    ],
)
def test_arange_fills_the_length_that_the_client_chose(start, end, step, dtype, expected):
    scalars = Scalar(start), Scalar(end), Scalar(step)
    assert call(Rng(), "Arange", *scalars, Out((len(expected),), dtype)).tolist() == expected


@pytest.mark.parametrize(
    ("dtype", "value", "expected"),
    [(torch.bool, 10, True), (torch.bool, 0, False), (torch.int32, -2.5, -2)],
)
def test_a_masked_fill_converts_its_scalar(dtype, value, expected):
    x, mask = torch.tensor([0, 1, 1]).to(dtype), torch.tensor([True, True, False])
    actual = call(Rng(), "InplaceMaskedFillScalar", x, mask, Scalar(value))
    assert actual.tolist() == [expected, expected, 1]


def test_one_element_is_copied_to_a_lower_rank():
    assert call(Rng(), "InplaceCopy", torch.tensor(0.0), torch.tensor([3.0])).tolist() == 3
