"""The gradient of softmax, against PyTorch in double precision."""

import torch

from calls import Out
from composed import case, random_cases, rounded, widened


@case("SoftmaxBackward")
def softmax_backward(rng, dtype):
    gradient = rng.values(rng.shape(least_size=0), dtype)
    dim = rng.randrange(-max(gradient.dim(), 1), max(gradient.dim(), 1))
    y = widened(rng.values(gradient.shape, dtype)).softmax(dim).to(dtype)
    exact = torch._softmax_backward_data(widened(gradient), widened(y), dim, torch.float64)
    terms = widened(gradient).abs() * widened(y)
    sizes = terms + widened(y) * terms.sum(dim, keepdim=True)
    return [gradient, y, dim, Out.like(y)], [rounded(exact, sizes, dtype)]


test_random_cases = random_cases(__name__)
