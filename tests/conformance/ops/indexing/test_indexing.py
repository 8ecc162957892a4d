"""Gathers and scatters. PyTorch on one thread applies repeats in index order, as Foothill must."""

import functools

import pytest
import torch

import acl
from acl import Layout
from calls import (
    ACCEPTED,
    BITS,
    Call,
    Out,
    Placed,
    Rng,
    Scalar,
    assert_same,
    call,
    moved,
    with_in_place,
    with_out,
)
from cases import FLOATS, HALVES, Buffer, meta

pytestmark = pytest.mark.usefixtures("every_configuration")


def along(rng, dtype, most=1500):
    x = rng.values(rng.shape(1, most=most), dtype)
    return x, rng.randrange(-x.dim(), x.dim())


def take(rng, dtype):
    x = rng.values(rng.shape(), dtype)
    index = rng.indices(rng.shape(least_size=0), x.numel(), -x.numel())
    return with_out([x, index], moved(lambda bits: bits.take(index.long()), x))


def element_index(rng, x, dim):
    shape = [rng.choice([size, rng.randint(1, size)]) for size in x.shape]
    shape[dim] = rng.index_count([0, 1, 2, 5, 30], x.shape[dim])
    return rng.indices(shape, x.shape[dim])


def gather(rng, dtype):
    x, dim = along(rng, dtype, 500)
    index = element_index(rng, x, dim)
    return with_out([x, dim, index], moved(lambda bits: bits.gather(dim, index.long()), x))


def gather_slices(most_rank, rng, dtype):
    x, dim = along(rng, dtype)
    index = rng.indices(
        rng.shape(0, min(most_rank, 9 - x.dim()), most=20, least_size=0), x.shape[dim]
    )
    picks = index if most_rank > 1 else index.view(-1)
    return with_out(
        [x, dim, index],
        moved(lambda bits: bits[(slice(None),) * (dim % x.dim()) + (picks.long(),)], x),
    )


def embedding(rng, dtype):
    weight = rng.values(rng.shape(2, 2), dtype)
    index = rng.indices(rng.shape(0, 7, most=40, least_size=0), len(weight))
    return with_out([weight, index], moved(lambda bits: bits[index.long()], weight))


def masked_select(rng, dtype):
    shape = rng.shape(least_size=0)
    x = rng.values(rng.part_of(shape), dtype)
    chances = torch.rand(rng.part_of(shape), generator=rng.generator)
    mask = chances < rng.choice([0, 0.001, 0.5, 0.999, 1])
    room = Out((torch.broadcast_shapes(x.shape, mask.shape).numel(),), dtype)
    given = rng.choice([mask, mask.byte() * 6])
    return [x, given, room], moved(lambda bits: bits.masked_select(mask), x)


def serial(x, positions, values, reduce):
    """x.flat[positions[i]] op= values[i], in order. All but 16-bit sums round at each step."""
    dtype = x.dtype
    if reduce == 1 and dtype in HALVES:
        return serial(x.float(), positions, values.float(), reduce).to(dtype)
    if reduce == 0:
        x, values = x.view(BITS[x.itemsize]), values.view(BITS[x.itemsize])
    flat, positions, values = x.flatten().clone(), positions.flatten(), values.flatten()
    wide = torch.complex128 if dtype.is_complex and reduce == 2 else flat.dtype
    while len(positions):
        # A round takes the first update that is left of each element.
        order = torch.arange(len(positions))
        firsts = torch.full((len(flat),), len(positions)).scatter_reduce(
            0, positions, order, "amin"
        )
        now = firsts[positions] == order
        old, new = flat[positions[now]].to(wide), values[now].to(wide)
        flat[positions[now]] = (new if reduce == 0 else old + new if reduce == 1 else old * new).to(
            flat.dtype
        )
        positions, values = positions[~now], values[~now]
    return flat.view(x.shape).view(dtype)


def positions_of(x):
    return torch.arange(x.numel()).view(x.shape)


def small_values(rng, shape, dtype):
    """Complex numbers are whole, so that their products do not depend on a fused multiply-add."""
    values = rng.values(shape, dtype, scale=1)
    return (
        torch.view_as_complex(torch.view_as_real(values).round().clamp(-1, 1))
        if dtype.is_complex
        else values
    )


def scatter(form, rng, dtype):
    x, dim = along(rng, dtype, 500)
    x, index = small_values(rng, x.shape, dtype), element_index(rng, x, dim)
    source = small_values(rng, [size + rng.randrange(2) for size in index.shape], dtype)
    values, reduce = source[tuple(map(slice, index.shape))].contiguous(), rng.randrange(3)
    if form == "value":
        source, values = Scalar(2), torch.full(index.shape, 2).to(dtype)
    expected = serial(
        x, positions_of(x).gather(dim, index.long()), values, 1 if form == "add" else reduce
    )
    return with_out([x, dim, index, source, *([] if form == "add" else [reduce])], expected)


def scatter_slices(form, rng, dtype):
    x, dim = along(rng, dtype)
    fills = form.startswith("fill")
    count = rng.index_count([0, 1, 3, 12], x.shape[dim])
    index = rng.indices((count,), x.shape[dim], -x.shape[dim] * fills)
    positions = positions_of(x).index_select(dim, index.long() % x.shape[dim])
    source = (
        torch.full(positions.shape, 5).to(dtype) if fills else rng.values(positions.shape, dtype)
    )
    given = [
        index.tolist() if form == "fill from the host" else index,
        Scalar(5) if fills else source,
    ]
    if form == "add":
        given.append(Scalar(rng.choice([1, 2])))
        wide = torch.float32 if dtype in HALVES else dtype
        source = (source.to(wide) * given[-1].value).to(wide)
    return with_out([x, dim, *given], serial(x, positions, source, form == "add"))


def index_put(rng, dtype):
    x = rng.values(rng.shape(1, 5, most=800), dtype)
    shape, indices, keys, count = rng.shape(1, 2, most=12), [], [], None
    while (axis := sum(i.dim() if i.dtype == torch.bool else 1 for i in indices)) < x.dim():
        kind = rng.choice(["skip", "index", "index", "mask", "end" if indices else "mask"])
        if kind == "end":
            break
        if kind == "mask":
            sizes = x.shape[axis : axis + rng.randint(1, 2)]
            has_others = any(isinstance(key, torch.Tensor) for key in keys)
            count = (
                count
                if count is not None
                else shape[-1]
                if has_others
                else rng.randint(0, sizes.numel())
            )
            shape = (*shape[:-1], max(count, 1) if has_others or count else 1)
            mask = torch.randperm(sizes.numel(), generator=rng.generator) < (
                count if count <= sizes.numel() else 1
            )
            indices.append(mask.view(sizes))
        elif kind == "index":
            indices.append(rng.indices(rng.part_of(shape), x.shape[axis], -x.shape[axis]))
        else:
            indices.append(torch.empty(0, dtype=torch.int64))
        keys.append(None if kind == "skip" else indices[-1])
    if all(key is None for key in keys):
        keys[-1] = indices[-1]
    # Not x[keys], which takes an index of rank 0 for a number, and so orders the axes otherwise.
    positions = torch.ops.aten.index(positions_of(x), keys)
    values, adds = (
        rng.values(rng.choice([(), rng.part_of(positions.shape)]), dtype),
        rng.random() < 0.5,
    )
    return [x, tuple(indices), values, adds, rng.random() < 0.5], serial(
        x, positions, values.expand(positions.shape).contiguous(), adds
    )


CASES = {
    "Take": take,
    "Gather": gather,
    "GatherV2": functools.partial(gather_slices, 8),
    "IndexSelect": functools.partial(gather_slices, 1),
    "Embedding": embedding,
    "Scatter": functools.partial(scatter, "tensor"),
    "ScatterValue": functools.partial(scatter, "value"),
    "ScatterAdd": functools.partial(scatter, "add"),
    "IndexAdd": functools.partial(scatter_slices, "add"),
    "IndexCopy": functools.partial(scatter_slices, "copy"),
    "IndexFill": functools.partial(scatter_slices, "fill"),
    "IndexFillTensor": functools.partial(scatter_slices, "fill from the host"),
    "IndexPutImpl": index_put,
    "MaskedSelect": masked_select,
}


@pytest.mark.each_instruction_set
@pytest.mark.parametrize("name", with_in_place(CASES))
def test_random_cases(name):
    rng, draw = Rng(name), CASES[name.removeprefix("Inplace")]
    for dtype in ACCEPTED[name] * (40 if name == "IndexPutImpl" else 8):
        arguments, expected = draw(rng, dtype)
        assert_same(call(rng, name, *arguments), expected, signed_zeros=not dtype.is_complex)


def test_the_serial_reference_is_pytorchs():
    rng = Rng()
    x, source, index = (
        rng.values((7, 5), torch.float32),
        rng.values((40, 5), torch.float32),
        rng.indices((40, 5), 7).long(),
    )
    for reduce, name in enumerate([None, "sum", "prod"]):
        expected = x.scatter_reduce(0, index, source, name) if name else x.scatter(0, index, source)
        assert_same(serial(x, positions_of(x).gather(0, index), source, reduce), expected)


@pytest.mark.parametrize(
    ("shape", "dim", "count"),
    [
        ((700_001,), 0, 90_001),
        ((3001, 300), 0, 1500),
        ((20_001, 3), 0, 40_001),
        ((300, 2501), 1, 700),
        ((9, 401, 130), 1, 300),
    ],
    ids=str,
)
def test_large_cases(shape, dim, count):
    rng = Rng(shape)
    x, index = rng.values(shape, rng.choice(FLOATS)), rng.indices((count,), shape[dim])
    positions = positions_of(x).index_select(dim, index)
    source, elements = (
        rng.values(positions.shape, x.dtype),
        rng.indices(positions.shape, shape[dim]),
    )

    def dense(tensor):
        return Placed(tensor, Layout.dense(*tensor.shape))

    assert_same(
        call(rng, "IndexSelect", dense(x), dim, index, dense(Out.like(source))),
        x.index_select(dim, index),
    )
    assert_same(
        call(rng, "Gather", x, dim, dense(elements), Out.like(source)),
        x.gather(dim, elements.long()),
    )
    assert_same(
        call(rng, "IndexAdd", x, dim, index, dense(source), Scalar(1), dense(Out.like(x))),
        serial(x, positions, source, 1),
    )
    assert_same(
        call(rng, "InplaceIndexCopy", dense(x), dim, index, dense(source)),
        serial(x, positions, source, 0),
    )
    assert_same(
        call(rng, "InplaceIndexFill", dense(x), dim, index, Scalar(3)),
        x.index_fill(dim, index.long(), 3),
    )
    assert_same(
        call(rng, "InplaceScatter", x, dim, dense(elements), dense(source), 1),
        serial(x, positions_of(x).gather(dim, elements.long()), source, 1),
    )


X, ONES, LIKE_X = torch.arange(12.0).view(4, 3), torch.ones(2, 3), Out((4, 3), torch.float32)
BAD_ROWS, BAD_ELEMENTS, MASK = (
    torch.tensor([1, 4]),
    torch.tensor([[0, 1, 2], [3, -1, 9]]),
    torch.tensor([True, False, True, True]),
)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        (
            "Take",
            [X, torch.tensor([0, -13]), Out((2,), torch.float32)],
            "index[1] is -13, outside [-12, 12)",
        ),
        ("Gather", [X, 0, BAD_ELEMENTS, Out.like(ONES)], "index[4] is -1, outside [0, 4)"),
        ("GatherV2", [X, 0, BAD_ROWS, Out.like(ONES)], "index[1] is 4"),
        ("IndexSelect", [X, 0, BAD_ROWS.int(), Out.like(ONES)], "index[1] is 4"),
        ("Embedding", [X, BAD_ROWS, Out.like(ONES)], "indices[1] is 4"),
        ("Scatter", [X, 0, BAD_ELEMENTS, ONES, 0, LIKE_X], "index[4] is -1"),
        (
            "InplaceScatter",
            [X[0], 0, torch.tensor([0, -1]), X[0], 1],
            "index[1] is -1, outside [0, 3)",
        ),
        ("ScatterValue", [X, 0, BAD_ELEMENTS, Scalar(1), 0, LIKE_X], "index[4] is -1"),
        ("ScatterAdd", [X[0], 0, BAD_ROWS, X[0], Out.like(X[0])], "index[1] is 4"),
        ("IndexAdd", [X, 0, BAD_ROWS, ONES, Scalar(2), LIKE_X], "index[1] is 4"),
        ("IndexCopy", [X, 0, BAD_ROWS, ONES, LIKE_X], "index[1] is 4"),
        ("IndexFill", [X, 0, BAD_ROWS, Scalar(2), LIKE_X], "index[1] is 4, outside [-4, 4)"),
        (
            "IndexPutImpl",
            [X, (BAD_ROWS - 1, BAD_ROWS), X[0, 0], False, True],
            "indices[1][1] is 4, outside [-3, 3)",
        ),
        ("IndexPutImpl", [X, (MASK,), ONES, False, False], "indices[0] selects 3 elements"),
        (
            "IndexPutImpl",
            [X, (MASK, MASK[:3]), X[0, 0], True, False],
            "indices[1] selects 2 elements",
        ),
    ],
)
def test_a_bad_index_is_named_and_changes_nothing(name, arguments, words):
    bad = Call(Rng(name), name, *arguments)
    with pytest.raises(acl.AclError) as error:
        bad.run()
    assert error.value.code == 507035
    assert f"aclnn{name} failed on the stream and changed nothing: {words}" in error.value.message
    bad.assert_unchanged()
    acl.check(acl.lib.aclrtSynchronizeStream(None))


def test_the_output_may_be_the_input():
    buffer, index = Buffer(torch.arange(6.0)), Buffer(torch.tensor([5, 5, 0, 1, 2, 3]))
    acl.run("aclnnScatterAdd", buffer.tensor(), 0, index.tensor(), buffer.tensor(), buffer.tensor())
    buffer.host = buffer.host.scatter_add(0, index.host, buffer.host)
    buffer.assert_matches()
    acl.run("aclnnIndexSelect", buffer.tensor(), 0, index.tensor(), buffer.tensor())
    buffer.host = buffer.host[index.host]
    buffer.assert_matches()


def test_unusual_ranks():
    rng, one, zero = Rng(), torch.tensor(7.0), torch.tensor(0)
    assert call(rng, "Gather", one, 0, zero, Out.like(one)) == 7
    assert call(rng, "IndexSelect", one, -1, zero, Out.like(one)) == 7
    assert call(rng, "ScatterAdd", one, 0, zero, one, Out.like(one)) == 14
    layout = Layout.of(meta(*[2] * 12).transpose(0, 1))
    x, index = rng.values(layout.shape, torch.int32), rng.indices((50,), 4096)
    assert_same(
        call(rng, "Take", Placed(x, layout), index, Out.like(index, x.dtype)), x.take(index.long())
    )


def test_an_empty_index_selects_nothing():
    x, none = torch.arange(6.0).view(2, 3), torch.empty(0, dtype=torch.int64)
    for indices in [(none,), (none, none)]:
        assert_same(call(Rng(), "IndexPutImpl", x, indices, torch.tensor(9.0), False, False), x)


@pytest.mark.parametrize("dim", [1, 2])
@pytest.mark.parametrize("length", [2, 5, 8])
def test_many_short_lines_of_indices(length, dim):
    rng = Rng(length)
    x, values = (rng.values((3, 1300, length), torch.float32) for _ in "ab")
    index = rng.indices(x.shape, length).long()
    assert_same(call(rng, "Gather", x, dim, index, Out.like(x)), x.gather(dim, index))
    for reduce, expected in enumerate(
        [x.scatter(dim, index, values), x.scatter_add(dim, index, values)]
    ):
        assert_same(call(rng, "Scatter", x, dim, index, values, reduce, Out.like(x)), expected)
