"""Every operator gives the same bits with its tensors in blocked formats."""

import ctypes
import re

import pytest
import torch

import acl
from acl import Layout
from blocked import FRACTAL_NZ, NC1HWC0, formats_for, packed, unpacked
from calls import BITS, Call, Operand, Out, Placed, Rng, assert_same, call
from cases import Buffer
from conftest import CONFIGURATIONS
from programs import ROOT
from test_operator_refusals import NAMES, valid_arguments
from test_refusals import INVALID, refused


class BlockedOperand:
    def __init__(self, rng, given, format, is_transposed=False):
        bits = BITS[given.dtype.itemsize]
        values = (
            given.contiguous().view(bits)
            if torch.is_tensor(given)
            else torch.ones(given.shape).to(bits)
        )
        self.format, self.dtype, self.is_transposed = format, given.dtype, is_transposed
        values = values.mT.contiguous() if is_transposed else values
        self.shape, storage = values.shape, packed(values, format)
        if not torch.is_tensor(given):
            storage = torch.ones_like(storage)  # so that the padding must be written
        self.storage_shape, self.buffer = storage.shape, Buffer(storage.flatten().view(given.dtype))
        layout = (
            Layout.of(torch.empty(self.shape).mT) if is_transposed else Layout.dense(*self.shape)
        )
        self.tensor = acl.Tensor(self.buffer.address, given.dtype, layout, format, storage.shape)

    def result(self):
        storage = self.buffer.download().view(BITS[self.dtype.itemsize]).view(self.storage_shape)
        values = unpacked(storage, self.format, self.shape)
        return (values.mT.contiguous() if self.is_transposed else values).view(self.dtype)


class BlockedCall(Call):
    @staticmethod
    def place(rng, given, is_written):
        is_plain = isinstance(given, Placed) or 0 in given.shape or len(given.shape) > 6
        if is_plain or torch.Size(given.shape).numel() > 10**5 or rng.random() < 0.15:
            return Operand(rng, given, is_written)
        format = rng.choice(formats_for(len(given.shape)))
        # The storage's shape tells a transposed matrix from a plain one only by its strides.
        is_transposed = len(given.shape) > 1 and min(given.shape[-2:]) > 1 and rng.random() < 0.2
        return BlockedOperand(rng, given, format, is_transposed)


# Their outputs are partly written, so the rest differs, or they demand one format or layout.
PARTLY_WRITTEN = ("MaxPool2dWithMask", "RotaryPositionEmbeddingGrad", "CtcLoss")
OWN_RULES = "the data decides|must be contiguous|must have that of self|must have the stride 1"


def takes_a_library(name, arguments):
    """On a GPU, NVIDIA's libraries choose the order of a product's sums by its layout."""
    kinds = re.findall(r"^\w+\(FH_STEP_(\w+)", (ROOT / "src/plan/kinds.def").read_text(), re.M)
    made = Call(Rng(name), name, *arguments)
    _, executor = acl.plan(made.name, *made.arguments)
    find = ctypes.CDLL(acl.TOOLKIT / "lib64/libnnopbase.so").fh_kinds_of_steps
    find.restype = ctypes.c_uint64
    bits = find(executor)
    acl.check(acl.lib.aclDestroyAclOpExecutor(executor))
    return any(bits >> kinds.index(kind) & 1 for kind in ("MATMUL", "CONVOLUTION", "IMPLICIT_GEMM"))


def outcome(kind, rng, name, arguments):
    made = kind(rng, name, *arguments)
    acl.run(made.name, *made.arguments)
    made.assert_unchanged(but=made.outputs)
    return made.outputs


@pytest.mark.parametrize(
    "name", [name for name in dict.fromkeys(NAMES) if name not in PARTLY_WRITTEN]
)
def test_an_operator(every_configuration, name):
    for draw in range(3):
        rng, arguments = Rng(name, draw), valid_arguments(name, draw)
        plain = [each.result() for each in outcome(Call, rng, name, arguments)]
        try:
            blocked = outcome(BlockedCall, rng, name, arguments)
        except acl.AclError as error:
            assert re.search(OWN_RULES, error.message)
            continue
        for each, expected in zip(blocked, plain, strict=True):
            if (
                isinstance(each, BlockedOperand)
                and (each.buffer.download() == each.buffer.host).all()
            ):
                continue  # an optional output that the call was not asked for
            tolerance = 0
            if (
                "cuda" in CONFIGURATIONS
                and expected.is_floating_point()
                and expected.numel()
                and takes_a_library(name, arguments)
            ):
                tolerance = (
                    max(torch.finfo(expected.dtype).eps, 2e-6)
                    * expected.nan_to_num(0, 0, 0).abs().max()
                )
            assert_same(each.result(), expected, tolerance)


@pytest.mark.parametrize("dtype", [torch.int8, torch.float16, torch.float32, torch.int64], ids=str)
def test_a_copy_makes_the_real_layout(every_configuration, dtype):
    rng = Rng(dtype)
    for _ in range(30):
        x = rng.values(rng.shape(0, 6), dtype)
        format = rng.choice(formats_for(x.dim()))
        out, source = BlockedOperand(rng, Out.like(x), format), Operand(rng, x, False)
        acl.run("aclnnInplaceCopy", out.tensor, source.tensor)
        bits = BITS[dtype.itemsize]
        assert torch.equal(out.buffer.download().view(bits), packed(x.view(bits), format).flatten())


def test_the_layout_of_a_small_matrix():
    """The reference itself: a row's next sixteen columns lie a whole column of blocks later."""
    storage = packed(torch.arange(20 * 40).view(20, 40), FRACTAL_NZ)
    assert storage.shape == (3, 2, 16, 16)
    assert storage[1, 1, 2, 3] == 18 * 40 + 19


@pytest.mark.parametrize(
    ("layout", "format", "storage", "words"),
    [
        (Layout.dense(20, 40), FRACTAL_NZ, (2, 3, 16, 16), "that must be [3, 2, 16, 16]"),
        (Layout((20, 20), (40, 1)), FRACTAL_NZ, (3, 2, 16, 16), "the whole of its storage"),
        (Layout.dense(1, 2, 3, 4, 5), NC1HWC0, (1, 1, 3, 20, 16), "no layout for its shape"),
    ],
)
def test_a_storage_that_does_not_fit(every_configuration, layout, format, storage, words):
    x = acl.Tensor(None, torch.float32, layout, format, storage)
    with refused(INVALID, "self has format", words):
        call(Rng(), "Abs", x, Out(layout.shape, torch.float32))
