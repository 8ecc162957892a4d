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


test_random_cases = random_cases(__name__)
