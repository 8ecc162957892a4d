"""Grouped matmul, against one matmul for each group in double precision."""

import itertools

import pytest
import torch

from calls import TABLE, Call, Out, Rng, assert_same, call
from composed import case, random_cases, rounded
from test_refusals import INVALID, refused

NAME, F32 = "GroupedMatmulV4", torch.float32


def arguments_of(x, weight, groups, out, **others):
    given = {"x": (x,), "weight": (weight,), "groupListOptional": groups, "out": (out,)}
    given |= {"splitItem": 2, "groupType": 0, "groupListType": 0, "actType": 0} | others
    return [given.get(parameter) for parameter in TABLE[NAME]["parameters"]]


@case(NAME, draws=12)
def grouped(rng, dtype):
    sizes = [rng.choice([0, 1, 3, 30]) for _ in range(rng.randint(1, 5))]
    rows, k, n = sum(sizes) + rng.choice([0, 2]), rng.choice([0, 1, 7, 40, 530]), rng.randint(1, 40)
    x, weight = rng.values((rows, k), dtype), rng.values((len(sizes), k, n), dtype)
    is_integer, per_group = dtype == torch.int8, (len(sizes), n)
    bias, column_scales, row_scales = (
        torch.zeros(per_group),
        torch.ones(per_group),
        torch.ones(rows),
    )
    others, out_dtype = {"groupListType": rng.randrange(2)}, torch.int32 if is_integer else dtype
    if rng.random() < 0.5:
        bias = rng.values(per_group, torch.int32 if is_integer else rng.choice([dtype, F32]))
        others["biasOptional"] = (bias,)
    if is_integer and rng.random() < 0.7:
        column_scales = rng.values(per_group, rng.choice([F32, torch.bfloat16]), 0.01)
        others["scaleOptional"] = (column_scales,)
        out_dtype = rng.choice([torch.float16, torch.bfloat16])
        if rng.random() < 0.5:
            row_scales = rng.values((rows,), F32, 1)
            others["perTokenScaleOptional"] = (row_scales,)
    exact, magnitudes = torch.zeros(2, rows, n).double()
    ends = list(itertools.accumulate(sizes))
    for i, part in enumerate(map(slice, [0, *ends[:-1]], ends)):
        a, b = x[part].double(), weight[i].double()
        scales = column_scales[i].double() * row_scales[part, None]
        exact[part] = (a @ b + bias[i]) * scales
        magnitudes[part] = (a.abs() @ b.abs() + bias[i].abs()) * scales.abs()
    groups = torch.tensor(sizes if others["groupListType"] else ends)
    arguments = arguments_of(x, weight, groups, Out.like(exact, out_dtype), **others)
    return arguments, [rounded(exact, magnitudes, out_dtype)]


test_random_cases = random_cases(__name__)


X, WEIGHT, ENDS, OUT = torch.ones(4, 3), torch.ones(2, 3, 5), torch.tensor([1, 4]), Out((4, 5), F32)


def test_an_optional_list_may_be_empty(every_configuration):
    arguments = arguments_of(X, WEIGHT, ENDS, OUT, biasOptional=(), dynQuantScaleOutOptional=())
    assert_same(call(Rng(), NAME, *arguments), X @ WEIGHT[0])


@pytest.mark.parametrize(
    ("has_sizes", "groups"),
    [(0, [3, 2]), (0, [-1, 4]), (0, [2, 5]), (1, [2, -1]), (1, [2, 3]), (1, [1, 2**63 - 1])],
)
def test_a_bad_group_list_changes_nothing(every_configuration, has_sizes, groups):
    arguments = arguments_of(X, WEIGHT, torch.tensor(groups), OUT, groupListType=has_sizes)
    made = Call(Rng(), NAME, *arguments)
    with refused(507035, "groups in groupListOptional that have a negative size or end past"):
        made.run()
    made.assert_unchanged()


@pytest.mark.parametrize(
    ("parameter", "value", "words"),
    [
        ("x", (X, X), "x has 2 tensors"),
        ("weight", (WEIGHT[0],), "weight[0] has rank 2"),
        ("weight", (WEIGHT.char(),), "weight[0] has dtype ACL_INT8"),
        ("weight", (WEIGHT[:0],), "weight[0] has 0 groups"),
        ("weight", (WEIGHT[:, :2],), "x[0] has shape [4, 3] and weight[0] [2, 2, 5]"),
        ("groupListOptional", ENDS[:1], "groupListOptional has shape [1]; it must have [2]"),
        ("biasOptional", (X,), "biasOptional[0] has shape [4, 3]; it must have [2, 5]"),
        ("scaleOptional", (X,), "scaleOptional[0] is given"),
        ("perTokenScaleOptional", (X,), "perTokenScaleOptional[0] is given"),
        ("antiquantScaleOptional", (X,), "antiquantScaleOptional[0] is given"),
        ("out", (Out((4, 4), F32),), "out[0] has shape [4, 4]; it must have [4, 5]"),
        ("splitItem", 0, "splitItem is 0"),
        ("groupType", 2, "groupType is 2"),
        ("groupListType", 2, "groupListType is 2"),
        ("actType", 1, "actType is 1"),
    ],
)
def test_a_rule(every_configuration, parameter, value, words):
    arguments = arguments_of(X, WEIGHT, ENDS, OUT)
    arguments[TABLE[NAME]["parameters"].index(parameter)] = value
    with refused(INVALID, words):
        call(Rng(), NAME, *arguments)
