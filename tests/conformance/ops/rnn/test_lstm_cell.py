"""An LSTM's cell and fake quantisation, against PyTorch."""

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


def with_results(arguments, dtype, values, mask):
    return [*arguments, Out.like(values, dtype), Out.like(mask)], [(values.to(dtype), 0), (mask, 0)]


@case("FakeQuantPerTensorAffineCachemask")
def per_tensor(rng, dtype):
    x, is_on = rng.values(rng.shape(), dtype), rng.choice([0, 1, 1])
    grid = [torch.tensor([0.3]), torch.tensor([3], dtype=torch.int32)]
    results = torch._fake_quantize_per_tensor_affine_cachemask_tensor_qparams(
        x.float(), *grid, torch.tensor([is_on]), -8, 7
    )
    if not is_on:
        results = x, torch.ones(x.shape, dtype=torch.bool)
    return with_results([x, *grid, float(is_on), -8, 7], dtype, *results)


@case("FakeQuantPerChannelAffineCachemask")
def per_channel(rng, dtype):
    x = rng.values(rng.shape(1), dtype)
    axis = rng.randrange(x.dim())
    scales = rng.values([x.shape[axis]], torch.float32, 0.3).abs() + 0.1
    rest = [scales, rng.indices(scales.shape, 7).int(), axis, -8, 7]
    results = torch.ops.aten.fake_quantize_per_channel_affine_cachemask(x.float(), *rest)
    return with_results([x, *rest], dtype, *results)


test_random_cases = random_cases(__name__)
