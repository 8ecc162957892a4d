"""Turning queries and keys by a cache of angles, and writing and reading a paged KV cache."""

import pytest
import torch

from calls import Call, Out, Rng, updated
from composed import case, near, random_cases, widened
from ops.attention.test_rotary_in_place import turned
from test_refusals import refused


def interleaved(x, cos, sin):
    x = widened(torch.cat([x[..., ::2], x[..., 1::2]], -1))
    return x * cos + turned(x, "half") * sin


@case("InterleaveRope")
def interleave(rng, dtype):
    batch, heads, size = rng.randint(1, 9), rng.randint(1, 4), 2 * rng.randint(1, 32)
    x, cos, sin = (rng.values((batch, each, 1, size), dtype) for each in (heads, 1, 1))
    return [x, cos, sin, Out.like(x)], [near(interleaved(x, cos, sin), dtype, 1)]


@case("RopeWithSinCosCache", listed=1, optional=["mropeSection"])
def cached_angles(rng, dtype):
    count, half, mode = rng.randint(1, 20), rng.randint(1, 16), rng.choice(["half", "interleave"])
    size = 2 * half + rng.choice([0, 0, 6])
    positions, cache = rng.indices((count,), 30), rng.values((30, 2 * half), dtype, 1)
    cos, sin = (
        (x.repeat(1, 2) if mode == "half" else x.repeat_interleave(2, 1))[:, None]
        for x in cache[positions].chunk(2, 1)
    )
    inputs, expected = [rng.values((count, heads * size), dtype) for heads in (3, 2)], []
    for x in inputs:
        first, rest = widened(x).view(count, -1, size).split([2 * half, size - 2 * half], 2)
        exact = torch.cat([first * cos + turned(first, mode) * sin, rest], 2)
        expected.append(near(exact.flatten(1), dtype, 1))
    return [positions, *inputs, cache, None, size, mode == "half", *map(Out.like, inputs)], expected


@case("KvRmsNormRopeCache")
def latent_cache(rng, dtype):
    """Graphs pad with the slot -1, which is skipped."""
    count, latent, rest = rng.randint(2, 12), rng.choice([8, 512]), rng.choice([2, 64])
    kv, gamma = rng.values((count, 1, 1, latent + rest), dtype), rng.values((latent,), dtype)
    cos, sin = (rng.values((count, 1, 1, rest), dtype, 1) for _ in range(2))
    slots = torch.randperm(16, generator=rng.generator)[:count]
    slots[rng.randrange(count)] = rng.choice([-1, 16])
    rows = [
        interleaved(kv[..., latent:], cos, sin),
        torch.rms_norm(widened(kv[..., :latent]), [latent], widened(gamma), 0.01),
    ]
    caches = [rng.values((5, 4, 1, size), dtype) for size in (rest, latent)]
    after = [widened(cache).contiguous() for cache in caches]
    for cache, new in zip(after, rows, strict=True):
        cache.flatten(0, 1)[slots[slots >= 0]] = new[slots >= 0, 0]
    arguments = [kv, gamma, cos, sin, slots, *map(updated, caches), *[None] * 4, 0.01, "PA", True]
    outs = [Out.like(x, dtype) for x in rows]
    return [*arguments, *outs], [near(x, dtype, 1) for x in after + rows]


@case("GatherPaKvCache")
def gather(rng, dtype):
    count, size, is_cumulative = rng.randint(1, 4), rng.choice([4, 16]), rng.random() < 0.5
    caches = [rng.values((7, size, 2, width), dtype) for width in (8, 3)]
    table, lengths = rng.indices((count, 4), 7), rng.indices((count,), 2 * size, 1)
    offsets = rng.choice([None, rng.indices((count,), 2 * size)])
    places = [
        torch.arange(length) + (0 if offsets is None else offsets[i] // size * size)
        for i, length in enumerate(lengths)
    ]
    expected = [
        torch.cat([cache[table[i, at // size], at % size] for i, at in enumerate(places)])
        for cache in caches
    ]
    if is_cumulative:
        lengths = torch.cat([lengths[:1] * 0, lengths.cumsum(0)])
    arguments = [*caches, table, lengths, *map(Out.like, expected), offsets, "Norm", is_cumulative]
    return arguments, [(x, 0) for x in expected]


test_random_cases = random_cases(__name__)


@pytest.mark.parametrize("slot", [20, 2**40])
def test_a_slot_beyond_the_cache_changes_nothing(every_configuration, slot):
    arguments, _ = latent_cache(Rng(), torch.float16)
    arguments[4][0] = slot
    made = Call(Rng(), "KvRmsNormRopeCache", *arguments)
    with refused(507035, f"index[0] is {slot}"):
        made.run()
    made.assert_unchanged()
