"""Grouped matmul, against one matmul for each group in double precision."""

import itertools

import pytest
import torch

from calls import TABLE, Call, Out, Rng, assert_same, call, updated
from composed import case, random_cases, rounded
from ops.quantisation.test_quantise import as_int4
from test_refusals import INVALID, refused

NAME, F32 = "GroupedMatmulV4", torch.float32


def arguments_of(x, weight, groups, out, name=NAME, **others):
    given = {"x": (x,), "weight": (weight,), "groupListOptional": groups, "out": (out,)}
    given |= {"splitItem": 2, "groupType": 0, "groupListType": 0, "actType": 0}
    given |= {"quantGroupSize": 0} | others
    return [given.get(parameter) for parameter in TABLE[name]["parameters"]]


@case(NAME, draws=12)
def grouped(rng, dtype, name=NAME):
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
    arguments = arguments_of(x, weight, groups, Out.like(exact, out_dtype), name, **others)
    return arguments, [rounded(exact, magnitudes, out_dtype)]


def product(a, b, dtype, bias=0):
    a, b = a.double(), b.double()
    return rounded(a @ b + bias, a.abs() @ b.abs() + abs(bias), dtype)


def joined(join, expectations):
    values, tolerances = zip(*expectations, strict=True)
    return join(values), join(tolerances) if torch.is_tensor(tolerances[0]) else 0


def draw_along_k(rng, dtype):
    sizes = [rng.choice([0, 1, 3, 70]) for _ in range(rng.randint(1, 5))]
    used = sum(sizes)
    a, b = (rng.values((used + 2, rng.randint(1, 40)), dtype) for _ in range(2))
    pairs = list(zip(a[:used].split(sizes), b[:used].split(sizes), strict=True))
    return a, b, torch.tensor(sizes), pairs


def weight_only(rng, dtype, name):
    sizes, k, n = [rng.choice([0, 1, 9]) for _ in range(rng.randint(2, 4))], 64, 16
    x, numbers = rng.values((sum(sizes), k), dtype), rng.indices((len(sizes), k, n), 8, -8)
    parts = rng.choice([1, 2])
    scale, offset = (rng.values((len(sizes), parts, n), dtype, 0.5) for _ in range(2))
    spread = [each.float().repeat_interleave(k // parts, 1) for each in (scale, offset)]
    floats = ((numbers + spread[1]) * spread[0]).to(dtype)
    weight = rng.choice([numbers.char(), as_int4(numbers), as_int4(numbers.mT).mT])
    expected = joined(
        torch.cat, [product(a, b, dtype) for a, b in zip(x.split(sizes), floats, strict=True)]
    )
    lists = {
        "weight": weight,
        "antiquantScaleOptional": scale.squeeze(1),
        "antiquantOffsetOptional": offset.squeeze(1),
    }
    is_stacked = rng.random() < 0.5
    others = {key: (each,) if is_stacked else tuple(each) for key, each in lists.items()}
    arguments = arguments_of(
        x, None, torch.tensor(sizes), Out.like(expected[0]), name, groupListType=1
    )
    return [
        others.get(key, each)
        for key, each in zip(TABLE[name]["parameters"], arguments, strict=True)
    ], [expected]


@case("GroupedMatmulV5", draws=15)
def any_split(rng, dtype):
    name, form = "GroupedMatmulV5", rng.randrange(3) if dtype.is_floating_point else 0
    if form == 0:
        return grouped(rng, dtype, name)
    if form == 1:
        return weight_only(rng, dtype, name)
    a, b, sizes, pairs = draw_along_k(rng, dtype)
    expected = joined(torch.stack, [product(left.T, right, dtype) for left, right in pairs])
    return arguments_of(a.T, b, sizes, Out.like(expected[0]), name, groupType=2, groupListType=1), [
        expected
    ]


@case("GroupedMatmulWeightNz", draws=3)
def converted(rng, dtype):
    return grouped(rng, dtype, "GroupedMatmulWeightNz")


@case("GroupedMatmulAdd")
def accumulated(rng, dtype):
    a, b, sizes, pairs = draw_along_k(rng, dtype)
    total = rng.values((len(sizes), a.shape[1], b.shape[1]), F32)
    each = [
        product(x.T, y, F32, start.double()) for (x, y), start in zip(pairs, total, strict=True)
    ]
    return [a, b, sizes.cumsum(0), updated(total), True, False, 2], [joined(torch.stack, each)]


@case("GroupedMatmul")
def sizes_on_the_host(rng, dtype):
    sizes, k, n = (
        [rng.choice([0, 1, 9]) for _ in range(rng.randint(2, 4))],
        rng.randint(1, 40),
        rng.randint(1, 40),
    )
    wide, is_one_x, is_one_y = (
        torch.int32 if dtype == torch.int8 else dtype,
        rng.randrange(2),
        rng.randrange(2),
    )
    x, weights = rng.values((sum(sizes), k), dtype), rng.values((len(sizes), k, n), dtype)
    biases = rng.values((len(sizes), n), wide)
    expected = [
        product(a, b, wide, c.double())
        for a, b, c in zip(x.split(sizes), weights, biases, strict=True)
    ]
    expected = [joined(torch.cat, expected)] if is_one_y else expected
    ends = list(itertools.accumulate(sizes)) if is_one_x else None
    lists = [(x,) if is_one_x else x.split(sizes), tuple(weights), tuple(biases), *[None] * 4]
    return [*lists, ends, 2 * is_one_y, tuple(Out.like(each) for each, _ in expected)], expected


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
        ("x", (X, X), "x has 2 members"),
        ("weight", (WEIGHT[0],), "groupListOptional has shape [2]; it must have [1]"),
        ("weight", (WEIGHT.char(),), "weight[0] has dtype ACL_INT8"),
        ("weight", (WEIGHT[:0],), "there are 0 groups"),
        ("weight", (WEIGHT[:, :2],), "x[0] has shape [4, 3] and weight[0] [2, 2, 5]"),
        ("groupListOptional", ENDS[:1], "groupListOptional has shape [1]; it must have [2]"),
        ("biasOptional", (X,), "biasOptional[0] has shape [4, 3]; it must have [2, 5]"),
        ("scaleOptional", (X,), "scaleOptional[0] is given"),
        ("perTokenScaleOptional", (X,), "perTokenScaleOptional[0] is given"),
        ("antiquantScaleOptional", (X,), "weight[0] has dtype ACL_FLOAT"),
        ("antiquantOffsetOptional", (X,), "antiquantOffsetOptional[0] is given"),
        ("out", (Out((4, 4), F32),), "out[0] has shape [4, 4]; it must have [4, 5]"),
        ("splitItem", 4, "splitItem is 4"),
        ("groupType", 1, "groupType is 1"),
        ("groupListType", 2, "groupListType is 2"),
        ("actType", 1, "actType is 1"),
    ],
)
def test_a_rule(every_configuration, parameter, value, words):
    arguments = arguments_of(X, WEIGHT, ENDS, OUT)
    arguments[TABLE[NAME]["parameters"].index(parameter)] = value
    with refused(INVALID, words):
        call(Rng(), NAME, *arguments)
