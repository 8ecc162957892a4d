"""An LSTM's cell, against PyTorch."""

import torch

from calls import Out
from composed import case, random_cases, rounded, widened


def step(gates, cell):
    """By PyTorch's own cell, with weights that pass the gates through."""
    width = gates.shape[1]
    weights = torch.eye(width).double(), torch.zeros(width, width // 4).double()
    return torch.lstm_cell(gates, (cell, cell), *weights)


def activated(gates):
    is_cell = torch.arange(gates.shape[1]) * 4 // gates.shape[1] == 2
    return torch.where(is_cell, gates.tanh(), gates.sigmoid())


def with_outs(arguments, exact, size, dtype):
    outs = [Out.like(x, dtype) for x in exact]
    return [*arguments, *outs], [rounded(x.detach(), size, dtype) for x in exact]


@case("ThnnFusedLstmCell", listed=2)
def cell(rng, dtype):
    rows, width = rng.randint(0, 5), rng.choice([1, 19])
    parts = [rng.values((rows, 4 * width), dtype, 1) for _ in range(2)]
    biases = [rng.choice([None, rng.values([4 * width], dtype, 1)]) for _ in range(2)]
    state = rng.values((rows, width), dtype, 1)
    gates = sum(widened(x) for x in parts + biases if x is not None)
    exact = [*step(gates, widened(state)), activated(gates)]
    return with_outs([*parts, state, *biases], exact, 5, dtype)


@case("ThnnFusedLstmCellBackward", listed=2)
def cell_gradient(rng, dtype):
    shape = rng.randint(1, 5), rng.choice([1, 19])
    gates = rng.values((shape[0], 4 * shape[1]), torch.float64, 1).requires_grad_()
    state, *above = (rng.values(shape, dtype, 1) for _ in range(3))
    above[rng.randrange(2)] = rng.choice([None, above[0]])
    wide = widened(state).requires_grad_()
    results = step(gates, wide)
    total = sum((x * y).sum() for x, y in zip(results, above, strict=True) if y is not None)
    exact = torch.autograd.grad(total, [gates, wide])
    saved = [x.detach().to(dtype) for x in (results[1], activated(gates))]
    # What was saved is rounded to the dtype.
    size = 2 * torch.finfo(dtype).eps / torch.finfo(torch.float32).eps
    return with_outs([*above, state, *saved, True], [*exact, exact[0].sum(0)], size, dtype)


test_random_cases = random_cases(__name__)
