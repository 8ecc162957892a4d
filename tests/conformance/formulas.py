"""A row of cases for each elementwise operator: its inputs, and PyTorch's way to the result."""

import ctypes
import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import torch
import torch.nn.functional as F

from cases import INTEGERS

LIBM = ctypes.CDLL("libm.so.6")
LIBM.fmaf.restype, LIBM.fma.restype = ctypes.c_float, ctypes.c_double


@dataclass
class Row:
    # A letter for each input: Tensor, Scalar, Alpha, or a scalar that Keeps the tensor's dtype.
    inputs: str
    reference: Callable
    # The result's dtype: "promoted", "same" (also as the output's), "floating" or "bool".
    result: str = "promoted"
    ulps: float = 0  # of the computing type, against float64
    numbers: tuple = ((),)  # the sets of plain arguments to try
    signed_zeros: bool = True


def library(function, ulps, inputs="T"):
    return Row(inputs, function, "floating", ulps)


def kept_if_integer(function):
    return lambda x, *rest: function(x, *rest) if x.is_floating_point() else x


def round_decimals(x, decimals):
    if x.is_floating_point():
        is_whole_already = x.abs() * 10.0**decimals >= 2 / torch.finfo(x.dtype).eps
        return torch.where(is_whole_already, x, torch.round(x, decimals=decimals))
    rounded = [(round(value, decimals) + 2**63) % 2**64 - 2**63 for value in x.flatten().tolist()]
    return torch.tensor(rounded, dtype=torch.int64).view(x.shape).to(x.dtype)


def fmod(a, b):
    """NumPy's, since PyTorch's gives NaN where the quotient overflows."""
    a, b = torch.broadcast_tensors(a, b)
    with np.errstate(all="ignore"):
        return torch.as_tensor(np.fmod(a.numpy(), b.numpy()))


def remainder(a, b):
    rest = fmod(a, b)
    return torch.where((rest != 0) & ((rest < 0) != (b < 0)), rest + b, rest)


def dividing(floats, integers, by_zero, by_minus_one):
    """PyTorch raises for a zero divisor, and crashes on the most negative integer over -1."""

    def reference(a, b):
        if a.is_floating_point():
            return floats(a, b)
        is_minus_one = (b == -1) & b.dtype.is_signed
        result = integers(a, torch.where((b == 0) | is_minus_one, 1, b))
        return torch.where(b == 0, by_zero * a, torch.where(is_minus_one, by_minus_one(a), result))

    return reference


def true_divide(a, b):
    """The vendor gives a zero complex divisor no special care."""
    return torch.where(b == 0, torch.nan, a / b) if a.is_complex() else a / b


def divide(a, b, mode):
    def quotient(x, y):
        return torch.div(x, y, rounding_mode=[None, "trunc", "floor"][mode])

    def exact(x, y):
        """PyTorch's own rounds twice."""
        x, y = torch.broadcast_tensors(x, y)
        whole, results = [None, math.trunc, math.floor][mode], quotient(x, y).flatten().tolist()
        for i, (p, q, plain) in enumerate(
            zip(*(t.flatten().tolist() for t in (x, y, x / y)), strict=True)
        ):
            if 0 < abs(plain) < math.inf:
                results[i] = math.copysign(whole(Fraction(p) / Fraction(q)), plain)
            elif math.isfinite(p) and math.isinf(plain):
                results[i] = plain
        return torch.tensor(results, dtype=torch.float64).view(x.shape).to(x.dtype)

    return dividing(exact, quotient, 0, torch.neg)(a, b) if mode else true_divide(a, b)


def scaled(a, b, alpha):
    """With one rounding, as in PyTorch's vector loops."""
    if not a.is_floating_point():
        return a + b * alpha
    fma = getattr(LIBM, "fmaf" if a.dtype == torch.float32 else "fma")
    fma.argtypes = [fma.restype] * 3
    a, b = (each.contiguous().clone() for each in torch.broadcast_tensors(a, b))
    return a.map_(b, lambda x, y: fma(y, alpha.item(), x))


def power(a, b):
    return torch.pow(a.long(), b.long()).to(a.dtype) if a.dtype in INTEGERS else torch.pow(a, b)


def hardswish(x):
    """PyTorch's overflows on the way."""
    return torch.where(x > torch.finfo(x.dtype).max / 6, x, F.hardswish(x))


def clamp(x, least, most):
    return torch.maximum(torch.minimum(x, most), least)


def elu(x, alpha, scale, input_scale):
    return torch.where(x > 0, x * scale, torch.expm1(x * input_scale) * (alpha * scale))


def gelu(x, approximate=1):
    return x * (
        1
        + (
            torch.tanh((2 / torch.pi) ** 0.5 * (x + 0.044715 * x**3))
            if approximate
            else torch.erf(x / 2**0.5)
        )
    ).div(2)


FMOD = dividing(fmod, torch.fmod, 1, torch.zeros_like)
REMAINDER = dividing(remainder, torch.remainder, 1, torch.zeros_like)
MODES = ((0,), (1,), (2,))

ROWS = {
    "Floor": Row("T", kept_if_integer(torch.floor), "same"),
    "Ceil": Row("T", kept_if_integer(torch.ceil), "same"),
    "Trunc": Row("T", torch.trunc, "same"),
    "Round": Row("T", torch.round, "same"),
    "RoundDecimals": Row("T", round_decimals, "same", numbers=((0,), (2,), (-1,), (-30,))),
    "Abs": Row("T", torch.abs, "same"),
    "Neg": Row("T", torch.neg),
    "Sign": Row("T", torch.sgn, "same", signed_zeros=False),
    "Signbit": Row("T", torch.signbit, "bool"),
    "Reciprocal": Row("T", torch.reciprocal, "floating"),
    "Sqrt": library(torch.sqrt, 0.5),
    "Rsqrt": library(torch.rsqrt, 1.5),
    "Exp": library(torch.exp, 1),
    "Exp2": library(torch.exp2, 1),
    "Expm1": library(torch.expm1, 1),
    "Log": library(torch.log, 3.5),
    "Log2": library(torch.log2, 3.5),
    "Log10": library(torch.log10, 1),
    "Log1p": library(torch.log1p, 1),
    "Sin": library(torch.sin, 3.5),
    "Cos": library(torch.cos, 3.5),
    "Tan": library(torch.tan, 3.5),
    "Asin": library(torch.asin, 3.5),
    "Acos": library(torch.acos, 3.5),
    "Atan": library(torch.atan, 3.5),
    "Sinh": library(torch.sinh, 3.5),
    "Cosh": library(torch.cosh, 3.5),
    "Tanh": library(torch.tanh, 3.5),
    "Asinh": library(torch.asinh, 1.5),
    "Acosh": library(torch.acosh, 1),
    "Atanh": library(torch.atanh, 1.5),
    "Erf": library(torch.erf, 1),
    "Erfc": library(torch.erfc, 1.5),
    "Sigmoid": library(torch.sigmoid, 3),
    "Relu": Row("T", torch.relu, "same", signed_zeros=False),
    "Silu": Row("T", F.silu, ulps=4),
    "Gelu": Row("T", gelu, "same", 4),
    "GeluV2": Row("T", gelu, "same", 4, numbers=((0,), (1,))),
    "Hardswish": Row("T", hardswish),
    "Hardsigmoid": Row("T", F.hardsigmoid),
    "LeakyRelu": Row("TK", lambda x, slope: F.leaky_relu(x, slope.item())),
    "Elu": Row("TKKK", elu, ulps=8),
    "LogicalNot": Row("T", torch.logical_not, "bool"),
    "BitwiseNot": Row("T", torch.bitwise_not),
    "IsFinite": Row("T", torch.isfinite, "bool"),
    "IsInf": Row("T", torch.isinf, "bool"),
    "IsPosInf": Row("T", torch.isposinf, "bool"),
    "IsNegInf": Row("T", torch.isneginf, "bool"),
    "NanToNum": Row("T", torch.nan_to_num, "same", numbers=((0.5, 99.0, -7.0),)),
    "Clamp": Row("TKK", clamp, "same", signed_zeros=False),
    "ClampMin": Row("TK", torch.maximum, "same", signed_zeros=False),
    "ClampMax": Row("TS", torch.minimum, signed_zeros=False),
    "ClampTensor": Row("TTT", clamp, signed_zeros=False),
    "ClampMinTensor": Row("TT", torch.maximum, signed_zeros=False),
    "ClampMaxTensor": Row("TT", torch.minimum, signed_zeros=False),
    "Add": Row("TTA", scaled),
    "Adds": Row("TSA", scaled),
    "Sub": Row("TTA", lambda a, b, alpha: scaled(a, -b, alpha)),
    "Subs": Row("TSA", lambda a, b, alpha: scaled(a, -b, alpha)),
    "Rsub": Row("TTA", lambda a, b, alpha: scaled(b, -a, alpha)),
    "Rsubs": Row("TSA", lambda a, b, alpha: scaled(b, -a, alpha)),
    "Mul": Row("TT", torch.mul),
    "Muls": Row("TS", torch.mul),
    "Div": Row("TT", true_divide, "floating"),
    "Divs": Row("TS", true_divide, "floating"),
    "DivMod": Row("TT", divide, numbers=MODES),
    "DivMods": Row("TS", divide, numbers=MODES),
    "FloorDivide": Row("TT", lambda a, b: divide(a, b, 2)),
    "FloorDivides": Row("TS", lambda a, b: divide(a, b, 2)),
    "FmodTensor": Row("TT", FMOD),
    "FmodScalar": Row("TS", FMOD),
    "RemainderTensorTensor": Row("TT", REMAINDER),
    "RemainderTensorScalar": Row("TS", REMAINDER),
    "RemainderScalarTensor": Row("ST", REMAINDER),
    "PowTensorTensor": Row("TT", power, ulps=1),
    "PowTensorScalar": Row("TS", power, ulps=2),
    "PowScalarTensor": Row("ST", power, ulps=1),
    "Maximum": Row("TT", torch.maximum, signed_zeros=False),
    "Minimum": Row("TT", torch.minimum, signed_zeros=False),
    "Atan2": library(torch.atan2, 3.5, "TT"),
    **{
        name + form: Row(inputs, getattr(torch, name.lower()), "bool")
        for name in ("Eq", "Ne", "Lt", "Le", "Gt", "Ge")
        for form, inputs in (("Tensor", "TT"), ("Scalar", "TS"))
    },
    **{
        "Logical" + name: Row("TT", getattr(torch, "logical_" + name.lower()), "bool")
        for name in ("And", "Or", "Xor")
    },
    **{
        "Bitwise" + name + form: Row(inputs, getattr(torch, "bitwise_" + name.lower()))
        for name in ("And", "Or", "Xor")
        for form, inputs in (("Tensor", "TT"), ("Scalar", "TS"))
    },
}
