"""Tensors larger than the caches, which get non-temporal stores, and larger than 4 GiB."""

import fcntl

import pytest
import torch

import acl
from acl import Layout
from cases import Buffer, meta

pytestmark = pytest.mark.usefixtures("every_configuration")

GIB = 2**30
MILLION = 1_000_000


@pytest.mark.each_instruction_set
@pytest.mark.parametrize(
    "layout",
    [Layout((41 * MILLION + 1,), (1,), 1), Layout.of(meta(4001, 10_007)[:, 3:-1])],
    ids=["contiguous", "rows"],
)
def test_fill_past_the_cache(layout):
    buffer = Buffer(torch.zeros(layout.end + 1), misalignment=layout.offset)
    acl.run("aclnnInplaceFillScalar", buffer.tensor(layout), acl.Scalar(torch.tensor(1.1)))
    layout.over(buffer.host).fill_(1.1)
    buffer.assert_matches()


@pytest.mark.each_instruction_set
@pytest.mark.parametrize(
    ("layout", "dtype"),
    [
        (Layout((20 * MILLION + 1,), (1,), 1), torch.float32),
        (Layout.of(meta(4096, 4096).T), torch.float32),
        (Layout.of(meta(5003, 4001).T), torch.bfloat16),
        (Layout.of(meta(4097, 2501).T), torch.float16),
        (Layout.of(meta(90_001, 101)[:, 1:]), torch.float32),
    ],
    ids=["contiguous", "transposed", "transposed-odd", "transposed-one-over", "rows"],
)
def test_frac_past_the_cache(layout, dtype):
    source = Buffer((torch.arange(layout.end) % 100_003 / 1021).to(dtype))
    target = Buffer(torch.zeros(layout.count, dtype=dtype))
    acl.run("aclnnFrac", source.tensor(layout), target.tensor(Layout.dense(*layout.shape)))
    target.host = torch.frac(layout.over(source.host)).flatten()
    target.assert_matches()


@pytest.fixture
def one_process_at_a_time():
    with open(__file__) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def test_past_four_gib(one_process_at_a_time):
    """One allocation for all three operators, since its page faults take most of the time."""
    count = 2 * GIB + 4096  # of float16
    memory = acl.Memory(2 * count)
    places = [0, GIB - 1, GIB, 2 * GIB - 1, 2 * GIB, count - 1]

    def at(place):
        return memory.read(2 * place, 2).view(torch.float16).item()

    def tensor(layout, dtype=torch.float16):
        return acl.Tensor(memory.address, dtype, layout)

    whole = tensor(Layout.dense(count))
    acl.run("aclnnInplaceFillScalar", whole, acl.Scalar(torch.tensor(2.25)))
    assert [at(place) for place in places] == [2.25] * 6

    # Put's indices count through a view in row-major order, whatever its strides.
    rows = count // 4096
    transposed = tensor(Layout((4096, rows), (1, 4096)))
    index = Buffer(torch.tensor([place % 4096 * rows + place // 4096 for place in places]))
    source = Buffer(torch.arange(6, dtype=torch.float16) / 8)
    acl.run("aclnnInplacePut", transposed, index.tensor(), source.tensor(), True)
    assert [at(place) for place in places] == [2.25 + i / 8 for i in range(6)]

    acl.run("aclnnInplaceFrac", tensor(Layout((2,), (count - 1,))))
    assert [at(0), at(1), at(count - 2), at(count - 1)] == [0.25, 2.25, 2.25, 0.875]

    # More than 2^32 elements, of which 32-bit indices reach both ends.
    index, source = Buffer(torch.tensor([-1, 1], dtype=torch.int32)), Buffer(torch.zeros(2).byte())
    as_bytes = tensor(Layout.dense(2 * count), torch.uint8)
    acl.run("aclnnInplacePut", as_bytes, index.tensor(), source.tensor(), False)
    assert [at(0), at(count - 1)] == [0, 0]

    # The same elements, with so many updates that the GPU's kernel sorts them.
    index = Buffer(torch.tensor([2 * count - 4, 2 * count - 2**32 - 4] * 200))
    source = Buffer(torch.ones(400).byte())
    acl.run("aclnnInplacePut", as_bytes, index.tensor(), source.tensor(), True)
    assert [memory.read(place, 1).item() for place in index.host[:2].tolist()] == [
        (0x80 + 200) % 256
    ] * 2
    memory.write(torch.tensor([2.25], dtype=torch.float16), 2 * count - 4)

    acl.run("aclnnInplaceFrac", whole)
    assert [at(place) for place in [*places[1:-1], count - 2]] == [0.375, 0.5, 0.625, 0.75, 0.25]
