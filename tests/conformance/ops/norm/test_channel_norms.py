"""Group norm and batch norm, with their gradients, against PyTorch in double precision."""

import math

import pytest
import torch

from acl import AclError
from calls import Call, Out, Rng, assert_same, call, updated
from composed import case, random_cases, rounded, widened
from gradients import masked

pytestmark = pytest.mark.usefixtures("every_configuration")
aten = torch.ops.aten
STATISTICS = ("runningMean", "runningVar", "saveMean", "saveInvstd")


def draw_groups(rng, dtype):
    """An input, and its N, C, HxW and number of groups."""
    groups, area = rng.choice([1, 2, 5]), rng.shape(0, 3, 200)
    x = rng.values((rng.randint(1, 3), groups * rng.choice([2, 3, 8]), *area), dtype)
    return x, [*x.shape[:2], math.prod(area), groups]


def parameter(rng, x):
    return rng.choice([None, rng.values(x.shape[1:2], x.dtype, 1)])


def wide(*tensors):
    return [x if x is None else widened(x) for x in tensors]


@case("GroupNorm", optional=("gamma", "beta"))
def group_norm(rng, dtype):
    x, sizes = draw_groups(rng, dtype)
    inputs = [x, parameter(rng, x), parameter(rng, x)]
    exact = torch.native_group_norm(*wide(*inputs), *sizes, 0.1)
    expected = [rounded(each, 20, dtype) for each in exact]
    return [*inputs, *sizes, 0.1, *(Out.like(each, dtype) for each in exact)], expected


def ones_for(weight, x):
    return torch.ones(x.shape[1], dtype=x.dtype) if weight is None else weight


def expect_gradients(rng, exact, x, dtypes):
    sizes = [100, *[10 * x.numel() / x.shape[1]] * 2]
    return masked(rng, [rounded(*each) for each in zip(exact, sizes, dtypes, strict=True)])


@case("GroupNormBackward", optional=("gamma",))
def group_norm_backward(rng, dtype):
    x, sizes = draw_groups(rng, dtype)
    _, mean, rstd = torch.native_group_norm(widened(x), None, None, *sizes, 0.1)
    inputs, gamma = (
        [rng.values(x.shape, dtype), x, mean.to(dtype), rstd.to(dtype)],
        parameter(rng, x),
    )
    exact = aten.native_group_norm_backward(*wide(*inputs, ones_for(gamma, x)), *sizes, [True] * 3)
    mask, outs, expected = expect_gradients(rng, exact, x, [dtype] * 3)
    return [*inputs, gamma, *sizes, mask, *outs], expected


def draw_batch(rng, dtype):
    """An input, and a mean and a positive variance for each of its channels."""
    x = rng.values((rng.randint(2, 4), rng.choice([1, 3, 20]), *rng.shape(0, 3, 100)), dtype)
    mean, variance = (rng.values(x.shape[1:2], torch.float32, 0.5) for _ in "ms")
    return x, mean, variance.exp()


@case("BatchNorm", optional=("weight", "bias", *STATISTICS))
def batch_norm(rng, dtype):
    x, _, _ = draw_batch(rng, dtype)
    inputs = [x, parameter(rng, x), parameter(rng, x), None, None]
    exact = torch.native_batch_norm(*wide(*inputs), True, 0.1, 0.1)
    expected = [
        rounded(exact[0], 20, dtype),
        *(rounded(each, 5, torch.float32) for each in exact[1:]),
    ]
    return [*inputs, True, 0.1, 0.1, *(Out.like(each) for each, _ in expected)], expected


@case("BatchNormBackward", optional=("weight", *STATISTICS[:2]))
def batch_norm_backward(rng, dtype):
    x, mean, rstd = draw_batch(rng, dtype)
    inputs, weight = [rng.values(x.shape, dtype), x], parameter(rng, x)
    return gradients_of_batch(rng, inputs, weight, [None, None, mean, rstd / 3], True)


def gradients_of_batch(rng, inputs, weight, statistics, is_training):
    x, options = inputs[1], [is_training, 0.1]
    exact = aten.native_batch_norm_backward(
        *wide(*inputs, ones_for(weight, x), *statistics), *options, [True] * 3
    )
    mask, outs, expected = expect_gradients(rng, exact, x, [x.dtype, torch.float32, torch.float32])
    return [*inputs, weight, *statistics, *options, mask, *outs], expected


@case("BatchNormStats", draws=3)
def statistics(rng, dtype):
    x, _, _ = draw_batch(rng, dtype)
    exact = torch.native_batch_norm(widened(x), None, None, None, None, True, 0, 0.1)[1:]
    return [x, 0.1, *[Out(x.shape[1:2], torch.float32)] * 2], [
        rounded(each, 5, torch.float32) for each in exact
    ]


@case("BatchNormReduce", draws=3)
def sums_of_channels(rng, dtype):
    x, _, _ = draw_batch(rng, dtype)
    rows = widened(x).transpose(0, 1).flatten(1)
    exact = [rows.sum(1), rows.square().sum(1)]
    return [x, *[Out(x.shape[1:2], torch.float32)] * 2], [
        rounded(each, 10 * rows.shape[1], torch.float32) for each in exact
    ]


def draw_devices(rng, dtype):
    """Each device's rows, their counts, running statistics, and what the whole batch gives."""
    channels, counts = rng.randint(1, 20), [rng.randint(2, 9) for _ in range(rng.randint(1, 4))]
    parts = [widened(rng.values((count, channels), dtype, 1)) for count in counts]
    running = [rng.values((channels,), dtype, 1), rng.values((channels,), dtype, 1).abs()]
    moved = [each.clone() for each in wide(*running)]
    exact = torch.native_batch_norm(torch.cat(parts), None, None, *moved, True, 0.25, 0.5)[1:]
    expected = [rounded(each, 20, dtype) for each in (*moved, *exact)]
    outs = [Out.like(each, dtype) for each in exact]
    return parts, torch.tensor(counts, dtype=torch.int32), [*map(updated, running)], outs, expected


@case("SyncBatchNormGatherStats", draws=3)
def gathered_from_sums(rng, dtype):
    parts, counts, running, outs, expected = draw_devices(rng, dtype)
    sums = [torch.stack([(part**power).sum(0) for part in parts]).float() for power in (1, 2)]
    return [*sums, counts, *running, 0.25, 0.5, *outs], expected


@case("BatchNormGatherStatsWithCounts", optional=("runningMean", "runningVar"), draws=3)
def gathered_from_statistics(rng, dtype):
    parts, counts, running, outs, expected = draw_devices(rng, dtype)
    means = torch.stack([part.mean(0) for part in parts]).float()
    rstds = torch.stack([(part.var(0, False) + 0.5).rsqrt() for part in parts]).float()
    return [parts[0].to(dtype), means, rstds, *running, 0.25, 0.5, counts, *outs], expected


@case("BatchNormElemt", optional=("weight", "bias"), draws=3)
def normalised(rng, dtype):
    x, mean, rstd = draw_batch(rng, dtype)
    inputs = [x, parameter(rng, x), parameter(rng, x), mean]
    exact = torch.native_batch_norm(*wide(*inputs), widened(rstd) ** -2, False, 0, 0)[0]
    return [*inputs, rstd, 0.1, Out.like(x)], [rounded(exact, 50, dtype)]


def draw_parts(rng, dtype):
    """The arguments that the two parts of a gradient start with, and the whole gradient."""
    x, mean, rstd = draw_batch(rng, dtype)
    inputs, weight = [rng.values(x.shape, dtype), x], parameter(rng, x)
    exact = aten.native_batch_norm_backward(
        *wide(*inputs, ones_for(weight, x), None, None, mean, rstd / 3), True, 0, [True] * 3
    )
    return (
        [*inputs, mean, rstd / 3, weight],
        exact[0],
        [exact[2], exact[1] / (rstd / 3), exact[1], exact[2]],
    )


@case("BatchNormReduceBackward", optional=("weight",), draws=3)
def sums_of_gradient(rng, dtype):
    arguments, whole, sums = draw_parts(rng, dtype)
    expected = [rounded(each, 10 * whole[:, 0].numel(), torch.float32) for each in sums]
    return [*arguments, True, True, True, *(Out.like(each) for each, _ in expected)], expected


@case("BatchNormElemtBackward", optional=("weight",), draws=3)
def gradient_from_sums(rng, dtype):
    arguments, whole, sums = draw_parts(rng, dtype)
    counts = torch.tensor([1, whole[:, 0].numel() - 1], dtype=torch.int32)
    return [*arguments, sums[0].float(), sums[1].float(), counts, Out.like(whole, dtype)], [
        rounded(whole, 100, dtype)
    ]


test_random_cases = random_cases(__name__)


@pytest.mark.parametrize("is_training", [False, True])
def test_running_statistics(is_training):
    rng = Rng(is_training)
    for _ in range(5):
        x, mean, variance = draw_batch(rng, torch.float32)
        inputs = [x, parameter(rng, x), parameter(rng, x), mean, variance]
        made = Call(rng, "BatchNorm", *inputs, is_training, 0.25, 1e-5, Out.like(x), None, None)
        made.outputs = made.operands[-3:]
        inputs = wide(*inputs)
        exact = torch.native_batch_norm(*inputs, is_training, 0.25, 1e-5)[0]
        for result, each in zip(made.run(), [*inputs[3:], exact], strict=True):
            assert_same(result, *rounded(each, 50, torch.float32))


def test_the_gradient_outside_training():
    rng = Rng()
    for _ in range(5):
        x, mean, variance = draw_batch(rng, torch.float32)
        inputs = [rng.values(x.shape, x.dtype), x]
        arguments, expected = gradients_of_batch(
            rng, inputs, parameter(rng, x), [mean, variance, None, None], False
        )
        results = call(rng, "BatchNormBackward", *arguments)
        for result, each in zip(results if len(expected) > 1 else [results], expected, strict=True):
            assert_same(result, *each)
    with pytest.raises(
        AclError, match=r"161001.*runningMean is NULL, but is needed unless training"
    ):
        call(rng, "BatchNorm", x, None, None, None, None, False, 0, 0, Out.like(x), None, None)


X = torch.ones(2, 4, 3)
OUT, KEPT = Out.like(X), Out((2, 2), torch.float32)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        (
            "GroupNorm",
            [X, None, None, 2, 4, 4, 2, 0.1, OUT, KEPT, KEPT],
            "N, C and HxW are 2, 4 and 4",
        ),
        ("GroupNorm", [X, None, None, 2, 4, 3, 3, 0.1, OUT, KEPT, KEPT], "group is 3"),
    ],
)
def test_a_rule(name, arguments, words):
    with pytest.raises(AclError, match="161002.*" + words):
        call(Rng(), name, *arguments)
