"""Where the plain way to a result fails, against exact arithmetic."""

import math
import operator
from decimal import Decimal
from fractions import Fraction

import pytest
import torch

import acl
from calls import ACCEPTED, Out, Rng, Scalar, assert_same, call, special_values

pytestmark = [pytest.mark.usefixtures("every_configuration"), pytest.mark.each_instruction_set]

HALVES = [torch.float16, torch.bfloat16]
WIDE = [torch.float32, torch.float64]
INTEGERS = [torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64]
MOST = torch.finfo(torch.float64).max


def run(name, x, *rest, dtype=None):
    return call(Rng(name), name, x, *rest, Out.like(x, dtype))


def to_float(exact):
    try:
        return float(exact)
    except OverflowError:
        return math.inf if exact > 0 else -math.inf


def rounded(exact, dtype):
    return torch.tensor([to_float(each) for each in exact], dtype=torch.float64).to(dtype)


def fractions(x):
    return [Fraction(each) for each in x.tolist()]


def assert_near(actual, exact, ulps):
    info, expected = torch.finfo(actual.dtype), rounded(exact, actual.dtype)
    tolerance = ulps * info.eps * (expected.double().abs() + info.tiny)
    assert_same(actual, expected, tolerance.nan_to_num(0, 0), signed_zeros=False)


def test_the_cases_of_the_specification():
    def tensor(*values, dtype=torch.float32):
        return torch.tensor(values, dtype=dtype)

    quotients = run("FloorDivide", tensor(8388614, 524289), tensor(1.5, 0.1))
    assert quotients.tolist() == [5592409, 5242889]
    assert_same(run("PowTensorScalar", tensor(-0.0, -math.inf), Scalar(0.5)), tensor(0, math.inf))
    assert_same(run("RoundDecimals", tensor(2e37), 2), tensor(2e37))
    assert run("RoundDecimals", tensor(1.5), 39).item() == 1.5
    z = tensor(1e308 + 1e308j, dtype=torch.complex128)
    assert run("Div", z, z).item() == 1
    assert run("LtScalar", tensor(3, dtype=torch.uint8), Scalar(256), dtype=torch.bool)
    assert not run("EqScalar", tensor(0, dtype=torch.int32), Scalar(2**32), dtype=torch.bool)
    assert_same(run("Hardswish", tensor(1e38)), tensor(1e38))
    for dtype in (torch.complex64, torch.complex128):
        assert run("Sigmoid", tensor(-800 + 1j, dtype=dtype)).item() == 0


@pytest.mark.parametrize("dtype", HALVES + WIDE, ids=str)
@pytest.mark.parametrize(("mode", "whole"), [(1, math.trunc), (2, math.floor)])
def test_quotients_up_to_the_last_exact_integer(dtype, mode, whole):
    rng, last = Rng(dtype), 2 / torch.finfo(dtype).eps
    b = rounded(
        [rng.choice([-1, 1]) * rng.choice([0.1, 1.5, rng.uniform(0.01, 9)]) for _ in range(2000)],
        dtype,
    )
    quotients = [rng.choice([-1, 1]) * int(last * 2 ** -rng.uniform(0.02, 6)) for _ in b]
    a = (b.double() * rounded(quotients, torch.float64)).to(dtype)
    expected = [whole(x / y) for x, y in zip(fractions(a), fractions(b), strict=True)]
    assert run("DivMod", a, b, mode).tolist() == expected


@pytest.mark.parametrize("dtype", HALVES + WIDE, ids=str)
@pytest.mark.parametrize("exponent", [1, 2, 3, 0.5, -0.5, -1, -2])
def test_short_ways_to_a_power(dtype, exponent):
    info = torch.finfo(dtype)
    edges = [
        f * size ** (1 / n)
        for size in (info.max, info.tiny)
        for n in (2, 3)
        for f in (0.3, 0.52, 0.9, 3, 100)
    ]
    x = torch.cat([special_values(dtype), rounded(edges, dtype)])
    expected = torch.pow(x.double(), torch.full(x.shape, exponent, dtype=torch.float64)).to(dtype)
    tolerance = 2 * info.eps * (expected.double().abs() + info.tiny) * (expected != 0)
    assert_same(run("PowTensorScalar", x, Scalar(exponent)), expected, tolerance.nan_to_num(0, 0))


@pytest.mark.parametrize("dtype", HALVES + WIDE, ids=str)
def test_any_number_of_decimals(dtype):
    x = special_values(dtype)
    finite, others = x[x.isfinite()], x[~x.isfinite()]
    for decimals in [2, 30, 38, 39, 44, 46, 300, 308, 309, 320, 330, 700, 2**63 - 1, -(2**63)]:
        for signed in {decimals, -abs(decimals)}:
            exact = [round(each, max(-999, min(signed, 999))) for each in fractions(finite)]
            assert_near(run("RoundDecimals", finite, signed), exact, 2)
            assert_same(run("RoundDecimals", others, signed), others)


@pytest.mark.parametrize("dtype", [torch.bfloat16, *WIDE], ids=str)
def test_activations_at_the_ends_of_the_range(dtype):
    info = torch.finfo(dtype)
    large = rounded([info.max, info.max / 5], dtype)
    for name in ("Hardswish", "Silu"):
        assert_same(run(name, large), large)
    x = (math.log(info.tiny) - torch.arange(-3, 50, 0.25)).to(dtype)
    sigmoids = [Fraction(1 / (1 + (-Decimal(each)).exp())) for each in x.tolist()]
    assert_near(run("Sigmoid", x), sigmoids, 3)
    assert_near(run("Silu", x), map(operator.mul, fractions(x), sigmoids), 4)
    tiny, huge = rounded([-info.tiny], dtype), 2.0 ** int(math.log2(info.max) * 0.7)
    actual = run("Elu", tiny, Scalar(huge), Scalar(huge), Scalar(1.0))
    assert_near(actual, [-Fraction(info.tiny) * Fraction(huge) ** 2], 8)


def test_ranges_wider_than_any_number():
    ends, out = (Scalar(-MOST), Scalar(MOST)), Out((3,), torch.float64)
    assert call(Rng(), "Linspace", *ends, 3, out).tolist() == [-MOST, 0, MOST]
    out = Out((3,), torch.complex128)
    assert call(Rng(), "Linspace", *ends, 3, out).tolist() == [-MOST, 0, MOST]
    out = Out((2,), torch.float64)
    assert call(Rng(), "Arange", *ends, Scalar(MOST), out).tolist() == [-MOST, 0]


def times(a, b):
    return a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]


def over(a, b):
    return tuple(part / (b[0] ** 2 + b[1] ** 2) for part in times(a, (b[0], -b[1])))


def parts(z):
    return [(Fraction(each.real), Fraction(each.imag)) for each in z.tolist()]


def assert_complex_near(actual, exact):
    """Wherever both parts of the result are in range."""
    judged = 0
    for z, (real, imaginary) in zip(actual.tolist(), exact, strict=True):
        size = max(abs(real), abs(imaginary))
        if size < MOST * 0.999:
            judged += 1
            tolerance = float(size) * 1e-14 + 1e-322
            assert abs(z.real - float(real)) <= tolerance
            assert abs(z.imag - float(imaginary)) <= tolerance
    assert judged > 0


def test_complex_arithmetic_at_the_ends_of_the_range():
    sizes = [5e-324, 1e-310, 1e-160, 7e-155, 1, 1.1, 5.7e102, 1.4e154, 1e160, 1e308, MOST]
    turns = [1, 1 + 1j, 1 - 0.42j, -0.3 + 1j]
    z = torch.tensor([size * turn for size in sizes for turn in turns], dtype=torch.complex128)
    a, b = (each.flatten() for each in torch.meshgrid(z, z, indexing="ij"))
    pairs = list(zip(parts(a), parts(b), strict=True))
    assert_complex_near(run("Mul", a, b), [times(*pair) for pair in pairs])
    assert_complex_near(run("Div", a, b), [over(*pair) for pair in pairs])
    assert_complex_near(run("Sub", z, z, Scalar(2)), parts(-z))
    for exponent, power in {
        2: lambda x: times(x, x),
        3: lambda x: times(x, times(x, x)),
        -1: lambda x: over((1, 0), x),
        -2: lambda x: over((1, 0), times(x, x)),
    }.items():
        assert_complex_near(run("PowTensorScalar", z, Scalar(exponent)), map(power, parts(z)))
    assert (run("Sign", z).abs() - 1).abs().max() < 1e-15
    assert run("PowTensorScalar", z[-4:-3], Scalar(3)).item() == math.inf


def test_complex_exponentials_at_the_ends_of_the_range():
    z = torch.tensor([-712 + 1j, -720 - 2j, -800 + 1j, 709.9 + 0.8j], dtype=torch.complex128)
    exact = [
        tuple(Fraction(Decimal(x.real).exp()) * Fraction(f(x.imag)) for f in (math.cos, math.sin))
        for x in z.tolist()
    ]
    assert_complex_near(run("Sigmoid", z[:3]), exact[:3])
    assert_complex_near(run("Silu", z[:3]), map(times, parts(z), exact[:3]))
    assert_complex_near(run("Expm1", z[3:]), exact[3:])


@pytest.mark.parametrize("test", ["eq", "ne", "lt", "le", "gt", "ge"])
def test_comparisons_with_scalars_beyond_the_dtype(test):
    name = test.capitalize() + "Scalar"
    for dtype in ACCEPTED[name]:
        x = special_values(dtype)
        scalars = [Scalar(n) for n in (-1, 256, -129, 2**16, 2**32, -(2**63), 2**63 - 1)]
        scalars.append(Scalar(2**63, torch.uint64))
        if dtype.is_floating_point or dtype.is_complex:
            x = torch.cat([x, torch.tensor([0, math.inf]).to(dtype)])
            scalars = [Scalar(n) for n in (1e300, -1e300, 1e-300, -1e-300, 10**6)]
        for scalar in scalars:
            expected = [getattr(operator, test)(each, scalar.value) for each in x.tolist()]
            assert run(name, x, scalar, dtype=torch.bool).tolist() == expected, (dtype, scalar)


@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
@pytest.mark.parametrize("n", [-3, 200, 256, 257, 2**32, -(2**40), 2**63 - 1])
def test_integer_arithmetic_with_scalars_beyond_the_dtype(dtype, n):
    def check(actual, function):
        wrapped = [(function(each) + 2**63) % 2**64 - 2**63 for each in x.tolist()]
        assert_same(actual, torch.tensor(wrapped).to(dtype))

    x = special_values(dtype)
    check(run("FloorDivides", x, Scalar(n)), lambda a: a // n)
    check(run("DivMods", x, Scalar(n), 1), lambda a: int(Fraction(a, n)))
    check(run("FmodScalar", x, Scalar(n)), lambda a: a - int(Fraction(a, n)) * n)
    check(run("RemainderTensorScalar", x, Scalar(n)), lambda a: a % n)
    if n > 0:
        check(run("PowTensorScalar", x, Scalar(n)), lambda a: pow(a, n, 2**64))
    actual = call(Rng(), "PowScalarTensor", Scalar(n), x, Out.like(x))
    check(actual, lambda a: pow(n, a, 2**64) if a >= 0 else 0)
    if dtype in ACCEPTED["RemainderScalarTensor"]:
        actual = call(Rng(), "RemainderScalarTensor", Scalar(n), x, Out.like(x))
        check(actual, lambda a: n % a if a else n)


def test_scalars_beyond_int64():
    x, large = special_values(torch.int64), Scalar(2**63, torch.uint64)
    assert_same(run("ClampMax", x, large), x)
    with pytest.raises(acl.AclError, match="must be below 2\\^63"):
        run("FloorDivides", x, large)


@pytest.mark.parametrize("dtype", [*HALVES, torch.float32], ids=str)
@pytest.mark.parametrize("n", [1e40, -1e60, 1e-42, 1e-60])
def test_float_arithmetic_with_scalars_beyond_the_dtype(dtype, n):
    x = special_values(dtype)
    x, exact = x[x.isfinite()], Fraction(n)
    assert_near(run("Muls", x, Scalar(n)), [a * exact for a in fractions(x)], 1)
    assert_near(run("Divs", x, Scalar(n)), [a / exact for a in fractions(x)], 1)
    assert_near(run("Add", x, x, Scalar(n)), [a + a * exact for a in fractions(x)], 1)
    assert_near(
        run("LeakyRelu", x, Scalar(n)), [a * (exact if a < 0 else 1) for a in fractions(x)], 1
    )
    minus_one = -torch.ones(1, dtype=dtype)
    assert run("PowTensorScalar", minus_one, Scalar(2**24 + 1)).item() == -1
