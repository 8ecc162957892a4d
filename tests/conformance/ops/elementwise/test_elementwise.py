"""Each row of formulas.py with each dtype, on special values and in random layouts."""

import functools
import math
import os

import pytest
import torch

import acl
from acl import Layout
from calls import (
    ACCEPTED,
    TABLE,
    UNSIGNED,
    Out,
    Placed,
    Rng,
    Scalar,
    assert_same,
    call,
    category,
    special_values,
    with_in_place,
)
from cases import FLOATS, FULL, LARGE_LAYOUTS, Buffer
from formulas import ROWS

pytestmark = pytest.mark.usefixtures("every_configuration")

# CUDA documents up to 4 ULP for its own functions.
LIBRARY_ULPS = 5 if os.environ.get("FOOTHILL_BACKEND") == "cuda" else 0


def promoted(row, inputs, numbers):
    dtype = functools.reduce(
        torch.promote_types, [x.dtype for x in inputs if isinstance(x, torch.Tensor)]
    )
    for kind, x in zip(row.inputs, inputs, strict=True):
        if kind == "S" and category(x.tensor().dtype) > category(dtype):
            dtype = [None, torch.int64, torch.float32, torch.complex64][category(x.tensor().dtype)]
    lifts = row.result == "floating" or (row.numbers[-1] == (2,) and numbers == (0,))
    return torch.float32 if lifts and category(dtype) < 2 else dtype


def is_widened(row, inputs, dtype):
    """A negative scalar keeps its value beside UINT8, where wrapping it would change the result."""
    wraps = any(
        row is ROWS[name] for name in ROWS if name.startswith(("Add", "Sub", "Rsub", "Mul", "Bit"))
    )
    is_negative = dtype == torch.uint8 and any(
        isinstance(x, Scalar) and x.value < 0 for x in inputs
    )
    return is_negative and not wraps


def evaluate(row, inputs, numbers, dtype):
    """The expected result and its tolerance."""
    computed = torch.float32 if dtype in FLOATS else torch.int64 if dtype in UNSIGNED else dtype
    if dtype == torch.bool and row.reference is not torch.bitwise_not:
        computed = torch.uint8
    is_inexact = dtype.is_complex or (row.ulps > 0 and dtype.is_floating_point)
    wide = (torch.complex128 if dtype.is_complex else torch.float64) if is_inexact else computed
    keeps_precision = dtype in FLOATS and row.result != "bool"
    if row in (ROWS["Clamp"], ROWS["ClampMin"], ROWS["ClampMax"]) and dtype == torch.uint8:
        inputs = [Scalar(max(x.value, 0)) if isinstance(x, Scalar) else x for x in inputs]
    scalar_dtype = computed if keeps_precision else dtype
    if is_widened(row, inputs, dtype):
        scalar_dtype = wide = dtype = torch.int64
    values = [
        (x.to(dtype) if isinstance(x, torch.Tensor) else x.tensor().to(scalar_dtype)).to(wide)
        for x in inputs
    ]
    exact = row.reference(*values, *numbers)
    if row.result == "bool" or not is_inexact:
        return (exact if row.result == "bool" else exact.to(dtype)), 0
    info, stored = torch.finfo(computed), torch.finfo(dtype)
    size = exact.abs()
    if dtype.is_complex:
        return exact.to(dtype), 200 * info.eps * (size + 1)
    if row.reference is ROWS["Gelu"].reference:
        size = torch.maximum(size, values[0].abs())
    ulps = max(row.ulps, LIBRARY_ULPS) + 1  # the reference is rounded too
    rounding = stored.eps * (exact.abs() + stored.tiny) * (dtype != computed)
    return exact.to(computed).to(dtype), (
        ulps * info.eps * (size + info.tiny) + rounding
    ).nan_to_num(0, 0)


def check(rng, name, inputs, numbers):
    row = ROWS[name.removeprefix("Inplace")]
    dtype, first = promoted(row, inputs, numbers), inputs[0]
    is_refused = (dtype.is_complex and row.numbers[-1] == (2,) and numbers != (0,)) or (
        name.endswith("PowTensorScalar") and category(dtype) < 2 and inputs[1].value < 0
    )
    result = torch.bool if row.result == "bool" else dtype
    target = first.dtype if name.startswith("Inplace") else result
    if is_refused or category(result) > category(target):
        shape = torch.broadcast_shapes(*(x.shape for x in inputs if isinstance(x, torch.Tensor)))
        with pytest.raises(acl.AclError, match="161002"):
            call(rng, name, *inputs, *numbers, Out(shape, target))
        return
    is_free = row.result != "same" and TABLE[name]["result_dtypes"] != ["ACL_BOOL"]
    if (
        is_free
        and not name.startswith("Inplace")
        and name != "Sin"
        and not row.ulps
        and not dtype.is_complex
    ):
        others = [d for d in FULL if category(result) <= category(d) < 3 and result not in UNSIGNED]
        target = rng.choice([target, target, *others[:8]][: rng.choice([1, 10])])
    expected, tolerance = evaluate(row, inputs, numbers, dtype)
    if row.ulps and target != result:
        tolerance = (
            tolerance + torch.finfo(target).eps * (expected.abs() + torch.finfo(target).tiny)
            if category(target) > 1
            else 0
        )
    elif dtype.is_complex and target != result and result != torch.bool:
        tolerance = tolerance + 1e-6 * expected.abs()
    actual = call(rng, name, *inputs, *numbers, Out.like(expected, target))
    assert_same(actual, expected.to(target), tolerance, row.signed_zeros)


def draw_scalar(rng, kind, dtype):
    choices = {
        0: [True, False],
        1: [0, 1, 2, 3, 7, -1, -2],
        2: [0.0, 0.1, 0.5, -0.5, 2.0, -2.5, 3.0],
        3: [0.5 - 1j, 2 + 0j],
    }
    level = category(dtype)
    if kind == "A":
        return Scalar(rng.choice([1, rng.choice(choices[level])]))
    if kind == "K":
        return Scalar(rng.choice(choices[min(level, 2)][1:]))
    value = rng.choice(choices[rng.choice([level, level, min(level, 1)])])
    return Scalar(abs(value) if dtype in UNSIGNED else value)


@pytest.mark.each_instruction_set
@pytest.mark.parametrize("name", with_in_place(ROWS))
def test_special_values(name):
    row, rng = ROWS[name.removeprefix("Inplace")], Rng(name)
    for dtype in ACCEPTED[name]:
        values, tensors = special_values(dtype), row.inputs.count("T")
        for numbers in row.numbers * (1 if row.inputs == "T" * tensors else 3):
            grids = list(torch.meshgrid(*[values] * tensors, indexing="ij"))
            inputs = [
                grids.pop(0) if kind == "T" else draw_scalar(rng, kind, dtype)
                for kind in row.inputs
            ]
            check(rng, name, inputs, numbers)


@pytest.mark.each_instruction_set
@pytest.mark.parametrize("name", with_in_place(ROWS))
def test_random_layouts_and_mixed_dtypes(name):
    row, rng = ROWS[name.removeprefix("Inplace")], Rng(name)
    plain = [dtype for dtype in ACCEPTED[name] if dtype not in UNSIGNED]
    lifts = [d for d in plain if 0 < category(d) < 3]
    for dtype in ACCEPTED[name] * 2:
        shape, inputs = rng.shape(most=1500, least_size=0), []
        for kind in row.inputs:
            other = dtype if dtype in UNSIGNED or rng.random() < 0.5 else rng.choice(plain)
            if kind == "T":
                is_first = not any(isinstance(x, torch.Tensor) for x in inputs)
                inputs.append(
                    rng.values(shape, dtype) if is_first else rng.values(rng.part_of(shape), other)
                )
            else:
                inputs.append(
                    draw_scalar(
                        rng,
                        kind,
                        rng.choice(lifts)
                        if kind == "S" and other != dtype and not dtype.is_complex
                        else dtype,
                    )
                )
        check(rng, name, inputs, rng.choice(row.numbers))


def test_any_layouts():
    for seed in range(80):
        check_any_layouts(Rng(seed))


def check_any_layouts(rng):
    shape = rng.any_shape()
    dtypes = [rng.choice([d for d in FULL if not d.is_complex]) for _ in range(2)]
    inputs = [
        rng.values(rng.part_of(shape), torch.bool),
        rng.values(shape, dtypes[0]),
        rng.values(rng.part_of(shape), dtypes[1]),
    ]
    expected = torch.where(inputs[0], *(x.to(torch.promote_types(*dtypes)) for x in inputs[1:]))
    placed = [Placed(x, rng.any_layout(x.shape)) for x in inputs]
    assert_same(
        call(rng, "SWhere", *placed, Placed(Out.like(expected), rng.any_layout(shape))),
        expected,
    )


@pytest.mark.parametrize("layout", LARGE_LAYOUTS.values(), ids=LARGE_LAYOUTS)
def test_large_layouts(layout):
    rng, dense = Rng(layout), Layout.dense(*layout.shape)
    for dtypes, is_input in [
        ((torch.float32,) * 2, True),
        ((torch.float16, torch.int8), True),
        ((torch.bfloat16, torch.float64), False),
    ]:
        a, b = (
            rng.values(layout.shape, dtypes[0]),
            rng.values(rng.part_of(layout.shape), dtypes[1]),
        )
        expected = a.to(torch.promote_types(*dtypes)) * b.to(torch.promote_types(*dtypes))
        out = Placed(Out.like(expected), dense if is_input else layout)
        assert_same(call(rng, "Mul", Placed(a, layout if is_input else dense), b, out), expected)


@pytest.mark.each_instruction_set
@pytest.mark.parametrize("shape", [(9_000_001,), (3001, 3003), (35_001, 259)], ids=str)
def test_past_the_cache(shape):
    rng, dense = Rng(shape), Layout.dense(*shape)
    a = (torch.arange(dense.count) % 1021).view(shape).float()
    backwards = Layout.of(torch.empty(shape[::-1], device="meta").t())
    actual = call(
        rng, "Mul", Placed(a, backwards), Placed(a.half(), dense), Placed(Out.like(a), dense)
    )
    assert torch.equal(actual, a * a)


@pytest.mark.each_instruction_set
def test_every_length_in_place():
    for count in range(1, 200):
        buffer = Buffer(torch.arange(202.0))
        layout = Layout((count,), (1,), 1)
        acl.run("aclnnInplaceMul", buffer.tensor(layout), buffer.tensor(layout))
        layout.over(buffer.host).square_()
        buffer.assert_matches()


def test_inputs_that_the_output_overlaps():
    rng = Rng()
    for _ in range(80):
        out = rng.any_layout(rng.any_shape(500, 1))
        inputs = [
            rng.any_layout(rng.part_of(out.shape), may_repeat=True),
            rng.choice([rng.any_layout(out.shape), out]),
        ]
        buffer = Buffer(rng.values((max(each.end for each in (out, *inputs)),), torch.int32))
        acl.run("aclnnMul", *(buffer.tensor(each) for each in (*inputs, out)))
        out.over(buffer.host).copy_(inputs[0].over(buffer.host) * inputs[1].over(buffer.host))
        buffer.assert_matches()


def test_the_rows_that_differ_from_pytorch():
    rng, x = Rng(), torch.tensor([-1.0, 2.5, 9.0])
    assert call(rng, "Clamp", x, Scalar(5), Scalar(3), Out.like(x)).tolist() == [5, 5, 5]
    assert call(rng, "Clamp", x, None, Scalar(3), Out.like(x)).tolist() == [-1, 2.5, 3]
    assert call(rng, "Clamp", x, None, None, Out.like(x)).tolist() == x.tolist()
    assert call(rng, "ClampTensor", x, torch.tensor(0), None, Out.like(x)).tolist() == [0, 2.5, 9]
    assert call(
        rng, "Sin", torch.tensor([2**24 + 1]), Out((1,), torch.float64)
    ).item() == pytest.approx(math.sin(2**24 + 1))
    large = torch.tensor([1, -1]).view(torch.uint64)
    assert call(rng, "GtScalar", large, Scalar(5), Out((2,), torch.bool)).tolist() == [False, True]
    assert call(rng, "Divs", large, Scalar(0.5), Out((2,), torch.float32)).tolist() == [2, 2**65]


@pytest.mark.parametrize("dtype", [torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64])
def test_a_bound_that_the_dtype_cannot_hold_is_no_limit(dtype):
    rng, x, least, most = Rng(), special_values(dtype), Scalar(-(2**63)), Scalar(2**63 - 1)
    assert_same(call(rng, "Clamp", x, least, most, Out.like(x)), x)
    assert_same(call(rng, "ClampMin", x, least, Out.like(x)), x)
    assert_same(call(rng, "InplaceClampMax", x, most), x)
