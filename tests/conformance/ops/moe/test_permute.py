"""Sorting tokens by expert and back, against indexing in double precision."""

import torch

from calls import Out
from composed import case, differentiated, near, random_cases, widened


def draw(rng, dtype):
    """The tokens, their experts, the slots in the order of the rows, and the rows that are kept."""
    tokens, k = (
        rng.values((rng.randint(1, 40), rng.randint(1, 70)), dtype),
        rng.choice([1, 2, 8, 11]),
    )
    experts = rng.indices((len(tokens), k), 6)
    order = experts.flatten().argsort(stable=True)
    return tokens, experts, order, rng.choice([len(order), len(order), rng.randint(1, len(order))])


def combined(permuted, order, k, probs):
    slots = permuted.new_zeros(len(order), permuted.shape[1]).index_copy(
        0, order[: len(permuted)], permuted
    )
    return (slots.unflatten(0, (-1, k)) * probs[..., None]).sum(1)


@case("MoeTokenPermute")
def permute(rng, dtype):
    tokens, experts, order, rows = draw(rng, dtype)
    expected = [tokens[order[:rows] // experts.shape[1]], order.argsort().int()]
    count = rng.choice([rows, rows - len(order)])
    return [tokens, experts.squeeze(1), count, False, *map(Out.like, expected)], [
        (x, 0) for x in expected
    ]


@case("MoeTokenPermuteGrad")
def permute_gradient(rng, dtype):
    tokens, experts, order, rows = draw(rng, dtype)
    dy, k = rng.values((rows, tokens.shape[1]), dtype), experts.shape[1]
    _, (exact,) = differentiated(lambda x: [x[order[:rows] // k]], [dy], tokens)
    return [dy, order.argsort().int(), k, False, Out.like(tokens)], [near(exact, dtype, 1)]


def draw_permuted(rng, dtype):
    tokens, experts, order, rows = draw(rng, dtype)
    probs = rng.values(experts.shape, rng.choice([dtype, torch.float32]), 1)
    if experts.shape[1] == 1 and rng.random() < 0.7:
        probs = None
    weights = torch.ones(experts.shape) if probs is None else probs
    return tokens, rng.values((rows, tokens.shape[1]), dtype), order, probs, weights


@case("MoeTokenUnpermute")
def unpermute(rng, dtype):
    tokens, permuted, order, probs, weights = draw_permuted(rng, dtype)
    exact = combined(widened(permuted), order, weights.shape[1], weights)
    return [permuted, order.argsort().int(), probs, False, None, Out.like(tokens)], [
        near(exact, dtype, 1)
    ]


@case("MoeTokenUnpermuteGrad", listed=1, optional=("probsGradOut",))
def unpermute_gradient(rng, dtype):
    dy, permuted, order, probs, weights = draw_permuted(rng, dtype)
    _, (to_permuted, to_probs) = differentiated(
        lambda x, p: [combined(x, order, weights.shape[1], p)], [dy], permuted, weights
    )
    arguments = [permuted, dy, order.argsort().int(), probs, False, None, Out.like(permuted)]
    if probs is None:
        return [*arguments, None], [near(to_permuted, dtype, 1)]
    return [*arguments, Out.like(probs)], [near(to_permuted, dtype, 1), near(to_probs, probs.dtype)]


def routed(rng, dtype, first=0, end=6):
    """The slots of experts outside the range go last."""
    tokens, experts, _, rows = draw(rng, dtype)
    local = experts.flatten().long() - first
    local = local.where((local >= 0) & (local < end - first), end - first)
    order, counts = local.argsort(stable=True), local.bincount(minlength=7)[: end - first]
    return tokens, experts.int(), order, rows, counts, local < end - first


@case("MoeInitRoutingV2")
def route(rng, dtype):
    (tokens, experts, order, rows, counts, _), mode = routed(rng, dtype), rng.randint(0, 2)
    expected = [tokens[order[:rows] // experts.shape[1]], order.argsort().int()]
    expected += [[], [counts.cumsum(0).int()], [counts.int()]][mode]
    outs = [*map(Out.like, expected), None, None][:4]
    return [tokens, experts, rows, 0, 6, 0, mode, False, *outs], [(x, 0) for x in expected]


@case("MoeInitRoutingV3")
def route_a_range(rng, dtype):
    chosen, lists_slots, counts_each = rng.choice([[0, 6], [1, 4]]), *rng.choices([0, 1], k=2)
    tokens, experts, order, rows, counts, is_local = routed(rng, dtype, *chosen)
    sources = order[:rows] // experts.shape[1]
    scales = rng.choice([None, rng.values((len(tokens),), torch.float32)])
    indices = (
        order.where(is_local[order], -1) if lists_slots else order.argsort().where(is_local, -1)
    )
    expected = [tokens[sources], indices.int(), counts if counts_each else counts.cumsum(0)]
    expected += [] if scales is None else [scales[sources]]
    options = [rows, 0, 6, 0, counts_each, True, -1, chosen, lists_slots]
    outs = [*map(Out.like, expected), None][:4]
    return [tokens, experts, scales, None, *options, *outs], [(x, 0) for x in expected]


test_random_cases = random_cases(__name__)
