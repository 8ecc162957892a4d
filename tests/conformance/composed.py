"""The registry of random test cases. A family's test module registers one for each operator.

A case takes rng and a dtype. It returns the arguments, and an expected value and a tolerance for
each output. test_operator_refusals.py spoils the same arguments, one at a time.
"""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest
import torch

from calls import ACCEPTED, Out, Rng, assert_same, call, with_in_place


@dataclass
class Case:
    draw: Callable
    listed: int  # the position of the argument whose dtypes the operator lists
    optional: tuple  # the parameters that may be NULL, besides those named *Optional
    draws: int  # the number of random calls for each dtype
    any_shape: bool  # the caller chooses the output's shape


CASES, BITWISE_CASES = {}, {}


def case(*names, listed=0, optional=(), draws=10, any_shape=False):
    """An in-place variant shares its out-of-place form's case, unless it has its own."""

    def register(draw):
        CASES.update(dict.fromkeys(names, Case(draw, listed, optional, draws, any_shape)))
        return draw

    return register


def import_every_family():
    """Registers every case, for the tests that go through all operators."""
    for path in sorted(Path(__file__).parent.glob("ops/*/test_*.py")):
        importlib.import_module(f"ops.{path.parent.name}.{path.stem}")


def case_of(name):
    return CASES.get(name) or CASES.get(name.removeprefix("Inplace"))


def random_cases(module):
    """The test of the cases that a module has registered."""
    names = [name for name, each in CASES.items() if each.draw.__module__ == module]

    @pytest.mark.parametrize("name", dict.fromkeys(with_in_place(names)))
    def test(every_configuration, name):
        rng, own = Rng(name), case_of(name)
        for dtype in ACCEPTED[name] * own.draws:
            arguments, expectations = own.draw(rng, dtype)
            results = call(rng, name, *arguments)
            results = results if isinstance(results, list) else [results]
            for result, (expected, tolerance) in zip(results, expectations, strict=True):
                assert_same(result, expected, tolerance, signed_zeros=False)

    return test


def bitwise_cases(draws):
    """The test of operators that only move values, so that even the sign of a zero must match.

    `draws` maps a name to a function of rng and a dtype, which returns arguments and a result.
    """
    BITWISE_CASES.update(draws)

    @pytest.mark.parametrize("name", with_in_place(draws))
    def test(every_configuration, name):
        rng, draw = Rng(name), draws.get(name) or draws[name.removeprefix("Inplace")]
        for dtype in ACCEPTED[name] * 8:
            arguments, expected = draw(rng, dtype)
            assert_same(call(rng, name, *arguments), expected)

    return test


def exact_case(inputs, expected):
    return [*inputs, Out.like(expected)], [(expected, 0)]


def floating(dtype):
    return dtype if dtype.is_floating_point or dtype.is_complex else torch.float32


def widened(x):
    return x.to(torch.promote_types(x.dtype, torch.float64))


def rounded(exact, sizes, dtype):
    """The result and its tolerance: one rounding to dtype, and a few of terms as big as `sizes`."""
    if not (dtype.is_floating_point or dtype.is_complex):
        return exact.long().to(dtype), 0
    own = torch.finfo(dtype)
    summed = min(own.eps, torch.finfo(torch.float32).eps)
    return exact.to(dtype), own.eps * (exact.abs() + own.tiny) + 16 * summed * sizes


def autograd(function, gradient, *inputs):
    """The gradient of each input, from PyTorch in double precision."""
    inputs = [widened(x).requires_grad_() for x in inputs]
    return torch.autograd.grad(function(*inputs), inputs, widened(gradient))


def differentiated(function, gradients, *inputs):
    """The outputs, and the gradient of each input, from PyTorch in double precision."""
    inputs = [widened(x).requires_grad_() for x in inputs]
    outputs = function(*inputs)
    found = torch.autograd.grad(
        outputs, inputs, [widened(g) for g in gradients], materialize_grads=True
    )
    return [each.detach() for each in outputs], found


def near(exact, dtype, roundings=4):
    """For a result of many steps: some roundings of its largest element, or of 1."""
    largest = exact.abs().nan_to_num(0, 0, 0).max().item() if exact.numel() else 0
    eps = max(torch.finfo(dtype).eps, 8 * torch.finfo(torch.float32).eps)
    return exact.to(dtype), roundings * eps * max(largest, 1)
