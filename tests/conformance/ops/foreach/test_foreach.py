"""The Foreach operators and the optimisers, against PyTorch in double precision."""

import math

import pytest
import torch

from calls import Out, Rng, Scalar, call, updated
from composed import case, random_cases, rounded, widened
from test_refusals import INVALID, NULLPTR, refused

FUNCTIONS = "Abs Neg Sign Reciprocal Sqrt Exp Expm1 Log Log2 Log10 Log1p Sin Cos Tan Asin Acos Atan"
FUNCTIONS += " Sinh Cosh Tanh Sigmoid Erf Erfc"


def shapes(rng):
    return [rng.shape(most=200, least_size=0) for _ in range(rng.randint(1, 4))]


def small(rng, shape, dtype):
    """Not 0, and such that no power overflows."""
    x = rng.values(shape, dtype, 1)
    if dtype.is_floating_point or dtype.is_complex:
        return x + (x == 0)
    return x if dtype == torch.bool else (x.long() % 3 + 1).to(dtype)


def register(name, kinds, reference):
    """A letter for each input: a list of Tensors, a Scalar, a List of scalars, or a Vector."""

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


@case("ApplyAdamWV2", optional=("OptionalRef",))
def adamw(rng, dtype):
    shape, steps = rng.shape(least_size=0), rng.choice([0, 1, 1000])
    parameter, mean, gradient = (rng.values(shape, dtype) for _ in range(3))
    square, greatest = (rng.values(shape, dtype).abs() + 1 for _ in range(2))
    amsgrad, maximize = rng.random() < 0.5, rng.random() < 0.5
    state = [parameter, mean, square, greatest][: 3 + amsgrad]
    exact = [widened(x).clone() for x in state]
    numbers = {"lr": 0.125, "beta1": 0.875, "beta2": 0.96875, "weight_decay": 0.25, "eps": 0.0625}
    torch.optim._functional.adamw(
        exact[:1],
        [widened(gradient)],
        exact[1:2],
        exact[2:3],
        exact[3:],
        [torch.tensor(float(steps))],
        amsgrad=amsgrad,
        maximize=maximize,
        foreach=False,
        **numbers,
    )
    # The means are rounded to the dtype before the parameter's step reads them.
    sizes = widened(mean).abs() + widened(gradient).abs()
    expected = [rounded(x, x.abs() + sizes, dtype) for x in exact]
    expected[0] = (expected[0][0], expected[0][1] + torch.finfo(dtype).eps * sizes)
    step = torch.tensor(rng.choice([steps, [float(steps)]]))
    tensors = [*map(updated, state), *[None] * (not amsgrad), gradient, step]
    return [*tensors, *numbers.values(), amsgrad, maximize], expected


@case("FusedSgd")
def sgd(rng, dtype):
    sizes, scale = shapes(rng), rng.choice([None, torch.tensor(4.0)])
    lists = [[rng.values(shape, dtype) for shape in sizes] for _ in range(3)]
    weights, slopes, buffers = ([widened(x).clone() for x in each] for each in lists)
    slopes = [x / (scale or 1) for x in slopes]
    nesterov, maximize, is_first = (rng.random() < 0.5 for _ in range(3))
    numbers = {"weight_decay": 0.25, "momentum": 0.875, "lr": 0.125, "dampening": 0.5}
    buffers = [None] * len(sizes) if is_first else buffers
    options = {"nesterov": nesterov, "maximize": maximize, "foreach": False}
    torch.optim._functional.sgd(weights, [x.clone() for x in slopes], buffers, **numbers, **options)
    expected = [rounded(x, 30, dtype) for x in weights + slopes + buffers]
    arguments = [*(tuple(map(updated, each)) for each in lists), scale, *numbers.values()]
    return [*arguments, nesterov, maximize, is_first], expected


@case("ForeachNonFiniteCheckAndUnscale")
def unscale(rng, dtype):
    members = [rng.values(shape, dtype) for shape in shapes(rng)]
    rng.choice(members).view(-1)[-1:] = rng.choice([1, 1, math.inf, -math.inf, math.nan])
    before = rng.choice([0.0, 0.0, 1.0])
    found = torch.tensor([before if all(x.isfinite().all() for x in members) else 1.0])
    arguments = [tuple(map(updated, members)), updated(torch.tensor([before])), torch.tensor(0.25)]
    return arguments, [*((x / 4, 0) for x in members), (found, 0)]


@case("AmpUpdateScale", draws=30)
def update_scale(rng, dtype):
    scale = torch.tensor(rng.choice([1024, torch.finfo(dtype).max]), dtype=dtype)
    tracker, found = torch.tensor(rng.randint(0, 2), dtype=torch.int32), rng.random() < 0.3
    new_scale, new_tracker = scale.float().clone(), tracker.clone()
    torch._amp_update_scale_(new_scale, new_tracker, torch.tensor(float(found)), 2, 0.5, 3)
    new_scale = new_scale.to(dtype) if new_scale.to(dtype).isfinite() else scale
    arguments = [scale, tracker, torch.tensor([float(found)]), 2.0, 0.5, 3]
    return [*arguments, Out.like(scale), Out.like(tracker)], [(new_scale, 0), (new_tracker, 0)]


test_random_cases = random_cases(__name__)

X, ROW = torch.ones(2, 3), torch.ones(3)
OUTS, STEP = (Out.like(X),), torch.tensor(0.0)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("ForeachSqrt", [(X, X), OUTS], "out has 1"),
        ("ForeachMulList", [(X,), (ROW,), OUTS], "x2[0] has shape [3]"),
        ("ForeachDivScalarList", [(X,), (Scalar(1), Scalar(2)), OUTS], "scalars has 2"),
        ("ForeachAddcmulScalarList", [(X,), (X,), (X,), ROW, OUTS], "scalars has shape [3]"),
        ("ForeachRoundOffNumberV2", [(X,), Scalar(4), OUTS], "roundMode is 4"),
        ("ForeachNorm", [(X,), Scalar(2), OUTS], "out[0] has shape [2, 3]"),
        (
            "ApplyAdamWV2",
            [X, X, X, None, X, ROW, 1, 0, 0, 0, 0, False, False],
            "step has shape [3]",
        ),
        ("ApplyAdamWV2", [X, X, X, None, X, STEP, 1, 0, 1, 0, 0, False, False], "beta2 is 1"),
    ],
)
def test_a_rule(every_configuration, name, arguments, words):
    with refused(INVALID, name, words):
        call(Rng(), name, *arguments)


def test_amsgrad_needs_its_state(every_configuration):
    with refused(NULLPTR, "amsgrad needs it"):
        call(Rng(), "ApplyAdamWV2", X, X, X, None, X, STEP, 1, 0, 0, 0, 0, True, False)
