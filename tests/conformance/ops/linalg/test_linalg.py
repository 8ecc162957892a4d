"""Solves and factorisations of small dense matrices, against PyTorch in double precision."""

import pytest
import torch

from acl import AclError
from calls import Out, Rng, call
from composed import case, random_cases, widened

pytestmark = pytest.mark.usefixtures("every_configuration")
SIZES = [0, 1, 2, 3, 9, 20, 70]


def batch(rng):
    return tuple(rng.choice([1, 2, 3]) for _ in range(rng.randint(0, 2)))


def near(exact, dtype, slack=1e-10):
    """One rounding, and what double precision loses on the way."""
    own = torch.finfo(dtype)
    largest = exact.abs().nan_to_num(0, 0).max() if exact.numel() else 0
    return exact.to(dtype), own.eps * (exact.abs() + own.tiny) + slack * (1 + largest)


def solvable(rng, shape, size, dtype):
    return rng.values((*shape, size, size), dtype, 0.2) + 3 * torch.eye(size, dtype=dtype)


def needing_pivots(rng, dtype):
    size = rng.choice(SIZES)
    order = torch.randperm(size, generator=rng.generator)
    return solvable(rng, batch(rng), size, dtype)[..., order, :]


@case("TriangularSolve")
def triangular_solve(rng, dtype):
    shape, size = batch(rng), rng.choice(SIZES)
    a = solvable(rng, rng.part_of(shape), size, dtype)
    b = rng.values((*rng.part_of(shape), size, rng.choice(SIZES)), dtype)
    upper, transpose, unit = (rng.random() < 0.5 for _ in range(3))
    x = torch.linalg.solve_triangular(
        widened(a.mT if transpose else a), widened(b), upper=upper != transpose, unitriangular=unit
    )
    copy = a.expand(*x.shape[:-1], size)
    arguments = [b, a, upper, transpose, unit, Out.like(x, dtype), Out.like(copy)]
    return arguments, [near(x, dtype), (copy, 0)]


@case("Inverse")
def inverse(rng, dtype):
    a = needing_pivots(rng, dtype)
    return [a, Out.like(a)], [near(widened(a).inverse(), dtype)]


@case("Slogdet")
def slogdet(rng, dtype):
    a = needing_pivots(rng, dtype)
    if rng.random() < 0.2:
        a[..., -1:] = 0
    sign, log = widened(a).slogdet()
    expected = [near(sign, dtype), near(log, dtype.to_real())]
    return [a, *(Out.like(each) for each, _ in expected)], expected


@case("LinalgQr")
def linalg_qr(rng, dtype):
    a = rng.values((*batch(rng), rng.choice(SIZES), rng.choice(SIZES)), dtype)
    mode = rng.randrange(3)
    q, r = torch.linalg.qr(widened(a), ["reduced", "complete", "r"][mode])
    return [a, mode, Out.like(q, dtype), Out.like(r, dtype)], [near(q, dtype), near(r, dtype)]


@case("LinalgCholesky")
def cholesky(rng, dtype):
    a, upper = solvable(rng, batch(rng), rng.choice(SIZES), dtype), rng.random() < 0.5
    a = a @ a.mT
    exact = torch.linalg.cholesky(widened(a), upper=upper)
    return [a.triu() if upper else a.tril(), upper, Out.like(a)], [near(exact, dtype)]


def awkward_matrices(rng):
    """Of full rank, or with repeated columns, zeros, equal values or extreme scales."""
    a = rng.values((*batch(rng), rng.choice(SIZES), rng.choice(SIZES)), torch.float32)
    columns = a.shape[-1]
    return rng.choice(
        [
            a,
            a[..., torch.arange(columns) // 3],
            a * (torch.arange(columns) % 2),
            torch.eye(*a.shape[-2:]).expand_as(a).contiguous(),
            torch.zeros_like(a),
            a * torch.logspace(-30, 30, columns),
        ]
    )


@case("Svd")
def singular_values(rng, dtype):
    a, none = awkward_matrices(rng), torch.zeros(0)
    exact = torch.linalg.svdvals(widened(a))
    outputs = [Out.like(exact, dtype), Out.like(none), Out.like(none)]
    return [a, False, False, *outputs], [near(exact, dtype), (none, 0), (none, 0)]


@pytest.mark.parametrize("seed", range(40))
def test_singular_vectors_are_orthonormal_and_give_the_matrix_back(seed):
    rng = Rng(seed)
    a, is_full = awkward_matrices(rng), rng.random() < 0.5
    left, exact, right = torch.linalg.svd(widened(a), is_full)
    outputs = (Out.like(each, a.dtype) for each in (exact, left, right.mT))
    values, u, v = map(widened, call(rng, "Svd", a, is_full, True, *outputs))
    count, error = exact.shape[-1], 1e-6 * exact[..., :1].sum(-1)[..., None, None]
    assert ((values - exact)[..., None].abs() <= error).all()
    assert (((u[..., :count] * values[..., None, :]) @ v[..., :count].mT - a).abs() <= error).all()
    for each in u, v:
        assert ((each.mT @ each - torch.eye(each.shape[-1])).abs() <= 1e-6).all()


@pytest.mark.parametrize("bad", [torch.nan, torch.inf])
def test_what_is_not_finite_leaves_no_singular_value(bad):
    a = torch.eye(4, 5)
    a[2, 3] = bad
    outputs = (Out(shape, a.dtype) for shape in [(4,), (4, 4), (5, 4)])
    assert not call(Rng(), "Svd", a, False, True, *outputs)[0].isfinite().any()


test_random_cases = random_cases(__name__)


def test_a_singular_matrix_has_no_finite_inverse():
    a = torch.tensor([[1.0, 2], [2, 4]])
    assert not call(Rng(), "Inverse", a, Out.like(a)).isfinite().any()


@pytest.mark.parametrize(
    ("rows", "sign"),
    [
        ([[2, 3, 4], [5, 6, 7], [11, 13, 15]], 0),
        ([[1, 1], [1, 1 + 2**-52]], 1),
        ([[1, 1], [1, 1 - 2**-53]], -1),
        ([[1e200, 1e200], [1e-100, 2e-100]], 1),
    ],
)
def test_only_a_pivot_below_its_rounding_error_is_zero(rows, sign):
    a = torch.tensor(rows, dtype=torch.float64)
    assert call(Rng(), "Slogdet", a, Out((), a.dtype), Out((), a.dtype))[0] == sign


def test_a_matrix_that_is_not_positive_definite_fails_on_the_stream():
    a = torch.tensor([[1.0, 2], [2, 1]])
    with pytest.raises(AclError, match=r"507035.*not positive definite"):
        call(Rng(), "LinalgCholesky", a, False, Out.like(a))


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_squares_of_a_column_do_not_overflow(scale):
    a = torch.tensor([[3.0], [4]]).double() * scale
    q, r = call(Rng(), "LinalgQr", a, 0, Out.like(a), Out((1, 1), a.dtype))
    assert torch.allclose(q * r, a, atol=0)


X, SQUARE = torch.ones(2, 3), torch.ones(3, 3)
OUT = Out.like(X)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("Inverse", [X, OUT], "last two sizes must be equal"),
        ("Inverse", [X[0], OUT], "self has rank 1"),
        ("LinalgQr", [X, 3, OUT, OUT], "mode is 3"),
        ("Svd", [X, True, True, Out.like(X[:, 0]), OUT, OUT], "u has shape"),
        ("TriangularSolve", [X, SQUARE, True, False, False, OUT, OUT], "must be equal"),
    ],
)
def test_a_rule(name, arguments, words):
    with pytest.raises(AclError, match=f"161002.*{words}"):
        call(Rng(), name, *arguments)
