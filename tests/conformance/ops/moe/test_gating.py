"""The routers of a mixture of experts, against PyTorch in double precision."""

import torch

from calls import Out
from composed import autograd, case, near, random_cases, widened

F32 = torch.float32


def scores_of(rng, rows, experts, dtype):
    """Far enough apart that no rounding changes their order, or else equal."""
    return (rng.indices((*rows, experts), 24, -24) / 8).to(dtype)


def best(scores, k):
    return scores.argsort(dim=-1, descending=True, stable=True)[..., :k]


def draw_softmax(rng, dtype, renorm):
    x = scores_of(rng, rng.shape(1, 2, 30), rng.randint(1, 70), dtype)
    k, finished = (
        rng.randint(1, min(x.shape[-1], 8)),
        rng.choice([None, rng.values(x.shape[:-1], torch.bool)]),
    )
    experts = best(x, k)
    weights = (
        widened(x).gather(-1, experts).softmax(-1)
        if renorm
        else widened(x).softmax(-1).gather(-1, experts)
    )
    if finished is not None:
        experts = experts.masked_fill(finished[..., None], x.shape[-1])
    return [x, finished, k], [near(weights, dtype, 1), (experts.int(), 0)]


def outs(expectations):
    return [Out.like(each) for each, _ in expectations]


@case("MoeGatingTopKSoftmax")
def softmax(rng, dtype):
    arguments, expected = draw_softmax(rng, dtype, False)
    experts = expected[1][0]
    expected.append(
        (torch.arange(experts.numel()).int().view(arguments[2], -1).T.reshape(experts.shape), 0)
    )
    return [*arguments, *outs(expected)], expected


@case("MoeGatingTopKSoftmaxV2")
def softmax_v2(rng, dtype):
    renorm = rng.randrange(2)
    arguments, expected = draw_softmax(rng, dtype, renorm)
    if not renorm and rng.random() < 0.6:
        expected.append(near(widened(arguments[0]).softmax(-1), F32))
        return [*arguments, 0, True, *outs(expected)], expected
    return [*arguments, renorm, False, *outs(expected), None], expected


def draw_weighing(rng):
    """The options, the norm, and the weights of some experts."""
    renorm, is_sigmoid, factor, eps = (
        rng.randrange(2),
        rng.randrange(2),
        rng.uniform(1, 3),
        rng.choice([1e-20, 0.5]),
    )
    norm = torch.sigmoid if is_sigmoid else lambda x: x.softmax(-1)

    def weights(x, experts):
        chosen = norm(x).gather(-1, experts)
        return factor * (
            chosen / (chosen.sum(-1, keepdim=True) + eps) if renorm or is_sigmoid else chosen
        )

    return [renorm, is_sigmoid], [factor, eps], norm, weights


@case("MoeGatingTopK")
def grouped(rng, dtype):
    groups, size, mode = rng.choice([1, 2, 8]), rng.randint(3, 9), rng.randrange(2)
    kept, x = rng.randint(1, groups), scores_of(rng, (rng.randint(1, 20),), groups * size, dtype)
    bias = rng.choice([None, rng.values(x.shape[1:], dtype, 0.3)])
    k, (kinds, numbers, norm, weights) = rng.randint(1, min(kept * size, 8)), draw_weighing(rng)
    scores = (norm(widened(x)) + (0 if bias is None else bias)).unflatten(1, (groups, size))
    totals = scores.topk(mode + 1).values.sum(-1)
    is_kept = torch.zeros_like(totals).scatter(1, best(totals, kept), 1).bool()
    experts = best(scores.masked_fill(~is_kept[..., None], -torch.inf).flatten(1), k)
    expected = [
        near(weights(widened(x), experts), dtype, 1),
        (experts.int(), 0),
        near(norm(widened(x)), F32),
    ]
    return [x, bias, k, kept, groups, mode, *kinds, True, *numbers, *outs(expected)], expected


@case("MoeGatingTopKBackward", listed=1)
def gradient(rng, dtype):
    x = rng.values((rng.randint(1, 20), rng.randint(4, 40)), dtype, 1)
    experts, (kinds, numbers, norm, weights) = best(x, rng.randint(1, 4)), draw_weighing(rng)
    dy = rng.values(experts.shape, dtype)
    arguments = [norm(widened(x)).float(), dy, experts.int(), *kinds, *numbers, Out.like(x)]
    return arguments, [near(*autograd(lambda x: weights(x, experts), dy, x), dtype, 2)]


test_random_cases = random_cases(__name__)
