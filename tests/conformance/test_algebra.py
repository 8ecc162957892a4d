"""Small dense linear algebra, against PyTorch in double precision."""

import pytest
import torch

from acl import AclError
from calls import Dice, Out, call
from composed import case, random_cases, widened

pytestmark = pytest.mark.usefixtures("every_configuration")
SIZES = [0, 1, 2, 3, 9, 20, 70]


def batch(dice):
    return tuple(dice.choice([1, 2, 3]) for _ in range(dice.randint(0, 2)))


def near(exact, dtype, slack=1e-10):
    """One rounding, and what double precision loses on the way."""
    own = torch.finfo(dtype)
    largest = exact.abs().nan_to_num(0, 0).max() if exact.numel() else 0
    return exact.to(dtype), own.eps * (exact.abs() + own.tiny) + slack * (1 + largest)


def solvable(dice, shape, size, dtype):
    return dice.values((*shape, size, size), dtype, 0.2) + 3 * torch.eye(size, dtype=dtype)


def needing_pivots(dice, dtype):
    size = dice.choice(SIZES)
    order = torch.randperm(size, generator=dice.generator)
    return solvable(dice, batch(dice), size, dtype)[..., order, :]


@case("TriangularSolve")
def triangular_solve(dice, dtype):
    shape, size = batch(dice), dice.choice(SIZES)
    a = solvable(dice, dice.part_of(shape), size, dtype)
    b = dice.values((*dice.part_of(shape), size, dice.choice(SIZES)), dtype)
    upper, transpose, unit = (dice.random() < 0.5 for _ in range(3))
    x = torch.linalg.solve_triangular(
        widened(a.mT if transpose else a), widened(b), upper=upper != transpose, unitriangular=unit
    )
    copy = a.expand(*x.shape[:-1], size)
    arguments = [b, a, upper, transpose, unit, Out.like(x, dtype), Out.like(copy)]
    return arguments, [near(x, dtype), (copy, 0)]


@case("Inverse")
def inverse(dice, dtype):
    a = needing_pivots(dice, dtype)
    return [a, Out.like(a)], [near(widened(a).inverse(), dtype)]


@case("Slogdet")
def slogdet(dice, dtype):
    a = needing_pivots(dice, dtype)
    if dice.random() < 0.2:
        a[..., -1:] = 0
    sign, log = widened(a).slogdet()
    expected = [near(sign, dtype), near(log, dtype.to_real())]
    return [a, *(Out.like(each) for each, _ in expected)], expected


@case("LinalgQr")
def linalg_qr(dice, dtype):
    a = dice.values((*batch(dice), dice.choice(SIZES), dice.choice(SIZES)), dtype)
    mode = dice.randrange(3)
    q, r = torch.linalg.qr(widened(a), ["reduced", "complete", "r"][mode])
    return [a, mode, Out.like(q, dtype), Out.like(r, dtype)], [near(q, dtype), near(r, dtype)]


test_random_cases = random_cases(__name__)


def test_a_singular_matrix_has_no_finite_inverse():
    a = torch.tensor([[1.0, 2], [2, 4]])
    assert not call(Dice(), "Inverse", a, Out.like(a)).isfinite().any()


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_squares_of_a_column_do_not_overflow(scale):
    a = torch.tensor([[3.0], [4]]).double() * scale
    q, r = call(Dice(), "LinalgQr", a, 0, Out.like(a), Out((1, 1), a.dtype))
    assert torch.allclose(q * r, a, atol=0)


X, SQUARE = torch.ones(2, 3), torch.ones(3, 3)
OUT = Out.like(X)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("Inverse", [X, OUT], "last two sizes must be equal"),
        ("Inverse", [X[0], OUT], "self has rank 1"),
        ("LinalgQr", [X, 3, OUT, OUT], "mode is 3"),
        ("TriangularSolve", [X, SQUARE, True, False, False, OUT, OUT], "must be equal"),
    ],
)
def test_a_rule(name, arguments, words):
    with pytest.raises(AclError, match=f"161002.*{words}"):
        call(Dice(), name, *arguments)
