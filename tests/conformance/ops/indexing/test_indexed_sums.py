"""Sums of FLOAT16 and BF16 into repeated indices: in FLOAT, in index order, and rounded once."""

import numpy as np
import pytest
import torch

import acl
from acl import Layout
from calls import Call, Out, Placed, Rng, Scalar, assert_same, call
from cases import HALVES, Buffer

pytestmark = [
    pytest.mark.usefixtures("every_configuration"),
    pytest.mark.parametrize("dtype", HALVES, ids=str),
]

# Rounded at each step, sums of ones stop at 2,048 and 256.
COUNTS = {torch.float16: 5000, torch.bfloat16: 1000}
SIGNALLING_NAN = {torch.float16: 0x7C01, torch.bfloat16: 0x7F81}


def dense(tensor):
    return Placed(tensor, Layout.dense(*tensor.shape))


def added(x, index, source):
    """NumPy's unbuffered loop over the rows, in float32."""
    sums = x.float().numpy()
    np.add.at(sums, index.numpy(), source.float().numpy())
    return torch.from_numpy(sums).to(x.dtype)


def ways_to_add(x, index, source):
    elements = index.view(-1, 1).expand(source.shape)
    return {
        "IndexAdd": [x, 0, index, source, Scalar(1), Out.like(x)],
        "ScatterAdd": [x, 0, elements, source, Out.like(x)],
        "Scatter": [x, 0, Placed(elements, Layout(source.shape, (1, 0))), source, 1, Out.like(x)],
        "InplaceScatter": [x, 0, elements, source, 1],
        "IndexPutImpl": [x, (index,), source, True, False],
    }


@pytest.mark.parametrize(("rows", "width"), [(1, 1), (2, 3), (2, 70), (90_000, 1)], ids=str)
def test_ones_do_not_stall(dtype, rows, width):
    rng, count = Rng(rows, width), COUNTS[dtype]
    x, ones = torch.zeros(rows, width, dtype=dtype), torch.ones(count, width, dtype=dtype)
    index, expected = torch.full((count,), rows - 1), x.clone()
    expected[-1] = count
    one_index = Placed(index.view(-1, 1).expand(ones.shape), Layout(ones.shape, (0, 0)))
    ways = ways_to_add(x, index, ones) | {
        "ScatterValue": [x, 0, one_index, Scalar(1), 1, Out.like(x)],
        "EmbeddingDenseBackward": [ones, index, rows, -1, False, Out.like(x)],
    }
    for name, arguments in ways.items():
        assert_same(call(rng, name, *arguments), expected)


def test_gradients_and_bags_do_not_stall(dtype):
    rng, count = Rng(), COUNTS[dtype]
    line, one = torch.ones(1, 1, count, dtype=dtype), torch.ones(1, 1, 1, dtype=dtype)
    image, pixel = line[None], one[None]
    zeros, grid = torch.zeros(count, dtype=torch.int64), torch.zeros(1, 1, count, 2, dtype=dtype)
    bag = [one[0], zeros, zeros[:1], False, 0, False, None, False, -1, Out.like(one[0])]
    ways = {
        "RepeatInterleaveGrad": [line, torch.tensor([count]), 2, Out.like(one)],
        "ReplicationPad1dBackward": [line, one, [count - 1, 0], Out.like(one)],
        "UpsampleNearest1dBackward": [line, [count], [1, 1, 1], 0.0, Out.like(one)],
        "UpsampleLinear1dBackward": [line, [count], [1, 1, 1], False, 0.0, Out.like(one)],
        "AdaptiveMaxPool2dBackward": [image, pixel, zeros.view(image.shape), Out.like(pixel)],
        "GridSampler2DBackward": [
            *(image, pixel, grid, 0, 0, True, [True, False], Out.like(pixel), None)
        ],
        "Im2colBackward": [
            *(torch.eye(count, dtype=dtype).flip(0), [1, 1], [1, count], [1, 1], [0, count - 1]),
            *([1, 1], Out.like(one)),
        ],
        "EmbeddingBag": [*bag, Out.like(zeros), Out.like(zeros[:1]), Out.like(zeros[:1])],
    }
    for name, arguments in ways.items():
        result = call(rng, name, *arguments)
        assert (result[0] if name == "EmbeddingBag" else result).item() == count, name


@pytest.mark.each_instruction_set
@pytest.mark.parametrize(
    ("rows", "width", "count", "popular"),
    [
        (7, 1, 150_001, 7),
        (900_001, 1, 80_001, 50),
        (40, 5, 30_001, 40),
        (50_001, 13, 3001, 20),
        (30, 64, 2500, 9),
        (9, 2125, 101, 4),
        (3, 1030, 150, 1),
    ],
    ids=str,
)
def test_order_and_untouched_elements(dtype, rows, width, count, popular):
    rng = Rng(rows, width)
    chosen = rng.indices((popular,), rows).long()
    index = chosen[rng.indices((count,), popular)]
    # Large terms that cancel later make the result depend on the order, even in 16 bits.
    source = rng.values((count, width), dtype)
    index[-(count // 4) :] = index[: count // 4]
    source[: count // 4] = 30_000
    source[-(count // 4) :] = -30_000
    x, is_untouched = rng.values((rows, width), dtype), torch.bincount(index, minlength=rows) == 0
    expected = added(x, index, source)
    for tensor in (x, expected):
        tensor.view(torch.int16)[is_untouched] = SIGNALLING_NAN[dtype]
    ways = [
        *ways_to_add(x, index, source).items(),
        ("IndexAdd", [x, 0, index, dense(source), Scalar(1), dense(Out.like(x))]),
    ]
    for name, arguments in ways:
        actual = call(rng, name, *arguments)
        assert torch.equal(actual.view(torch.int16), expected.view(torch.int16)), name


@pytest.mark.parametrize(("rows", "width"), [(3, 2), (9000, 2), (3, 100)], ids=str)
def test_alpha_times_source_is_not_rounded(dtype, rows, width):
    rng = Rng(rows, width)
    x, source = rng.values((rows, width), dtype), rng.values((500, width), dtype)
    index = rng.indices((500,), 3)
    assert_same(
        call(rng, "IndexAdd", x, 0, index, dense(source), Scalar(0.3), dense(Out.like(x))),
        added(x, index, source.float() * 0.3),
    )


@pytest.mark.parametrize(("rows", "width"), [(3, 2), (9000, 2), (3, 100)], ids=str)
def test_a_bad_index_changes_nothing(dtype, rows, width):
    rng = Rng(rows, width)
    x, source = rng.values((rows, width), dtype), rng.values((300, width), dtype)
    for name, arguments in ways_to_add(x, torch.tensor([1] * 299 + [rows]), source).items():
        bad = Call(rng, name, *arguments)
        with pytest.raises(acl.AclError, match=f"507035.*changed nothing.* is {rows}"):
            bad.run()
        bad.assert_unchanged()


def test_the_source_may_be_part_of_the_target(dtype):
    """Its copy in the workspace is dense, so it has longer rows than the first phase saw."""
    rng = Rng()
    table, index = Buffer(rng.values((40 * 128,), dtype)), Buffer(rng.indices((20,), 2))
    whole, part = Layout.dense(40, 16, 8), Layout((20, 16, 8), (256, 16, 1))
    target, alpha = table.tensor(whole), acl.Scalar(torch.tensor(1))
    acl.run("aclnnIndexAdd", target, 0, index.tensor(), table.tensor(part), alpha, target)
    table.host = added(whole.over(table.host), index.host, part.over(table.host)).flatten()
    table.assert_matches()


@pytest.mark.parametrize("width", [1, 8, 512])
def test_a_few_rows_need_no_copy_of_the_table(dtype, width):
    rng, rows = Rng(width), 2**22 // width
    table, source = (Buffer(rng.values((size * width,), dtype)) for size in (rows, 4))
    index = Buffer(torch.tensor([rows - 1, 5, rows - 1, 0]))
    whole, part = Layout.dense(rows, width), Layout.dense(4, width)
    target, alpha = table.tensor(whole), acl.Scalar(torch.tensor(1))
    size = acl.run("aclnnIndexAdd", target, 0, index.tensor(), source.tensor(part), alpha, target)
    assert size < table.host.nbytes // 100
    table.host = added(whole.over(table.host), index.host, part.over(source.host)).flatten()
    table.assert_matches()
