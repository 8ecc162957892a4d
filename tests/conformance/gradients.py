"""References in double precision for the cases of layers, with their gradients by autograd."""

import torch

from calls import Out
from composed import rounded, widened


def pulled_back(function, gradient, *inputs):
    """The gradients of the inputs, in double."""
    wide = [widened(x).detach().requires_grad_() for x in inputs]
    return torch.autograd.grad(function(*wide), wide, widened(gradient), materialize_grads=True)


def masked(rng, expectations):
    """A mask that asks for some of a gradient's outputs, those outputs, and what they must hold."""
    mask = [rng.random() < 0.7 for _ in expectations]
    mask[rng.randrange(len(mask))] = True
    pairs = list(zip(expectations, mask, strict=True))
    outs = [Out.like(each[0]) if is_wanted else None for each, is_wanted in pairs]
    return mask, outs, [each for each, is_wanted in pairs if is_wanted]


def linear_forward(function, x):
    """For a function that weighs a few elements."""
    return rounded(function(widened(x)), 4 * largest(x), x.dtype)


def linear_backward(rng, function, x):
    """A gradient of the output, and what becomes of it."""
    gradient = rng.values(function(widened(x)).shape, x.dtype)
    (exact,) = pulled_back(function, gradient, x)
    (sizes,) = pulled_back(function, gradient.abs().to(gradient.dtype), x)
    return gradient, rounded(exact, sizes.abs() + 4 * largest(gradient), x.dtype)


def largest(x):
    return widened(x).abs().max() if x.numel() else 0
