"""What each operator refuses, and that each has test cases at all."""

import itertools

import pytest
import torch

import acl
import composed
from acl import DTYPE_CODES, Layout
from calls import ACCEPTED, TABLE, Call, Out, Placed, Rng, Scalar, with_in_place
from formulas import ROWS
from ops.activation import test_softmax
from ops.indexing import test_indexing
from ops.matmul import test_matmul
from ops.norm import test_layer_norm
from ops.reduction import test_reductions
from test_refusals import INVALID, NULLPTR, refused

composed.import_every_family()

ALONG_AXES = test_reductions.CASES | test_softmax.CASES
OWN_TESTS = test_layer_norm.OWN_TESTS + test_matmul.OWN_TESTS
NAMES = with_in_place(
    [
        *ROWS,
        *composed.BITWISE_CASES,
        *test_indexing.CASES,
        *composed.CASES,
        *ALONG_AXES,
        *OWN_TESTS,
    ]
)
F32, I64 = torch.float32, torch.int64
X, ROW, INTEGERS, MASK = (
    torch.ones(2, 3),
    torch.ones(3),
    torch.ones(2, 3, dtype=I64),
    torch.ones(2, 3, dtype=torch.bool),
)
OUT, INDEX, ONE = Out.like(X), torch.tensor([0, 1]), Scalar(1)
NORM_OUT = Out((2, 1), F32)


def test_every_exported_operator_has_cases():
    assert {TABLE[name]["name"] for name in NAMES} == set(acl.OPERATORS)


def valid_arguments(name, *seed):
    """With no Out for an in-place operator."""
    base, dtype, rng = name.removeprefix("Inplace"), ACCEPTED[name][0], Rng(name, *seed)
    if base in ROWS:
        row, x = ROWS[base], X.to(dtype)
        inputs = [x if kind == "T" else ONE for kind in row.inputs]
        arguments = [
            *inputs,
            *row.numbers[-1],
            Out.like(x, torch.bool if row.result == "bool" else dtype),
        ]
    elif base in ALONG_AXES:
        arguments, expected, _ = ALONG_AXES[base](rng, X.clone())
        arguments.append(Out.like(expected))
    elif base in OWN_TESTS:
        arguments = {
            "LayerNorm": [X, [3], ROW, ROW, 1e-5, OUT, NORM_OUT, NORM_OUT],
            "RmsNorm": [X, ROW, 1e-5, OUT, NORM_OUT],
            "BatchMatMul": [X[None], X.T[None], Out((1, 2, 2), F32), 0],
        }.get(base, [X, X.T, Out((2, 2), F32), 0])
    elif composed.case_of(name):
        arguments, _ = composed.case_of(name).draw(rng, dtype)
    else:
        cases = composed.BITWISE_CASES | test_indexing.CASES
        arguments, _ = (cases.get(name) or cases[base])(rng, dtype)
    return arguments[: len(TABLE[name]["parameters"])]


def plan(name, arguments):
    made = Call(Rng(), name, *arguments)
    acl.check(acl.lib.aclDestroyAclOpExecutor(acl.plan(made.name, *made.arguments)[1]))


def replaced(arguments, position, value):
    return [*arguments[:position], value, *arguments[position + 1 :]]


@pytest.mark.parametrize("name", NAMES)
def test_each_argument_spoiled(lenient_device, name):
    arguments = valid_arguments(name)
    plan(name, arguments)
    optional = composed.case_of(name).optional if composed.case_of(name) else ()
    for position, (parameter, argument) in enumerate(
        zip(TABLE[name]["parameters"], arguments, strict=True)
    ):
        is_optional = parameter.endswith(("Optional", *optional)) or (
            name in ("Clamp", "ClampTensor") and parameter.startswith("clip")
        )
        if isinstance(argument, torch.Tensor | Out | Scalar | tuple | list) and not is_optional:
            with refused(NULLPTR, name, parameter, "NULL"):
                plan(name, replaced(arguments, position, None))
        if isinstance(argument, Scalar):
            with refused(INVALID, parameter, "ACL_HIFLOAT8"):
                plan(name, replaced(arguments, position, acl.Scalar(torch.tensor(0), 34)))
        if not isinstance(argument, torch.Tensor | Out):
            continue
        layout = Layout.dense(*argument.shape)
        spoiled = {
            "format 12": acl.Tensor(None, argument.dtype, layout, 12),
            "ACL_HIFLOAT8": acl.Tensor(None, 34, layout),
        }
        if (name, position) != ("Take", 0):
            spoiled["rank 9"] = acl.Tensor(None, argument.dtype, Layout.dense(*[1] * 9))
        if isinstance(argument, Out) and not getattr(composed.case_of(name), "any_shape", False):
            spoiled["has shape"] = Out((*argument.shape[1:], 1234), argument.dtype)
        for words, tensor in spoiled.items():
            with refused(INVALID, name, parameter, words):
                plan(name, replaced(arguments, position, tensor))


@pytest.mark.parametrize("name", with_in_place(ROWS))
def test_only_the_listed_dtypes_of_a_formula(name):
    row, arguments = ROWS[name.removeprefix("Inplace")], valid_arguments(name)
    for chip, dtype in itertools.product(["Ascend910B3", "Ascend910A"], DTYPE_CODES):
        if dtype in ACCEPTED[name] and (chip, dtype) != ("Ascend910A", torch.bfloat16):
            continue
        inputs = [X.to(dtype) if kind == "T" else Scalar(True) for kind in row.inputs]
        rest = [
            Out.like(X, dtype) if isinstance(each, Out) else each
            for each in arguments[len(inputs) :]
        ]
        with acl.started({"FOOTHILL_SOC": chip}), refused(INVALID, name, "dtype"):
            plan(name, inputs + rest)


@pytest.mark.parametrize(
    "name", [name for name in NAMES if name.removeprefix("Inplace") not in ROWS]
)
def test_only_the_listed_dtypes_of_the_others(lenient_device, name):
    arguments = valid_arguments(name)
    position = {"SWhere": 1, "Arange": 3, "Linspace": 3, "Eye": 2}.get(name, 0)
    if composed.case_of(name):
        position = composed.case_of(name).listed
    members = arguments[position] if isinstance(arguments[position], tuple) else ()
    for dtype in set(DTYPE_CODES) - set(ACCEPTED[name]):
        spoiled = Out((2, 3), dtype)
        given = replaced(arguments, position, (spoiled, *members[1:]) if members else spoiled)
        with refused(INVALID, name, "dtype"):
            plan(
                name,
                replaced(given, 1, spoiled) if name in ("BatchMatMul", "Matmul", "Mm") else given,
            )


@pytest.mark.parametrize(
    "name", [name for name, row in ROWS.items() if TABLE[name]["confirmed"] is False]
)
def test_an_unconfirmed_list_has_all_that_pytorch_accepts(name):
    function = {
        "PowTensorScalar": lambda x, _: x.pow(5),
        "Add": lambda x, y, _: x + y,
        "Subs": lambda x, *_: x - 1,
        "Rsub": lambda x, y, _: y - x,
        "Rsubs": lambda x, *_: 1 - x,
    }
    function |= {
        "Ceil": torch.ceil,
        "ClampMax": lambda x, _: x.clamp_max(True),
        "Elu": lambda x, *_: torch.nn.functional.elu(x),
        "PowTensorTensor": torch.pow,
    }
    function |= {
        "DivMod": torch.div,
        "FloorDivide": torch.floor_divide,
        "FloorDivides": torch.floor_divide,
        "FmodScalar": torch.fmod,
    }
    function |= dict.fromkeys(["RemainderTensorTensor", "RemainderTensorScalar"], torch.remainder)
    for dtype in set(DTYPE_CODES) - set(ACCEPTED[name]):
        with pytest.raises((RuntimeError, TypeError)):
            function.get(name, ROWS[name].reference)(*[X.to(dtype)] * len(ROWS[name].inputs))


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        (
            "Add",
            [X, torch.ones(2), ONE, OUT],
            "other has shape [2], which does not broadcast with [2, 3]",
        ),
        ("Add", [X, X, ONE, Placed(OUT, Layout((2, 3), (0, 1)))], "overlaps itself"),
        (
            "Add",
            [INTEGERS, X, ONE, Out.like(INTEGERS)],
            "ACL_FLOAT, which does not convert to ACL_INT64",
        ),
        ("Add", [INTEGERS, INTEGERS, Scalar(0.5), OUT], "alpha has dtype ACL_DOUBLE"),
        ("InplaceAdd", [ROW, X, ONE], "selfRef has shape [3]; it must have [2, 3]"),
        ("Mul", [X, X, Out.like(MASK)], "does not convert to ACL_BOOL"),
        ("Log", [X.cfloat(), OUT], "it needs a complex dtype"),
        ("EqTensor", [X.to(torch.uint16), MASK, OUT], "combine only with themselves"),
        ("BitwiseAndScalar", [INTEGERS, Scalar(0.5), OUT], "other has dtype ACL_DOUBLE"),
        ("LtScalar", [X, Scalar(1j), OUT], "other has dtype ACL_COMPLEX128"),
        ("Floor", [X, Out.like(X.double())], "it must have that of self"),
        ("IsFinite", [X, OUT], "one of ACL_BOOL"),
        ("GeluV2", [X, 2, OUT], "approximate is 2"),
        ("DivMod", [X, X, 3, OUT], "mode is 3"),
        ("InplaceFillTensor", [X, ROW], "value has shape [3]"),
        ("InplaceMaskedFillScalar", [X, INTEGERS, ONE], "mask has dtype ACL_INT64"),
        ("InplaceMaskedFillScalar", [ROW, MASK, ONE], "mask has shape [2, 3]"),
        ("InplaceMaskedFillTensor", [INTEGERS, MASK, X], "value has dtype ACL_FLOAT"),
        ("InplaceMaskedFillTensor", [X, MASK, torch.ones(2)], "value has shape [2]"),
        ("InplaceFillDiagonal", [ROW, ONE, False], "selfRef has rank 1"),
        ("InplaceFillDiagonal", [X[None], ONE, False], "all sizes must be equal"),
        ("InplaceFillDiagonal", [X, Scalar(1j), False], "fillValue has dtype"),
        ("Arange", [ONE, Scalar(4), Scalar(0), Out.like(ROW)], "step 0"),
        ("Arange", [ONE, ONE, Scalar(0), Out((0,), F32)], "step 0"),
        ("Arange", [ONE, Scalar(6), ONE, Out((3,), F32)], "out has shape [3]; it must have [5]"),
        ("Arange", [ONE, Scalar(11), Scalar(1.5), Out((10,), F32)], "it must have [7]"),
        ("Arange", [ONE, Scalar(4.0), Scalar(-1), Out.like(ROW)], "step -1"),
        ("Arange", [ONE, Scalar(torch.inf), ONE, Out.like(ROW)], "end inf"),
        ("Linspace", [ONE, ONE, -1, Out.like(ROW)], "steps is -1"),
        ("Eye", [2, -3, OUT], "m is -3"),
        ("Cast", [X, I64, OUT], "the one that dtype gives, ACL_INT64"),
        ("InplaceCopy", [ROW, X], "src has shape [2, 3]"),
        ("Permute", [X, [0], OUT], "each of self's 2 axes"),
        ("Permute", [X, [1, -1], OUT], "an axis twice"),
        ("Cat", [(), 0, OUT], "tensors has 0 tensors"),
        ("Cat", [(X, X.T), 0, OUT], "tensors[1] has shape [3, 2]"),
        ("Cat", [(X,), 2, OUT], "dim gives the axis 2; it must be in [-2, 2)"),
        ("Cat", [(X[0, 0],), 0, OUT], "tensors[0] has rank 0"),
        ("Repeat", [X, [1], OUT], "repeats has 1 items"),
        ("Repeat", [X, [1, -1], OUT], "negative"),
        ("Repeat", [X, [1, 2**62], OUT], "overflow"),
        ("Repeat", [X, [2] * 5, Out((2, 2, 2, 4, 6), F32)], "axes that repeat must be at most 4"),
        ("Flip", [X, [5], OUT], "the axis 5"),
        ("Tril", [ROW, 0, Out.like(ROW)], "self has rank 1"),
        ("SWhere", [X, X, X, OUT], "condition has dtype ACL_FLOAT"),
        ("Take", [X[:0], INDEX, Out((2,), F32)], "it must be empty"),
        (
            "Take",
            [
                Placed(torch.ones([2] * 9), Layout((2,) * 9, tuple(2**i for i in range(9)))),
                INDEX,
                Out((2,), F32),
            ],
            "rank 9",
        ),
        ("Gather", [X, 0, X, OUT], "index has dtype ACL_FLOAT"),
        ("Gather", [X, 0, INDEX, Out((2,), F32)], "index has rank 1"),
        ("Gather", [X, 1, INTEGERS.T, Out((3, 2), F32)], "no larger"),
        ("IndexSelect", [X, 0, INTEGERS, OUT], "index has rank 2"),
        ("IndexSelect", [X[:0], 0, INDEX, OUT], "it must be empty"),
        ("Embedding", [ROW, INDEX, OUT], "weight has rank 1"),
        ("Scatter", [X, 0, INTEGERS, X, 3, OUT], "reduce is 3"),
        ("Scatter", [X, 0, INTEGERS, X[:1], 0, OUT], "src has shape [1, 3]"),
        ("Scatter", [X, 0, INTEGERS, INTEGERS, 0, OUT], "src has dtype ACL_INT64"),
        ("IndexAdd", [X, 1, INDEX, X, ONE, OUT], "source has shape [2, 3]; it must have [2, 2]"),
        ("IndexFillTensor", [X, 0, [0, 2], ONE, OUT], "index[1] is 2, outside [-2, 2)"),
        ("IndexPutImpl", [X, (INDEX,) * 3, ROW, False, False], "indices[2] reaches axis 2"),
        ("IndexPutImpl", [X, (INDEX, INTEGERS), ROW, False, False], "indices[1] has shape [2, 3]"),
        ("IndexPutImpl", [X, (MASK.T,), ROW, False, False], "indices[0] has shape [3, 2]"),
        ("IndexPutImpl", [X, (INDEX,), X.T, False, False], "values has shape [3, 2]"),
        ("IndexPutImpl", [X, (ROW,), ROW, False, False], "indices[0] has dtype ACL_FLOAT"),
        ("ReduceSum", [X, [0, 0], False, F32, OUT], "an axis twice"),
        ("ReduceSum", [X, [0], False, I64, Out.like(ROW)], "the one that dtype gives"),
        ("ReduceSum", [X[:0], [0], False, torch.cfloat, Out((3,), torch.cfloat)], "an empty input"),
        ("Mean", [X, [0], False, F32, Out((3,), I64)], "does not convert"),
        ("Amax", [X[:0], [0], False, Out.like(ROW)], "an empty axis"),
        ("Min", [X[:0], Out((), F32)], "an empty axis"),
        ("Min", [X, Out((), I64)], "does not convert"),
        ("ArgMax", [X, -3, False, Out((3,), I64)], "the axis -3"),
        ("Softmax", [X, 2, OUT], "the axis 2"),
        ("LayerNorm", [X, [], None, None, 0.0, OUT, None, None], "normalizedShape is []"),
        ("LayerNorm", [X, [2], None, None, 0.0, OUT, None, None], "normalizedShape is [2]"),
        ("LayerNorm", [X, [3], ROW.half(), None, 0.0, OUT, None, None], "weightOptional has dtype"),
        (
            "LayerNorm",
            [X.half(), [3], ROW.half(), ROW, 0.0, Out.like(X.half()), None, None],
            "biasOptional has dtype",
        ),
        (
            "RmsNorm",
            [X.half(), ROW, 0.0, Out.like(X.half()), Out((2, 1), torch.half)],
            "rstdOut has dtype",
        ),
        ("Matmul", [X, X, OUT, 0], "self has shape [2, 3] and mat2 [2, 3]"),
        (
            "Matmul",
            [X.expand(2, 2, 3), X.T.expand(3, 3, 2), OUT, 0],
            "the batch of mat2 has shape [3]",
        ),
        ("Matmul", [X.view(1, 1, 1, 1, 1, 2, 3), X.T, OUT, 0], "self has rank 7"),
        ("Matmul", [X, X.T, Out((2, 2), torch.half), 0], "out has dtype ACL_FLOAT16"),
        ("Matmul", [X, X.T, Out((2, 2), F32), -1], "cubeMathType is -1"),
        ("Mm", [ROW, X.T, OUT, 0], "self has rank 1"),
        ("BatchMatMul", [X, X.T, OUT, 0], "self has rank 2"),
    ],
)
def test_a_rule(device, name, arguments, words):
    with refused(INVALID, f"aclnn{name}GetWorkspaceSize", words):
        plan(name, arguments)
