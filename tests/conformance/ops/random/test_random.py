"""Random numbers: against a Philox written here, and by their statistics."""

import math

import numpy as np
import pytest
import torch

from acl import AclError
from calls import Out, Rng, Scalar, call, converted
from composed import case, random_cases, rounded, widened

pytestmark = pytest.mark.usefixtures("every_configuration")
I64, F64, U8 = torch.int64, torch.float64, torch.uint8


def philox(count, seed, offset):
    """The four words at each position."""
    low, places = 2**32 - 1, np.arange(count, dtype=np.uint64)
    a, b, c, d = places, 0 * places, 0 * places + (offset & low), 0 * places + (offset >> 32)
    for turn in range(10):
        first, second = a * 0xD2511F53, c * 0xCD9E8D57
        keys = (seed + turn * 0x9E3779B9) & low, ((seed >> 32) + turn * 0xBB67AE85) & low
        a, b, c, d = (
            second >> 32 ^ b ^ keys[0],
            second & low,
            first >> 32 ^ d ^ keys[1],
            first & low,
        )
    return torch.from_numpy(np.stack([a, b, c, d], 1).astype(np.int64))


def fractions(shape, key, dtype=F64):
    words = philox(math.prod(shape), *key)
    fine = (words[:, 1] >> 3).double() * 2.0**-53 * (dtype == F64)
    return ((words[:, 0] >> 8).double() * 2.0**-24 + fine).view(shape)


def new_key(rng):
    return rng.getrandbits(62), rng.getrandbits(62)


def with_key_in_memory(name, draw, position, **options):
    """The Tensor form draws what the plain one does at the sum of its offsets."""

    @case(name, **options)
    def tensor_form(rng, dtype):
        arguments, expected = draw(rng, dtype)
        seed, offset = arguments[position : position + 2]
        arguments[position : position + 2] = torch.tensor([seed]), torch.tensor([offset - 12]), 12
        return arguments, expected


def uniform(rng, dtype):
    x, key = rng.values(rng.shape(least_size=0), dtype), new_key(rng)
    expected = (8 * fractions(x.shape, key, dtype) - 2).to(dtype), 16 * torch.finfo(dtype).eps
    return [x, -2, 6, *key], [expected]


def normal(rng, dtype, shape, mean, std):
    key = new_key(rng)
    u, v = fractions((*shape, 2), key, dtype).unbind(-1)
    middle = 2.0**-54 if dtype == F64 else 2.0**-25
    drawn = std * (-2 * (1 - u).log()).sqrt() * (math.pi * (v - 0.5 + middle)).sin()
    if not dtype.is_floating_point:
        return key, [(converted(mean + drawn, dtype), 0)]
    return key, [rounded(mean + drawn, abs(mean) + drawn.abs(), dtype)]


@case("InplaceNormal")
def inplace_normal(rng, dtype):
    x = rng.values(rng.shape(least_size=0), dtype)
    key, expected = normal(rng, dtype, x.shape, -1, 2.5)
    return [x, -1, 2.5, *key], expected


@case("NormalFloatFloat", listed=4, any_shape=True, draws=2)
def normal_of_numbers(rng, dtype):
    (x, *rest), expected = inplace_normal(rng, dtype)
    return [*rest, Out.like(x)], expected


def normal_of(*are_tensors):
    def draw(rng, dtype):
        shape = rng.shape(least_size=0)
        given = [rng.values(shape, dtype).abs() if each else 1.5 for each in are_tensors]
        wide = [widened(torch.as_tensor(each)) for each in given]
        key, expected = normal(rng, dtype, shape, *wide)
        return [*given, *key, Out(shape, dtype)], expected

    return draw


case("NormalTensorFloat", draws=2)(normal_of(True, False))
case("NormalFloatTensor", listed=1, draws=2)(normal_of(False, True))
case("NormalTensorTensor", draws=2)(normal_of(True, True))


def integers(count, key, span):
    words = philox(count, *key).tolist()
    return [(a << 96 | b << 64 | c << 32 | d) * span >> 128 for a, b, c, d in words]


@case("InplaceRandom", draws=4)
def random_integers(rng, dtype):
    x, key = rng.values(rng.shape(least_size=0), dtype), new_key(rng)
    first, end = {torch.bool: (0, 2), U8: (3, 256), I64: (-(2**63), 2**62)}.get(dtype, (-5, 100))
    drawn = [first + each for each in integers(x.numel(), key, end - first)]
    return [x, first, end, *key], [(torch.tensor(drawn, dtype=I64).view(x.shape).to(dtype), 0)]


@case("Randperm", listed=3, draws=3)
def randperm(rng, dtype):
    count, key = rng.choice([0, 1, 2, 128]), new_key(rng)
    keys = [each ^ 2**63 for each in integers(count, key, 2**64)]
    order = torch.tensor(sorted(range(count), key=keys.__getitem__), dtype=dtype)
    return [count, *key, Out.like(order)], [(order, 0)]


@case("Bernoulli", draws=3)
def bernoulli(rng, dtype):
    x, key = rng.values(rng.shape(least_size=0), dtype), new_key(rng)
    chance = rng.choice([0, 0.3, 1])
    return [x, Scalar(chance), *key, Out.like(x)], [
        ((fractions(x.shape, key) < chance).to(dtype), 0)
    ]


@case("BernoulliTensor", draws=3)
def bernoulli_tensor(rng, dtype):
    x, key = rng.values(rng.shape(least_size=0), dtype), new_key(rng)
    chances = torch.rand(rng.part_of(x.shape), generator=rng.generator)
    return [x, chances, *key, Out.like(x)], [((fractions(x.shape, key) < chances).to(dtype), 0)]


@case("Multinomial")
def multinomial(rng, dtype):
    weights, key = rng.values(rng.shape(1, 2), dtype).abs().round(), new_key(rng)
    weights[..., rng.randrange(weights.shape[-1])] = 1
    replaces = rng.random() < 0.5
    count = rng.randint(1, 40 if replaces else int((weights > 0).sum(-1).min()))
    if replaces or count == 1:
        ends = widened(weights).cumsum(-1)
        drawn = fractions((*weights.shape[:-1], count), key) * ends[..., -1:]
        chosen = torch.searchsorted(ends, drawn, right=True)
    else:
        chosen = (-fractions(weights.shape, key).log() / weights).argsort()[..., :count]
    return [weights, count, replaces, *key, Out.like(chosen)], [(chosen, 0)]


@case("DropoutGenMask", listed=4, any_shape=True)
def mask(rng, _):
    shape, key, prob = rng.shape(1, least_size=0), new_key(rng), rng.choice([0, 0.1, 0.5, 1])
    stays = philox(-(-math.prod(shape) // 128) * 32, *key) < (1 - prob) * 2**32
    packed = torch.from_numpy(np.packbits(stays.flatten().numpy(), bitorder="little"))
    return [list(shape), prob, *key, Out.like(packed)], [(packed, 0)]


@case("DropoutGenMaskV2", listed=5, any_shape=True)
def mask_for_a_dtype(rng, dtype):
    (*arguments, out), expected = mask(rng, dtype)
    return [*arguments, torch.half, out], expected


@case("DropoutDoMask")
def do_mask(rng, dtype):
    x, prob = rng.values(rng.shape(least_size=0), dtype), rng.choice([0, 0.1, 0.5, 1])
    packed = rng.indices((-(-x.numel() // 128) * 16,), 256).to(U8)
    stays = torch.from_numpy(np.unpackbits(packed.numpy(), count=x.numel(), bitorder="little"))
    exact = widened(x) * stays.view(x.shape) * (1 / (1 - prob) if prob < 1 else 0)
    return [x, packed, prob, Out.like(x)], [rounded(exact, exact.abs(), dtype)]


with_key_in_memory("InplaceUniformTensor", uniform, 3, draws=3)
with_key_in_memory("InplaceNormalTensor", inplace_normal, 3, draws=3)
with_key_in_memory("InplaceRandomTensor", random_integers, 3, draws=1)
with_key_in_memory("MultinomialTensor", multinomial, 3, draws=3)
with_key_in_memory("DropoutGenMaskV2Tensor", mask_for_a_dtype, 2, listed=6, any_shape=True)

test_random_cases = random_cases(__name__)


def assert_spread_as(drawn, chances):
    """Chi-squared, within five of its deviations."""
    expected = chances * drawn.numel()
    counts = drawn.flatten().bincount(minlength=len(chances))
    assert counts[chances == 0].sum() == 0
    freedom = (chances > 0).sum() - 1
    assert ((counts - expected) ** 2 / expected).nansum() < freedom + 5 * (2 * freedom) ** 0.5


@pytest.mark.parametrize("dtype", [torch.float32, F64], ids=str)
def test_normal_numbers_are_normal_and_independent(dtype):
    x = torch.zeros(200_000, dtype=dtype)
    draws = [call(Rng(), "InplaceNormal", x, 0, 1, *key) for key in [(1, 0), (1, 12), (2, 0)]]
    assert_spread_as((torch.special.ndtr(widened(draws[0])) * 500).long(), torch.ones(500) / 500)
    assert 4 < draws[0].abs().max() < 6
    rows = torch.stack([*draws, draws[0].roll(1), draws[0].roll(1) ** 2, draws[0] ** 2])
    assert (rows.corrcoef() - torch.eye(6)).abs().max() < 5 / len(x) ** 0.5


@pytest.mark.parametrize(
    ("dtype", "first", "end", "least", "most"),
    [
        (torch.half, 4097, 4112, 4100, 4108),
        (torch.half, -4112, -4096, -4112, -4100),
        (torch.bfloat16, 1025, 1056, 1032, 1048),
        (torch.float, 2**26 + 1, 2**26 + 32, 2**26 + 8, 2**26 + 24),
        (F64, 2**63 - 4097, 2**63 - 1, 2**63 - 4096, 2**63 - 1024),
    ],
)
def test_rounding_keeps_whole_numbers_in_their_range(dtype, first, end, least, most):
    drawn = call(Rng(), "InplaceRandom", torch.zeros(999, dtype=dtype), first, end, 5, 0)
    assert (int(drawn.min().item()), int(drawn.max().item())) == (least, most)


def test_integers_and_mask_bytes_are_even():
    drawn = call(Rng(), "InplaceRandom", torch.zeros(50_000, dtype=I64), 0, 37, 5, 0)
    assert_spread_as(drawn, torch.ones(37) / 37)
    packed = call(Rng(), "DropoutGenMask", [8 * 51_200], 0.5, 5, 0, Out((51_200,), U8))
    assert_spread_as(packed.long(), torch.ones(256) / 256)


@pytest.mark.parametrize("replaces", [False, True])
def test_pairs_of_choices_follow_their_weights(replaces):
    weights = torch.tensor([0.1, 0, 0.2, 0.3, 0.4])
    rows = weights.expand(20_000, 5)
    drawn = call(Rng(), "Multinomial", rows, 2, replaces, 5, 0, Out((20_000, 2), I64))
    second = weights if replaces else (1 - torch.eye(5)) * weights / (1 - weights[:, None])
    assert_spread_as(5 * drawn[:, 0] + drawn[:, 1], (weights[:, None] * second).flatten())


@pytest.mark.parametrize("weights", [[2, -1], [0, 0], [1, math.nan], [1, math.inf]])
def test_weights_that_are_no_distribution_fail_on_the_stream(weights):
    with pytest.raises(AclError, match=r"507035.*rows of self with a negative weight"):
        call(Rng(), "Multinomial", torch.tensor(weights).float(), 1, True, 0, 0, Out((1,), I64))


X = torch.ones(3)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("InplaceNormal", [X, 0, -1, 0, 0], "std is -1"),
        ("InplaceRandom", [X, 2, 2, 0, 0], "from is 2 and to is 2"),
        ("InplaceRandom", [X.to(U8), 0, 257, 0, 0], "ACL_UINT8 must hold them all"),
        ("InplaceRandom", [X.half(), 4097, 4100, 0, 0], "ACL_FLOAT16 has no number in"),
        ("InplaceRandomTensor", [X, 0, 2, X.long(), X.long(), 0], "seedTensor has shape"),
        ("InplaceBernoulli", [X, Scalar(1.5), 0, 0], "prob is 1.5"),
        ("Randperm", [2051, 0, 0, Out((2051,), torch.half)], "n is 2051"),
        ("Multinomial", [X, 4, False, 0, 0, Out((4,), I64)], "numsamples is 4"),
        ("DropoutGenMask", [[129], 0.5, 0, 0, Out((16,), U8)], r"it must have \[32\]"),
        ("DropoutGenMask", [[-1], 0.5, 0, 0, Out((16,), U8)], r"shape is \[-1\]"),
        ("DropoutDoMask", [X, torch.ones(16, dtype=U8), 2, Out.like(X)], "prob is 2"),
    ],
)
def test_a_rule(name, arguments, words):
    with pytest.raises(AclError, match=f"161002.*{words}"):
        call(Rng(), name, *arguments)
