"""Put in every kind of layout, overlap and pattern of indices, bit for bit against PyTorch."""

import pytest
import torch

import acl
from acl import Layout
from calls import Rng
from cases import FULL, LARGE_LAYOUTS, Buffer, meta
from composed import case, random_cases

pytestmark = pytest.mark.usefixtures("every_configuration")

INDEX_DTYPES = [torch.int32, torch.int64]
MODES = [(dtype, False) for dtype in FULL] + [(d, True) for d in FULL if d != torch.bfloat16]
BAD_INDEX = 507035


def draw_indices(rng, pattern, count, bound):
    uniform = rng.indices((count,), bound, -bound).long()
    if pattern == "sorted":
        return (uniform % bound).sort().values
    if pattern == "sorted-with-negatives":
        return uniform.sort().values
    if pattern == "skewed":
        return (torch.rand(count, generator=rng.generator) ** 8 * (bound - 1)).long()
    if pattern == "equal":
        return uniform[:1].repeat(count)
    if pattern == "runs":
        return uniform[torch.arange(count) // 3001]
    return uniform


def put(target, index, source, accumulate):
    """Each operand is a buffer and a layout. Runs the library and the reference."""
    operands = (target, index, source)
    workspace = acl.run("aclnnInplacePut", *(b.tensor(view) for b, view in operands), accumulate)
    # PyTorch visits its operands in memory order, so it gets them in logical order.
    flat_index, flat_source = (view.over(b.host).flatten().clone() for b, view in operands[1:])
    target[1].over(target[0].host).put_(flat_index.long(), flat_source, accumulate)
    target[0].assert_matches()
    return workspace


def make_operands(views, dtype, accumulate, index_dtype, pattern, rng=None):
    target_layout, index_layout, source_layout = views
    rng = rng or Rng(pattern)
    indices = draw_indices(rng, pattern, index_layout.count, target_layout.count)
    return (
        (rng.buffer(target_layout, dtype, any_bits=not accumulate), target_layout),
        (Buffer.holding(indices.to(index_dtype), index_layout), index_layout),
        (rng.buffer(source_layout, dtype, any_bits=not accumulate), source_layout),
    )


def check_put(views, dtype, accumulate, index_dtype=torch.int64, pattern="uniform", rng=None):
    operands = make_operands(views, dtype, accumulate, index_dtype, pattern, rng)
    put(*operands, accumulate)
    operands[1][0].assert_matches()
    operands[2][0].assert_matches()


@case("InplacePut", draws=4)
def put_case(rng, dtype):
    x = rng.values(rng.shape(), dtype)
    index = rng.indices(rng.shape(least_size=0), x.numel(), -x.numel())
    source, accumulate = (
        rng.values(index.shape, dtype),
        rng.random() < 0.5 and (dtype, True) in MODES,
    )
    return [x, index, source, accumulate], [(x.put(index.long(), source, accumulate), 0)]


test_random_cases = random_cases(__name__)


PATTERNS = ["uniform", "sorted", "sorted-with-negatives", "skewed", "equal", "runs"]


@pytest.mark.parametrize(("dtype", "accumulate"), MODES, ids=str)
def test_random_layouts(dtype, accumulate):
    rng = Rng(dtype, accumulate)
    for _ in range(60):
        target, shape = rng.any_layout(rng.any_shape(least_size=1)), rng.any_shape(3000)
        shapes = shape, rng.sample(shape, len(shape))
        views = [target, *(rng.any_layout(each, may_repeat=True) for each in shapes)]
        index_dtype, pattern = rng.choice(INDEX_DTYPES), rng.choice(PATTERNS[:-1])
        check_put(views, dtype, accumulate, index_dtype, pattern, rng)


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("target_count", [100, 20_011, 700_001])
@pytest.mark.parametrize(("dtype", "accumulate"), MODES, ids=str)
def test_many_updates(dtype, accumulate, target_count, pattern):
    updates = Layout.dense(90_001)
    index_dtype = INDEX_DTYPES[(FULL.index(dtype) + PATTERNS.index(pattern)) % 2]
    check_put(
        (Layout.dense(target_count), updates, updates), dtype, accumulate, index_dtype, pattern
    )


@pytest.mark.parametrize("name", LARGE_LAYOUTS)
@pytest.mark.parametrize("accumulate", [False, True])
def test_large_layouts(accumulate, name):
    layout = LARGE_LAYOUTS[name]
    dense = Layout.dense(layout.count)
    check_put((layout, dense, dense), torch.float32, accumulate, torch.int32)
    check_put((layout, dense, dense), torch.float32, accumulate, pattern="sorted")
    check_put((Layout.dense(5003), layout, layout), torch.float32, accumulate)


@pytest.mark.parametrize("dtype", [torch.int32, torch.int64], ids=str)
def test_overlap_reads_index_and_source_first(dtype):
    rng = Rng(dtype)
    for accumulate in [False, True] * 60:
        target, shape = rng.any_layout(rng.any_shape(500, 1)), rng.any_shape(500)
        views = [target, *(rng.any_layout(shape, may_repeat=True) for _ in range(2))]
        size = max(view.end for view in views) + 1
        buffer = Buffer(draw_indices(rng, "uniform", size, target.count).to(dtype))
        put(*((buffer, view) for view in views), accumulate)


@pytest.mark.parametrize("name", ["transposed", "rank-8", "step-2", "rows-of-3"])
@pytest.mark.parametrize("dtype", [torch.uint8, torch.float64, torch.complex128], ids=str)
def test_large_overlapping_source(dtype, name):
    rng, layout = Rng(name), LARGE_LAYOUTS[name]
    dense = Layout.dense(layout.count)
    buffer = rng.buffer(layout, dtype)
    index = Buffer(draw_indices(rng, "uniform", layout.count, layout.count))
    assert put((buffer, dense), (index, dense), (buffer, layout), False) > 0


def run_literal(target, index, source, accumulate=False, layout=None, dtype=torch.float32):
    buffers = [Buffer(torch.tensor(target, dtype=dtype)), Buffer(torch.tensor(index))]
    buffers.append(Buffer(torch.tensor(source, dtype=dtype)))
    tensors = [buffers[0].tensor(layout), buffers[1].tensor(), buffers[2].tensor()]
    acl.run("aclnnInplacePut", *tensors, accumulate)
    return buffers[0].download().tolist()


def test_cases_with_known_answers():
    assert run_literal([5, 5], [1, 1, 0], [1, 2, 4], accumulate=True) == [9, 8]
    assert run_literal([0, 0, 0], [-1, 2, -3], [1, 2, 3]) == [3, 0, 2]
    assert run_literal([0] * 6, [1], [9], layout=Layout((3, 2), (1, 3))) == [0, 0, 0, 9, 0, 0]
    assert run_literal([0], [0] * 4096, [1] * 4096, True, dtype=torch.float16) == [2048]
    assert run_literal([127], [0], [1], True, dtype=torch.int8) == [-128]
    assert run_literal([1, 0], [0, 0, 1], [1, 1, 0], True, dtype=torch.bool) == [True, False]
    assert run_literal([1e8], [0, 0, 0], [1, -1e8, 1], True) == [1]


def test_source_inside_the_target():
    buffer, index = Buffer(torch.arange(4.0)), Buffer(torch.tensor([1, 2, 3]))
    acl.run(
        "aclnnInplacePut", buffer.tensor(), index.tensor(), buffer.tensor(Layout.dense(3)), False
    )
    assert buffer.download().tolist() == [0, 0, 1, 2]


@pytest.mark.parametrize("pattern", ["uniform", "sorted", "equal"])
@pytest.mark.parametrize("accumulate", [False, True])
@pytest.mark.parametrize("index_dtype", INDEX_DTYPES, ids=str)
@pytest.mark.parametrize("count", [1, 70, 5000, 150_001])
@pytest.mark.parametrize(
    "target_layout", [Layout.dense(33), Layout.dense(300_007), Layout.of(meta(41, 50).T)], ids=str
)
def test_a_bad_index_changes_nothing(target_layout, count, index_dtype, accumulate, pattern):
    updates, bound, limits = Layout.dense(count), target_layout.count, torch.iinfo(index_dtype)
    dtype = torch.float32 if index_dtype == torch.int64 else torch.int16
    operands = make_operands(
        (target_layout, updates, updates), dtype, accumulate, index_dtype, pattern
    )
    (target, _), (index, _), _ = operands
    bad_values = [bound, -bound - 1, limits.max, limits.min, 2**32 if limits.bits == 64 else bound]
    for position, value in zip(
        [count - 1, 0, count // 2, count // 3, count - 1], bad_values, strict=True
    ):
        spoiled = index.host.clone()
        spoiled[count - 1] = bound + 1  # the message must name the first bad index, not this
        spoiled[position] = value
        index.memory.write(spoiled, index.start)
        with pytest.raises(acl.AclError) as error:
            acl.run("aclnnInplacePut", *(b.tensor(view) for b, view in operands), accumulate)
        assert error.value.code == BAD_INDEX
        assert "aclnnInplacePut" in error.value.message
        assert f"index[{position}] is {value}, outside [{-bound}, {bound})" in error.value.message
        target.assert_matches()
        assert acl.lib.aclrtSynchronizeStream(None) == 0
    index.memory.write(index.host, index.start)
    put(*operands, accumulate)


@pytest.mark.parametrize("pattern", ["uniform", "skewed"])
@pytest.mark.parametrize("target_layout", [Layout.dense(1501), Layout.of(meta(41, 50).T)], ids=str)
@pytest.mark.parametrize(
    ("dtype", "accumulate"),
    [(torch.uint8, False), (torch.complex128, False), (torch.int8, True), (torch.int64, True)],
    ids=str,
)
def test_strided_updates_that_outnumber_the_elements(dtype, accumulate, target_layout, pattern):
    views = (target_layout, Layout.of(meta(301, 407).T), Layout.of(meta(301, 900)[:, :814:2]))
    check_put(views, dtype, accumulate, torch.int32, pattern)


@pytest.mark.parametrize("accumulate", [False, True])
def test_many_updates_leave_the_other_elements_alone(accumulate):
    target_layout, updates = Layout.dense(3001), Layout.dense(200_003)
    target, _, source = make_operands(
        (target_layout, updates, updates), torch.int64, accumulate, torch.int64, "uniform"
    )
    # Only a few indices, at the edges of blocks, reach an odd element.
    indices = draw_indices(Rng(), "uniform", updates.count, 1000) % 1000 * 2
    indices[[0, 255, 256, 100_001, 200_002]] = torch.tensor([1, 3, 3, 2999, -2])
    put(target, (Buffer(indices), updates), source, accumulate)
