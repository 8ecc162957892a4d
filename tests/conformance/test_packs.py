"""Dense and aligned tensors take kernels with wide accesses. Each gives the bits of the kernel for
any layout, which the operators' own tests compare with PyTorch."""

import pytest
import torch

from acl import Layout
from calls import ACCEPTED, Out, Rng, Scalar, UsualRng, assert_same, call, special_values
from formulas import ROWS

pytestmark = pytest.mark.usefixtures("every_configuration")
FLOATS = [torch.float32, torch.float16, torch.bfloat16]


class SpacedRng(UsualRng):
    def layout(self, shape):
        return Layout(tuple(shape), tuple(2 * each for each in Layout.dense(*shape).strides))

    def input_layout(self, values):
        return self.layout(values.shape)


def compare(name, *arguments, signed_zeros=True):
    wide, plain = (call(kind(), name, *arguments) for kind in (UsualRng, SpacedRng))
    for one, other in zip(wide, plain, strict=True) if isinstance(wide, list) else [(wide, plain)]:
        assert_same(one, other, signed_zeros=signed_zeros)


@pytest.mark.parametrize(
    "name", [name for name in ROWS if set(FLOATS) & set(ACCEPTED.get(name, []))]
)
def test_a_formula(name):
    rng, row = Rng(name), ROWS[name]
    for dtype in (each for each in FLOATS if each in ACCEPTED[name]):
        shape = rng.choice([(4099,), (9, 72)])

        def drawn(*shape, dtype=dtype):
            values, special = rng.values(shape, dtype), special_values(dtype)
            chosen = special[rng.indices(shape, len(special)).long()]
            return values.where(rng.values(shape, torch.float32) < 2, chosen)

        shapes = [
            shape,
            *(rng.choice([shape, shape[-1:], (*shape[:-1], 1)]) for _ in row.inputs[1:]),
        ]
        inputs = [
            drawn(*size) if kind == "T" else Scalar(1.5)
            for kind, size in zip(row.inputs, shapes, strict=True)
        ]
        shape = torch.broadcast_shapes(*(x.shape for x in inputs if torch.is_tensor(x)))
        compare(
            name,
            *inputs,
            *row.numbers[-1],
            Out(tuple(shape), torch.bool if row.result == "bool" else dtype),
        )


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_programs_and_mixed_dtypes(dtype):
    rng = Rng(dtype)
    x, y, mask = (
        rng.values((5, 1000), dtype),
        rng.values((1000,), torch.float32),
        rng.values((5, 1000), torch.bool),
    )
    compare("MishBackward", x, x.flip(0), Out.like(x))
    compare("Add", x, y, Scalar(0.3), Out.like(x))
    compare("SWhere", mask, x, x.flip(1), Out.like(x))
    compare("SWhere", mask[:, :1].contiguous(), x, x.flip(1), Out.like(x))
    for other in [*FLOATS, torch.bool]:
        compare("Cast", x, other, Out.like(x, other))


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize(
    "shape", [(8, 8), (3, 24), (40, 264), (4200, 16), (2, 9000), (1, 4103), (3, 50, 16)], ids=str
)
def test_reductions_and_norms(dtype, shape):
    rng = Rng(dtype, shape)
    x = rng.values(shape, dtype)
    for axis in range(len(shape)):
        rest = shape[:axis] + shape[axis + 1 :]
        compare("ReduceSum", x, [axis], False, dtype, Out(rest, dtype))
        compare("Amax", x, [axis], False, Out(rest, dtype), signed_zeros=False)
        compare("ArgMin", x, axis, False, Out(rest, torch.int64))
        compare("Softmax", x, axis, Out.like(x))
    row, statistic = rng.values(shape[-1:], dtype), Out((*shape[:-1], 1), torch.float32)
    compare("LogSoftmax", x, -1, Out.like(x))
    compare("LayerNorm", x, [shape[-1]], row, row.flip(0), 1e-5, Out.like(x), statistic, statistic)
    compare("RmsNorm", x, row, 1e-5, Out.like(x), statistic)


@pytest.mark.parametrize("dtype", [torch.int8, torch.float16, torch.float32, torch.int64], ids=str)
def test_transposes_and_gathers(dtype):
    rng = Rng(dtype)
    x = rng.values((2, 80, 144), dtype)
    assert_same(call(UsualRng(), "InplaceCopy", torch.zeros(2, 144, 80, dtype=dtype), x.mT), x.mT)
    indices = rng.indices((7,), 80).long()
    assert_same(
        call(UsualRng(), "IndexSelect", x, 1, indices, Out((2, 7, 144), dtype)), x[:, indices]
    )
