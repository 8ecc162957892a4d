"""A server's routing to experts and back, against indexing in PyTorch."""

import torch

from calls import Out
from composed import case, near, random_cases, widened


def routed(rng, dtype, first=0, end=6):
    """The slots of experts outside the range go last."""
    tokens = rng.values((rng.randint(1, 40), rng.randint(1, 70)), dtype)
    experts = rng.indices((len(tokens), rng.choice([1, 2, 8, 11])), 6)
    rows = rng.choice([experts.numel(), rng.randint(1, experts.numel())])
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


def drop_and_pad(rng, dtype):
    tokens, experts, _, _, counts, _ = routed(rng, dtype)
    capacity, scales = rng.randint(1, len(tokens)), rng.values((len(tokens),), torch.float32)
    rows, row_scales = tokens.new_zeros(6, capacity, tokens.shape[1]), torch.zeros(6, capacity)
    indices = torch.full((experts.numel(),), -1, dtype=torch.int32)
    for expert in range(6):
        slots = (experts.flatten() == expert).nonzero()[:capacity, 0]
        rows[expert, : len(slots)] = tokens[slots // experts.shape[1]]
        row_scales[expert, : len(slots)] = scales[slots // experts.shape[1]]
        indices[slots] = expert * capacity + torch.arange(len(slots)).int()
    expected = [rows, indices, counts, row_scales.flatten()]
    options = [0, capacity, 6, 1, 1, True, -1, [0, 6], 0, *map(Out.like, expected)]
    return [tokens, experts, scales, None, *options], [(x, 0) for x in expected]


@case("MoeInitRoutingV3")
def route_a_range(rng, dtype):
    if rng.random() < 0.3:
        return drop_and_pad(rng, dtype)
    chosen, lists_slots, counting = rng.choice([[0, 6], [1, 4]]), rng.randrange(2), rng.randrange(3)
    tokens, experts, order, rows, counts, is_local = routed(rng, dtype, *chosen)
    sources = order[:rows] // experts.shape[1]
    scales = rng.choice([None, rng.values((len(tokens),), torch.float32)])
    indices = order if lists_slots else order.argsort().where(is_local, -1)
    pairs = [[chosen[0] + i, count] for i, count in enumerate(counts.tolist()) if count]
    pairs = torch.tensor(pairs + [[0, 0]] * (6 - len(pairs)))
    expected = [tokens[sources], indices.int(), [counts.cumsum(0), counts, pairs][counting]]
    expected += [] if scales is None else [scales[sources]]
    options = [rows, 0, 6, 0, counting, True, -1, chosen, lists_slots]
    outs = [*map(Out.like, expected), None][:4]
    return [tokens, experts, scales, None, *options, *outs], [(x, 0) for x in expected]


@case("MoeInitRoutingQuantV2")
def route_and_quantise(rng, dtype):
    (tokens, experts, order, rows, counts, _), mode = routed(rng, dtype), rng.randint(0, 1)
    x, offset, steps = tokens[order[:rows] // experts.shape[1]].float(), None, []
    if mode == 0:
        scales, offset = rng.values((2, 1), torch.float32, 30)
        x = x * scales + offset
    else:
        scales = rng.values((rng.choice([1, 6]), x.shape[1]), torch.float32).abs() + 0.1
        x = x * scales.expand(6, -1)[experts.flatten()[order[:rows]]]
        steps = [x.abs().amax(1) / 127]
        x = (x / steps[0][:, None]).nan_to_num()
    expected = [x.round().clamp(-128, 127).char(), order.argsort().int(), counts.int(), *steps]
    outs = [*map(Out.like, expected), None]
    options = [rows, 0, 6, 0, 2, False, mode, *outs[:3], None, outs[3]]
    return [tokens, experts, scales, offset, *options], [(x, 0) for x in expected]


@case("MoeInitRouting")
def route_numbered_slots(rng, dtype):
    tokens, experts, order, *_ = routed(rng, dtype)
    numbers = torch.arange(experts.numel()).view(-1, len(tokens)).T.int()
    active, sources = rng.randint(1, len(tokens)), numbers.flatten()[order]
    rows = tokens[order // experts.shape[1]][: active * experts.shape[1]]
    expected = [rows, sources.argsort().int(), experts.flatten()[order]]
    return [tokens, numbers, experts, active, *map(Out.like, expected)], [(x, 0) for x in expected]


@case("MoeComputeExpertTokens")
def ends_of_experts(rng, dtype):
    experts = rng.indices((rng.randint(1, 99),), 9).sort().values
    ends = experts.bincount(minlength=9).cumsum(0)[:8].int()
    return [experts.int(), 8, Out.like(ends)], [(ends, 0)]


@case("MoeFinalizeRoutingV2", optional=("x1Optional", "x2Optional", "biasOptional"))
def finalise(rng, dtype):
    count, k, width, mode = (
        rng.randint(2, 9),
        rng.randint(1, 4),
        rng.randint(1, 40),
        rng.randrange(4),
    )
    rows, places = rng.values((3, 4, width), dtype), rng.indices((count, k), 13).int() - 1
    x1, x2, bias = (rng.values((n, width), dtype) for n in (count, count, 5))
    scales, experts = rng.values((count, k), dtype), rng.indices((count, k), 5).int()
    terms = widened(rows).flatten(0, 1)[places] * (places >= 0)[..., None] + widened(bias)[experts]
    exact = widened(x1) + widened(x2) + (terms * widened(scales)[..., None]).sum(1)
    given = [rows if mode % 2 else rows.flatten(0, 1), (places.T if mode < 2 else places).flatten()]
    arguments = [*given, x1, x2, bias, scales, experts, mode, Out.like(exact, dtype)]
    return arguments, [near(exact, dtype)]


test_random_cases = random_cases(__name__)
