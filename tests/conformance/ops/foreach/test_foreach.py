"""The Foreach operators, against PyTorch in double precision."""

import pytest
import torch

from calls import Out, Rng, Scalar, call
from composed import case, floating, random_cases, rounded, widened
from test_refusals import INVALID, refused

FUNCTIONS = "Abs Neg Sign Reciprocal Sqrt Exp Expm1 Log Log2 Log10 Log1p Sin Cos Tan Asin Acos Atan"
FUNCTIONS += " Sinh Cosh Tanh Sigmoid Erf Erfc"


def shapes(rng):
    return [rng.shape(most=200, least_size=0) for _ in range(rng.randint(1, 4))]


def small(rng, shape, dtype):
    """Values that are not 0, and so small that no power of them overflows."""
    x = rng.values(shape, dtype, 1)
    if dtype.is_floating_point or dtype.is_complex:
        return x + (x == 0)
    return x if dtype == torch.bool else (x.long() % 3 + 1).to(dtype)


def register(name, kinds, reference):
    """`kinds` has a letter for each input: Tensor list, Scalar, List of scalars or Vector."""

    def draw(rng, dtype):
        sizes = shapes(rng)
        arguments, columns = [], []
        for kind in kinds:
            numbers = [True if dtype == torch.bool else rng.randint(1, 3) for _ in sizes]
            if kind == "T":
                arguments.append(tuple(small(rng, shape, dtype) for shape in sizes))
                columns.append(map(widened, arguments[-1]))
                continue
            numbers = numbers[:1] * len(sizes) if kind == "S" else numbers
            forms = {
                "S": Scalar(numbers[0]),
                "L": tuple(map(Scalar, numbers)),
                "V": torch.tensor(numbers).to(dtype),
            }
            arguments.append(forms[kind])
            columns.append([torch.tensor(float(number)).double() for number in numbers])
        expected = []
        for inputs in zip(*columns, strict=True):
            exact = reference(*inputs)
            expected.append(rounded(exact, exact.abs() + sum(3 * x.abs() for x in inputs), dtype))
        return [*arguments, tuple(Out(shape, dtype) for shape in sizes)], expected

    case("Foreach" + name, listed=kinds.index("T"), draws=2)(draw)


for name in FUNCTIONS.split():
    register(name, "T", getattr(torch, name.lower()))
for name in ["Add", "Sub", "Mul", "Div", "Maximum", "Minimum", "Pow"]:
    register(name + "ScalarList", "TL", getattr(torch, name.lower()))
    if name != "Mul":
        register(name + "ScalarV2", "TS", getattr(torch, name.lower()))
    if name not in ("Add", "Sub"):
        register(name + "List", "TT", getattr(torch, name.lower()))
register("AddListV2", "TTS", lambda a, b, alpha: a + alpha * b)
register("SubListV2", "TTS", lambda a, b, alpha: a - alpha * b)
register("PowScalarAndTensor", "ST", torch.pow)
register("Copy", "T", torch.clone)
for name, kinds in [("LerpScalar", "TTS"), ("LerpList", "TTT")]:
    register(name, kinds, lambda a, b, weight: a + weight * (b - a))
for form, kinds in [("ScalarV2", "TTTS"), ("ScalarList", "TTTV")]:
    register("Addcmul" + form, kinds, lambda a, b, c, weight: a + weight * b * c)
    register("Addcdiv" + form, kinds, lambda a, b, c, weight: a + weight * b / c)


@case("ForeachRoundOffNumberV2", draws=8)
def rounding(rng, dtype):
    modes = {1: torch.round, 2: torch.floor, 3: torch.ceil, 5: torch.trunc, 7: torch.frac}
    members, mode = [rng.values(shape, dtype) for shape in shapes(rng)], rng.choice([*modes])
    expected = [(modes[mode](widened(x)).to(dtype), 0) for x in members]
    return [tuple(members), Scalar(mode), tuple(map(Out.like, members))], expected


@case("ForeachZeroInplace", draws=2)
def zeros(rng, dtype):
    members = [torch.zeros(shape, dtype=dtype) for shape in shapes(rng)]
    return [tuple(map(Out.like, members))], [(x, 0) for x in members]


@case("ForeachNorm", draws=4)
def norms(rng, dtype):
    sizes, order = [*shapes(rng), (3, 30011)], rng.choice([1, 2, 2.0])
    members = [rng.values(shape, dtype, 0.1) for shape in sizes]
    exact = [torch.linalg.vector_norm(widened(x), order) for x in members]
    outs = tuple(Out((), dtype) for _ in members)
    return [tuple(members), Scalar(order), outs], [rounded(x, x, dtype) for x in exact]


def scalar_in_a_tensor(function):
    def draw(rng, dtype):
        members = [rng.values(rng.shape(most=300), dtype) for _ in range(rng.randint(1, 3))]
        result = floating(dtype) if function is torch.div else dtype
        expected = [rounded(function(widened(x), 3), 0, result) for x in members]
        outs = tuple(Out.like(x, result) for x in members)
        return [tuple(members), torch.tensor([3]), outs], expected

    return draw


for word in ("Add", "Sub", "Mul", "Div"):
    case(f"Foreach{word}Scalar", draws=2)(scalar_in_a_tensor(getattr(torch, word.lower())))


test_random_cases = random_cases(__name__)

X, ROW = torch.ones(2, 3), torch.ones(3)
OUTS = (Out.like(X),)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("ForeachSqrt", [(X, X), OUTS], "out has 1"),
        ("ForeachMulList", [(X,), (ROW,), OUTS], "x2[0] has shape [3]"),
        ("ForeachDivScalarList", [(X,), (Scalar(1), Scalar(2)), OUTS], "scalars has 2"),
        ("ForeachAddcmulScalarList", [(X,), (X,), (X,), ROW, OUTS], "scalars has shape [3]"),
        ("ForeachRoundOffNumberV2", [(X,), Scalar(4), OUTS], "roundMode is 4"),
        ("ForeachNorm", [(X,), Scalar(2), OUTS], "out[0] has shape [2, 3]"),
        ("ForeachMulScalar", [(X,), X, OUTS], "scalar has shape"),
    ],
)
def test_a_rule(every_configuration, name, arguments, words):
    with refused(INVALID, name, words):
        call(Rng(), name, *arguments)
