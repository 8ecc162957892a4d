"""The cases of the elementwise operators."""

from collections.abc import Iterator
from typing import Any

import torch

from bench.cases import (
    BF16,
    BOOL,
    F16,
    F32,
    F64,
    I8,
    I32,
    I64,
    Case,
    dense,
    dtype_name,
    rank8_permuted,
    simple_case,
    stepped,
    transposed,
)
from bench.operands import OUT, Function, Input, Scalar


def copied(function: Function) -> Function:
    """The baseline for a function that returns a view: it copies the view."""
    return lambda *x, out: function(*x).contiguous() if out is None else out.copy_(function(*x))


def with_out(name: str, *rest: object, **options: object) -> Function:
    """The baseline for an activation, whose wrapper in torch.nn.functional takes no `out`."""
    function = getattr(torch._C._nn, name)
    return lambda x, out: function(x, *rest, **options, **({} if out is None else {"out": out}))


# Element counts that fit the level 1, level 2 and level 3 caches, and one that does not.
SIZES = (4099, 100_003, 2**20, 2**24)
MID = 2**20


def unary_cases() -> Iterator[Case]:
    def unary(name: str, function: Function, x: Input, *rest: object) -> Case:
        return simple_case("unary", name, "", [x, *rest, OUT], [function])

    for count in SIZES:
        yield unary("Floor", torch.floor, dense(count))
        yield unary("Exp", torch.exp, dense(count))
    for dtype in (F16, BF16, F64):
        yield unary("Neg", torch.neg, dense(MID, dtype=dtype))
        yield unary("Sigmoid", torch.sigmoid, dense(MID, dtype=dtype))
    for name in ("Abs", "Sign", "Sin", "Tanh", "Atan", "Erf", "Sigmoid", "Expm1", "Asinh"):
        yield unary(name, getattr(torch, name.lower()), dense(MID))
    for name in ("Sqrt", "Rsqrt", "Log", "Log1p"):
        yield unary(name, getattr(torch, name.lower()), dense(MID, least=0.1))
    yield unary("Silu", with_out("silu"), dense(MID))
    yield unary("Gelu", with_out("gelu", approximate="tanh"), dense(MID))
    yield unary("Hardswish", with_out("hardswish"), dense(MID))
    yield unary("Relu", lambda x, out: torch.clamp_min(x, 0, out=out), dense(MID))
    yield unary(
        "Clamp", lambda x, out: torch.clamp(x, -1, 2, out=out), dense(MID), Scalar(-1), Scalar(2)
    )
    yield unary("IsPosInf", torch.isposinf, dense(MID))
    yield unary("BitwiseNot", torch.bitwise_not, dense(MID, dtype=I32))


def binary_cases() -> Iterator[Case]:
    def binary(
        name: str,
        function: Function,
        a: Input,
        b: Input | None = None,
        remark: str = "",
        target: str = "binary",
    ) -> Case:
        return simple_case(
            target,
            name,
            remark,
            [a, b or a, *([Scalar(1)] if name == "Add" else []), OUT],
            [function],
        )

    for count in SIZES:
        yield binary("Add", torch.add, dense(count))
        yield simple_case(
            "binary",
            "Muls",
            "",
            [dense(count), Scalar(0.5), OUT],
            [lambda x, out: torch.mul(x, 0.5, out=out)],
        )
    for dtype in (F16, BF16, F64, I8, I64):
        yield binary("Mul", torch.mul, dense(MID, dtype=dtype))
    for name, function in (
        ("Div", torch.div),
        ("PowTensorTensor", torch.pow),
        ("Atan2", torch.atan2),
        ("Maximum", torch.maximum),
        ("RemainderTensorTensor", torch.remainder),
        ("LtTensor", torch.lt),
    ):
        yield binary(name, function, dense(MID, least=0.1))
    yield binary("FloorDivide", torch.floor_divide, dense(MID, dtype=I32, least=1, most=999))
    yield binary("LogicalAnd", torch.logical_and, dense(MID, dtype=BOOL, least=0, most=2))
    for shape, other in (
        ((1024, 1003), (1003,)),
        ((1024, 1003), (1024, 1)),
        ((50_000, 20), (20,)),
        ((300_000, 3), (300_000, 1)),
    ):
        yield binary(
            "Add", torch.add, dense(*shape), dense(*other), "and " + "x".join(map(str, other))
        )
    yield binary("Add", torch.add, Input(stepped(MID, 2)), dense(MID), "step 2")
    yield binary("Add", torch.add, Input(rank8_permuted(5)), dense(*[5] * 8), "permuted")

    for count in (100_003, 2**22):
        for a, b in ((F16, F32), (I32, F32), (I8, I64), (BF16, F64)):
            yield binary(
                "Add",
                torch.add,
                dense(count, dtype=a),
                dense(count, dtype=b),
                "and " + dtype_name(b),
                "mixed",
            )
    for shape in ((256, 256), (1000, 1003), (2048, 2048), (4100, 4100)):
        for dtype in (F32, F16):
            yield binary(
                "Add",
                torch.add,
                Input(transposed(*shape), dtype),
                dense(*shape, dtype=dtype),
                "transposed",
                "transposed",
            )
    yield simple_case(
        "transposed", "Exp", "transposed", [Input(transposed(1000, 1003)), OUT], [torch.exp]
    )


def copy_cases() -> Iterator[Case]:
    def case(name: str, remark: str, arguments: list[Any], baseline: Function) -> Case:
        return simple_case("copies", name, remark, [*arguments, OUT], [baseline])

    def cast(dtype: torch.dtype) -> Function:
        return lambda x, out: x.to(dtype) if out is None else out.copy_(x)

    square, mask = dense(1024, 1003), dense(1024, 1003, dtype=BOOL, least=0, most=2)
    for source, target in ((F32, F16), (BF16, F32), (F32, I32), (I64, F32), (I8, F64)):
        yield case(
            "Cast", "to " + dtype_name(target), [dense(MID, dtype=source), target], cast(target)
        )
    yield case("Cast", "to float16", [dense(2**25), F16], cast(F16))
    yield case(
        "Permute",
        "0 2 1 3",
        [dense(8, 128, 12, 64), [0, 2, 1, 3]],
        copied(lambda x: x.permute(0, 2, 1, 3)),
    )
    yield case(
        "Permute",
        "0 2 3 1",
        [dense(8, 64, 56, 56), [0, 2, 3, 1]],
        copied(lambda x: x.permute(0, 2, 3, 1)),
    )
    for dim in (0, 1):
        yield case(
            "Cat",
            f"dim {dim}",
            [(dense(512, 500),) * 4, dim],
            lambda *x, out, dim=dim: torch.cat(x, dim, out=out),
        )
        yield case("Flip", f"dim {dim}", [square, [dim]], lambda x, out, dim=dim: x.flip(dim))
    yield case("Repeat", "4 4", [dense(256, 250), [4, 4]], lambda x, out: x.repeat(4, 4))
    yield case("Tril", "", [square, 0], lambda x, out: torch.tril(x, out=out))
    yield case("SWhere", "", [mask, square, square], torch.where)
    yield case(
        "Arange",
        "1048576",
        [Scalar(0), Scalar(MID / 2), Scalar(0.5)],
        lambda out: torch.arange(0, MID / 2, 0.5, out=out),
    )
    yield case(
        "Linspace",
        "1048576",
        [Scalar(0), Scalar(1), MID],
        lambda out: torch.linspace(0, 1, MID, out=out),
    )
    yield case("Eye", "1024", [1024, 1024], lambda out: torch.eye(1024, out=out))
    yield simple_case(
        "copies",
        "InplaceMaskedFillScalar",
        "",
        [square, mask, Scalar(1)],
        [lambda x, m, out: x.masked_fill_(m, 1)],
    )


def cases() -> list[Case]:
    return [*unary_cases(), *binary_cases(), *copy_cases()]
