"""How far a result may lie from its reference, and the comparison of the two."""

import math
import re

import torch

# Operators that only move or choose values, and so get no tolerance.
EXACT_OPERATORS = re.compile(
    r"aclnn(Inplace)?(Copy|Cast|Cat|Stack|Repeat.*|Flip|Roll|Tri[lu]|SWhere|Take|Gather.*|Index"
    r"|Index(Select|Copy|Fill.*)|Embedding|Masked(Fill|Select|Scatter).*|Fill.*|Zero|One|Eye"
    r"|Permute|.*Pad(Nd|\dd)|Sort|Topk|Am(ax|in)|M(ax|in)(imum|Dim)?|Clamp.*|Relu|Neg|Abs)"
)
# These add many terms of either sign, so a small result carries the rounding errors of large terms.
CANCELLING_OPERATORS = re.compile(r"aclnn(Convolution|GridSampler|FlashAttention).*")
# The defaults of torch.testing.assert_close, as (relative, absolute).
TOLERANCES = {
    torch.float16: (1e-3, 1e-5),
    torch.bfloat16: (1.6e-2, 1e-5),
    torch.float32: (1.3e-6, 1e-5),
    torch.complex64: (1.3e-6, 1e-5),
    torch.float64: (1e-7, 1e-7),
    torch.complex128: (1e-7, 1e-7),
}
WIDER = {
    torch.float16: torch.float64,
    torch.bfloat16: torch.float64,
    torch.float32: torch.float64,
    torch.complex64: torch.complex128,
}
# A gradient may be two bits less accurate than PyTorch's own, since another order of the same
# sums gives errors of the same magnitude but not the same errors.
GRADIENT_ERROR_RATIO = 4


def widened(value):
    """A tensor, or a `dtype` argument, in double precision."""
    if torch.is_tensor(value):
        return value.to(WIDER.get(value.dtype, value.dtype))
    return WIDER.get(value, value) if isinstance(value, torch.dtype) else value


def count_roundings(launched):
    """How often the launched operators may round on the way to a result."""
    roundings = sum(not EXACT_OPERATORS.fullmatch(name) for name in launched)
    roundings += "aclnnAddbmm" in launched  # the CPU adds the batches' products one at a time
    return roundings + 3 * any(map(CANCELLING_OPERATORS.fullmatch, launched))


def largest_finite(tensor):
    return tensor.abs().nan_to_num(0, 0, 0).max().item() if tensor.numel() else 0


def gradient_allowances(narrow, precise):
    """The absolute error to allow each gradient of a call, from PyTorch's own against float64.

    A kink of the function or a fault of PyTorch's could make that error as large as the gradient.
    So no allowance exceeds half the dtype's digits of the call's largest gradient, counting those
    of the outputs, which are about 1.
    """
    scale = max([1, *(largest_finite(each) for each in precise if each is not None)])
    return [
        0
        if own is None
        else min(
            GRADIENT_ERROR_RATIO * largest_finite(widened(own) - wide),
            math.sqrt(torch.finfo(own.dtype).eps) * scale,
        )
        for own, wide in zip(narrow, precise, strict=True)
    ]


def form_of(value):
    """The dtype and shape of a tensor, or the type of anything else."""
    return (value.dtype, list(value.shape)) if torch.is_tensor(value) else type(value).__name__


def value_mismatch(ours, theirs, roundings, allowance=0):
    """Describes the first element that is too far from the reference, or returns None."""
    if not torch.is_tensor(ours):
        both_nan = ours != ours and theirs != theirs
        return None if ours == theirs or both_nan else f"is {ours}, not {theirs}"
    theirs = theirs.to(ours.dtype)
    if ours.dtype == torch.complex32:
        ours, theirs = ours.to(torch.complex64), theirs.to(torch.complex64)
    if torch.equal(ours, theirs):
        return None
    if ours.dtype in TOLERANCES:
        relative, absolute = TOLERANCES[ours.dtype] if roundings else (0, 0)
        if roundings > 1:
            # Each operator of a composition rounds values about as large as the largest result.
            # Many such errors add up like a random walk, by the square root of their number.
            growth = min(roundings, 2 * math.sqrt(roundings))
            absolute += growth * torch.finfo(ours.dtype).eps * largest_finite(theirs)
        absolute += allowance if roundings else 0
        agrees = torch.isclose(widened(ours), widened(theirs), relative, absolute, equal_nan=True)
    else:
        agrees = ours == theirs
    if agrees.all():
        return None
    at = tuple((~agrees).nonzero()[0].tolist())
    return f"has {ours[at].item()} at {list(at)}, not {theirs[at].item()}"
