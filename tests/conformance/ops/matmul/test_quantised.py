"""Matmuls with quantised and converted weights."""

import ctypes
import itertools
import os

import pytest
import torch

import acl
from acl import Layout
from calls import Operand, Out, Placed, Rng, assert_same, call
from composed import case, random_cases, rounded
from ops.quantisation.test_quantise import as_int4
from test_refusals import INVALID, refused

INT4, NZ = 29, 29
QUANTISED = "WeightQuantBatchMatmulV2"


def dequantised(weight, scale, offset, group):
    def spread(factors):
        factors = torch.atleast_2d(factors.double())
        return factors.repeat_interleave(group, 0)[: len(weight)] if group else factors

    return (weight.double() + (0 if offset is None else spread(offset))) * spread(scale)


def expectation(x, weights, bias=None):
    start = 0 if bias is None else bias.double()
    sizes = x.double().abs() @ weights.abs() + abs(start)
    return rounded(x.double() @ weights + start, sizes, x.dtype)


@case(QUANTISED, draws=20)
def quantised(rng, dtype):
    rows, k_size, columns = (rng.choice([0, 1, 2, 5, 33, 70]) for _ in range(3))
    group = rng.choice([0, 32, 64])
    shapes = [(-(-k_size // group), columns)] if group else [(1,), (columns,), (1, columns)]
    x, weight = rng.values((rows, k_size), dtype), rng.values((k_size, columns), torch.int8)
    scale = rng.values(rng.choice(shapes), dtype, 0.1)
    offset = rng.choice([None, rng.values(scale.shape, dtype)])
    bias = rng.choice([None, rng.values((columns,), rng.choice([dtype, torch.float32]))])
    arguments = [x, weight, scale, offset, None, None, bias, group, Out((rows, columns), dtype)]
    return arguments, [expectation(x, dequantised(weight, scale, offset, group), bias)]


@case("MatmulWeightNz")
def with_a_converted_weight(rng, dtype):
    x, weight = (
        rng.values((rng.randint(1, 20), 33), dtype),
        rng.values((33, rng.randint(1, 40)), dtype),
    )
    return [x, weight, Out((len(x), weight.shape[1]), dtype), 0], [expectation(x, weight.double())]


@case("TransMatmulWeight", draws=1)
def converted(rng, dtype):
    """It has no output, and the call checks that its operand is unchanged."""
    return [rng.values((5, 7), dtype)], []


test_random_cases = random_cases(__name__)


def packed(rng, weight, bits, along):
    """An operand that keeps the memory, and a descriptor with the stride 1 along an axis."""
    lines = weight.movedim(along, 1).contiguous()
    strides = (1, lines.shape[1]) if along == 0 else (lines.shape[1], 1)
    if bits == 4:
        lines = (lines[:, 0::2] & 15) | (lines[:, 1::2] << 4)
    holder = Operand(rng, Placed(lines, Layout.dense(*lines.shape)), False)
    address = ctypes.c_void_p()
    acl.check(acl.lib.aclGetRawTensorAddr(holder.tensor, ctypes.byref(address)))
    dtype = INT4 if bits == 4 else torch.int8
    return holder, acl.Tensor(address.value, dtype, Layout(tuple(weight.shape), strides))


@pytest.mark.each_instruction_set
@pytest.mark.parametrize("bits", [8, 4])
@pytest.mark.parametrize(
    ("k_size", "group", "along"),
    [(32, 0, 0), (96, 32, 1), (576, 32, 0), (1056, 32, 0), (2208, 96, 0), (530, 32, 0)],
)
def test_a_row_is_that_of_the_widened_weights(every_configuration, bits, k_size, group, along):
    """Alone, among a few and among many. On the CPU it has the very bits of the plain product."""
    rng, columns = Rng(bits, k_size), 38
    dtype, most = rng.choice([torch.float16, torch.bfloat16]), 2 ** (bits - 1)
    weight = torch.randint(-most, most, (k_size, columns), generator=rng.generator).to(torch.int8)
    scale = rng.values((-(-k_size // group) if group else 1, columns), dtype, 0.01)
    x, weights = rng.values((30, k_size), dtype), dequantised(weight, scale, None, group)
    _holder, described = packed(rng, weight, bits, along)
    scale = Placed(scale, Layout(tuple(scale.shape), (1, len(scale))))
    results = [
        call(rng, QUANTISED, x[:rows], described, scale, *[None] * 4, group, Out((rows, 38), dtype))
        for rows in (30, 1, 3, 13)
    ]
    assert_same(results[0], *expectation(x, weights), signed_zeros=False)
    for result in results[1:]:
        assert torch.equal(result, results[0][: len(result)])
    plain = call(rng, "Mm", x.float(), weights.float(), Out((30, columns), torch.float32), 0)
    assert os.environ.get("FOOTHILL_BACKEND") == "cuda" or torch.equal(plain.to(dtype), results[0])


@pytest.mark.each_instruction_set
@pytest.mark.parametrize("bits", [8, 4])
@pytest.mark.parametrize(("k_size", "group"), [(70, 0), (1100, 96)])
def test_contiguous_rows_of_weights_with_offsets(every_configuration, bits, k_size, group):
    rng, columns, most = Rng(bits, k_size), 214, 2 ** (bits - 1)
    weight = torch.randint(-most, most, (k_size, columns), generator=rng.generator).to(torch.int8)
    scale = rng.values((-(-k_size // group) if group else 1, columns), torch.float16, 0.01)
    x, offset = rng.values((30, k_size), torch.float16), rng.values(scale.shape, torch.float16)
    _holder, described = packed(rng, weight, bits, 1)
    rest = described, scale, offset, None, None, None, group
    many, *fewer = (
        call(rng, QUANTISED, x[:rows], *rest, Out((rows, columns), x.dtype)) for rows in (30, 1, 13)
    )
    exact = expectation(x, dequantised(weight, scale, offset, group))
    assert_same(many, *exact, signed_zeros=False)
    assert all(torch.equal(each, many[: len(each)]) for each in fewer)


@pytest.mark.each_instruction_set
def test_each_order_in_memory_of_tall_and_wide_products(every_configuration):
    """The back end transposes a product that has few columns, so that the weights come first."""
    rng = Rng()
    for rows, columns, *flips in itertools.product([3, 70], [5, 70], *[[False, True]] * 2):
        x, weight = rng.values((rows, 64), torch.float16), rng.values((64, columns), torch.int8)
        scale = rng.values((columns,), x.dtype, 0.1)
        operands = [
            Placed(each, Layout.of(each.T.contiguous().T if flip else each))
            for each, flip in zip((x, weight), flips, strict=True)
        ]
        result = call(
            rng, QUANTISED, *operands, scale, *[None] * 4, 0, Out((rows, columns), x.dtype)
        )
        exact = expectation(x, dequantised(weight, scale, None, 0))
        assert_same(result, *exact, signed_zeros=False)


def test_converted_weights_multiply_as_before(every_configuration):
    rng = Rng()
    x, weight = rng.values((3, 40), torch.float16), rng.values((24, 40), torch.float16)
    memory = acl.Memory(weight.nbytes)
    memory.write(weight)
    acl.run("aclnnTransMatmulWeight", acl.Tensor(memory.address, x.dtype, Layout.dense(24, 40)))
    described = acl.Tensor(memory.address, x.dtype, Layout((40, 24), (1, 40)), NZ)
    for name in ("Mm", "Matmul"):
        result = call(rng, name, x, described, Out((3, 24), x.dtype), 0)
        assert_same(result, *expectation(x, weight.double().T))


def weight_size(shape, dtype):
    size = ctypes.c_uint64()
    code = acl.DTYPE_CODES[dtype]
    acl.check(
        acl.lib.aclnnCalculateMatmulWeightSizeV2(acl.IntArray(shape), code, ctypes.byref(size))
    )
    return size.value


def test_a_converted_weight_is_whole_blocks(every_configuration):
    assert weight_size([17, 32], torch.float16) == 32 * 32
    assert weight_size([3, 16, 33], torch.int8) == 3 * 16 * 64
    for shape in ([5], [-1, 4], [2**62, 2**62], [2**63 - 1, 1]):
        with refused(INVALID, "tensorShape is"):
            weight_size(shape, torch.float16)
    with refused(INVALID, "dataType is ACL_INT64"):
        weight_size([4, 4], torch.int64)


X, SCALE = torch.ones(2, 64).half(), torch.ones(2, 4).half()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({7: 16}, "antiquantGroupSize is 16"),
        ({7: 0}, "antiquantScale has shape [2, 4]; it must have [1, 4]"),
        ({4: SCALE}, "quantScaleOptional is given"),
        ({6: SCALE}, "biasOptional has shape [2, 4]"),
        ({1: Layout((64, 4), (1, 65))}, "the other stride and the offset must be even"),
        ({1: Layout((64, 4), (8, 2))}, "one axis must have the stride 1"),
    ],
)
def test_a_rule(every_configuration, changes, words):
    arguments = [X, torch.ones(64, 4).char(), SCALE, *[None] * 4, 32, Out((2, 4), X.dtype)]
    for position, change in changes.items():
        is_layout = isinstance(change, Layout)
        arguments[position] = acl.Tensor(None, INT4, change) if is_layout else change
    with refused(INVALID, words):
        call(Rng(), QUANTISED, *arguments)


@pytest.mark.parametrize("is_transposed", [False, True])
@pytest.mark.parametrize("group", [0, 32])
def test_int4_in_int32(every_configuration, is_transposed, group):
    rng = Rng(group)
    x, numbers = rng.values((3, 96), torch.half), rng.indices((96, 24), 8, -8)
    scale = rng.values((3 if group else 1, 24), torch.half, 0.1)
    words = as_int4(numbers.T).T if is_transposed else as_int4(numbers)
    arguments = [x, Placed(words, Layout.of(words)), scale, None, None, None, None, group]
    result = call(rng, QUANTISED, *arguments, Out((3, 24), torch.half))
    assert_same(result, *expectation(x, dequantised(numbers, scale, None, group)))
