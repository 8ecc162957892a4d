"""Dot, cross, trace, the scaled sums of products and einsum, against PyTorch."""

import re

import pytest
import torch

from acl import AclError
from calls import Out, Rng, Scalar, call
from composed import case, random_cases, rounded, widened

pytestmark = pytest.mark.usefixtures("every_configuration")


@case("Addmm")
def addmm(rng, dtype):
    rows, inner, columns = (rng.choice([0, 1, 5, 17, 70]) for _ in range(3))
    a, b = rng.values((rows, inner), dtype), rng.values((inner, columns), dtype)
    start = rng.values(rng.part_of((rows, columns)), dtype)
    beta, alpha = rng.choice([0, 1, -2]), rng.choice([1, 3])
    exact = torch.addmm(widened(start), widened(a), widened(b), beta=beta, alpha=alpha)
    sizes = 2 * widened(start).abs() + 3 * widened(a).abs() @ widened(b).abs()
    if beta == 0 and dtype.is_floating_point:
        start = start * torch.nan
    arguments = [start, a, b, Scalar(beta), Scalar(alpha), Out((rows, columns), dtype), 0]
    return arguments, [rounded(exact, sizes, dtype)]


def product_of(function, dtype, *factors):
    """The output, and what it must hold. The function only adds and multiplies."""
    exact = function(*map(widened, factors))
    sizes = function(*(widened(each).abs() for each in factors))
    return Out.like(exact, dtype), [rounded(exact, sizes, dtype)]


@case("Dot", draws=4)
def dot(rng, dtype):
    shape = rng.shape(0, 1, least_size=0)
    a, b = rng.values(shape, dtype), rng.values(shape, dtype)
    out, expected = product_of(lambda x, y: (x * y).sum(), dtype, a, b)
    return [a, b, out], expected


@case("Trace", draws=3)
def trace(rng, dtype):
    a = rng.values(rng.shape(2, 2, least_size=0), dtype)
    out, expected = product_of(torch.trace, dtype, a)
    return [a, out], expected


@case("LinalgCross", draws=3)
def cross(rng, dtype):
    shape = [rng.choice([1, 2, 3]) for _ in range(rng.randint(0, 2))]
    dim = rng.randint(0, len(shape))
    shape.insert(dim, 3)
    a = rng.values(shape, dtype)
    b = rng.values([3 if i == dim else rng.choice([1, n]) for i, n in enumerate(shape)], dtype)
    exact = torch.linalg.cross(widened(a), widened(b), dim=dim)
    return [a, b, dim, Out.like(a)], [rounded(exact, 100, dtype)]


def scaled_sum_case(equation, tail, swaps_scales=False, is_in_place=False):
    def draw(rng, dtype):
        sizes = {letter: rng.choice([0, 1, 3, 17]) for letter in "bijk"}
        left, right, shape = (tuple(map(sizes.get, term)) for term in re.split(",|->", equation))
        start = rng.values(shape if is_in_place else rng.part_of(shape), dtype)
        a, b = rng.values(left, dtype), rng.values(right, dtype)
        beta, alpha = rng.choice([0, 1, 2]), rng.choice([1, 3])
        out, expected = product_of(
            lambda z, x, y: beta * z + alpha * torch.einsum(equation, x, y), dtype, start, a, b
        )
        scales = [Scalar(beta), Scalar(alpha)][:: -1 if swaps_scales else 1]
        return [start, a, b, *scales, *[out] * (not is_in_place), *tail], expected

    return draw


case("InplaceAddmm", draws=3)(scaled_sum_case("ik,kj->ij", [0], is_in_place=True))
case("Baddbmm", draws=4)(scaled_sum_case("bik,bkj->bij", [0]))
case("Addbmm", draws=4)(scaled_sum_case("bik,bkj->ij", [0]))
case("Addmv", draws=4)(scaled_sum_case("ik,k->i", [0], swaps_scales=True))
case("Addr", draws=3)(scaled_sum_case("i,j->ij", []))
case("InplaceAddr", draws=2)(scaled_sum_case("i,j->ij", [], is_in_place=True))


@case("Einsum")
def einsum(rng, dtype):
    sizes, hidden = {letter: rng.choice([0, 1, 2, 2, 3, 3, 5, 5]) for letter in "Zabcd"}, (2, 3)
    terms, factors = [], []
    for _ in range(rng.randint(1, 3)):
        letters = "".join(rng.choices(list(sizes), k=rng.randint(0, 3)))
        own = {letter: rng.choice([size] * 4 + [1]) for letter, size in sizes.items()}
        place, extra = rng.randint(0, len(letters)), hidden[rng.choice([0, 1, 2, 2, 2]) :]
        shape = [*map(own.get, letters[:place]), *extra, *map(own.get, letters[place:])]
        terms.append(letters[:place] + "..." * bool(extra) + letters[place:])
        factors.append(rng.values(shape, dtype, 1))
    equation = ", ".join(terms)
    if rng.random() < 0.7:
        used = [word for word in [*sizes, "..."] if word in equation]
        equation += "->" + "".join(rng.sample(used, rng.randint(0, len(used))))
    out, expected = product_of(lambda *given: torch.einsum(equation, *given), dtype, *factors)
    return [tuple(factors), equation, out], expected


test_random_cases = random_cases(__name__)


X = torch.ones(2, 3)
OUT = Out.like(X)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("LinalgCross", [X, X, 0, OUT], "the size 3"),
        ("Einsum", [(X, X), "ij", OUT], "for each tensor"),
        ("Einsum", [(X,), "ij,jk", OUT], "for each tensor"),
        ("Einsum", [(X,), "i", OUT], "has rank 2"),
        ("Einsum", [(X,), "ii", OUT], "axis 1 must have the size"),
        ("Einsum", [(X, X), "ij,jk", OUT], "axis 0 must have the size"),
        ("Einsum", [(X,), "ij->ik", OUT], "each letter of its result"),
        ("Einsum", [(X,), "ij->ii", OUT], "not repeat"),
    ],
)
def test_a_rule(name, arguments, words):
    with pytest.raises(AclError, match="161002.*" + words):
        call(Rng(), name, *arguments)
