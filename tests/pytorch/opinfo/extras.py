"""OpInfos for calls that PyTorch's own list lacks, such as the wheel's `npu_*` functions."""

from functools import partial

import torch
from torch.testing import make_tensor
from torch.testing._internal.common_dtype import all_types_and, floating_types_and
from torch.testing._internal.opinfo.core import OpInfo, SampleInput

HALVES = torch.float16, torch.bfloat16


def extra(name, op, dtypes, samples):
    def sample_inputs(_, device, dtype, requires_grad, **kwargs):
        return samples(partial(make_tensor, device=device, dtype=dtype))

    return OpInfo(name, op=op, dtypes=dtypes, sample_inputs_func=sample_inputs, supports_out=False)


def diagonals(make):
    for shape in (3, 3), (7, 2), (2, 5), (3, 3, 3):
        yield from (SampleInput(make(shape), 1, wrap) for wrap in (False, True))


def rms_norm(x, gamma):
    if x.is_cpu:
        return torch.rms_norm(x, gamma.shape, gamma, 1e-6)
    return torch.ops.npu.npu_rms_norm(x, gamma, 1e-6)[0]


def gelu(x, form):
    function = torch.nn.functional.gelu if x.is_cpu else torch.ops.npu.npu_gelu
    return function(x, approximate=form)


EXTRAS = [
    extra(
        "fill_diagonal_", torch.Tensor.fill_diagonal_, all_types_and(torch.bool, *HALVES), diagonals
    ),
    extra(
        "npu_rms_norm",
        rms_norm,
        floating_types_and(*HALVES),
        lambda make: (SampleInput(make(2, 3, 40), make(tail)) for tail in [(40,), (3, 40)]),
    ),
    extra(
        "npu_gelu",
        gelu,
        floating_types_and(*HALVES),
        lambda make: (SampleInput(make(5, 20), form) for form in ("none", "tanh")),
    ),
]
