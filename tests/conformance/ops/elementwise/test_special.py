"""Special functions, shifts, complex parts and tests of equality, against PyTorch."""

import pytest
import torch

from acl import AclError
from calls import Out, Rng, Scalar, call
from composed import case, exact_case, floating, random_cases, rounded, widened
from ops.sorting.test_sorting import with_ties

pytestmark = pytest.mark.usefixtures("every_configuration")


def pair(rng, dtype):
    shape = rng.shape(least_size=0)
    return with_ties(rng, shape, dtype), with_ties(rng, rng.part_of(shape), dtype)


def sinc_of(rng, dtype):
    x = rng.values(rng.shape(least_size=0), dtype, 1)
    x = x * (widened(x).abs() > 0.1)
    exact = widened(x).sinc()
    return [x, Out.like(x, floating(dtype))], [rounded(exact, 1 + exact.abs(), floating(dtype))]


case("Sinc", draws=3)(sinc_of)


def exponentials_case(function):
    def draw(rng, dtype):
        a, b = pair(rng, dtype)
        exact, result = function(widened(a), widened(b)), floating(dtype)
        return [a, b, Out.like(a, result)], [rounded(exact, 1 + exact.abs(), result)]

    return draw


case("LogAddExp", draws=4)(exponentials_case(torch.logaddexp))
case("LogAddExp2", draws=4)(exponentials_case(torch.logaddexp2))


@case("Heaviside", draws=3)
def heaviside(rng, dtype):
    a, b = pair(rng, dtype)
    return exact_case([a, b], a.heaviside(b))


@case("Gcd")
def gcd(rng, dtype):
    a, b = (each.clamp_min(-torch.iinfo(dtype).max) for each in pair(rng, dtype))
    return exact_case([a, b], a.gcd(b))


@case("Erfinv", draws=4)
def erfinv(rng, dtype):
    x, result = rng.values(rng.shape(least_size=0), dtype, 1), floating(dtype)
    if dtype.is_floating_point:
        x = rng.choice([x, (6 * x).erf(), x * torch.finfo(dtype).eps])
    exact = widened(x).erfinv()
    return [x, Out.like(x, result)], [rounded(exact, exact.abs(), result)]


def xlogy_case(kinds):
    def draw(rng, dtype):
        given = [
            x if kind == "T" else Scalar(rng.choice([0, 2.5]))
            for kind, x in zip(kinds, pair(rng, dtype), strict=True)
        ]
        exact = torch.xlogy(*(widened(x) if torch.is_tensor(x) else x.value for x in given))
        result = floating(dtype)
        return [*given, Out.like(exact, result)], [rounded(exact, exact.abs(), result)]

    return draw


case("XLogYTensor", draws=3)(xlogy_case("TT"))
case("XLogYScalarOther", draws=3)(xlogy_case("TS"))
case("XLogYScalarSelf", listed=1, draws=3)(xlogy_case("ST"))


def shift_case(function, by_scalar=False):
    def draw(rng, dtype):
        x = rng.values(rng.shape(least_size=0), dtype)
        if by_scalar:
            by = rng.choice([0, 3, 7, 70])
            return exact_case([x, Scalar(by)], function(x, by))
        by = rng.values(rng.part_of(x.shape), dtype, 7)
        return exact_case([x, by], function(x, by))

    return draw


case("LeftShift", draws=4)(shift_case(torch.bitwise_left_shift))
case("LeftShifts", draws=4)(shift_case(torch.bitwise_left_shift, by_scalar=True))
case("RightShift", draws=4)(shift_case(torch.bitwise_right_shift))


@case("Complex")
def from_parts(rng, dtype):
    a, b = pair(rng, dtype)
    return exact_case([a, b], torch.complex(a, b))


@case("Polar")
def polar(rng, dtype):
    shape, result = rng.shape(least_size=0), torch.promote_types(dtype, torch.complex64)
    size, angle = rng.values(shape, dtype), rng.values(rng.part_of(shape), dtype)
    exact = torch.polar(widened(size), widened(angle))
    return [size, angle, Out(shape, result)], [rounded(exact, exact.abs(), result)]


@case("AngleV2", draws=3)
def angle(rng, dtype):
    x, _ = pair(rng, dtype)
    result = floating(dtype).to_real()
    return [x, Out.like(x, result)], [rounded(widened(x).angle(), 3, result)]


@case("Real", draws=2)
def real(rng, dtype):
    x, _ = pair(rng, dtype)
    return exact_case([x], x.real)


@case("IsClose", draws=4)
def is_close(rng, dtype):
    (a, b), equal_nan = pair(rng, dtype), rng.random() < 0.5
    if not dtype.is_floating_point:
        a, b = ((each.long() % 50).to(dtype) for each in (a, b))
    expected = (a if dtype.is_floating_point else a.float()).isclose(
        b if dtype.is_floating_point else b.float(), 0.5, 0.25, equal_nan
    )
    return exact_case([a, b, 0.5, 0.25, equal_nan], expected)


@case("Equal", draws=4)
def equal(rng, dtype):
    a = rng.values(rng.shape(least_size=0), dtype)
    b = rng.choice([a, a, rng.values(a.shape, dtype), a.flatten()])
    return exact_case([a, b], torch.tensor([a.shape == b.shape and a.tolist() == b.tolist()]))


@case("IsInTensorScalar", draws=2)
def is_scalar(rng, dtype):
    (x, _), inverts = pair(rng, dtype), rng.random() < 0.5
    return exact_case([x, Scalar(3), False, inverts], (x == 3) != inverts)


@case("IsInScalarTensor", listed=1, draws=4)
def has_scalar(rng, dtype):
    (x, _), inverts = pair(rng, dtype), rng.random() < 0.5
    return exact_case([Scalar(3), x, False, inverts], (x == 3).any() != inverts)


test_random_cases = random_cases(__name__)


def test_integers_divide_into_their_own_dtype_but_not_in_place():
    a, b = torch.tensor([3 * (2**60 + 1), -7]), torch.tensor([3, 2])
    assert call(Rng(), "Div", a, b, Out.like(a)).tolist() == [2**60 + 1, -3]
    with pytest.raises(AclError, match=r"161002.*selfRef has dtype ACL_INT64"):
        call(Rng(), "InplaceDiv", a, b)


def test_sinc_is_zero_at_whole_numbers_of_any_size():
    x = torch.tensor([1, -2, 1001, 1e30])
    assert not call(Rng(), "Sinc", x, Out.like(x)).any()


def test_a_negative_tolerance_is_refused():
    x = torch.ones(2, 3)
    with pytest.raises(AclError, match=r"161002.*rtol is -1"):
        call(Rng(), "IsClose", x, x, -1, 0, False, Out.like(x > 0))
