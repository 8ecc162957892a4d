"""The checks of arguments that all operators share, tried on fill, frac and put.

Every refusal gives its code and names the call, the argument and the value.
"""

from contextlib import contextmanager
from ctypes import byref, c_uint64, c_void_p

import pytest
import torch

import acl
from acl import DTYPE_CODES, Layout
from blocked import FRACTAL_NZ
from calls import TABLE, Out, Rng, call
from cases import FLOATS, FULL, INTEGERS, Buffer

NULLPTR, INVALID = 161001, 161002
FILL, FRAC, FRAC_, PUT = (
    "aclnnInplaceFillScalar",
    "aclnnFrac",
    "aclnnInplaceFrac",
    "aclnnInplacePut",
)
PARAMETERS = {
    op: TABLE[op.removeprefix("aclnn")]["parameters"][:3] for op in (FILL, FRAC, FRAC_, PUT)
}
TENSORS = [(op, name) for op, names in PARAMETERS.items() for name in names if name != "value"]
OUTPUTS = [(FRAC, "out"), (FRAC_, "inputRef"), (PUT, "selfRef")]
FOUR = Layout.dense(4)


@contextmanager
def refused(code, *words):
    with pytest.raises(acl.AclError) as error:
        yield
    assert error.value.code == code
    for word in words:
        assert word in error.value.message


class RawCall:
    """A valid call on zeros, into which a test puts descriptors that no PyTorch tensor has."""

    def __init__(self, operator, dtype=torch.float32, accumulate=False, layout=FOUR):
        self.operator, self.extra = operator, [accumulate] if operator == PUT else []
        self.buffers, self.arguments = {}, {}
        for name in PARAMETERS[operator]:
            if name == "value":
                self.arguments[name] = acl.Scalar(torch.tensor(1))
            else:
                self.set(name, torch.int64 if name == "index" else dtype, layout)

    def set(self, name, dtype=None, layout=FOUR, format=acl.FORMAT_ND):
        if dtype is None:
            dtype = torch.int64 if name == "index" else torch.float32
        buffer = self.buffers[name] = Buffer(torch.zeros(256, dtype=torch.uint8))
        self.arguments[name] = acl.Tensor(
            buffer.memory.address + buffer.start, dtype, layout, format
        )
        return self

    def plan(self):
        _, executor = acl.plan(self.operator, *self.arguments.values(), *self.extra)
        acl.check(acl.lib.aclDestroyAclOpExecutor(executor))

    def run(self):
        return acl.run(self.operator, *self.arguments.values(), *self.extra)


@pytest.mark.parametrize(("operator", "name"), [*TENSORS, (FILL, "value")])
def test_null_argument(device, operator, name):
    call = RawCall(operator, torch.float64 if operator == FRAC else torch.float32)
    call.arguments[name] = None
    with refused(NULLPTR, operator + "GetWorkspaceSize", name, "NULL"):
        call.plan()


@pytest.mark.parametrize("operator", PARAMETERS)
def test_null_results(device, operator):
    call = RawCall(operator)
    first_phase = getattr(acl.lib, operator + "GetWorkspaceSize")
    with refused(NULLPTR, "workspaceSize"):
        acl.check(first_phase(*call.arguments.values(), *call.extra, None, byref(c_void_p())))
    with refused(NULLPTR, "executor"):
        acl.check(first_phase(*call.arguments.values(), *call.extra, byref(c_uint64()), None))
    with refused(NULLPTR, operator, "executor"):
        acl.check(getattr(acl.lib, operator)(None, 0, None, None))


def accepted(operator, accumulate, family):
    dtypes = set(FLOATS + INTEGERS if operator in (FRAC, FRAC_) else FULL)
    if accumulate or family in ("training", "inference"):
        dtypes.remove(torch.bfloat16)
    if family == "inference" and operator in (FRAC, FRAC_):
        return set()
    return {DTYPE_CODES[dtype] for dtype in dtypes}


CHIPS = {
    "training": "910A 910B 910ProA 910ProB 910PremiumA",
    "inference": "310P1 310P2 310P3 310P4 310P5 310P7",
    "A2": "910B1 910B2 910B2C 910B3 910B4 910B4-1",
    "A3": "910_9391 910_9392 910_9381 910_9382 910_9372 910_9362 910_9363",
}


@pytest.mark.parametrize(
    ("family", "chip"),
    [(f, "Ascend" + name) for f, names in CHIPS.items() for name in names.split()],
)
def test_dtypes_by_chip(family, chip):
    with acl.started({"FOOTHILL_SOC": f" {chip.upper()} "}):
        assert acl.lib.aclrtGetSocName().decode() == chip
        for code in [*range(-1, 43), 64, 1000]:
            for operator, accumulate in [*((name, False) for name in PARAMETERS), (PUT, True)]:
                call = RawCall(operator, code, accumulate)
                if code in accepted(operator, accumulate, family):
                    call.run()
                else:
                    with refused(INVALID, operator, chip):
                        call.plan()
        for code in [7, 8, 10, 27, 33, 35]:
            call = RawCall(FILL)
            call.arguments["value"] = acl.Scalar(torch.tensor(0), code)
            if code in accepted(FILL, False, family):
                call.run()
            else:
                with refused(INVALID, "value has dtype"):
                    call.plan()


def test_a_dtype_message_lists_the_choices(device):
    with refused(INVALID, "input has dtype ACL_DOUBLE", "ACL_FLOAT, ACL_FLOAT16", "ACL_BF16"):
        RawCall(FRAC, torch.float64).plan()
    with refused(INVALID, "selfRef has dtype ACL_BF16", "when accumulate is true"):
        RawCall(PUT, torch.bfloat16, accumulate=True).plan()


@pytest.mark.parametrize(("operator", "name"), TENSORS)
@pytest.mark.parametrize("rank", [9, 40])
def test_rank_above_eight(device, operator, name, rank):
    with refused(INVALID, f"{name} has rank {rank}", "8"):
        RawCall(operator).set(name, layout=Layout.dense(4, *[1] * (rank - 1))).plan()


@pytest.mark.parametrize(("operator", "name"), TENSORS)
def test_formats(device, operator, name):
    for plain in [0, 1, 2, 16, 27, 30, 35, 47]:
        RawCall(operator).set(name, format=plain).run()
    for blocked in [3, 4, 29, 32, 33, 50, 51, 52, 53, 54]:
        with refused(INVALID, f"{name} has format {blocked}", "shape"):
            RawCall(operator).set(name, format=blocked).plan()
    for other in [-1, 12, 99]:
        with refused(INVALID, f"{name} has format {other}", "ACL_FORMAT_ND"):
            RawCall(operator).set(name, format=other).plan()


@pytest.mark.parametrize(
    ("operator", "name", "change", "words"),
    [
        (FRAC, "out", {"dtype": torch.float16}, ["out has dtype ACL_FLOAT16", "input, ACL_FLOAT."]),
        (FRAC, "out", {"layout": Layout.dense(2, 2)}, ["out has shape [2, 2]", "[4]"]),
        (FRAC, "input", {"layout": Layout.dense(1)}, ["out has shape [4]", "[1]"]),
        (PUT, "source", {"dtype": torch.int32}, ["source has dtype ACL_INT32", "ACL_FLOAT"]),
        (PUT, "index", {"dtype": torch.int16}, ["index has dtype ACL_INT16", "ACL_INT64"]),
        (PUT, "index", {"dtype": torch.float32}, ["index has dtype ACL_FLOAT", "ACL_INT32"]),
        (PUT, "source", {"layout": Layout.dense(3)}, ["source has 3 elements", "4"]),
        (PUT, "selfRef", {"layout": Layout.dense(0)}, ["index has 4 elements", "empty"]),
    ],
)
def test_operands_that_disagree(device, operator, name, change, words):
    with refused(INVALID, operator, *words):
        RawCall(operator).set(name, **change).plan()


@pytest.mark.parametrize(("operator", "name"), OUTPUTS)
@pytest.mark.parametrize("strides", [(0, 1), (1, 0), (1, 1), (2, 4), (6, 3)])
def test_an_output_that_overlaps_itself(device, operator, name, strides):
    call = RawCall(operator, layout=Layout.dense(3, 3)).set(name, layout=Layout((3, 3), strides))
    with refused(INVALID, name, "overlaps itself", str(list(strides))):
        call.plan()


@pytest.mark.parametrize(("operator", "name"), TENSORS)
@pytest.mark.parametrize("layout", [Layout((4,), (1,), 1000), Layout((4,), (2**40,))], ids=str)
def test_a_view_that_leaves_its_allocation(device, operator, name, layout):
    call = RawCall(operator).set(name, layout=layout)
    with refused(INVALID, operator, name, "allocation"):
        call.run()
    for buffer in call.buffers.values():
        buffer.assert_matches()


def test_bounds_are_exact(device):
    memory, value = acl.Memory(40), acl.Scalar(torch.tensor(1))
    acl.run(FILL, acl.Tensor(memory.address + 4, torch.float32, Layout((8,), (1,), 1)), value)
    with refused(INVALID, "needs 40 bytes from byte 4", "has 40"):
        acl.run(FILL, acl.Tensor(memory.address + 4, torch.float32, Layout((9,), (1,), 1)), value)


@pytest.mark.parametrize(("operator", "name"), TENSORS)
def test_null_data(device, operator, name):
    dtype = torch.int64 if name == "index" else torch.float32
    empty = Layout.dense(2, 0)
    call = RawCall(operator, layout=empty)
    call.arguments[name] = acl.Tensor(None, dtype, empty)
    assert call.run() == 0
    call = RawCall(operator)
    call.arguments[name] = acl.Tensor(None, dtype, FOUR)
    with refused(NULLPTR, name, "NULL"):
        call.run()


@pytest.mark.parametrize(
    ("layout", "word"),
    [
        (Layout((-1,), (1,)), "viewDims[0] is -1"),
        (Layout((2, 2), (2, -1)), "stride[1] is -1"),
        (Layout((2,), (1,), -5), "offset is -5"),
        (Layout((2**32, 2**32), (0, 0)), "overflow"),
        (Layout((2**62,), (0,)), "overflow"),
        (Layout((3,), (2**62,)), "overflow"),
        (Layout((2,), (1,), 2**61), "overflow"),
    ],
)
def test_a_tensor_that_cannot_be_described(layout, word):
    with refused(INVALID, "aclCreateTensor", word):
        acl.Tensor(None, torch.float32, layout)


def test_strides_too_costly_to_analyse_are_refused_quickly(device):
    strides = tuple(2**48 + pow(7, 17 + 3 * axis, 2**47) for axis in range(8))
    with refused(INVALID, "inputRef", "overlap"):
        acl.plan(FRAC_, acl.Tensor(None, torch.int8, Layout((60,) * 8, strides)))


def test_packed_weights_stay_within_their_allocation(device):
    int4, memory = 29, acl.Memory(64 * 4 // 2)
    weight = acl.Tensor(memory.address, int4, Layout((64, 4), (1, 4096)))
    x, scale = torch.ones(2, 64).half(), torch.ones(2, 4).half()
    with refused(INVALID, "weight needs 6176 bytes"):
        call(Rng(), "WeightQuantBatchMatmulV2", x, weight, scale, *[None] * 4, 32, Out.like(scale))


def test_the_padding_of_a_blocked_format_counts_towards_the_bounds(device):
    memory = acl.Memory(20 * 40 * 4)
    x = acl.Tensor(memory.address, torch.float32, Layout.dense(20, 40), FRACTAL_NZ, (3, 2, 16, 16))
    with refused(INVALID, "self", "6144"):
        call(Rng(), "Abs", x, Out((20, 40), torch.float32))
