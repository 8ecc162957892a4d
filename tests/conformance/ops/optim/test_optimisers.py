"""The fused optimisers and the gradient scaler, against PyTorch in double precision."""

import math

import pytest
import torch

from calls import Out, Rng, call, updated
from composed import case, random_cases, rounded, widened
from ops.foreach.test_foreach import shapes
from test_refusals import INVALID, NULLPTR, refused


@case("ApplyAdamWV2", optional=("OptionalRef",))
def adamw(rng, dtype):
    shape, steps = rng.shape(least_size=0), rng.choice([0, 1, 1000])
    parameter, mean, gradient = (rng.values(shape, dtype) for _ in range(3))
    square, max_square = (rng.values(shape, dtype).abs() + 1 for _ in range(2))
    amsgrad, maximize = rng.random() < 0.5, rng.random() < 0.5
    state = [parameter, mean, square, max_square][: 3 + amsgrad]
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
    # The moments are rounded to the dtype before the parameter's step reads them.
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
    weights, gradients, buffers = ([widened(x).clone() for x in each] for each in lists)
    gradients = [x / (scale or 1) for x in gradients]
    nesterov, maximize, is_first = (rng.random() < 0.5 for _ in range(3))
    numbers = {"weight_decay": 0.25, "momentum": 0.875, "lr": 0.125, "dampening": 0.5}
    buffers = [None] * len(sizes) if is_first else buffers
    options = {"nesterov": nesterov, "maximize": maximize, "foreach": False}
    torch.optim._functional.sgd(
        weights, [x.clone() for x in gradients], buffers, **numbers, **options
    )
    expected = [rounded(x, 30, dtype) for x in weights + gradients + buffers]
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

X, ROW, STEP = torch.ones(2, 3), torch.ones(3), torch.tensor(0.0)


@pytest.mark.parametrize(
    ("step", "beta2", "words"), [(ROW, 0, "step has shape [3]"), (STEP, 1, "beta2 is 1")]
)
def test_a_rule(every_configuration, step, beta2, words):
    with refused(INVALID, "ApplyAdamWV2", words):
        call(Rng(), "ApplyAdamWV2", X, X, X, None, X, step, 1, 0, beta2, 0, 0, False, False)


def test_amsgrad_needs_its_state(every_configuration):
    with refused(NULLPTR, "amsgrad needs it"):
        call(Rng(), "ApplyAdamWV2", X, X, X, None, X, STEP, 1, 0, 0, 0, 0, True, False)
