"""Cat, Stack, Flatten and Repeat, against PyTorch."""

import math
from ctypes import c_size_t, c_void_p

import pytest
import torch

import acl
from acl import AclError, Layout
from calls import (
    Call,
    Out,
    Placed,
    Rng,
    call,
    moved,
    with_out,
)
from cases import Buffer
from composed import bitwise_cases, case, exact_case, random_cases

pytestmark = pytest.mark.usefixtures("every_configuration")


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


test_bitwise_cases = bitwise_cases(
    {
        "Cat": cat,
        "Repeat": repeat,
    }
)


@case("Flatten", draws=3)
def flatten(rng, dtype):
    x = rng.values(rng.shape(least_size=0), dtype)
    axis = rng.randint(-x.dim(), x.dim())
    return exact_case([x, axis], x.view(math.prod(x.shape[:axis]), math.prod(x.shape[axis:])))


@case("Stack", draws=3)
def stack(rng, dtype):
    shape = rng.shape(most_rank=7, most=300, least_size=0)
    members = tuple(rng.values(shape, dtype) for _ in range(rng.randint(1, 5)))
    dim = rng.randint(-len(shape) - 1, len(shape))
    return exact_case([members, dim], torch.stack(members, dim))


test_random_cases = random_cases(__name__)


def test_a_cat_on_top_of_its_inputs():
    buffer = Buffer(torch.arange(200.0))
    halves = [buffer.tensor(Layout((100,), (1,), offset)) for offset in (100, 0)]
    acl.run("aclnnCat", acl.TensorList(halves), 0, buffer.tensor())
    buffer.host = buffer.host.roll(100)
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


X, OUT = torch.ones(2, 3), Out((2, 3), torch.float32)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("Flatten", [X, 3, OUT], "axis is 3"),
        ("Stack", [(X, X.T), 0, OUT], r"tensors\[1\] has shape"),
    ],
)
def test_a_rule(name, arguments, words):
    with pytest.raises(AclError, match=f"161002.*{words}"):
        call(Rng(), name, *arguments)
